"""The squared-envelope spectra of many bands of every channel, on one axis of shaft orders."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from brinell import dsp
from brinell._support.arrays import ComplexArray, FloatArray, IntArray
from brinell._support.memory import warm_up_memory
from brinell._support.progress import track
from brinell.diagnosis.rotation import Rotation, Stretch
from brinell.recording import Channel

SHAFT_HARMONICS = 8
_MOST_LEVELS = 6
_EMPTY_SHARE = 1e-6
# Noise reaches this prominence at one line in a million.
CLEAR = 14.0
_FRAME_SECONDS = 0.125


@dataclass(frozen=True)
class Row:
    """`level` 0 is the whole spectrum, 1 a half, 2 a quarter, and so on."""

    channel: str
    level: int
    band: dsp.Band


@dataclass(frozen=True)
class Spectra:
    """Arrays with one row for each band. They are means over the record's stretches.

    `power` is the squared depth of modulation at each line, and `floor` what noise gives.
    `share` is the band's power over its channel's steady background, tones and knocks aside.
    `kurtosis` is the envelope's with its knocks, and `roughness` that without them.
    `raw` is how far the signal's own first lines stand over their floor.
    """

    power: FloatArray
    floor: FloatArray
    share: FloatArray
    kurtosis: FloatArray
    roughness: FloatArray
    raw: FloatArray


@dataclass(frozen=True)
class EnvelopeBank:
    rows: tuple[Row, ...]
    spectra: Spectra
    lines_per_order: float
    averages: int

    @cached_property
    def prominence(self) -> FloatArray:
        """Power over floor. For noise it exceeds x with the chance exp(-x)."""
        # A band beyond the sensor's range holds only rounding, and clicks from the record's ends.
        is_live = self.spectra.share > _EMPTY_SHARE
        return self.spectra.power / self.spectra.floor * is_live[:, None]

    @cached_property
    def bands(self) -> FloatArray:
        """(rows, 2), in Hz."""
        return np.array([row.band for row in self.rows])

    @cached_property
    def levels(self) -> IntArray:
        return np.array([row.level for row in self.rows])

    @property
    def bandwidth(self) -> float:
        """Up to how many Hz the signal holds anything."""
        is_live = (self.spectra.share > _EMPTY_SHARE) & (self.levels == self.levels.max())
        return float(self.bands[is_live, 1].max(initial=0))

    @cached_property
    def highest(self) -> FloatArray:
        """Each line's prominence in the band where it is highest."""
        highest: FloatArray = self.prominence.max(axis=0)
        return highest

    @cached_property
    def orders(self) -> FloatArray:
        return np.arange(self.spectra.power.shape[1]) / self.lines_per_order


def envelope_bank(
    channels: Sequence[Channel], rotation: Rotation, *, fault_order: float, top_order: float
) -> EnvelopeBank:
    """Of channels at one rate. Every band is wide enough for a few harmonics of `fault_order`."""
    warm_up_memory()
    rate = channels[0].rate
    narrowest = 4 * fault_order * rotation.rpm / 60
    levels = int(np.clip(1 + math.log2(rate / 2 / narrowest), 1, _MOST_LEVELS))
    stretches = rotation.stretches(rate)
    lines = math.ceil(top_order * stretches[0].revolutions)
    means = []
    for channel in channels:
        total: list[FloatArray] = []
        for stretch in track(stretches, f"Analysing {channel.name}", total=len(stretches)):
            part = _spectra(channel, stretch, levels, lines)
            total = [a + b for a, b in zip(total, part, strict=True)] if total else part
        means.append([values / len(stretches) for values in total] if stretches[1:] else total)
    stacked = [
        np.concatenate(parts) if parts[1:] else parts[0] for parts in zip(*means, strict=True)
    ]
    rows = tuple(row for channel in channels for row in _rows(channel, levels))
    return EnvelopeBank(rows, Spectra(*stacked), stretches[0].revolutions, len(stretches))


