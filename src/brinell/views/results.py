"""A comparison's rows as a table and as bars."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from brinell.datasets import CAVEATS
from brinell.views import learning
from brinell.views.charts import Figure, Plots
from brinell.views.tables import Blocks, Number, Table, number

if TYPE_CHECKING:
    from brinell.experiments.results import ResultRow, Results


def remarks(results: "Results") -> list[str]:
    """Who wins, and what each split cannot show."""
    splits = {row.split for row in results.rows}
    said = list(results.verdicts)
    if any(row.snr is not None for row in results.rows):
        noisy = dict.fromkeys(row.model for row in results.rows if row.trained_with_noise)
        said.append(f"Trained with noise: {', '.join(noisy) or 'no model'}.")
    return said + [f"Split: {name}. {caveat}" for name, caveat in CAVEATS.items() if name in splits]


def blocks(results: "Results") -> Blocks:
    yield results.title + (" (simulated data)" if any(r.simulated for r in results.rows) else "")
    table, notes = table_with_notes(results.rows)
    yield table
    yield from notes
    if recalls := results.recalls:
        labels = next(iter(recalls.values()))
        rows: list[list[str | Number]] = [
            [label, *(number(of[label], ".1%") for of in recalls.values())] for label in labels
        ]
        yield Table(["recall of", *recalls], rows)
    yield from remarks(results)
    yield f"Written: {results.table}, {results.report}"


def table_with_notes(rows: Sequence["ResultRow"]) -> tuple[Table, list[str]]:
    """Notes are too long for a cell, so the table only numbers them."""
    notes = list(dict.fromkeys(row.plain_note for row in rows if row.note))
    marks = [f"({notes.index(row.plain_note) + 1})" if row.note else "" for row in rows]
    table = _table_of([replace(row, note=mark) for row, mark in zip(rows, marks, strict=True)])
    return table, [f"({place}) {note}" for place, note in enumerate(notes, 1)]


def plots(results: "Results") -> Plots:
    return {"accuracy": lambda: _accuracies(results)}


def _accuracies(results: "Results") -> Figure:
    bars: dict[str, dict[str, tuple[float, float]]] = {}
    for row in results.rows:
        name = f"{row.data}, {row.split}" + ("" if row.snr is None else f", {row.snr:g} dB")
        if row.accuracy is not None:
            bars.setdefault(name, {})[row.model] = (row.accuracy, row.accuracy_std or 0.0)
    return learning.accuracies(bars)


def _table_of(rows: Sequence["ResultRow"]) -> Table:
    """Of the columns that hold anything."""

    def accuracy(mean: float | None, deviation: float | None, *, otherwise: str = "") -> Number:
        if mean is None:
            return Number(otherwise, -1.0)
        spread = "" if deviation is None else f" \N{PLUS-MINUS SIGN} {deviation:.2%}"
        return Number(f"{mean:.2%}{spread}", mean)

    def with_paper(ours: float | None, theirs: float | None, form: str) -> Number:
        beside = "" if theirs is None else f" (paper {theirs:{form}})"
        return Number(f"{number(ours, form)}{beside}".strip(), ours or -1.0)

    has_several_sets = len({row.data for row in rows}) > 1
    is_paper = any(row.paper_accuracy for row in rows)
    makers: dict[str, Callable[[ResultRow], str | Number]] = {
        "model": lambda row: row.model,
        "data": lambda row: row.data if has_several_sets else "",
        "split": lambda row: row.split,
        "dB": lambda row: number(row.snr),
        "seeds": lambda row: number(row.seeds or None, "d"),
        "paper": lambda row: accuracy(row.paper_accuracy, row.paper_accuracy_std),
        "accuracy": lambda row: accuracy(row.accuracy, row.accuracy_std, otherwise="not run"),
        "F1": lambda row: number(row.macro_f1, ".3f"),
        "AUROC": lambda row: number(row.macro_auroc, ".3f"),
        "by recording": lambda row: "" if is_paper else number(row.recording_accuracy, ".1%"),
        "its AUROC": lambda row: "" if is_paper else number(row.recording_auroc, ".3f"),
        "p": lambda row: number(row.p_value, ".2g"),
        "parameters": lambda row: with_paper(row.parameters, row.paper_parameters, ","),
        "GFLOPs": lambda row: with_paper(row.gflops, row.paper_gflops, ".3g"),
        "ms": lambda row: with_paper(row.latency_ms, row.paper_latency_ms, ".2f"),
        "note": lambda row: row.plain_note,
    }
    columns = {title: [make(row) for row in rows] for title, make in makers.items()}
    filled = {title: cells for title, cells in columns.items() if any(map(str, cells))}
    return Table(list(filled), list(zip(*filled.values(), strict=True)))
