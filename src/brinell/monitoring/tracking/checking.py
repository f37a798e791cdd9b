"""Whether the sensors of one snapshot can be believed, and whether the machine stands."""

from dataclasses import dataclass

from brinell.diagnosis.signal_checks import STOPPED_RPM
from brinell.monitoring.tracking.snapshot import LEVEL, Snapshot
from brinell.monitoring.tracking.watch import Watch

# So many snapshots in a row that cannot be judged are no mishap. Short ones are judged together,
# so their doubts come in longer runs.
_UNJUDGED, _UNJUDGED_IF_POOLED = 6, 18
_HUSHED = 0.4
# A sender may repeat itself once or twice, but one that goes on has frozen.
_REPEATS = 3
IF_MEANT = "If this is meant, mark the machine as repaired, which starts a new baseline."


@dataclass(frozen=True)
class Check:
    watches: dict[str, Watch]
    snapshot: Snapshot

    @property
    def speed_is_zero(self) -> bool:
        rpm = self.snapshot.rpm
        return rpm is not None and rpm < STOPPED_RPM and not self.snapshot.is_driven

    def note(self) -> None:
        """Comes before the other checks."""
        sensors, rpm = self.snapshot.sensors, self.snapshot.rpm
        levels = {name: self.watches.setdefault(name, Watch()).levels for name in sensors}
        quiet = {name for name, one in sensors.items() if levels[name].is_quiet(one, rpm)}
        # On a stopped machine, some sensors hear more of its neighbours than others do.
        if any(sensors[name].level for name in quiet):
            quiet |= {
                n for n, one in sensors.items() if levels[n].is_quiet(one, rpm, under=_HUSHED)
            }
        for name, measured in sensors.items():
            self.watches[name].sight.compare(measured.level, measured.kurtosis)
            is_quiet = self.speed_is_zero or name in quiet
            self.watches[name].sight.note(self.snapshot.time, is_quiet=is_quiet)

    def trouble(self, name: str) -> str | None:
        """What is plainly wrong with a sensor."""
        snapshot, watch = self.snapshot, self.watches[name]
        if self.speed_is_zero:
            return None
        if snapshot.sensors[name].level == 0:
            return f"Sensor {name} sends a constant value. Check it and its cable."
        # What shows damage is believed all the same.
        if watch.sight.repeats >= _REPEATS and not snapshot.sensors[name].signs:
            return f"Sensor {name} sends the very same samples each time. Restart its logger."
        if change := watch.levels.rescaling(snapshot.sensors[name], snapshot.rpm):
            return f"Sensor {name} {change}. {IF_MEANT}"
        # Where sensors send one by one, the first to tell of a stop or a start is not at fault.
        others_run = any(
            key in snapshot.sensors or min(other.sight.streak, watch.sight.streak) > 1
            for key, other in self.watches.items()
            if other.sight.is_present and not other.sight.is_quiet
        )
        if watch.sight.is_quiet and (snapshot.is_driven or others_run):
            proof = "its speed" if snapshot.is_driven else "another sensor"
            return (
                f"Sensor {name} is as quiet as on a stopped machine, but {proof} says that the "
                f"machine runs. Check its cable, its mounting and its unit. {IF_MEANT}"
            )
        return None

    def lasting_doubt(self, name: str) -> str | None:
        """Of a running sensor. Doubt is no news beside a sign, or with nothing to judge by."""
        watch, measured = self.watches[name], self.snapshot.sensors[name]
        has_alarm = any(other.alarms for other in self.watches.values())
        if not measured.doubt or not measured.has_judge or measured.signs:
            watch.sight.doubts = 0
        elif measured.condition != "watch" and not (watch.latest or has_alarm):
            watch.sight.doubts += 1
        if watch.sight.doubts < (_UNJUDGED_IF_POOLED if self.snapshot.is_short else _UNJUDGED):
            return None
        return f"The last snapshots of sensor {name} could not be judged. {measured.doubt}"

    @property
    def is_quiet(self) -> bool:
        """Whether all sensors are, as far as they have told."""
        return all(w.sight.is_quiet for w in self.watches.values() if w.sight.is_present)

    @property
    def is_surely_stopped(self) -> bool:
        """A speed of 0 alone may come from a dead tachometer."""
        for name, measured in self.snapshot.sensors.items():
            usual = [baseline.usual(LEVEL) for baseline in self.watches[name].levels.baselines]
            if usual and measured.level > min(usual) / 2:
                return False
        return self.speed_is_zero
