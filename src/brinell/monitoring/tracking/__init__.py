"""A machine's snapshots, in time order, to one early alarm for each fault."""

from brinell.monitoring.tracking.snapshot import Measurement, Sign, Snapshot, snapshot_of
from brinell.monitoring.tracking.tracker import Event, Tracker

__all__ = ["Event", "Measurement", "Sign", "Snapshot", "Tracker", "snapshot_of"]
