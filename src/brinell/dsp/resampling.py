"""Changing the sample rate, of a whole signal or of any part of a long one."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np

from brinell._support.arrays import FloatArray

# A steep filter, so that a resampled recording differs from a native one only at the very top.
_ZERO_CROSSINGS = 32
_KAISER_BETA = 8.0
_OUTPUTS_AT_ONCE = 32


def rate_ratio(rate: float, to: float) -> Fraction:
    """`to / rate` as a fraction of modest terms. It is exact for all usual rates."""
    if to > rate:
        return 1 / rate_ratio(to, rate)
    return Fraction(to / rate).limit_denominator(max(4096, 4 * math.ceil(rate / to)))


def resample(signal: FloatArray, *, rate: float, to: float) -> FloatArray:
    """`signal` (..., samples) at `rate` Hz, at `to` Hz, with nothing aliased.

    >>> resample(np.zeros((2, 4800)), rate=48_000, to=12_000).shape
    (2, 1200)
    """
    ratio = rate_ratio(rate, to)
    if ratio == 1:
        return signal
    # The filter's ripple would turn a sensor's offset into a tone, so it is taken out first.
    offset = signal.mean(axis=-1, keepdims=True)
    changed = _polyphase(signal - offset, ratio.numerator, ratio.denominator)
    changed += offset
    return changed


def _polyphase(signal: FloatArray, up: int, down: int) -> FloatArray:
    """SciPy's `resample_poly` with edge padding, as matrix products.

    Those are quicker, and importing `scipy.signal` takes longer than a whole diagnosis.
    """
    taps = (up * _low_pass(max(up, down))).astype(np.result_type(signal, np.float32))
    half, count = len(taps) // 2, -(-signal.shape[-1] * up // down)
    # A frame is a whole number of periods: `stride` samples in, and `outputs` out.
    periods = -(-_OUTPUTS_AT_ONCE // up)
    outputs, stride, lead = periods * up, periods * down, half // up
    frames = -(-count // outputs)
    ends = (lead, frames * stride + lead + 2 - signal.shape[-1])
    padded = np.pad(signal, [(0, 0)] * (signal.ndim - 1) + [ends], mode="edge")
    result = np.empty((*signal.shape[:-1], frames, outputs), taps.dtype)
    for first in range(0, outputs, _OUTPUTS_AT_ONCE):
        centres = np.arange(first, min(first + _OUTPUTS_AT_ONCE, outputs)) * down + lead * up
        low, high = -((half - centres[0]) // up), (centres[-1] + half) // up + 1
        offsets = centres - np.arange(low, high)[:, None] * up
        weights = np.where(np.abs(offsets) <= half, taps[(half + offsets) % len(taps)], 0)
        spans = np.lib.stride_tricks.sliding_window_view(padded[..., low:], high - low, axis=-1)
        result[..., first : first + len(centres)] = (
            spans[..., ::stride, :][..., :frames, :].copy() @ weights
        )
    return result.reshape(*signal.shape[:-1], -1)[..., :count]


def resample_part(
    read: Callable[[int, int], FloatArray], start: int, stop: int, *, rate: float, to: float
) -> FloatArray:
    """Samples `start` to `stop` of the resampled signal, reading only what they depend on."""
    ratio = rate_ratio(rate, to)
    up, down = ratio.numerator, ratio.denominator
    margin = _ZERO_CROSSINGS * max(up, down) // (up * down) + 1
    first = max(start // up - margin, 0)
    part = resample(read(first * down, (stop // up + 1 + margin) * down), rate=rate, to=to)
    return part[..., start - first * up : stop - first * up]


@cache
def _low_pass(factor: int) -> FloatArray:
    time = np.arange(-_ZERO_CROSSINGS * factor, _ZERO_CROSSINGS * factor + 1) / factor
    taps: FloatArray = np.sinc(time) * np.kaiser(len(time), _KAISER_BETA)
    return taps / float(taps.sum())
