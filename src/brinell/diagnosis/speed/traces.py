"""The slow signals in which a shaft's lines show: the vibration's low end, and its envelopes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from brinell import dsp
from brinell._support.arrays import ComplexArray, FloatArray
from brinell.diagnosis.rotation import FEWEST_LINES_AN_ORDER, Rotation
from brinell.diagnosis.significance import significance
from brinell.recording import Channel

# As shares of half the sample rate. Housings ring anywhere from a few kHz up.
_BANDS = ((1 / 2, 1), (1 / 4, 5 / 8), (1 / 8, 1 / 3), (1 / 24, 1 / 6))
_LEVEL_SAMPLES, _FEWEST_SAMPLES = 128, 128
_TOP_ORDER, _LOWEST_TOP_HERTZ, _HIGHEST_TOP_HERTZ = 28, 100.0, 2500.0
_OVERSAMPLING = 2.6


@dataclass(frozen=True)
class Traces:
    """`signals` is (channels, traces, time). Each channel's first trace is its raw vibration."""

    signals: FloatArray
    rate: float
    start: float

    @property
    def rows(self) -> FloatArray:
        return self.signals.reshape(-1, self.signals.shape[-1])

    @property
    def times(self) -> FloatArray:
        return self.start + np.arange(self.signals.shape[-1]) / self.rate

    @property
    def seconds(self) -> float:
        return len(self.rows[0]) / self.rate

    @property
    def top_hertz(self) -> float:
        return self.rate / _OVERSAMPLING

    def without_steady_tones(self) -> "Traces":
        cleaned = fft.irfft(dsp.without_tones(fft.rfft(self.signals)), self.signals.shape[-1])
        return replace(self, signals=cleaned)

    def by_angle(self, rotation: Rotation) -> "Turns":
        """The used samples at even steps of the shaft's angle, one move after the other."""
        is_within = (rotation.times >= self.start) & (rotation.times <= self.start + self.seconds)
        is_used = rotation.is_used & is_within
        steps = np.diff(rotation.turned) * (is_used[1:] & is_used[:-1])
        count = int(np.count_nonzero(steps) * (rotation.times[1] - rotation.times[0]) * self.rate)
        if count < _FEWEST_SAMPLES:
            nothing = np.zeros((len(self.rows), _FEWEST_SAMPLES), np.float32)
            return Turns(nothing, nothing[0], 1.0, 0.0)
        longest = max(rotation.moves)
        if rotation.is_used.all() and np.ptp(rotation.speeds) == 0:
            return Turns(self.rows, self.times, 60 * self.rate / rotation.rpm, longest)
        turned = np.r_[0, np.cumsum(steps)]
        per_revolution = count / float(turned[-1])
        times = np.interp(np.arange(count) / per_revolution, turned, rotation.times)
        even = dsp.at_positions(self.rows, (times - self.start) * self.rate)
        return Turns(even, times, per_revolution, longest)


@dataclass(frozen=True)
class Turns:
    """`rows` is (traces, angle). Its samples were taken at `times`."""

    rows: FloatArray
    times: FloatArray
    per_revolution: float
    longest_move: float

    @property
    def revolutions(self) -> float:
        return len(self.times) / self.per_revolution

    def frames(self, size: int, hop: int) -> ComplexArray:
        """(traces, frames, lines)."""
        spectra: ComplexArray = fft.rfft(tapered_frames(self.rows, size, hop), overwrite_x=True)
        return spectra

    def prominence(self, revolutions: float, *, block: int) -> tuple[FloatArray, float]:
        """(traces, lines) from parts of up to `revolutions`, and how many lines make an order."""
        # The lines' phases jump from one move to the next, so no longer part would resolve more.
        revolutions = min(revolutions, max(self.longest_move, FEWEST_LINES_AN_ORDER))
        count = max(round(self.revolutions / revolutions), 1)
        size = fft.prev_fast_len(max(self.rows.shape[1] // count, 16), real=True)
        power = np.square(np.abs(self.frames(size, size))).mean(axis=1)
        # The floor allows for the median of one spectrum's noise, which averaging raises.
        bias = 1.0 if count == 1 else (1 - 1 / (3 * count)) / math.log(2)
        floor = dsp.local_floor(power, block=block) / bias + 1e-7 * power.mean()
        return significance(power / floor, count), size / self.per_revolution


def tapered_frames(rows: FloatArray, size: int, hop: int) -> FloatArray:
    taper = np.sin(np.pi * (np.arange(size, dtype=np.float32) + 0.5) / size)
    frames: FloatArray = sliding_window_view(rows, size, axis=-1)[:, ::hop] * taper
    return frames


def traces_of(channels: Sequence[Channel], *, highest_rpm: float) -> Traces:
    """Of channels on one time base, with room for the lines of a shaft of up to this speed."""
    rate = channels[0].rate
    top_hertz = np.clip(_TOP_ORDER * highest_rpm / 60, _LOWEST_TOP_HERTZ, _HIGHEST_TOP_HERTZ)
    step = fft.prev_fast_len(max(int(rate / (_OVERSAMPLING * top_hertz)), 1), real=True)
    kept = max(min(map(len, channels)) // step, 2)
    count = 2 * fft.next_fast_len(-(-kept // 2), real=True)
    signals = np.array([_traces(channel, count * step, count) for channel in channels])
    return Traces(np.ascontiguousarray(signals[..., :kept]), rate / step, channels[0].start)


def _traces(channel: Channel, samples: int, count: int) -> list[FloatArray]:
    signal = channel.read(0, samples) - np.float32(channel.levels.mean)
    signal = np.pad(signal / np.float32(channel.levels.std), (0, samples - len(signal)), "reflect")
    spectrum = fft.rfft(_levelled(signal, samples // count * _LEVEL_SAMPLES), norm="forward")
    low = spectrum[: count // 2]
    # Whitened, so that no strong band spills over the others in a short frame.
    floor = dsp.local_floor(np.square(np.abs(low)), block=max(count // 128, 32))
    raw = fft.irfft(low / np.sqrt(floor + 1e-9 * floor.max()), count, norm="ortho")
    toneless = dsp.without_tones(spectrum)
    bands = (toneless[int(a * len(spectrum)) : int(b * len(spectrum))] for a, b in _BANDS)
    return [raw, *(_envelope(band, count) for band in bands)]


def _levelled(signal: FloatArray, block: int) -> FloatArray:
    """Slow moves then count as much as fast ones, and a knock no more than its surroundings."""
    block = min(block, len(signal))
    blocks = np.pad(signal, (0, -len(signal) % block), mode="reflect").reshape(-1, block)
    power = np.pad(np.einsum("ij,ij->i", blocks, blocks) / block, 1, mode="edge")
    gains = (np.convolve(power, [0.25, 0.5, 0.25], mode="valid") + 1e-6) ** -0.5
    edges = np.r_[gains[0], np.minimum(gains[:-1], gains[1:]), gains[-1]].astype(np.float32)
    blocks *= edges[:-1, None] + np.diff(edges)[:, None] * np.linspace(0, 1, block, dtype="f4")
    return blocks.ravel()[: len(signal)]


def _envelope(band: ComplexArray, count: int) -> FloatArray:
    factor = fft.next_fast_len(-(-len(band) // count), real=True)
    power = np.square(np.abs(fft.ifft(band, factor * count, norm="forward")))
    power /= power.mean() + np.float32(1e-30)
    np.minimum(power, dsp.KNOCK_LIMIT, out=power)
    envelope: FloatArray = power.reshape(count, factor) @ np.full(factor, 1 / factor, np.float32)
    envelope -= envelope.mean()
    return envelope
