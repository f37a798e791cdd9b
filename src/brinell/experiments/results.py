"""The rows of a comparison, and how they are shown."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from brinell.charts import Figure
from brinell.datasets import CAVEATS
from brinell.display import Blocks, Number, Plots, Plotted, Table, number
from brinell.experiments import panels

NOT_RUN = "not run"


@dataclass(frozen=True)
class ResultRow:
    """One model on one split at one noise level: the mean and deviation over its `seeds`.

    `latency_ms` is from one raw window to logits, in PyTorch on one thread.
    """

    model: str
    data: str
    split: str
    snr: float | None
    seeds: int
    accuracy: float | None = None
    accuracy_std: float | None = None
    macro_f1: float | None = None
    macro_f1_std: float | None = None
    macro_auroc: float | None = None
    macro_auroc_std: float | None = None
    precision: float | None = None
    recall: float | None = None
    parameters: int | None = None
    gflops: float | None = None
    latency_ms: float | None = None
    trained_with_noise: bool | None = None
    simulated: bool | None = None
    paper_accuracy: float | None = None
    note: str = ""

    @property
    def plain_note(self) -> str:
        return self.note.removeprefix(f"{NOT_RUN}: ")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Results(Plotted):
    title: str
    rows: tuple[ResultRow, ...]
    table: Path
    report: Path

    def remarks(self) -> list[str]:
        """What each split cannot show."""
        splits = {row.split for row in self.rows}
        return [f"Split: {name}. {caveat}" for name, caveat in CAVEATS.items() if name in splits]

    def blocks(self) -> Blocks:
        yield self.title + (" (simulated data)" if any(r.simulated for r in self.rows) else "")
        # Notes are too long for a terminal's table, so they stand below it.
        notes = list(dict.fromkeys(row.plain_note for row in self.rows if row.note))
        marks = [f"({notes.index(row.plain_note) + 1})" if row.note else "" for row in self.rows]
        yield table_of([replace(r, note=mark) for r, mark in zip(self.rows, marks, strict=True)])
        yield from (f"({place}) {note}" for place, note in enumerate(notes, 1))
        yield from self.remarks()
        yield f"Written: {self.table}, {self.report}"

    def plots(self) -> Plots:
        return {"accuracy": self._accuracies}

    def _accuracies(self) -> Figure:
        bars: dict[str, dict[str, tuple[float, float]]] = {}
        for row in self.rows:
            name = f"{row.data}, {row.split}" + ("" if row.snr is None else f", {row.snr:g} dB")
            if row.accuracy is not None:
                bars.setdefault(name, {})[row.model] = (row.accuracy, row.accuracy_std or 0.0)
        return panels.accuracies(bars)


def table_of(rows: Sequence[ResultRow]) -> Table:
    """Of the columns that hold anything."""

    def accuracy(row: ResultRow) -> Number:
        if row.accuracy is None:
            return Number(NOT_RUN, -1.0)
        spread = "" if row.accuracy_std is None else f" \N{PLUS-MINUS SIGN} {row.accuracy_std:.2%}"
        return Number(f"{row.accuracy:.2%}{spread}", row.accuracy)

    has_several_sets = len({row.data for row in rows}) > 1
    makers: dict[str, Callable[[ResultRow], str | Number]] = {
        "model": lambda row: row.model,
        "data": lambda row: row.data if has_several_sets else "",
        "split": lambda row: row.split,
        "dB": lambda row: number(row.snr),
        "seeds": lambda row: number(row.seeds or None, "d"),
        "paper": lambda row: number(row.paper_accuracy, ".2%"),
        "accuracy": accuracy,
        "F1": lambda row: number(row.macro_f1, ".3f"),
        "AUROC": lambda row: number(row.macro_auroc, ".3f"),
        "parameters": lambda row: number(row.parameters, ","),
        "GFLOPs": lambda row: number(row.gflops, ".3g"),
        "ms": lambda row: number(row.latency_ms, ".2f"),
        "note": lambda row: row.plain_note,
    }
    columns = {title: [make(row) for row in rows] for title, make in makers.items()}
    filled = {title: cells for title, cells in columns.items() if any(map(str, cells))}
    return Table(list(filled), list(zip(*filled.values(), strict=True)))
