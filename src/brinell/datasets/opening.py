"""Whatever the user calls DATA, to a `Dataset`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from brinell.datasets import label_folders, manifest, store
from brinell.datasets.entry import Dataset, Entry, tidy_labels
from brinell.datasets.public import LAYOUTS, SELECTIONS
from brinell.errors import BrinellError
from brinell.files import PathLike
from brinell.io import ReadOptions, read_with
from brinell.progress import say
from brinell.recording import Recording

# A path, or pairs of a signal and its label.
Data = PathLike | Dataset | Sequence[tuple[NDArray[Any] | Recording, str]]
_MANIFEST_NAMES = ("recordings.csv", "manifest.csv", "recordings.xlsx", "manifest.xlsx")


def open_dataset(
    data: Data, defaults: ReadOptions | None = None, *, states: Sequence[str] = ()
) -> Dataset:
    """Lists the recordings of a manifest, a folder of label folders, or a public data set.

    `defaults` fill in what the listing leaves open. `states` keeps only the named labels or
    bearings; a bearing that is named becomes a class of its own.
    """
    defaults = defaults or ReadOptions()
    if isinstance(data, Dataset):
        dataset = data
    elif is_public(data):
        dataset = store.open_public(str(data).removeprefix(store.PREFIX), defaults)
    elif isinstance(data, str | os.PathLike):
        dataset = _of_path(Path(data), defaults)
    else:
        dataset = _of_arrays(data, defaults)
    if not states:
        return dataset
    return dataset.of_states([name for state in states for name in SELECTIONS.get(state, [state])])


def is_public(data: Data) -> bool:
    """`public:cwru` names a set of bearing-datasets. A mistyped path fetches nothing."""
    return isinstance(data, str | os.PathLike) and str(data).startswith(store.PREFIX)


def _of_path(path: Path, defaults: ReadOptions) -> Dataset:
    if not path.is_dir():
        return Dataset(str(path), tidy_labels(manifest.entries(path, defaults)))
    for name in _MANIFEST_NAMES:
        if (path / name).is_file():
            return _of_path(path / name, defaults)
    files = sorted(file for file in path.rglob("*") if file.is_file())
    for layout, find in LAYOUTS.items():
        if entries := find(files):
            say(f"{path}: {len(entries)} recordings in the {layout} layout")
            entries = [_as_the_user_has_it(entry, path, defaults) for entry in entries]
            return Dataset(str(path), tuple(entries), skips_damaged=True)
    if entries := label_folders.entries(path, defaults):
        return Dataset(str(path), tidy_labels(entries))
    tables = [file for file in files if file.suffix.lower() == ".csv"]
    if len(tables) == 1:
        return _of_path(tables[0], defaults)
    raise BrinellError(
        f"{path}: holds no {_MANIFEST_NAMES[0]}, no subfolder for each label, and no data set "
        f"that is known by its file names ({', '.join(LAYOUTS)})."
    )


def _as_the_user_has_it(entry: Entry, folder: Path, defaults: ReadOptions) -> Entry:
    """Applies the user's choice of channel, and a label folder that they sorted the file into."""
    first, *others = entry.files
    options = replace(first.options, encoding=defaults.encoding, sensitivity=defaults.sensitivity)
    first = replace(first, options=options)
    if defaults.channels:
        first = replace(first, options=replace(options, channels=defaults.channels), preferred=())
    subfolder, *below = first.path.relative_to(folder).parts
    is_sorted = len(below) == 1 and subfolder.casefold().startswith(entry.label)
    is_sorted &= not any(word in subfolder.casefold() for word in ("baseline", "data"))
    return replace(entry, files=(first, *others), label=subfolder if is_sorted else entry.label)


def _of_arrays(
    pairs: Sequence[tuple[NDArray[Any] | Recording, str]], defaults: ReadOptions
) -> Dataset:
    entries = []
    for number, (signal, label) in enumerate(pairs, 1):
        recording = read_with(signal, defaults)
        if recording.source == "array":
            recording = replace(recording, source=f"array {number}")
        entries.append(Entry((), str(label), recording=recording))
    return Dataset("arrays", tidy_labels(entries))
