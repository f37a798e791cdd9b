"""Proposes families of harmonics: the strongest anywhere, and the best near each fault's order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brinell._support.arrays import FloatArray, IntArray
from brinell.diagnosis.analysis import HARMONICS
from brinell.diagnosis.lines.heights import Heights
from brinell.diagnosis.peaks import between, peak_lines

FAMILIES = 14
_STRONGEST = 5
# Below this order, lines come from changes of load and speed.
_LOWEST_ORDER = 0.2
_MULTIPLES = np.arange(1, HARMONICS + 1)
_WEIGHTS = (1 / np.sqrt(_MULTIPLES)).astype(np.float32)


@dataclass(frozen=True)
class Families:
    """For each family: its first harmonic as a fractional line, and the band it is clearest in.

    `by_row` is (rows, families, harmonics): the harmonics' heights in every band. `heights` is
    (families, lines): the whole spectrum of each one's band.
    """

    lines: FloatArray
    rows: IntArray
    by_row: FloatArray
    heights: FloatArray


def find_families(heights: Heights, ranges: Sequence[tuple[float, float]]) -> Families:
    """`ranges` are the lowest and highest order of each place where damage would show."""
    lines = _proposed(heights, ranges)
    by_row = heights.in_every_row(lines[:, None] * _MULTIPLES)
    # The root keeps one strong line of another source from choosing the band.
    rows = (np.sqrt(by_row) @ _WEIGHTS + 0.5 * by_row[..., 0]).argmax(axis=0)
    own = heights.of_rows(rows)
    peaks = peak_lines(heights.prominence[rows], lines[:, None] * _MULTIPLES)
    clear = (by_row[rows, np.arange(len(rows))] - 0.8).clip(0.01) ** 2
    fitted = (clear * peaks * _MULTIPLES).sum(axis=1) / (clear @ _MULTIPLES**2)
    return Families(fitted, rows, by_row, own)


def _proposed(heights: Heights, ranges: Sequence[tuple[float, float]]) -> FloatArray:
    per_order, highest = heights.bank.lines_per_order, heights.highest
    top = min(max(high for _, high in ranges) * 1.15 * per_order, len(highest) - 2)
    grid = np.arange(max(_LOWEST_ORDER * per_order, 3), max(top, 8), 0.5 / HARMONICS)
    by_harmonic = between(highest, grid[:, None] * _MULTIPLES)
    # A fraction of a family's order meets some of its harmonics, but has no first one.
    scores = by_harmonic @ _WEIGHTS * (0.4 + 0.6 * by_harmonic[:, 0].clip(0, 1)) + 1e-4
    is_peak = np.r_[True, scores[1:] > scores[:-1]] & np.r_[scores[:-1] >= scores[1:], True]
    lines, scores = grid[is_peak], scores[is_peak]
    chosen: list[float] = []
    unexplained = np.ones_like(scores)

    def take(weights: FloatArray) -> None:
        best = int(np.argmax(scores * weights))
        if scores[best] * weights[best] > 0 and len(chosen) < FAMILIES:
            chosen.append(float(lines[best]))
            scores[np.abs(lines - chosen[-1]) < 0.9] = 0
            multiple = np.rint(lines / chosen[-1]).clip(1)
            unexplained[np.abs(lines - multiple * chosen[-1]) < 1 + 0.1 * multiple] = 0.05

    windows = [(lines >= low * per_order) & (lines <= high * per_order) for low, high in ranges]
    for _ in range(_STRONGEST):
        take(unexplained)
    for window in (*windows, *windows):
        take(window.astype(np.float32))
    for _ in range(FAMILIES - len(chosen)):
        take(unexplained)
    return np.array(chosen + chosen[-1:] * (FAMILIES - len(chosen)))
