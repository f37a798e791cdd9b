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
# Below this speed, one of so many steps of a revolution lasts longer than an impact rings.
_SLOW_RPM, _SLOW_STEPS = 150.0, 192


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
    """It is the mean of `averages` spectra, of about `move` each and `revolutions` in all."""

    rows: tuple[Row, ...]
    spectra: Spectra
    lines_per_order: float
    averages: float
    revolutions: float
    move: float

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
    per_order, weights = stretches[0].per_order, _weights(stretches)
    lines = math.ceil(top_order * per_order)
    means = []
    for channel in channels:
        total: list[FloatArray] = []
        weighted = zip(stretches, weights, strict=True)
        for stretch, weight in track(weighted, f"Analysing {channel.name}", total=len(weights)):
            part = _spectra(channel, stretch, levels, lines)
            part = [weight * values for values in part] if stretches[1:] else part
            total = [a + b for a, b in zip(total, part, strict=True)] if total else part
        means.append(total)
    stacked = [
        np.concatenate(parts) if parts[1:] else parts[0] for parts in zip(*means, strict=True)
    ]
    rows = tuple(row for channel in channels for row in _rows(channel, levels))
    averages = round(1 / sum(weight**2 for weight in weights), 3)
    move = sum(w * stretch.revolutions for w, stretch in zip(weights, stretches, strict=True))
    return EnvelopeBank(rows, Spectra(*stacked), per_order, averages, rotation.revolutions, move)


def _weights(stretches: Sequence[Stretch]) -> list[float]:
    """A longer stretch has less noise under its lines, and sharper ones."""
    squares = [stretch.revolutions**2 for stretch in stretches]
    return [square / sum(squares) for square in squares]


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
    padding = stretch.per_order / stretch.revolutions
    for level in dsp.band_levels(toneless, levels=levels, lines=math.ceil(lines / padding)):
        rows = slice(first, first := first + len(level.envelopes))
        envelopes = _spread_if_slow(level.envelopes, stretch, lines / stretch.per_order)
        kurtosis[rows], roughness[rows], mean[rows] = _without_knocks(envelopes)
        if rows.start == 0:
            # The median passes over impacts, so that one source does not hide another.
            background = max(float(np.median(level.envelopes[0, ::7])) / math.log(2), mean[0] / 4)
        kept = min(math.ceil(level.lines * padding), lines)
        depths = stretch.line_power(envelopes, kept) / mean[rows, None] ** 2
        power[rows, :kept], floor[rows, :kept] = depths, stretch.floor(depths)
    return [power, floor, mean / background, kurtosis, roughness, _raw(spectrum, stretch)]


def _spread_if_slow(envelopes: FloatArray, stretch: Stretch, top_order: float) -> FloatArray:
    """A slow bearing's impacts are so brief and rare that each would be cut down as a knock."""
    count = math.ceil(stretch.revolutions * max(_SLOW_STEPS, 4 * top_order))
    if stretch.rotation.rpm > _SLOW_RPM or 2 * count > envelopes.shape[1]:
        return envelopes
    edges = np.linspace(0, envelopes.shape[1], fft.next_fast_len(count, real=True) + 1).astype(int)
    means: FloatArray = np.add.reduceat(envelopes, edges[:-1], axis=1)
    means /= np.diff(edges)
    return means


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
    lines = math.ceil((SHAFT_HARMONICS + 1) * stretch.per_order)
    held = math.ceil((SHAFT_HARMONICS + 1) * stretch.revolutions)
    slow = fft.irfft(spectrum[: 2 * held], fft.next_fast_len(8 * held, real=True), norm="forward")
    power = stretch.line_power(slow[None], lines)
    # Above half the sample rate there are no lines, only rounding.
    prominence: FloatArray = power / (stretch.floor(power) + 1e-9 * power.max())
    return prominence


def _without_knocks(envelopes: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Cuts knocks down in place. Returns each band's kurtosis before and after, and its mean."""

    # Cutting down a loud tone leaves a burst at both ends, which is no impact.
    edge = envelopes.shape[1] // 16
    middle = envelopes[:, edge : envelopes.shape[1] - edge]

    def kurtosis() -> FloatArray:
        squares = np.einsum("ij,ij->i", middle, middle) / middle.shape[1]
        excess: FloatArray = squares / (middle.mean(axis=1) + np.float32(1e-15)) ** 2 - 2
        return excess

    mean = envelopes.mean(axis=1) + np.float32(1e-15)
    with_knocks = kurtosis()
    for _ in range(3):
        np.minimum(envelopes, dsp.KNOCK_LIMIT * mean[:, None], out=envelopes)
        before, mean = mean, envelopes.mean(axis=1) + np.float32(1e-15)
        if (mean > 0.7 * before).all():
            break
    return with_knocks, kurtosis().clip(0), mean
