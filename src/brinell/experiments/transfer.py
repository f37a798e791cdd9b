"""The cells that train on one rig and are scored on another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from brinell._support.files import PathLike
from brinell.datasets import Dataset, Holdout, open_dataset
from brinell.datasets.entry import label_key
from brinell.datasets.splits import strictest_split
from brinell.errors import BrinellError, option, unknown
from brinell.experiments.cells import Cell, short_name
from brinell.io import Reading
from brinell.training.adaptation import METHODS, Method
from brinell.training.request import PHYSICS, Request, lasting_name


def check_protocols(
    adaptations: Sequence[Method], shots: Sequence[int], test_on: PathLike | None
) -> None:
    for method in set(adaptations) - set(METHODS):
        raise unknown("adaptation", method, METHODS)
    if any(not count >= 1 or count % 1 for count in shots):
        raise BrinellError(f"{option('shots')} must be whole numbers from 1 up.")
    if (adaptations or shots) and test_on is None:
        raise BrinellError(
            f"{option('adaptations')} and {option('shots')} need a rig in {option('test_on')}."
        )


def on_other_rig(cell: Cell, dataset: Dataset, other: PathLike, *, is_split: bool) -> Cell:
    """Training is split by time, so that it sees every bearing of its own rig.

    The other rig `is_split` if any cell learns from it. All are then scored on its test part.
    """
    trained = {label_key(entry.label) for entry in dataset.entries}
    reading, catalogue = cell.request.reading | Reading(channel=()), cell.request.catalogue
    labels = sorted({e.label for e in open_dataset(other, reading, catalogue=catalogue).entries})
    shared = tuple(label for label in labels if label_key(label) in trained)
    if not shared:
        raise BrinellError(f"{other}: shares no label with {dataset.name}.")
    # The other labels' meanings would now be refused as unknown.
    kept = {label.casefold() for label in shared}
    meanings = {k: s for k, s in cell.request.meanings.items() if str(k).casefold() in kept}
    tested = Request(lasting_name(other) or "", states=shared, reading=reading)
    tested = replace(tested, meanings=meanings, catalogue=catalogue)
    untrained = ", ".join(label for label in labels if label not in shared)
    note = f"Tested on {short_name(other)}" + (f", without {untrained}" if untrained else "")
    if is_split:
        split = strictest_split(tested.dataset().members)
        tested = replace(tested, split=split, holdout=Holdout(is_whole=True))
        note += f": on its test part, split by {split}"
    request = replace(cell.request, split="time", holdout=Holdout(is_whole=True))
    return replace(cell, request=request, other=tested, note=f"{note}.")


def with_protocols(
    cell: Cell, adaptations: Sequence[Method], shots: Sequence[int]
) -> Iterator[Cell]:
    """The cell itself, and one for each way of learning from the other rig."""
    if cell.other is None or cell.other.split is None:
        yield cell
        return
    cell = replace(cell, other=replace(cell.other, seed=cell.request.seed))
    yield cell
    if cell.request.model == PHYSICS:
        return
    for method in dict.fromkeys(adaptations):
        yield replace(cell, name=f"{cell.name} + {method}", adaptation=method)
    for is_alone in (False, True):
        for count in sorted(set(map(int, shots))):
            name = f"{cell.name}{' anew' * is_alone}, {count}-shot"
            yield replace(cell, name=name, shots=count, is_anew=is_alone)
