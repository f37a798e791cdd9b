"""A comparison's cells, summed up in one tidy table."""

import csv
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from brinell._support.files import atomic
from brinell.errors import BrinellError, option
from brinell.experiments.results import NOT_RUN, ResultRow, Results
from brinell.experiments.scheduling import Outcome
from brinell.training import Run, Score
from brinell.training.devices import one_thread
from brinell.views.comparison import write_comparison

_LATENCY_SECONDS = 0.3


def check_folder(folder: Path, seeds: int | None) -> None:
    if seeds is not None and seeds < 1:
        raise BrinellError(f"{option('seeds')} is {seeds}, but must be at least 1.")
    is_ours = (folder / ".locks").is_dir()
    if folder.exists() and not is_ours and (not folder.is_dir() or any(folder.iterdir())):
        raise BrinellError(f"{folder}: already exists and holds no comparison. Choose another.")


def summarise(
    outcomes: Sequence[Outcome],
    folder: Path,
    *,
    name: str,
    title: str,
    published: Mapping[tuple[str, str, float | None], float] | None = None,
) -> Results:
    """Writes `<name>.csv` and `<name>.html` into `folder`."""
    groups: dict[tuple[str, str, str], list[Outcome]] = {}
    for outcome in outcomes:
        cell = outcome.cell
        split = "other rig" if cell.other else str(cell.request.split)
        groups.setdefault((cell.name, cell.data_name, split), []).append(outcome)
    rows = []
    for (model, data, split), group in groups.items():
        results = [outcome.result for outcome in group if outcome.result]
        runs = [folder / "runs" / result.run for result in results if result.run]
        latency = _latency_ms(Run.open(runs[0])) if runs else None
        reason = next((outcome.reason for outcome in group if outcome.reason), None)
        note = " ".join(
            filter(None, [reason if results else f"{NOT_RUN}: {reason}", group[0].cell.note])
        )
        for level, snr in enumerate(group[0].cell.snrs):
            figures = _figures([result.scores[level] for result in results])
            paper = (published or {}).get((model, data, snr))
            figures |= {"latency_ms": latency, "paper_accuracy": paper, "note": note}
            rows.append(ResultRow(model, data, split, snr, len(results), **figures))
    summary = Results(title, tuple(rows), folder / f"{name}.csv", folder / f"{name}.html")
    (folder / ".locks").mkdir(parents=True, exist_ok=True)
    _write_table(summary)
    write_comparison(summary, groups, folder)
    return summary


def _figures(scores: Sequence[Score]) -> dict[str, Any]:
    if not scores:
        return {}
    figures = {
        key: getattr(scores[0], key)
        for key in ("parameters", "gflops", "trained_with_noise", "simulated")
    }
    for key in ("accuracy", "macro_f1", "macro_auroc", "precision", "recall"):
        values = [value for score in scores if (value := getattr(score, key)) is not None]
        figures[key] = statistics.fmean(values) if values else None
        if key not in ("precision", "recall"):
            figures[f"{key}_std"] = statistics.stdev(values) if len(values) > 1 else None
    return figures


def _latency_ms(run: Run) -> float:
    """Timed after all training has ended."""
    window = {kind: values[:1] for kind, values in run.samples("validation").items()}
    times: list[float] = []
    with one_thread():
        while len(times) < 3 or (sum(times) < _LATENCY_SECONDS and len(times) < 50):
            began = time.perf_counter()
            run.classifier.logits(window)
            times.append(time.perf_counter() - began)
    return round(1000 * statistics.median(times), 3)


def _write_table(results: Results) -> None:
    def as_cell(value: object) -> object:
        # A spreadsheet would run text that starts like a formula.
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return (
            f"'{value}"
            if is_formula
            else float(f"{value:.6g}")
            if isinstance(value, float)
            else value
        )

    with atomic(results.table) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(field.name for field in fields(ResultRow))
        writer.writerows(map(as_cell, row.to_dict().values()) for row in results.rows)
