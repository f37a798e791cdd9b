"""`reproduce`: a paper's table by its protocol, with its figures beside ours."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from brinell._support.files import PathLike
from brinell.datasets import open_dataset
from brinell.errors import BrinellError, option, unknown
from brinell.experiments.cells import Cell
from brinell.experiments.paper_tables import TABLES
from brinell.experiments.results import Results
from brinell.experiments.scheduling import Outcome, run_cells
from brinell.experiments.summary import check_folder, summarise
from brinell.io import Reading
from brinell.models import MODELS, Solvable
from brinell.training.devices import best_device
from brinell.training.request import Request, lasting_name, with_epochs

_CPU_MINUTES = 30.0
_PAPER_SEEDS = 10
# The baselines take one channel, and the damaged bearing is in housing B.
_AT_KAIST_FAULT = Reading(channel=("bearingB_x",))


def reproduce(
    table: str,
    output: PathLike,
    *,
    cwru: PathLike | None = None,
    seu: PathLike | None = None,
    paderborn: PathLike | None = None,
    kaist: PathLike | None = None,
    seeds: int | None = None,
    only: Sequence[str] = (),
    learning_rates: Sequence[float] = (),
    epochs: int | None = None,
    options: Mapping[str, Any] | None = None,
    max_minutes: float | None = None,
    cluster: str | None = None,
    jobs: int | None = None,
) -> Results:
    """Runs one of the papers' tables by its protocol, and sets its figures beside ours.

    Parameters
    ----------
    table
        `mtfl-2`, `mtfl-3`, `mtfl-4`, `mge-2` or `mge-3`.
    output
        The folder for the runs, the table and the page.
    cwru, seu, paderborn, kaist
        Each data set's folder or manifest. The table runs on those that are given.
    seeds
        How many. By default there are ten on a GPU or a cluster, as in the papers, and else one.
    only
        The rows to run.
    learning_rates
        In place of the grid that MGE-ResNet's tables search.
    epochs, options
        Changes to every model's recipe.
    max_minutes
        Leave out cells that would take longer. On a CPU it is 30 by default.
    cluster
        A Dask scheduler's address. Its workers must see the same folders.
    jobs
        How many cells run at a time. By default it is one for each core.
    """
    if table not in TABLES:
        raise unknown("table", table, TABLES)
    paper, folder = TABLES[table], Path(output)
    given = {"cwru": cwru, "seu": seu, "paderborn": paderborn, "kaist": kaist}
    if not any(given[name] for name in paper.data):
        needed = " or ".join(option(name) for name in paper.data)
        raise BrinellError(f"Table {table} needs its data. Pass {needed}.")
    for name in only:
        if name not in paper.names:
            raise unknown("row", name, paper.names)
    check_folder(folder, seeds)
    is_on_cpu = best_device().type == "cpu" and not cluster
    changes = with_epochs(options, epochs)
    grid = tuple(learning_rates) or (() if "learning_rate" in changes else paper.learning_rates)
    cells, left_out = [], []
    for data in paper.data:
        states = _states(data, path) if (path := given[data]) else ()
        for row in paper.rows:
            request = Request(lasting_name(path or data) or "", row.model, "random", states=states)
            request = replace(request, options={**paper.protocol, **row.options, **changes})
            request = replace(request, seconds_a_class=paper.seconds_a_class)
            if data == "kaist" and "current" not in MODELS[row.model].network.usual_kinds:
                request = replace(request, reading=_AT_KAIST_FAULT)
            cell = Cell(
                row.name, request, paper.snrs, pruned=row.pruned, data_name=data, note=row.note
            )
            if not issubclass(MODELS[row.model].network, Solvable):
                cell = replace(cell, learning_rates=grid)
            if path and (not only or row.name in only):
                count = seeds or (1 if is_on_cpu else _PAPER_SEEDS)
                cells += [replace(cell, request=replace(request, seed=s)) for s in range(count)]
            else:
                left_out.append(
                    Outcome(cell, None, "Not asked for." if path else f"No {option(data)}.")
                )
    limit = _CPU_MINUTES if max_minutes is None and is_on_cpu else max_minutes
    outcomes = run_cells(cells, folder, cluster=cluster, jobs=jobs, max_minutes=limit) + left_out
    outcomes.sort(
        key=lambda o: (paper.data.index(o.cell.data_name), paper.names.index(o.cell.name))
    )
    published = {
        (row.name, data, snr): row.published(column * len(paper.snrs) + level)
        for row in paper.rows
        for column, data in enumerate(paper.data)
        for level, snr in enumerate(paper.snrs)
    }
    return summarise(outcomes, folder, name=table, title=paper.title, published=published)


def _states(data: str, path: PathLike) -> tuple[str, ...]:
    """A whole download is narrowed to the paper's classes. A manifest of them stays as it is."""
    if data == "paderborn":
        return ("mtfl-net",)
    is_whole = data == "cwru" and len({entry.label for entry in open_dataset(path).entries}) != 10
    return ("mge-resnet",) if is_whole else ()
