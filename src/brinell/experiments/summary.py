"""A comparison's cells, summed up in one tidy table."""

import statistics
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from brinell._support.files import atomic
from brinell._support.progress import quietly
from brinell._support.spreadsheets import as_csv
from brinell.errors import BrinellError, option
from brinell.experiments.aggregates import Folds, chance_of, figures_of
from brinell.experiments.cells import CellResult
from brinell.experiments.embedding import embedding_of
from brinell.experiments.paired import ranking_of
from brinell.experiments.results import CHANCE, NOT_RUN, ResultRow, Results
from brinell.experiments.scheduling import Outcome
from brinell.training import Run
from brinell.training.devices import one_thread
from brinell.training.request import HEALTHY
from brinell.training.run_data import corpus_of
from brinell.views.comparison import Groups, write_comparison
from brinell.views.learning import Embedding

_LATENCY_SECONDS = 0.3
_OTHER_RIG = "other rig"
# The paper's figures, by a row's model, data and noise level.
Published = Mapping[tuple[str, str, float | None], Mapping[str, Any]]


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
    published: Published | None = None,
) -> Results:
    """Writes `<name>.csv` and `<name>.html` into `folder`. A paper's table is `published`."""
    groups: dict[tuple[str, str, str], list[Outcome]] = {}
    for outcome in outcomes:
        cell = outcome.cell
        split = _OTHER_RIG if cell.other else str(cell.request.split)
        groups.setdefault((cell.name, cell.data_name, split), []).append(outcome)
    rows, verdicts = [], []
    for test in dict.fromkeys(key[1:] for key in groups):
        models = {key[0]: group for key, group in groups.items() if key[1:] == test}
        of_test = [
            replace(row, **(published or {}).get((row.model, row.data, row.snr), {}))
            for model, group in models.items()
            for row in _rows(model, *test, group, folder)
        ]
        if published is None:
            of_test, verdict = _ranked(of_test, models)
            verdicts += verdict
        rows += of_test
    paths = folder / f"{name}.csv", folder / f"{name}.html"
    summary = Results(title, tuple(rows), *paths, tuple(verdicts), _recalls(groups))
    (folder / ".locks").mkdir(parents=True, exist_ok=True)
    _write_table(summary)
    embeddings = {} if published is None else _embeddings(groups, folder)
    write_comparison(summary, groups, folder, embeddings)
    return summary


def _seeds(group: Sequence[Outcome], level: int) -> list[Folds]:
    """At one noise level, the scores of each seed whose folds are all done."""
    results: dict[int, list[CellResult | None]] = {}
    for outcome in group:
        results.setdefault(outcome.cell.request.seed, []).append(outcome.result)
    return [[r.scores[level] for r in folds if r] for folds in results.values() if all(folds)]


def _rows(
    model: str, data: str, split: str, group: Sequence[Outcome], folder: Path
) -> Iterator[ResultRow]:
    cell, done = group[0].cell, _seeds(group, 0)
    run = _first_run(group, folder)
    # A model on measures takes as long as a diagnosis, and has no window to be timed on.
    latency = _latency_ms(run) if run and not run.config.inputs.measures else None
    reason = next((outcome.reason for outcome in group if outcome.reason), None)
    notes = [reason if done else f"{NOT_RUN}: {reason}", cell.note]
    if run and run.config.inputs.measures == "levels":
        notes.append("It only tells normal from changed, so it is no rival of the others.")
    if any(not folds[0].recordings for folds in done):
        notes.append("An earlier release scored it, by its own protocol.")
    note = " ".join(filter(None, notes))
    for level, snr in enumerate(cell.snrs):
        figures = figures_of(_seeds(group, level), is_weighted=cell.request.holdout.is_whole)
        yield ResultRow(
            model,
            data,
            split,
            snr,
            len(done),
            latency_ms=latency,
            note=note,
            shots=cell.shots,
            **figures,
        )


def _ranked(
    rows: list[ResultRow], models: Mapping[str, Sequence[Outcome]]
) -> tuple[list[ResultRow], list[str]]:
    """The rows of one test with p-values and chance, and who wins at each noise level."""
    data, split, verdicts, chances = rows[0].data, rows[0].split, [], []
    for level, snr in enumerate(dict.fromkeys(row.snr for row in rows)):
        scored = [row for row in rows if row.snr == snr and row.recording_accuracy is not None]
        # Telling normal from changed is another task.
        scored = [
            row for row in scored if models[row.model][0].cell.request.model != HEALTHY
        ] or scored
        scored.sort(key=lambda row: -(row.accuracy or 0))
        seeds = {row.model: _seeds(models[row.model], level) for row in scored}
        if scored and snr is None:
            tested = [folds for folds in seeds[scored[0].model] if folds[0].recordings]
            chances.append(ResultRow(CHANCE, data, split, snr, len(tested), **chance_of(tested)))
        if ranking := ranking_of(seeds, by_bearing=split in ("bearing", _OTHER_RIG)):
            noise = "" if snr is None else f", at {snr:g} dB"
            verdicts.append(f"Test: {split}{noise}. Result: {ranking.in_words}")
            rows = [
                replace(r, p_value=ranking.p_values.get(r.model)) if r.snr == snr else r
                for r in rows
            ]
    return rows + chances, verdicts


def _first_run(group: Sequence[Outcome], folder: Path) -> Run | None:
    runs = (outcome.result.run for outcome in group if outcome.result)
    return next((Run.open(folder / "runs" / run) for run in runs if run), None)


def _recalls(groups: Groups) -> dict[str, dict[str, float]]:
    pruned = [group[0].cell.request for group in groups.values() if group[0].cell.pruned]
    recalls = {}
    for (model, _, _), group in groups.items():
        scores = [folds[0] for folds in _seeds(group, 0)]
        if scores and group[0].cell.request in pruned:
            recalls[model] = {
                label: statistics.fmean(score.per_class[label].recall for score in scores)
                for label in scores[0].labels
            }
    return recalls


def _embeddings(groups: Groups, folder: Path) -> dict[tuple[str, str], Embedding]:
    """Of each model's first seed, by the model's and the data's name."""
    runs = {key[:2]: run for key, group in groups.items() if (run := _first_run(group, folder))}
    with quietly():
        return {key: embedding_of(run, corpus_of(run)) for key, run in runs.items()}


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
    rows = [
        {key: float(f"{v:.6g}") if isinstance(v, float) else v for key, v in row.to_dict().items()}
        for row in results.rows
    ]
    with atomic(results.table) as scratch:
        columns = [field.name for field in fields(ResultRow)]
        scratch.write_bytes(as_csv(columns, rows, encoding="utf-8"))
