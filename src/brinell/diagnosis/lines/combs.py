"""What the envelope spectra hold for one rate of impacts: its harmonics and sidebands."""

import math
from dataclasses import dataclass

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray
from brinell.diagnosis.analysis import HARMONICS
from brinell.diagnosis.envelope_bank import EnvelopeBank
from brinell.diagnosis.evidence import Line, LineCounts
from brinell.diagnosis.speed import around
from brinell.machine import FAULTS

# Below this order, lines come from changes of load and speed.
LOWEST_ORDER = 0.25
# The chance that noise alone gives a first harmonic for any fault, in any band of the search.
FALSE_ALARM_RATE = 1e-3
# Noise reaches this prominence at one line in 3,000.
_SUPPORTING = 8.0
# A sine taper spreads a line's power over this many lines.
_LINE_WIDTH = 1.23
# Half-widths of a line, as shares of its order: two for a hump, and the usual one.
_BLURS = (0.016, 0.008, 0.002)
_CANDIDATES = 3


@dataclass(frozen=True)
class Pattern:
    """Impacts between two orders, with sidebands `spacing` times their order away."""

    lowest: float
    highest: float
    spacing: float | None = None


@dataclass(frozen=True)
class Comb(LineCounts):
    """A family of lines, judged in the band `row`, where it is strongest.

    `depth` is how deeply it modulates the band where that is deepest. `strength` is the depth
    times the root of the band's share: how large these impacts are beside the background.
    """

    order: float
    row: int
    lines: tuple[Line, ...]
    depth: float
    strength: float
    by_band: FloatArray


def find_comb(bank: EnvelopeBank, pattern: Pattern, excluded: BoolArray) -> Comb | None:
    """The strongest family in the pattern's range whose first harmonic is no accident of noise."""
    per_order, harmonics = bank.lines_per_order, np.arange(1, HARMONICS + 1)
    firsts = np.arange(pattern.lowest * per_order, pattern.highest * per_order, 0.5 / HARMONICS)
    trials = len(bank.rows) * max((pattern.highest - pattern.lowest) * per_order, 2)
    threshold = math.log(trials * len(FAULTS) / FALSE_ALARM_RATE)
    usable = usable_lines(bank, excluded)
    is_open = around(usable, firsts) >= threshold
    if not is_open.any():
        return None
    heights = np.interp(firsts[:, None] * harmonics, np.arange(len(usable)), usable, right=0)
    scores = np.log(np.maximum(heights / _SUPPORTING, 1)) @ (1 / np.sqrt(harmonics)) * is_open
    combs: list[Comb | None] = []
    while scores.any() and len(combs) < _CANDIDATES:
        first = float(firsts[scores.argmax()])
        scores[np.abs(firsts - first) < 3] = 0
        is_its_own = not _is_part_of_a_slower_family(usable, first)
        combs.append(_measured(bank, pattern, first, usable, threshold) if is_its_own else None)
    return max(filter(None, combs), key=lambda comb: comb.strength, default=None)


def usable_lines(bank: EnvelopeBank, excluded: BoolArray) -> FloatArray:
    """The highest prominence at each line; 0 where it is excluded or an excluded line's flank."""
    usable, other = np.where(excluded, 0, bank.highest), bank.highest * excluded
    usable[1:][other[:-1] > usable[1:]] = 0
    usable[:-1][other[1:] > usable[:-1]] = 0
    return usable


def claimed_by(bank: EnvelopeBank, comb: Comb, *, spacing: float, sidebands: int) -> BoolArray:
    """The lines that `comb` may be the cause of: its harmonics, and sidebands `spacing` apart."""
    harmonics = np.arange(1, 2 * HARMONICS + 1)[:, None] * comb.order * bank.lines_per_order
    centres = harmonics + np.arange(-sidebands, sidebands + 1) * spacing * bank.lines_per_order
    reach = 1.5 + _BLURS[-1] * harmonics
    count = len(bank.orders)
    opened, closed = (
        np.bincount(
            np.ceil(np.abs(centres) + side).clip(0, count).astype(int).ravel(), None, count + 1
        )
        for side in (-reach, reach)
    )
    claimed: BoolArray = np.cumsum(opened - closed)[:count] > 0
    return claimed


def _is_part_of_a_slower_family(usable: FloatArray, first: float) -> bool:
    """Whether the lines between these, at halves or thirds, stand about as high."""
    for parts in (2, 3):
        steps = np.arange(1, 3 * parts + 1)
        heights = np.log(np.maximum(around(usable, steps * first / parts) / _SUPPORTING, 1))
        if heights[steps % parts > 0].mean() > 0.8 * heights[steps % parts == 0].mean():
            return True
    return False


def _reach(usable: FloatArray, first: float) -> float:
    """How wide the first harmonic is, as a share of its order.

    A ball's spin wanders, and so may the speed. That makes a hump, not a line.
    """
    for blur in _BLURS[:-1]:
        span = usable[math.ceil(first * (1 - blur)) : int(first * (1 + blur)) + 1]
        if len(span) >= 12 and np.mean(span > _SUPPORTING) >= 0.5:
            return blur
    return _BLURS[-1]


def _measured(
    bank: EnvelopeBank, pattern: Pattern, first: float, usable: FloatArray, threshold: float
) -> Comb | None:
    blur, is_free = _reach(usable, first), usable > 0
    places = []
    for sideband in (0, -1, 1, -2, 2) if pattern.spacing else (0,):
        for harmonic in range(1, HARMONICS + 1):
            centre = first * (harmonic + sideband * (pattern.spacing or 0))
            reach = 1.5 + blur * first * math.sqrt(harmonic)
            low, high = max(math.ceil(centre - reach), 1), max(int(centre + reach) + 1, 1)
            if len(span := low + np.flatnonzero(is_free[low:high])):
                is_free[span] = False
                places.append((harmonic, sideband, centre, span))
    if not places or places[0][:2] != (1, 0):
        return None
    columns = np.concatenate([place[3] for place in places])
    edges = np.cumsum([0, *(len(place[3]) for place in places[:-1])])
    prominence = bank.prominence[:, columns]
    peaks = np.maximum.reduceat(prominence, edges, axis=1)
    clear = bank.spectra.power[:, columns] * (prominence > _SUPPORTING)
    powers, harmonics = np.add.reduceat(clear, edges, axis=1), sum(p[1] == 0 for p in places)
    main, sides = powers[:, :harmonics].sum(axis=1), powers[:, harmonics:].sum(axis=1)
    # Sidebands are many, and some meet other sources' lines. They may only double the power.
    depths = np.sqrt((main + np.minimum(sides, main)) / _LINE_WIDTH) * (peaks[:, 0] >= threshold)
    # In a band that another source rules, weak lines may be that source's by-products.
    rulers = bank.spectra.power[
        :, np.flatnonzero((usable > threshold) & (bank.orders > LOWEST_ORDER))
    ]
    depths *= powers.max(axis=1) >= rulers.max(axis=1, initial=0) / 2
    strengths = depths * np.sqrt(bank.spectra.share)
    row = int(strengths.argmax())
    if not strengths[row]:
        return None
    lines = tuple(
        Line(harmonic, sideband, centre / bank.lines_per_order, float(peak))
        for (harmonic, sideband, centre, _), peak in zip(places, peaks[row], strict=True)
        if peak > _SUPPORTING
    )
    order = first / bank.lines_per_order
    return Comb(order, row, lines, float(depths.max()), float(strengths[row]), strengths)
