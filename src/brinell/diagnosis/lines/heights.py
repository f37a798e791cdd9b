"""How far lines stand over the noise, and reading that at fractional lines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray, IntArray
from brinell.diagnosis.envelope_bank import EnvelopeBank

# Real noise is not steady, so averaging more stretches than this proves no more.
_MOST_AVERAGES = 6


def significance(prominence: FloatArray, averages: int) -> FloatArray:
    """The prominence that is as unlikely in one spectrum of noise as this one is in their mean."""
    if averages == 1:
        return prominence
    above = np.maximum(prominence, 1)
    scaled: FloatArray = prominence + (min(averages, _MOST_AVERAGES) - 1) * (
        above - 1 - np.log(above)
    )
    return scaled


def height(prominence: FloatArray, averages: int) -> FloatArray:
    """Near 0 for noise, 1.4 for a line that is just clear, and 3.5 for one 20 dB over the floor."""
    heights: FloatArray = np.log1p(np.maximum(significance(prominence, averages) - 1, 0) / 3)
    return heights


def _neighbours(values: FloatArray, lines: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The values on either side of each line, 0 beyond the ends, and how far it lies between them.

    `values` is (lines,) or (rows, lines). In the second case `lines` is (rows, ...).
    """
    count, lines = values.shape[-1], np.abs(lines)
    below = np.minimum(lines.astype(np.intp), count - 2)
    share, is_within = (lines - below).astype(np.float32), lines < count - 1
    if values.ndim == 2:
        below += (count * np.arange(len(values))).reshape(-1, *[1] * (lines.ndim - 1))
    flat = values.ravel()
    return flat[below] * is_within, flat[below + 1] * is_within, share


def around(values: FloatArray, lines: FloatArray) -> FloatArray:
    """The higher of the two values on either side of each fractional line."""
    left, right, _ = _neighbours(values, lines)
    higher: FloatArray = np.maximum(left, right)
    return higher


def between(values: FloatArray, lines: FloatArray) -> FloatArray:
    """Interpolated, so that a search over `lines` finds where a peak lies."""
    left, right, share = _neighbours(values, lines)
    return left + (right - left) * share


def peak_lines(power: FloatArray, lines: FloatArray) -> FloatArray:
    """The peak next to each of `lines`, to a small share of a line. Shapes are as in `around`."""
    nearby = np.rint(np.abs(lines))[..., None] + np.arange(-2.0, 3)
    sizes = np.sqrt(_neighbours(power, nearby)[0])
    top = 1 + sizes[..., 1:-1].argmax(axis=-1)[..., None]
    left, middle, right = (np.take_along_axis(sizes, top + side, -1)[..., 0] for side in (-1, 0, 1))
    # This is exact for a tone under a sine taper.
    upper, lower = np.maximum(left, right), middle + 1e-30
    offset = np.sign(right - left) * ((3 * upper - lower) / (2 * (upper + lower))).clip(0, 0.5)
    found: FloatArray = nearby[..., 0] + top[..., 0] + offset
    return found


@dataclass(frozen=True)
class Heights:
    """A bank's lines, without those that are `masked` as the machine's own."""

    bank: EnvelopeBank
    masked: BoolArray | None = None

    @cached_property
    def prominence(self) -> FloatArray:
        if self.masked is None:
            return self.bank.prominence
        return np.where(self.masked, np.minimum(self.bank.prominence, 1), self.bank.prominence)

    @cached_property
    def highest(self) -> FloatArray:
        """Each line's height in its best band, over what the best of so many reaches by chance."""
        best = self.bank.highest if self.masked is None else self.prominence.max(axis=0)
        best = significance(best, self.bank.averages)
        by_chance = 1.2 * np.median(np.r_[1, best[best > 0]])
        heights: FloatArray = np.log(np.maximum(best / by_chance, 1))
        return heights

    def of_rows(self, rows: IntArray) -> FloatArray:
        return height(self.prominence[rows], self.bank.averages)

    def in_every_row(self, lines: FloatArray) -> FloatArray:
        """(rows, *lines.shape): as `around` reads them."""
        count = self.prominence.shape[1]
        below = np.minimum(lines.astype(np.intp), count - 2)
        higher = np.maximum(self.prominence[:, below], self.prominence[:, below + 1])
        return height(higher * (lines < count - 1), self.bank.averages)
