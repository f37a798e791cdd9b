"""How far the shaft turns during a recording, and the stretches that are analysed at once."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.errors import option
from brinell.recording import Channel, Recording
from brinell.recording.speed import rpm_at, speed_channel

# Slip and an uneven speed blur a line by more than this many revolutions resolve.
_MOST_REVOLUTIONS = 160
_MOST_SAMPLES = 1 << 23
# A speed that stays within this share moves no line by more than its own width.
_STEADY = 0.002
_PROFILE_RATE = 200.0
# A length that is a multiple of this halves evenly into every level of bands.
_HALVINGS = 128
_FLOOR_LINES = 64


@dataclass(frozen=True)
class Rotation:
    """The shaft has made `turned` revolutions at `times` seconds."""

    times: FloatArray
    turned: FloatArray
    lowest_rpm: float
    highest_rpm: float
    is_measured: bool

    @property
    def revolutions(self) -> float:
        return float(self.turned[-1])

    @property
    def rpm(self) -> float:
        return 60 * self.revolutions / float(self.times[-1] - self.times[0])

    @property
    def varies(self) -> bool:
        return self.highest_rpm - self.lowest_rpm > _STEADY * self.rpm

    def geared(self, ratio: float) -> "Rotation":
        """Of a shaft that turns `ratio` times as fast."""
        return Rotation(
            self.times,
            self.turned * ratio,
            self.lowest_rpm * ratio,
            self.highest_rpm * ratio,
            self.is_measured,
        )

    def stretches(self, rate: float) -> list["Stretch"]:
        """Stretches of equally many revolutions, each a length that FFTs are quick at."""
        by_size = (self.times[-1] - self.times[0]) * rate / _MOST_SAMPLES
        count = math.ceil(max(self.revolutions / _MOST_REVOLUTIONS, by_size))
        moving = np.r_[np.diff(self.turned) > 0, False] | np.r_[False, np.diff(self.turned) > 0]
        angles = np.linspace(0, self.revolutions, count + 1)
        edges = np.interp(angles, self.turned[moving], self.times[moving])
        samples = np.minimum(np.diff(edges) * rate + 1e-6, 2 * _MOST_SAMPLES).astype(int)
        lengths = [_HALVINGS * fft.prev_fast_len(max(n // _HALVINGS, 1)) for n in samples.tolist()]
        ends = edges[:-1] + np.array(lengths) / rate
        revolutions = float(np.min(np.interp(ends, self.times, self.turned) - angles[:-1]))
        starts = edges[:-1].tolist()
        return [
            Stretch(self, *pair, rate, revolutions) for pair in zip(starts, lengths, strict=True)
        ]


@dataclass(frozen=True)
class Stretch:
    """`samples` from `start` seconds on. Its spectra have `revolutions` lines to an order."""

    rotation: Rotation
    start: float
    samples: int
    rate: float
    revolutions: float

    def signal(self, channel: Channel) -> FloatArray:
        """At unit variance, so that float32 holds its fourth powers whatever its unit."""
        first, levels = max(round((self.start - channel.start) * self.rate), 0), channel.levels
        signal = np.zeros(self.samples, np.float32)
        part = channel.read(first, first + self.samples)
        signal[: len(part)] = (part - np.float32(levels.mean)) / np.float32(levels.std)
        return signal

    def line_power(self, signals: FloatArray, lines: int) -> FloatArray:
        """Squared amplitudes, by order, of `signals` (rows, time) that span the stretch."""
        count = signals.shape[1]
        if self.rotation.varies:
            times = self.start + np.arange(count) * (self.samples / self.rate / count)
            turned = np.interp(times, self.rotation.times, self.rotation.turned)
            signals = dsp.by_angle(signals, turned=turned, per_revolution=count / self.revolutions)
            signals = signals[:, :count]
        # A sine taper costs 0.9 dB, and keeps strong shaft lines from spilling onto fault orders.
        step = np.float32(np.pi / signals.shape[1])
        tapered = signals - signals.mean(axis=1, keepdims=True)
        tapered *= step * np.sin(np.arange(signals.shape[1], dtype=np.float32) * step)
        power: FloatArray = np.square(np.abs(fft.rfft(tapered, count, overwrite_x=True)[:, :lines]))
        return power

    def floor(self, power: FloatArray) -> FloatArray:
        return dsp.local_floor(power, block=max(int(self.revolutions), _FLOOR_LINES))


def rotation_of(recording: Recording, start: float, stop: float) -> Rotation:
    is_measured = speed_channel(recording) is not None
    count = max(round((stop - start) * _PROFILE_RATE), 2) if is_measured else 2
    times = np.linspace(start, stop, count)
    rpm = rpm_at(recording, times)
    if rpm is None:
        raise recording.error(
            f"holds no shaft speed, and faults repeat with it. Pass {option('rpm')}."
        )
    turned = dsp.revolutions(rpm, rate=(count - 1) / (stop - start))
    return Rotation(times, turned, float(rpm.min()), float(rpm.max()), is_measured)
