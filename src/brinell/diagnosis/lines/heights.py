"""How far a bank's lines stand over the noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray, IntArray
from brinell.diagnosis.envelope_bank import EnvelopeBank
from brinell.diagnosis.significance import height, significance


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
