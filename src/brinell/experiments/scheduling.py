"""Runs a comparison's cells, here or on a Dask cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from brinell._support.cluster import on_cluster
from brinell._support.extras import require_extra
from brinell._support.progress import say, track
from brinell._support.workers import cores, in_workers
from brinell.errors import BrinellError, option
from brinell.experiments.cells import Cell, CellResult, attempt
from brinell.experiments.equal_terms import on_equal_terms, window_seconds
from brinell.experiments.estimates import Estimator
from brinell.training.devices import best_device


@dataclass(frozen=True)
class Outcome:
    """A cell with its result, or with the reason why it was not run."""

    cell: Cell
    result: CellResult | None
    reason: str | None = None


def run_cells(
    cells: Sequence[Cell],
    folder: Path,
    *,
    cluster: str | None = None,
    jobs: int | None = None,
    max_minutes: float | None = None,
) -> list[Outcome]:
    """Cells that `folder` holds are not run again, and a cut-off one resumes."""
    if cluster:
        require_extra("cluster", "distributed", task=option("cluster"))
    workers = cores(1 if jobs is None and best_device().type == "cuda" else jobs)
    folder, estimator = folder.absolute(), Estimator()
    cells = [
        replace(
            cell,
            digest=estimator.digest(cell.request),
            other_digest=estimator.digest(cell.other) if cell.other else "",
        )
        for cell in cells
    ]
    requests = on_equal_terms([cell.request for cell in cells], estimator.read)
    cells = [replace(cell, request=request) for cell, request in zip(cells, requests, strict=True)]
    cells = _with_other_rig_parted(cells, estimator)
    reasons: dict[int, str | None] = {}
    seconds: dict[int, float] = {}
    for index, cell in enumerate(track(cells, "Planning", total=len(cells))):
        if cell.stored(folder) is not None:
            continue
        try:
            estimate = estimator.seconds(cell)
        except BrinellError as error:
            reasons[index] = str(error)
            continue
        if max_minutes is not None and estimate > 60 * max_minutes:
            reasons[index] = f"It would take about {estimate / 60:.0f} minutes."
        else:
            seconds[index] = estimate
    # The longest go first, so that no worker is left alone with one at the end.
    pending = sorted(seconds, key=lambda index: -seconds[index])
    workers = min(workers, len(pending))
    if pending:
        total = sum(seconds.values())
        where = "on one worker" if cluster else f"{workers} at a time"
        expected = total if cluster else max(total / workers, seconds[pending[0]])
        say(f"{len(pending)} of {len(cells)} cells to run, {where}: about {_spoken(expected)}")
        todo = [cells[index] for index in pending]
        work = partial(attempt, folder=folder)
        done = (
            on_cluster(work, todo, cluster) if cluster else in_workers(work, todo, workers=workers)
        )
        reasons |= zip(pending, track(done, "Cells", total=len(todo)), strict=True)
    return [Outcome(cell, cell.stored(folder), reasons.get(i)) for i, cell in enumerate(cells)]


def _with_other_rig_parted(cells: Sequence[Cell], estimator: Estimator) -> list[Cell]:
    """As for the longest of all windows, so that every model is tested on the same stretches."""
    parted = [cell.request for cell in cells if cell.other and cell.other.split]
    seconds = max((window_seconds(one, estimator.read(one)) for one in parted), default=None)
    return [
        replace(cell, other=replace(other, holdout=replace(other.holdout, seconds=seconds)))
        if (other := cell.other) and other.split
        else cell
        for cell in cells
    ]


def _spoken(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
