"""A score, with what it was measured on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from brinell.display import Blocks, Number, Plots, Plotted, Table, number
from brinell.settings import Settings
from brinell.training.figures import confusion


class ClassScore(Settings):
    precision: float
    recall: float
    f1: float
    windows: int


class Score(Plotted, Settings):
    """Precision, recall and F1 are means over the classes that occur or are predicted.

    `confusion[true][predicted]` counts windows. Accuracy counts every window, also the share
    `uncertain` that a diagnosis would not answer.
    """

    run: str
    model: str
    split: str
    caveat: str
    simulated: bool
    accuracy: float
    precision: float
    recall: float
    macro_f1: float
    macro_auroc: float | None = None
    labels: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]
    per_class: dict[str, ClassScore]
    windows: int
    uncertain: float
    calibration_error: float
    parameters: int
    gflops: float
    snr: float | None
    noise: str | None
    trained_with_noise: bool
    # Of a pruned run: the share of channels removed, and the share that each branch kept.
    ratio: float | None = None
    kept: dict[str, float] | None = None

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def remarks(self) -> Iterator[str]:
        """The score in words."""
        where = "other data" if self.split == "other" else f"the test part, split: {self.split}"
        yield (
            f"{self.run}: accuracy {self.accuracy:.2%} on {self.windows} "
            f"{'simulated ' if self.simulated else ''}windows of {where}"
        )
        if self.snr is not None:
            seen = "saw" if self.trained_with_noise else "did not see"
            yield f"With {self.noise} noise at {self.snr:g} dB. Training {seen} noise."
        yield self.caveat
        yield (
            f"Precision {self.precision:.2%}, recall {self.recall:.2%}, F1 {self.macro_f1:.2%}; "
            f"a diagnosis would call {self.uncertain:.1%} uncertain."
        )
        yield f"{self.model}: {self.parameters:,} parameters, {self.gflops:.3g} GFLOPs"
        if self.kept:
            kept = ", ".join(f"{branch} {share:.0%}" for branch, share in self.kept.items())
            yield f"Pruned by {self.ratio:.0%}. Prunable channels kept: {kept}"

    def blocks(self) -> Blocks:
        yield from self.remarks()
        places = [str(place) for place in range(1, len(self.labels) + 1)]
        rows: list[list[str | Number]] = []
        for place, label, counts in zip(places, self.labels, self.confusion, strict=True):
            own = self.per_class[label]
            shares = (number(share, ".1%") for share in (own.precision, own.recall, own.f1))
            rows.append([f"{place:>2} {label}", *(number(n, "d") for n in counts), *shares])
        yield Table(("true \\ called", *places, "precision", "recall", "F1"), rows)

    def plots(self) -> Plots:
        return {
            "confusion": lambda: confusion(np.array(self.confusion), self.labels, note="").figure
        }
