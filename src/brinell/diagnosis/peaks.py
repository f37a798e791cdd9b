"""Reading a spectrum at fractional lines, and finding where its peaks lie."""

import numpy as np

from brinell._support.arrays import FloatArray

_BROAD = 1.3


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
    # The peak of a short move or a wandering line is broader, and more like a parabola.
    parabolic = (right - left) / (2 * np.maximum(2 * middle - left - right, 1e-30))
    offset = np.where(left + right > _BROAD * middle, parabolic.clip(-0.5, 0.5), offset)
    found: FloatArray = nearby[..., 0] + top[..., 0] + offset
    return found
