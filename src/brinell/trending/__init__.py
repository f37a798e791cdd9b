"""A machine's snapshots, in time order, to one early alarm for each fault."""

from brinell.trending.measuring import Gauge, Measurement, Snapshot
from brinell.trending.tracking import Event, Tracker

__all__ = ["Event", "Gauge", "Measurement", "Snapshot", "Tracker"]