def _rows(channel: Channel, levels: int) -> list[Row]:
    rows = []
    for level in range(levels):
        half = channel.rate / 2 ** (level + 2)
        bands = (dsp.Band(half * i, half * (i + 2)) for i in range(2 ** (level + 1) - 1))
        rows += [Row(channel.name, level, band) for band in bands]
    return rows


def _spectra(channel: Channel, stretch: Stretch, levels: int, lines: int) -> list[FloatArray]:
    """The fields of `Spectra`, for one stretch of one channel."""
    signal = stretch.signal(channel)
    spectrum = fft.rfft(signal, norm="forward")[: len(signal) // 2]
    count = 2 ** (levels + 1) - 2 - levels
    power, floor = np.zeros((count, lines), np.float32), np.ones((count, lines), np.float32)
    mean, kurtosis, roughness = np.empty((3, count), np.float32)
    toneless, first = _toneless(_without_drift(signal, spectrum, stretch), stretch), 0
    for level in dsp.band_levels(toneless, levels=levels, lines=lines):
        rows = slice(first, first := first + len(level.envelopes))
        kurtosis[rows], roughness[rows], mean[rows] = _without_knocks(level.envelopes)
        if rows.start == 0:
            # The median passes over impacts, so that one source does not hide another.
            background = max(float(np.median(level.envelopes[0, ::7])) / math.log(2), mean[0] / 4)
        depths = stretch.line_power(level.envelopes, level.lines) / mean[rows, None] ** 2
        power[rows, : level.lines], floor[rows, : level.lines] = depths, stretch.floor(depths)
    return [power, floor, mean / background, kurtosis, roughness, _raw(spectrum, stretch)]


def _toneless(spectrum: ComplexArray, stretch: Stretch) -> ComplexArray:
    toneless = dsp.without_tones(spectrum)
    tones = spectrum - toneless
    # Rumble lies below any resonance that impacts ring, and would only dilute the shares.
    rumble = min(int(SHAFT_HARMONICS * stretch.revolutions), len(toneless) // 16)
    toneless[:rumble] = tones[:rumble] = 0
    impacts = dsp.impacts_among(tones, toneless)
    return toneless if impacts is None else toneless + impacts


def _without_drift(signal: FloatArray, spectrum: ComplexArray, stretch: Stretch) -> ComplexArray:
    """A changing speed smears tones over the spectrum, where they would pass for noise."""
    if not stretch.rotation.varies:
        return spectrum
    frame = max(1 << round(math.log2(_FRAME_SECONDS * stretch.rate)), 256)
    cleaned = dsp.without_drifting_tones(signal, frame=frame)
    steadied: ComplexArray = fft.rfft(cleaned, norm="forward")[: len(spectrum)]
    return steadied


def _raw(spectrum: ComplexArray, stretch: Stretch) -> FloatArray:
    lines = math.ceil((SHAFT_HARMONICS + 1) * stretch.revolutions)
    slow = fft.irfft(spectrum[: 2 * lines], fft.next_fast_len(8 * lines, real=True), norm="forward")
    power = stretch.line_power(slow[None], lines)
    # Above half the sample rate there are no lines, only rounding.
    prominence: FloatArray = power / (stretch.floor(power) + 1e-9 * power.max())
    return prominence


def _without_knocks(envelopes: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Cuts knocks down in place. Returns each band's kurtosis before and after, and its mean."""

    def kurtosis(mean: FloatArray) -> FloatArray:
        squares = np.einsum("ij,ij->i", envelopes, envelopes)
        excess: FloatArray = squares / envelopes.shape[1] / mean**2 - 2
        return excess

    mean = envelopes.mean(axis=1) + np.float32(1e-15)
    with_knocks = kurtosis(mean)
    for _ in range(3):
        np.minimum(envelopes, dsp.KNOCK_LIMIT * mean[:, None], out=envelopes)
        before, mean = mean, envelopes.mean(axis=1) + np.float32(1e-15)
        if (mean > 0.7 * before).all():
            break
    return with_knocks, kurtosis(mean).clip(0), mean
