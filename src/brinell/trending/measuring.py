"""What is kept of one recording: each sensor's level, fault evidence and coarse spectrum."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import fft

from brinell.alignment import rpm_at
from brinell.bearing import FAULTS, NORMAL, UNCERTAIN, Orders, state_of
from brinell.diagnosis.physics import analyse, vibration_channels
from brinell.diagnosis.physics.condition import is_still
from brinell.recording import Channel, Recording
from brinell.settings import Settings

if TYPE_CHECKING:
    from brinell.card import Classifier

_BANDS, _SEGMENT, _MOST_SEGMENTS = 64, 512, 64


class Measurement(Settings):
    """`level` is the RMS. `faults` are those named, and `strengths` the evidence for any.

    `spectrum` is in dB, in equal bands up to `top_hertz`.
    """

    level: float
    is_still: bool
    faults: tuple[str, ...] = ()
    strengths: dict[str, float]
    spectrum: tuple[float, ...]
    top_hertz: float


class Snapshot(Settings):
    """`time` is in seconds since 1970, or the snapshot's number where there is no clock."""

    name: str
    time: float
    rpm: float | None
    sensors: dict[str, Measurement]


@dataclass(frozen=True)
class Gauge:
    """Each sensor is diagnosed alone, since it may sit on a bearing of its own.

    `own_bearings` holds the sensors whose bearing is not the machine's usual one.
    """

    bearings: Sequence[Orders] = ()
    own_bearings: Mapping[str, Sequence[Orders]] = field(default_factory=dict)
    model: "Classifier | None" = None

    def bearings_of(self, sensor: str) -> Sequence[Orders]:
        return self.own_bearings.get(sensor, self.bearings)

    def measure(self, recording: Recording, *, name: str, time: float) -> Snapshot:
        channels = vibration_channels(recording)
        sensors = {channel.name: self._sensor(recording, channel) for channel in channels}
        for sensor, label in self._learned(recording, channels).items():
            own = sensors[sensor]
            named = (state_of(label) or label).split("+")
            sensors[sensor] = own.changed({"faults": tuple(dict.fromkeys([*own.faults, *named]))})
        first = channels[0]
        speeds = rpm_at(recording, first.start + np.linspace(0, first.duration, 32))
        rpm = None if speeds is None else float(speeds.mean())
        return Snapshot(name=name, time=time, rpm=rpm, sensors=sensors)

    def _sensor(self, recording: Recording, channel: Channel) -> Measurement:
        recording.require_finite(channel)
        faults, strengths = [], {}
        if bearings := self.bearings_of(channel.name):
            found = analyse(alone(recording, channel), bearings)
            faults = [part for part in found.verdict.split("+") if part in FAULTS]
            strengths = {str(item.fault): round(item.strength, 3) for item in found.evidence}
        return Measurement(
            level=channel.levels.std,
            is_still=is_still(channel),
            faults=tuple(faults),
            strengths=strengths,
            spectrum=_coarse_spectrum(channel),
            top_hertz=channel.rate / 2,
        )

    def _learned(self, recording: Recording, channels: Sequence[Channel]) -> dict[str, str]:
        """A model of one channel reads each sensor. One of several speaks for the first."""
        if self.model is None:
            return {}
        from brinell.diagnosis.learned import find

        stream = self.model.card.inputs.stream("vibration")
        takes_one = stream is not None and stream.count == 1
        labels = {}
        for channel in channels if takes_one else channels[:1]:
            own = alone(recording, channel) if takes_one else recording
            orders = next(iter(self.bearings_of(channel.name)), None)
            verdict = find(replace(own, orders=orders), self.model).verdict
            if verdict != UNCERTAIN and state_of(verdict) != NORMAL:
                labels[channel.name] = verdict
        return labels


def alone(recording: Recording, sensor: Channel) -> Recording:
    """The recording without its other vibration sensors."""
    others = (c.name for c in recording.channels if c.kind != sensor.kind)
    return recording.select([sensor.name, *others])


def _coarse_spectrum(channel: Channel) -> tuple[float, ...]:
    count = min(len(channel) // _SEGMENT, _MOST_SEGMENTS)
    if not count:
        return ()
    segments = channel.read(0, count * _SEGMENT).reshape(count, _SEGMENT) - channel.levels.mean
    power = np.abs(fft.rfft(segments * np.hanning(_SEGMENT))[:, 1:] / _SEGMENT) ** 2
    bands = power.mean(axis=0).reshape(_BANDS, -1).sum(axis=1)
    return tuple((10 * np.log10(bands + 1e-30)).round(1).tolist())
