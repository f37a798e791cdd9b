"""Checks cells, says how long they will take, and runs them here or on a Dask cluster."""

import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from brinell.datasets import Loaded
from brinell.errors import BrinellError, one_line, require_extra
from brinell.experiments import physics_cell
from brinell.experiments.cells import PHYSICS, Cell, CellResult, attempt
from brinell.models import Solvable
from brinell.progress import quietly, say, track
from brinell.training.feed import Feed
from brinell.training.fitting import Fitting
from brinell.training.planning import Plan, Request, plan
from brinell.training.running import best_device, one_thread, placed

_START_UP_SECONDS = 3.0
# Recovery after pruning, as a share of the time that the training took.
_PRUNING_SHARE = 0.3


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
    most_minutes: float | None = None,
) -> list[Outcome]:
    """Cells that `folder` holds are not run again, and a cut-off one resumes."""
    if cluster:
        require_extra("cluster", "distributed", task="--cluster")
    if jobs is not None and jobs < 1:
        raise BrinellError(f"--jobs is {jobs}, but must be at least 1.")
    folder, estimator = folder.absolute(), _Estimator()
    cells = [replace(cell, digest=estimator.digest(cell)) for cell in cells]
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
        if most_minutes is not None and estimate > 60 * most_minutes:
            reasons[index] = f"It would take about {estimate / 60:.0f} minutes."
        else:
            seconds[index] = estimate
    # The longest go first, so that no worker is left alone with one at the end.
    pending = sorted(seconds, key=lambda index: -seconds[index])
    workers = jobs or (1 if best_device().type == "cuda" else os.cpu_count() or 1)
    if pending:
        total = sum(seconds.values())
        where = "on one worker" if cluster else f"{min(workers, len(pending))} at a time"
        expected = total if cluster else max(total / workers, seconds[pending[0]])
        say(f"{len(pending)} of {len(cells)} cells to run, {where}: about {_spoken(expected)}")
        todo = [cells[index] for index in pending]
        done = _on_cluster(todo, folder, cluster) if cluster else _locally(todo, folder, workers)
        reasons |= zip(pending, track(done, "Cells", total=len(todo)), strict=True)
    return [Outcome(cell, cell.stored(folder), reasons.get(i)) for i, cell in enumerate(cells)]


def _locally(cells: Sequence[Cell], folder: Path, workers: int) -> Iterator[str | None]:
    if min(workers, len(cells)) == 1:
        yield from (attempt(cell, folder) for cell in cells)
        return
    import joblib

    parallel = joblib.Parallel(workers, return_as="generator", batch_size=1)
    yield from parallel(joblib.delayed(attempt)(cell, folder) for cell in cells)


def _on_cluster(cells: Sequence[Cell], folder: Path, address: str) -> Iterator[str | None]:
    """Dask gives a dead worker's cell to another, which resumes from its checkpoint."""
    import distributed

    try:
        client = distributed.Client(address, set_as_default=False, timeout=15)
    except (OSError, ValueError) as error:
        raise BrinellError(f"{address}: no Dask scheduler answers ({one_line(error)}).") from None
    with client:
        futures = [client.submit(attempt, cell, folder, pure=False) for cell in cells]
        yield from (future.result() for future in futures)


class _Estimator:
    """Reads each data set once, and times a few training steps of each model."""

    def __init__(self) -> None:
        self._loaded: dict[str, list[Loaded]] = {}
        self._seconds: dict[str, float] = {}

    def digest(self, cell: Cell) -> str:
        """Bad data is an error for the whole comparison, and so is raised from here."""
        if cell.other:
            self._read(cell.other)
        entries = [(item.digest, item.entry, item.recording) for item in self._read(cell.request)]
        facts = [
            (d, e.label, e.bearing_id, e.condition, e.orders, r.rpm, r.channels[0].rate)
            for d, e, r in entries
        ]
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def seconds(self, cell: Cell) -> float:
        request = _trainable(cell.request)
        key = repr(replace(request, seed=0))
        if key not in self._seconds:
            with quietly():
                self._seconds[key] = _training_seconds(plan(request, self._read(request)))
        if cell.request.model == PHYSICS:
            return _START_UP_SECONDS
        runs = max(len(cell.learning_rates), 1) + _PRUNING_SHARE * cell.pruned
        return runs * (_START_UP_SECONDS + self._seconds[key])

    def _read(self, request: Request) -> list[Loaded]:
        request = _trainable(request)
        request.check()
        key = repr(
            (
                request.data,
                request.states,
                request.reading,
                "current" in request.kinds,
                request.sensors,
            )
        )
        if key not in self._loaded:
            self._loaded[key] = request.read()
        return self._loaded[key]


def _trainable(request: Request) -> Request:
    is_physics = request.model == PHYSICS
    return replace(request, model=physics_cell.STAND_IN, options={}) if is_physics else request


def _training_seconds(ready: Plan) -> float:
    network, recipe = placed(ready.config.build()), ready.config.recipe
    if isinstance(network, Solvable):
        return 0.0
    # A few windows stand for a batch, so that a large model is judged in a second or two.
    few = (
        4
        if best_device().type == "cpu" and sum(p.numel() for p in network.parameters()) > 1e7
        else recipe.batch
    )
    trial = recipe.changed({"batch": few, "simulated_share": 0, "fewest_windows": 0})
    part = ready.split.train.model_copy(update={"windows": ready.split.train.windows[:1] * few})
    split = ready.split.model_copy(update={"train": part})
    fitting = Fitting(network, Feed(ready.corpus, network.hilbert), split, trial, seed=0)
    with one_thread():
        for _ in range(2):
            began = time.perf_counter()
            fitting.train_epoch(0)
            each = (time.perf_counter() - began) / few
    return (
        each
        * (Feed.count(ready.split.train, recipe) + len(split.validation.windows) / 3)
        * recipe.epochs
    )


def _spoken(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
