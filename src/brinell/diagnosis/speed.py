"""The true shaft speed, and the lines that are the shaft's or the mains' and so no evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray, IntArray
from brinell.diagnosis.envelope_bank import SHAFT_HARMONICS, EnvelopeBank

# An induction motor runs up to this far from its nameplate speed.
NAMEPLATE_ERROR = 0.04
# Noise reaches this prominence at one line in a million.
CLEAR = 14.0
_MAINS_HERTZ = (50.0, 60.0, 100.0, 120.0)


@dataclass(frozen=True)
class Speed:
    """`ratio` is the true speed over the given one; 1 if no harmonics confirm a speed."""

    ratio: float
    is_confirmed: bool


def around(values: FloatArray, lines: FloatArray) -> FloatArray:
    """The higher of the two `values` on either side of each fractional line; 0 past the end."""
    below = np.minimum(lines.astype(np.intp), len(values) - 2)
    return np.where(lines < len(values) - 1, np.maximum(values[below], values[below + 1]), 0)


def find_speed(bank: EnvelopeBank) -> Speed:
    """The speed near the given one whose harmonics stand out most, in signal or envelopes."""
    harmonics = np.arange(1, SHAFT_HARMONICS + 1)
    step = 0.25 / SHAFT_HARMONICS / bank.lines_per_order
    ratios = 1 + step * np.arange(-int(NAMEPLATE_ERROR / step), int(NAMEPLATE_ERROR / step) + 1)
    lines = ratios[:, None] * harmonics * bank.lines_per_order
    raw = bank.spectra.raw.max(axis=0)
    in_signal, in_envelopes = (np.interp(lines, np.arange(len(v)), v) for v in (raw, bank.highest))
    # Impacts on another shaft can pass for this one's harmonics in the envelopes.
    speed = _best(ratios, in_signal, harmonics)
    return (
        speed
        if speed.is_confirmed
        else _best(ratios, np.maximum(in_signal, in_envelopes), harmonics)
    )


def _best(ratios: FloatArray, heights: FloatArray, harmonics: IntArray) -> Speed:
    is_clear = heights > CLEAR
    count, odd = is_clear.sum(axis=1), is_clear[:, ::2].sum(axis=1)
    # Without the first harmonic or several odd ones, the lines may be any other source's.
    is_shaft = (is_clear[:, 0] & (count >= 3)) | ((odd >= 3) & (count >= 4))
    if not is_shaft.any():
        return Speed(1.0, is_confirmed=False)
    scores = np.sqrt(np.log(np.maximum(heights / CLEAR, 1))) @ (1 / np.sqrt(harmonics))
    return Speed(float(ratios[np.argmax(scores * is_shaft)]), is_confirmed=True)


def multiples(bank: EnvelopeBank, order: float, *, spread: float) -> BoolArray:
    """The lines at multiples of `order`, which is known to within the share `spread`."""
    orders = bank.orders
    distance = np.abs(orders - order * np.rint(orders / order))
    near: BoolArray = distance <= np.minimum(
        1.5 / bank.lines_per_order + spread * orders, order / 4
    )
    return near


def foreign_lines(
    bank: EnvelopeBank, speed: Speed, known: Sequence[float], *, steady_rpm: float | None
) -> BoolArray:
    """The shaft's harmonics, and those of the mains and of each `known` order where they show."""
    foreign = multiples(bank, speed.ratio, spread=0.001)
    mains = [hertz * 60 / steady_rpm for hertz in _MAINS_HERTZ] if steady_rpm else []
    for order in (*mains, *known):
        family = multiples(bank, order, spread=0.001)
        first = family & (np.abs(bank.orders - order) < order / 2)
        if bank.highest[first].max(initial=0) > CLEAR:
            foreign |= family
    return foreign
