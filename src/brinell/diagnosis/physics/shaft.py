"""The true shaft speed, and the lines that are the shaft's or the mains' and so no evidence."""

from dataclasses import dataclass

import numpy as np

from brinell.arrays import BoolArray, FloatArray
from brinell.diagnosis.physics.envelope_bank import SHAFT_HARMONICS, EnvelopeBank

# An induction motor runs up to this far from its nameplate speed.
NAMEPLATE_ERROR = 0.04
# Noise reaches this prominence at one line in a million.
CLEAR = 14.0
_MAINS_HERTZ = (50.0, 60.0, 100.0, 120.0)


@dataclass(frozen=True)
class Shaft:
    """`ratio` is the true speed over the given one; 1 if no harmonics confirm a speed."""

    ratio: float
    is_confirmed: bool


def around(values: FloatArray, lines: FloatArray) -> FloatArray:
    """The higher of the two `values` on either side of each fractional line; 0 past the end."""
    below = np.minimum(lines.astype(np.intp), len(values) - 2)
    return np.where(lines < len(values) - 1, np.maximum(values[below], values[below + 1]), 0)


def find_shaft(bank: EnvelopeBank) -> Shaft:
    """The speed near the given one whose harmonics stand out most, in signal or envelopes."""
    harmonics = np.arange(1, SHAFT_HARMONICS + 1)
    step = 0.25 / SHAFT_HARMONICS / bank.lines_per_order
    ratios = 1 + step * np.arange(-int(NAMEPLATE_ERROR / step), int(NAMEPLATE_ERROR / step) + 1)
    lines = ratios[:, None] * harmonics * bank.lines_per_order
    raw = bank.spectra.raw.max(axis=0)
    heights = np.maximum(*(np.interp(lines, np.arange(len(v)), v) for v in (raw, bank.highest)))
    is_clear = heights > CLEAR
    count, odd = is_clear.sum(axis=1), is_clear[:, ::2].sum(axis=1)
    # Without the first harmonic or several odd ones, the lines may be any other source's.
    is_shaft = (is_clear[:, 0] & (count >= 3)) | ((odd >= 3) & (count >= 4))
    if not is_shaft.any():
        return Shaft(1.0, is_confirmed=False)
    scores = np.sqrt(np.log(np.maximum(heights / CLEAR, 1))) @ (1 / np.sqrt(harmonics))
    return Shaft(float(ratios[np.argmax(scores * is_shaft)]), is_confirmed=True)


def multiples(bank: EnvelopeBank, order: float, *, spread: float) -> BoolArray:
    """The lines at multiples of `order`, which is known to within the share `spread`."""
    orders = bank.orders
    distance = np.abs(orders - order * np.rint(orders / order))
    near: BoolArray = distance <= np.minimum(
        1.5 / bank.lines_per_order + spread * orders, order / 4
    )
    return near


def foreign_lines(bank: EnvelopeBank, shaft: Shaft, *, steady_rpm: float | None) -> BoolArray:
    """Shaft harmonics; and at a steady speed, those of the mains or twice it, if that shows."""
    foreign = multiples(bank, shaft.ratio, spread=0.001)
    for hertz in _MAINS_HERTZ if steady_rpm else ():
        order = hertz * 60 / (steady_rpm or 1)
        mains = multiples(bank, order, spread=0.001)
        first = mains & (np.abs(bank.orders - order) < order / 2)
        if bank.highest[first].max(initial=0) > CLEAR:
            foreign |= mains
    return foreign
