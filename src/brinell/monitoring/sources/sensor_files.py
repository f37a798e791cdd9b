"""Loggers that write a file for each sensor, whose channel then has no name of its own."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from brinell.monitoring.sources.file_times import without_times
from brinell.recording import Recording

# Files of two series that are this many seconds apart or less were taken together.
_TOGETHER = 1


@dataclass
class SensorFiles:
    """Names such as `0415_DE.wav` and `0415_NDE.wav` are two series, and so two sensors.

    So are `0415_acc1.wav` and `0415_acc2.wav`, whose names differ in a short number.
    """

    _latest: dict[str, float] = field(default_factory=dict)
    _together: set[str] = field(default_factory=set)
    # For each series: the numbers in its latest name, and the places of those that name a sensor.
    _numbers: dict[str, list[str]] = field(default_factory=dict)
    _telling: dict[str, set[int]] = field(default_factory=dict)

    def add(self, name: str, time: float) -> None:
        """Of files whose names give their time of day, in that order."""
        series, numbers = _series(name), _numbers(name)
        if self._latest.get(series) == time and len(numbers) == len(self._numbers[series]):
            pairs = enumerate(zip(numbers, self._numbers[series], strict=True))
            self._telling.setdefault(series, set()).update(
                place for place, (own, other) in pairs if own != other and _is_short(own)
            )
        self._numbers[series] = numbers
        if others := [
            s for s, at in self._latest.items() if s != series and abs(at - time) <= _TOGETHER
        ]:
            self._together.update([series, *others])
        self._latest = {s: at for s, at in self._latest.items() if s in others} | {series: time}

    def sensor(self, name: str) -> str | None:
        """The words and numbers that tell its file from the others of its time."""
        series, words = _series(name), list[str]()
        if series in self._together:
            shared = set.intersection(*(set(other.split()) for other in self._together))
            words = [word for word in series.split() if word not in shared]
        telling = self._telling.get(series, ())
        words += [number for place, number in enumerate(_numbers(name)) if place in telling]
        return " ".join(words) or None


def _series(name: str) -> str:
    """Its words, without those of its time."""
    return " ".join(re.findall(r"[^\W\d_]+", without_times(PurePath(name).stem)))


def _numbers(name: str) -> list[str]:
    """Each with the letters before it."""
    return re.findall(r"[^\W\d_]*\d+", PurePath(name).stem.casefold())


def _is_short(number: str) -> bool:
    """A longer one counts files, or parts of a second."""
    return sum(map(str.isdigit, number)) <= 2


def with_sensor(recording: Recording, sensor: str | None) -> Recording:
    if not sensor:
        return recording
    is_one = len(recording.channels) == 1
    channels = (
        replace(c, name=sensor if is_one else f"{sensor} {c.name}")
        if re.fullmatch(r"ch\d+", c.name)
        else c
        for c in recording.channels
    )
    return replace(recording, channels=tuple(channels))
