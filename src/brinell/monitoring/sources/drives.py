"""What the plant's controls said of a machine's speed, so that a snapshot can look it up."""

import bisect
from dataclasses import dataclass, replace

from brinell._support.durations import HOUR
from brinell.recording import Recording

_KEPT_SECONDS = HOUR
# A snapshot's time may be that of its beginning or of its end. Readings come more often than this.
_REACH_SECONDS = 2.0
_STEADY = 1.04


@dataclass(frozen=True)
class Drive:
    """One reading. Either value may be unknown."""

    time: float
    rpm: float | None
    is_running: bool | None

    @property
    def stands(self) -> bool:
        """Where the plant says that it runs, a speed of 0 is a dead tachometer's."""
        return self.rpm == 0 if self.is_running is None else not self.is_running


@dataclass(frozen=True)
class DriveLog:
    """A machine's readings of the last hour."""

    readings: tuple[Drive, ...] = ()

    def added(self, reading: Drive) -> "DriveLog":
        first = bisect.bisect(self.readings, reading.time - _KEPT_SECONDS, key=lambda r: r.time)
        return DriveLog((*self.readings[first:], reading))

    def around(self, time: float, seconds: float = 0.0) -> tuple[Drive, ...]:
        reach = seconds + _REACH_SECONDS
        ends = (
            bisect.bisect(self.readings, time + r, key=lambda d: d.time) for r in (-reach, reach)
        )
        return self.readings[slice(*ends)]

    def stands(self, now: float) -> bool:
        return bool(near := self.around(now)) and near[-1].stands

    def applied(self, recording: Recording, time: float) -> tuple[Recording, bool | None]:
        """With the plant's speed unless it has one of its own, and whether the machine ran."""
        near = self.around(time, max(channel.duration for channel in recording.channels))
        if not near or recording.of_kind("speed", "tacho"):
            return recording, None
        if all(reading.stands for reading in near):
            return replace(recording, rpm=0.0, rpm_range=None), False
        speeds = [reading.rpm for reading in near if reading.rpm and not reading.stands]
        if speeds:
            is_steady = max(speeds) < _STEADY * min(speeds)
            known = sum(speeds) / len(speeds) if is_steady else (min(speeds), max(speeds))
            recording = recording.or_at_speed(known)
        return recording, not any(reading.stands for reading in near)
