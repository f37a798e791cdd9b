"""Whether the best model of a test is better than the others by more than chance."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from brinell.experiments.aggregates import Folds, recordings_in, share_right

_LEVEL = 0.05


@dataclass(frozen=True)
class Ranking:
    """`p_values` are those of the other models against the `best`, over so many `pairs`."""

    best: str
    p_values: dict[str, float]
    pairs: int
    unit: str

    @property
    def in_words(self) -> str:
        tied = [model for model, p_value in self.p_values.items() if p_value >= _LEVEL]
        basis = f"paired over {self.pairs} {self.unit}s"
        if tied:
            return f"{self.best} leads, but it is a tie with {', '.join(tied)} ({basis})."
        return f"{self.best} wins (p = {max(self.p_values.values()):.2g}, {basis})."


def ranking_of(models: Mapping[str, Sequence[Folds]], *, by_bearing: bool) -> Ranking | None:
    """Wilcoxon's signed-rank test, corrected by Holm's method. `models` come best first.

    Seeds share their recordings and recordings their bearing, so neither is a pair of its own
    where the question is how a model does on another bearing.
    """
    from scipy.stats import wilcoxon

    by_bearing &= all(r.bearing_id for s in models.values() for f in s for r in recordings_in(f))
    shares = {model: _shares(seeds, by_bearing=by_bearing) for model, seeds in models.items()}
    scored = [model for model in shares if shares[model]]
    rivals = [model for model in scored[1:] if shares[model].keys() == shares[scored[0]].keys()]
    if not rivals:
        return None
    best, raw = shares[scored[0]], {}
    for model in rivals:
        gains = np.round([best[unit] - shares[model][unit] for unit in best], 9)
        # The test is two-sided, so a significant one could also speak for the rival.
        raw[model] = float(wilcoxon(gains[gains != 0]).pvalue) if gains.sum() > 0 else 1.0
    corrected, highest = {}, 0.0
    for rank, model in enumerate(sorted(raw, key=raw.__getitem__)):
        corrected[model] = highest = max(highest, min(raw[model] * (len(raw) - rank), 1.0))
    return Ranking(scored[0], corrected, len(best), "bearing" if by_bearing else "recording")


def _shares(seeds: Sequence[Folds], *, by_bearing: bool) -> dict[str, float]:
    """Of its windows that were right, for each bearing or recording."""
    shares: dict[str, list[float]] = {}
    for folds in seeds:
        for recording in recordings_in(folds):
            unit = str(recording.bearing_id) if by_bearing else recording.name
            shares.setdefault(unit, []).append(share_right(recording, folds[0].labels))
    return {unit: statistics.fmean(values) for unit, values in shares.items()}
