"""One run's page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.training import Run
from brinell.views import learning
from brinell.views.score import confusion
from brinell.views.study import write_study
from brinell.views.tables import Number, Table, number


def write_run(
    path: Path,
    run: Run,
    *,
    by_noise: Mapping[float | None, float],
    embedding: learning.Embedding,
    front_ends: Mapping[int, Mapping[str, FloatArray]],
) -> None:
    """`front_ends` has an example a label, by input."""
    score = run.score
    seen = "saw" if score.trained_with_noise else "did not see"
    curves = {"accuracy": "training", "validation_accuracy": "validation"}
    drawn = [
        *([learning.learning_curves({"": run.history}, keys=curves)] if run.history[1:] else []),
        *([learning.losses({"": run.history}, note="")] if "loss" in run.history[0] else []),
        confusion(np.array(score.confusion), score.labels, note=f"Test {score.unit}."),
        learning.against_noise(
            {score.model: by_noise}, note=f"White noise. Training {seen} noise."
        ),
        learning.embedding(embedding),
        *(learning.front_end(examples, number=place) for place, examples in front_ends.items()),
    ]
    remarks = [
        f"Accuracy {score.accuracy:.2%}, precision {score.precision:.2%}, "
        f"recall {score.recall:.2%} and F1 {score.macro_f1:.2%}, on {score.windows} "
        f"{'simulated ' * score.simulated}test "
        f"{score.unit}. {score.parameters:,} parameters, {score.gflops:.3g} GFLOPs.",
        f"Split: {score.split}. {score.caveat}",
    ]
    rows: list[Sequence[str | Number]] = [
        (
            label,
            *(number(v, ".1%") for v in (of_label.precision, of_label.recall, of_label.f1)),
            number(of_label.windows, "d"),
        )
        for label, of_label in score.per_class.items()
    ]
    table = Table(("Class", "Precision", "Recall", "F1", score.unit.capitalize()), rows)
    title = f"{score.model}: {run.folder.absolute().name}"
    write_study(path, title=title, remarks=remarks, table=table, panels=drawn)
