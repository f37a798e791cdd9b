"""Physical models of a machine, giving a `Recording`."""

from brinell.simulation.fleet import BEARING, save, simulate
from brinell.simulation.recorder import record
from brinell.simulation.rig import Rig, random_rig

__all__ = ["BEARING", "Rig", "random_rig", "record", "save", "simulate"]
