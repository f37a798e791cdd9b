"""Physical models of a machine, giving a `Recording`."""

from brinell.simulation.fleet import BEARING, save, simulate
from brinell.simulation.machine import Machine, random_machine
from brinell.simulation.recorder import record

__all__ = ["BEARING", "Machine", "random_machine", "record", "save", "simulate"]
