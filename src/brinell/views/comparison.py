"""A comparison's page."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from brinell.training import Run
from brinell.views import learning
from brinell.views.charts import Panel
from brinell.views.results import remarks, table_with_notes
from brinell.views.score import confusion
from brinell.views.study import write_study

if TYPE_CHECKING:
    from brinell.experiments.results import ResultRow, Results
    from brinell.experiments.scheduling import Outcome

# Model, data and split.
Groups = Mapping[tuple[str, str, str], Sequence["Outcome"]]


def write_comparison(
    results: "Results",
    groups: Groups,
    folder: Path,
    embeddings: Mapping[tuple[str, str], learning.Embedding],
) -> None:
    """`embeddings` are by model and data."""
    table, notes = table_with_notes(results.rows)
    caveats = [*remarks(results), *notes]
    if any(row.simulated for row in results.rows):
        caveats.append("The data is simulated.")
    drawn: list[Panel] = []
    for data, split in dict.fromkeys((row.data, row.split) for row in results.rows if row.seeds):
        rows = [row for row in results.rows if (row.data, row.split) == (data, split) and row.seeds]
        if seen := {model: one for (model, of), one in embeddings.items() if of == data}:
            drawn.append(learning.embeddings(seen, note=data))
        drawn += _panels(rows, groups, folder, note=f"{data}, split: {split}")
    if results.recalls:
        drawn.insert(0, learning.recalls(results.recalls))
    write_study(results.report, title=results.title, remarks=caveats, table=table, panels=drawn)


def _by_shots(rows: Sequence["ResultRow"]) -> dict[str, dict[int, float]]:
    untuned = {row.model: {0: row.accuracy or 0.0} for row in rows}
    curves: dict[str, dict[int, float]] = {}
    for row in (row for row in rows if row.shots):
        name = row.model.rpartition(", ")[0]
        curves.setdefault(name, untuned.get(name, {}))[row.shots or 0] = row.accuracy or 0.0
    return curves


def _panels(rows: list["ResultRow"], groups: Groups, folder: Path, *, note: str) -> list[Panel]:
    first_level = [row for row in rows if row.snr == rows[0].snr]
    metrics, costs, histories, matrices = {}, {}, {}, []
    for row in first_level:
        metrics[row.model] = [
            v or 0.0 for v in (row.accuracy, row.precision, row.recall, row.macro_f1)
        ]
        if row.latency_ms:
            costs[row.model] = (row.latency_ms, row.accuracy or 0.0)
        done = [o.result for o in groups.get((row.model, row.data, row.split), ()) if o.result]
        if not done:
            continue
        if done[0].run:
            histories[row.model] = Run(folder / "runs" / done[0].run).history
        labels = done[0].scores[0].labels
        counts = np.sum([result.scores[0].confusion for result in done], axis=0)
        matrices.append(confusion(counts, labels, note=f"{row.model}, all seeds; {note}"))
    drawn = [learning.four_metrics(metrics, note=note)]
    if any(row.shots for row in rows):
        drawn.insert(0, learning.against_shots(_by_shots(first_level), note=note))
    if histories:
        curves = learning.learning_curves(histories, keys={"validation_accuracy": ""})
        drawn.append(Panel(curves.title, f"Validation, first seed; {note}", curves.figure))
        if by_gradients := {name: h for name, h in histories.items() if "loss" in h[0]}:
            drawn.append(learning.losses(by_gradients, note=f"First seed; {note}"))
    if costs:
        drawn.append(learning.against_cost(costs, cost="Milliseconds from a raw window", note=note))
    if len(rows) > len(first_level):
        by_model = {
            first.model + " (trained with noise)" * bool(first.trained_with_noise): {
                row.snr: row.accuracy or 0.0 for row in rows if row.model == first.model
            }
            for first in first_level
        }
        drawn.append(learning.against_noise(by_model, note=note))
    return drawn + matrices
