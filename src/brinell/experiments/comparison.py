"""`compare`: models by seeds by splits by noise levels, in one table."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Unpack

from brinell._support.files import PathLike
from brinell.datasets import (
    NOISE_KINDS,
    SPLITS,
    Dataset,
    Holdout,
    NoiseKind,
    Shares,
    SplitName,
)
from brinell.datasets.groups import GROUPINGS, Groups
from brinell.datasets.splits import strictest_split
from brinell.errors import BrinellError, option, unknown
from brinell.experiments.cells import Cell, short_name
from brinell.experiments.results import Results
from brinell.experiments.scheduling import run_cells
from brinell.experiments.summary import check_folder, summarise
from brinell.experiments.transfer import check_protocols, on_other_rig, with_protocols
from brinell.io import Reading, reads_files
from brinell.models import ModelLike, model_named, name_of
from brinell.recording import Kind
from brinell.training.adaptation import Method
from brinell.training.request import PHYSICS, Request, lasting_name, with_epochs

QUICK_MODELS = ("compact", "wdcnn", "svm")


@reads_files
def compare(
    data: PathLike,
    output: PathLike,
    *,
    models: Sequence[ModelLike] = QUICK_MODELS,
    seeds: int = 3,
    splits: Sequence[SplitName] = (),
    folds: int | Literal["each"] | None = None,
    test_groups: Sequence[str] = (),
    sensors: Sequence[Kind] = (),
    snrs: Sequence[float] = (),
    noise: NoiseKind = "white",
    test_on: PathLike | None = None,
    adaptations: Sequence[Method] = (),
    shots: Sequence[int] = (),
    learning_rates: Sequence[float] = (),
    epochs: int | None = None,
    options: Mapping[str, Any] | None = None,
    states: Sequence[str] = (),
    meanings: Mapping[str, str] | None = None,
    catalogue: PathLike | None = None,
    max_minutes: float | None = None,
    cluster: str | None = None,
    jobs: int | None = None,
    **reading: Unpack[Reading],
) -> Results:
    """Trains each model with each seed on each split, and sets the scores in one table.

    The same call resumes a comparison that was cut off.

    Parameters
    ----------
    data
        A manifest, a folder with a subfolder for each label, or a public data set.
    output
        The folder for the runs, the table and the page.
    models
        As `model` in `train`, your own too. `physics` is diagnosis without training.
    seeds
        How many.
    splits
        By default only the strictest that the data allows.
    folds
        Test every bearing, or every condition, once for each seed: in this many folds, or `each`
        in a fold of its own.
    test_groups, sensors
        As in `train`.
    snrs, noise
        Each run is scored clean, and with this kind of noise at each of these ratios in dB.
    test_on
        Another rig's data. It adds rows that are trained on `data` and scored there.
    adaptations
        Adds rows that are adapted to the other rig without its labels: `adabn`, `coral` or `dann`.
    shots
        Adds rows that go on training with so many labelled windows of each of its classes.
    learning_rates
        Train with each, and keep the best on the validation part.
    epochs, options, states, meanings, catalogue
        As in `train`.
    max_minutes
        Leave out cells that would take longer.
    cluster
        A Dask scheduler's address. Its workers must see the same folders.
    jobs
        How many cells run at a time. By default it is one for each core.
    **reading
    """
    folder, chosen = Path(output), list(dict.fromkeys(map(name_of, models)))
    for model in set(chosen) - {PHYSICS}:
        model_named(model)
    check_protocols(adaptations, shots, test_on)
    for what, names, known in (("split", splits, SPLITS), ("kind of noise", [noise], NOISE_KINDS)):
        for name in set(names) - set(known):
            raise unknown(what, name, known)
    if not models:
        raise BrinellError("Name at least one model.")
    check_folder(folder, seeds)
    changes = with_epochs(options, epochs)
    base = Request(
        lasting_name(data) or "",
        options=changes,
        states=tuple(states),
        reading=reading,
        meanings=meanings or {},
        catalogue=lasting_name(catalogue),
        sensors=tuple(sensors),
        # Each model's paper has shares of its own for the random split.
        shares=Shares(),
        holdout=Holdout(tuple(test_groups), is_whole=True),
    )
    dataset = base.dataset()
    template = Cell("", base, (None, *dict.fromkeys(snrs)), noise, tuple(learning_rates))
    template = replace(template, data_name=short_name(data))
    splits = list(dict.fromkeys(splits or [strictest_split(dataset.members)]))
    if folds is not None and test_groups:
        raise BrinellError(f"Pass {option('folds')} or {option('test_groups')}, not both.")
    if (folds is not None or test_groups) and not {*splits} & {*GROUPINGS}:
        raise BrinellError("Only a split by bearing or by condition has folds and test groups.")
    kinds = [_on_split(template, dataset, split) for split in splits]
    if test_on is not None:
        kinds.append(on_other_rig(template, dataset, test_on, is_split=bool(adaptations or shots)))
    cells = [
        replace(kind, name=model, request=request)
        for kind in kinds
        for model in chosen
        for seed in range(1 if model == PHYSICS and kind.other and not kind.other.split else seeds)
        for request in _folded(replace(kind.request, model=model, seed=seed), dataset, folds)
    ]
    cells = [one for cell in cells for one in with_protocols(cell, adaptations, shots)]
    outcomes = run_cells(cells, folder, cluster=cluster, jobs=jobs, max_minutes=max_minutes)
    if max_minutes is None and not any(outcome.result for outcome in outcomes):
        raise BrinellError(str(outcomes[0].reason))
    return summarise(outcomes, folder, name="results", title=f"Models on {template.data_name}")


def _on_split(cell: Cell, dataset: Dataset, split: SplitName) -> Cell:
    request, lone = replace(cell.request, split=split), tuple[str, ...]()
    if split not in GROUPINGS:
        request = replace(request, holdout=Holdout(is_whole=True))
    elif split == "bearing":
        with suppress(BrinellError):  # Each cell will say what is wrong.
            lone = Groups.of(dataset.members, split).lone
    note = f"The one bearing of {', '.join(lone)} is not new." if lone else ""
    return replace(cell, request=request, note=note)


def _folded(
    request: Request, dataset: Dataset, folds: int | Literal["each"] | None
) -> list[Request]:
    if folds is None or request.split not in GROUPINGS:
        return [request]
    groups = Groups.of(dataset.members, request.split)
    return [
        replace(request, holdout=replace(request.holdout, groups=fold))
        for fold in groups.folds(None if folds == "each" else folds, request.seed)
    ]
