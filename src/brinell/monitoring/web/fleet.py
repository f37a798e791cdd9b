"""The present state of each machine, worst first."""

from dataclasses import dataclass

from brinell.monitoring.plant import Plant
from brinell.monitoring.tracking import Tracker

_WORST_FIRST = ("alarm", "watch", "no data", "stopped", "learning", "normal")


@dataclass(frozen=True)
class MachineStatus:
    name: str
    state: str
    time: float | None
    tracker: Tracker
    unacknowledged: int

    @property
    def rise(self) -> float:
        return max((watch.rise or 0 for watch in self.tracker.watches.values()), default=0)


def fleet_status(plant: Plant) -> list[MachineStatus]:
    unseen = [
        s.machine for s in plant.history.events("waveform IS NOT NULL AND acknowledged IS NULL")
    ]
    fleet = []
    for name in plant.machines:
        time, tracker = plant.history.latest(name)
        state = "no data" if time is None else tracker.state
        fleet.append(MachineStatus(name, state, time, tracker, unseen.count(name)))
    return sorted(fleet, key=lambda s: (_WORST_FIRST.index(s.state), -s.unacknowledged, -s.rise))
