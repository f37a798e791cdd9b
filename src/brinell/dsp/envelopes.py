"""Removal of tones, and the squared envelopes of a bank of bands, where impacts show as lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from brinell._support.arrays import ComplexArray, FloatArray

# Noise lines exceed five times their mean power once in 150, so noise stays much as it is.
TONE_LIMIT = 5.0
# The squared envelope of noise passes 12 times its mean once in 160,000 samples. Cutting it
# there leaves a knock no more weight than one ordinary impact.
KNOCK_LIMIT = 12.0
_SHAPE_BLOCKS = 128
_FEWEST_LINES, _DOMINANT_LINES = 8, 24
# Tones of unrelated phase add up to a kurtosis of 3 at most.
_IMPACT_KURTOSIS = 4.5


class Band(NamedTuple):
    """In Hz."""

    low: float
    high: float


@dataclass(frozen=True)
class BandLevel:
    """The squared envelopes (bands, time) of half-overlapping bands of one width.

    The envelopes hold the first `lines` lines of their spectra without aliasing.
    """

    lines: int
    envelopes: FloatArray


def without_tones(spectrum: ComplexArray) -> ComplexArray:
    """`spectrum` (..., lines) with every line cut down to the noise around it, phases kept.

    This is cepstral prewhitening that keeps the broad shape. Shaft, gear and inverter tones
    shrink to one line among thousands, and the timing of impacts, which lies in the phases, stays.
    Whitening the shape too would raise empty bands to the level of the resonances.
    """
    power = np.square(np.abs(spectrum))
    ceiling = TONE_LIMIT * local_floor(power, block=max(power.shape[-1] // _SHAPE_BLOCKS, 64))
    limited: ComplexArray = spectrum * np.sqrt(ceiling / np.maximum(power, ceiling))
    return limited


def impacts_among(tones: ComplexArray, toneless: ComplexArray) -> ComplexArray | None:
    """The lines that `without_tones` took, if together they are a train of impacts.

    A fault with no slip at all has a spectrum of pure tones. Their phases line up, which those of
    gears and inverters do not. The few highest lines are cut down, lest they hide the others.
    """
    # What was taken from the odd high line of noise would only blur the impacts.
    taken = np.flatnonzero(tones)
    taken = taken[np.abs(tones[taken]) > np.abs(toneless[taken]) / 2]
    if len(taken) < _FEWEST_LINES:
        return None
    size = np.abs(tones[taken])
    ceiling = np.sort(size)[-min(_DOMINANT_LINES, len(size) // 2)]
    even = np.zeros_like(tones)
    even[taken] = tones[taken] * (ceiling / np.maximum(size, ceiling))
    # Cutting a tone's skirts makes a click at both ends of the record.
    squares = np.square(fft.irfft(even / ceiling, 2 * len(even), norm="forward"))
    middle = squares[len(squares) // 8 : -len(squares) // 8]
    kurtosis = np.mean(np.square(middle / middle.mean()))
    return even if kurtosis > _IMPACT_KURTOSIS else None


def without_drifting_tones(signal: FloatArray, *, frame: int) -> FloatArray:
    """`without_tones` on half-overlapping frames of `signal`, short enough to hold a tone still."""
    hop = frame // 2
    padded = np.pad(signal, (hop, hop + -len(signal) % hop))
    taper = np.sin(np.pi * np.arange(frame) / frame).astype(signal.dtype)
    frames = np.lib.stride_tricks.sliding_window_view(padded, frame)[::hop] * taper
    cleaned = fft.irfft(without_tones(fft.rfft(frames))) * taper
    joined: FloatArray = (cleaned[1:, :hop] + cleaned[:-1, hop:]).ravel()[: len(signal)]
    return joined


def band_levels(spectrum: ComplexArray, *, levels: int, lines: int) -> Iterator[BandLevel]:
    """The whole of a one-sided `spectrum`, then its halves, quarters and so on, as envelopes.

    Each is sampled just fast enough for the first `lines` lines of its own spectrum.
    """
    for level in range(levels):
        width = len(spectrum) >> level
        firsts = range(0, len(spectrum) - width + 1, width // 2)
        kept = min(lines, 3 * width // 4)
        bands = np.lib.stride_tricks.sliding_window_view(spectrum, width)[:: firsts.step]
        signals = fft.ifft(bands, fft.next_fast_len(width + kept, real=True), norm="forward")
        envelopes = np.abs(signals)
        yield BandLevel(kept, np.square(envelopes, out=envelopes))


def local_floor(power: FloatArray, *, block: int) -> FloatArray:
    """The mean that noise alone has around each line of `power` (..., lines).

    It is taken from the medians of blocks of lines, which a few true lines do not move.
    """
    lines = power.shape[-1]
    block = min(block, lines)
    count = lines // block
    blocks = power[..., : count * block].reshape(*power.shape[:-1], count, block)
    # A noise line is exponentially distributed, so its median is ln 2 of its mean.
    medians = np.sort(blocks, axis=-1)[..., block // 2] / np.float32(np.log(2))
    medians += np.finfo(power.dtype).tiny
    ramp = np.arange(block, dtype=power.dtype) / block
    between = medians[..., :-1, None] + np.diff(medians)[..., None] * ramp
    floor: FloatArray = np.empty_like(power)
    first, last = block // 2, block // 2 + (count - 1) * block
    floor[..., :first], floor[..., last:] = medians[..., :1], medians[..., -1:]
    floor[..., first:last] = between.reshape(*power.shape[:-1], -1)
    return floor
