"""The recordings that a run was made from, read again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from brinell.datasets import Corpus, Data, Loaded, Windows, is_public, load, open_dataset
from brinell.errors import BrinellError
from brinell.training.request import default_label
from brinell.training.run import Run
from brinell.training.stretches import corpus_for


def read_test_part(run: Run, *, reads_all: bool) -> tuple[Corpus, Windows]:
    """It reads only the recordings that it lies in, unless it `reads_all`."""
    tested = sorted({span.recording for span in run.split.test.spans})
    numbers = range(len(run.split.recordings)) if reads_all else tested
    corpus = corpus_of(run, only=numbers)
    windows = corpus.windows_of(run.split.test)
    windows[:, 0] = np.searchsorted(numbers, windows[:, 0])
    return corpus, windows


def corpus_of(run: Run, data: Data | None = None, *, only: Sequence[int] = ()) -> Corpus:
    """The recordings that `run` was made from: where they were then, or in `data`.

    With `only`, it holds the recordings of those numbers.
    """
    origin = run.config.data
    if data is None:
        if origin.path is None or not (is_public(origin.path) or Path(origin.path).exists()):
            raise BrinellError(
                f"{run.folder}: its data ({origin.path or 'arrays'}) is not there any more. "
                "Give the data after the run."
            )
        data = origin.path
    label = default_label(run.config.model)
    dataset = open_dataset(
        data, origin.options, states=origin.states, catalogue=origin.catalogue, label=label
    )
    dataset = replace(dataset, seconds_a_class=origin.seconds_a_class)
    wanted = [run.split.recordings[number] for number in only] or run.split.recordings
    names = {stored.name for stored in wanted}
    named = tuple(entry for entry in dataset.entries if entry.lasting_name in names)
    # A budget of seconds is shared by a class's recordings, so then it takes all to cut one.
    if only and len(named) == len(wanted) and not origin.seconds_a_class:
        dataset = replace(dataset, entries=named)
    found = {item.digest: item for item in load(dataset, run.config.inputs.kinds)}
    is_relabelled = run.config.inputs.measures == "levels"
    kept: list[Loaded] = []
    for stored in wanted:
        item = found.get(stored.digest)
        if item is None or not (is_relabelled or item.entry.label == stored.label):
            raise BrinellError(
                f"{stored.name}: has changed or gone since {run.folder} was trained on it. "
                "Give the data as it was, after the run."
            )
        entry = replace(item.entry, label=stored.label, state=run.config.states[stored.label])
        kept.append(replace(item, entry=entry))
    return corpus_for(kept, run.config.inputs, run.config.labels)
