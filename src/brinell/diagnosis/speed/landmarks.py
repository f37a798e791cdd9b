"""The lines of a recording on a logarithmic frequency axis, where a ratio is a distance."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from brinell._support.arrays import FloatArray
from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.significance import height
from brinell.diagnosis.speed.traces import Traces

STEP = 0.0015
_LOWEST_HERTZ = 0.05
_REVOLUTIONS = 120
_MULTIPLES = np.arange(1, 7)


@dataclass(frozen=True)
class Landmarks:
    """Heights of lines in the `raw` signal and in its `envelope`, as they lie at `rpm`.

    `line_hertz` is the resolution that they were measured with.
    """

    raw: FloatArray
    envelope: FloatArray
    rpm: float
    line_hertz: float
    top_hertz: float
    moves: int

    @cached_property
    def raw_comb(self) -> FloatArray:
        """How well each frequency's harmonics show."""
        return _comb(self.raw)

    @cached_property
    def envelope_comb(self) -> FloatArray:
        return _comb(self.envelope)

    @property
    def clarity(self) -> float:
        return float(self.raw_comb.max() + self.envelope_comb.max())

    def scale_to(self, other: "Landmarks", *, within: float) -> tuple[float, float]:
        """The factor for `rpm` that gives these lines the other's orders, and their correlation."""
        if not (self.rpm and other.rpm):
            return 1.0, 0.0
        mine, theirs = ((np.array([one.raw, one.envelope]) - 1).clip(0) for one in (self, other))
        length = fft.next_fast_len(2 * mine.shape[1], real=True)
        products = fft.rfft(mine, length) * fft.rfft(theirs, length).conj()
        overlaps = fft.irfft(products.sum(axis=0), length)
        expected, reach = math.log(self.rpm / other.rpm), math.log(within)
        shifts = np.arange(round((expected - reach) / STEP), round((expected + reach) / STEP) + 1)
        best = int(shifts[overlaps[shifts % length].argmax()])
        size = float(np.linalg.norm(mine) * np.linalg.norm(theirs)) + 1e-9
        return math.exp(best * STEP - expected), float(overlaps[best % length]) / size


def landmarks_of(traces: Traces, rotation: Rotation) -> Landmarks:
    prominence, per_order = traces.by_angle(rotation).prominence(_REVOLUTIONS, block=48)
    prominence[:, :3] = 0
    by_kind = prominence.reshape(*traces.signals.shape[:2], -1)
    # The best of several spectra stands higher by chance.
    raw = by_kind[:, 0].max(axis=0) - math.log(len(by_kind))
    envelope = by_kind[:, 1:].max(axis=(0, 1)) - math.log(by_kind[:, 1:, 0].size)
    line_hertz = (rotation.rpm or 1) / 60 / per_order
    lines = _HERTZ / line_hertz
    starts = np.minimum(np.ceil(lines * math.exp(-STEP)).astype(np.intp), len(raw))
    ends = np.minimum(np.ceil(lines * math.exp(STEP)).astype(np.intp), len(raw))

    def on_the_axis(values: FloatArray) -> FloatArray:
        heights = np.r_[height(values, 1), 0]
        within = np.maximum.reduceat(heights, np.c_[starts, ends].ravel())[::2] * (ends > starts)
        both: FloatArray = np.maximum(within, np.interp(lines, np.arange(len(heights)), heights))
        return both.astype(np.float32)

    return Landmarks(
        on_the_axis(raw),
        on_the_axis(envelope),
        rotation.rpm,
        line_hertz,
        traces.top_hertz,
        len(rotation.spans),
    )


def at(values: FloatArray, hertz: ArrayLike) -> FloatArray:
    """`values` on the logarithmic axis, read at these frequencies."""
    steps = np.log(np.maximum(hertz, _LOWEST_HERTZ) / _LOWEST_HERTZ) / STEP
    found: FloatArray = values[np.minimum(np.rint(steps).astype(np.intp), len(values) - 1)]
    return found


def _comb(heights: FloatArray) -> FloatArray:
    clear = np.sqrt((heights - 0.8).clip(0))
    total = np.zeros_like(clear)
    for multiple in _MULTIPLES.tolist():
        shift = round(math.log(multiple) / STEP)
        total[: len(total) - shift] += clear[shift:] / math.sqrt(multiple)
    # A fraction of a line's frequency meets some of its harmonics, but has no first one.
    comb: FloatArray = total * (0.5 + 0.5 * clear.clip(0, 1))
    return comb


_HERTZ = _LOWEST_HERTZ * np.exp(np.arange(0, math.log(4000 / _LOWEST_HERTZ), STEP))
