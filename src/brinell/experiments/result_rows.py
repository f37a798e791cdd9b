"""The rows of a comparison, and how they are shown."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

NOT_RUN = "not run"
# A cell's text and, for a number, the value to sort by.
Shown = tuple[str, float | None]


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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Results:
    title: str
    rows: tuple[ResultRow, ...]
    table: Path
    report: Path


def shown_columns(rows: Sequence[ResultRow]) -> dict[str, list[Shown]]:
    """For a terminal or a page: the columns that hold anything."""

    def number(value: float | None, style: str) -> Shown:
        return ("", -1.0) if value is None else (format(value, style), value)

    def spread(row: ResultRow, key: str, style: str) -> Shown:
        (text, value), deviation = number(getattr(row, key), style), getattr(row, f"{key}_std")
        return (
            text if deviation is None else f"{text} \N{PLUS-MINUS SIGN} {deviation:{style}}",
            value,
        )

    makers: dict[str, Callable[[ResultRow], Shown]] = {
        "model": lambda row: (row.model, None),
        "data": lambda row: (row.data if len({other.data for other in rows}) > 1 else "", None),
        "split": lambda row: (row.split, None),
        "dB": lambda row: number(row.snr, "g"),
        "seeds": lambda row: number(row.seeds or None, "d"),
        "paper": lambda row: number(row.paper_accuracy, ".2%"),
        "accuracy": lambda row: spread(row, "accuracy", ".2%") if row.seeds else (NOT_RUN, -1.0),
        "F1": lambda row: number(row.macro_f1, ".3f"),
        "AUROC": lambda row: number(row.macro_auroc, ".3f"),
        "parameters": lambda row: number(row.parameters, ","),
        "GFLOPs": lambda row: number(row.gflops, ".3g"),
        "ms": lambda row: number(row.latency_ms, ".2f"),
        "note": lambda row: (row.note.removeprefix(f"{NOT_RUN}: "), None),
    }
    columns = {title: [make(row) for row in rows] for title, make in makers.items()}
    return {title: cells for title, cells in columns.items() if any(text for text, _ in cells)}
