"""Whatever the user calls DATA, to a `Dataset`."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from brinell._support import plugins
from brinell._support.files import PathLike
from brinell._support.progress import say
from brinell.datasets import label_folders, listed
from brinell.datasets.entry import Dataset, Entry, SourceFile, tidy_labels
from brinell.datasets.public import LAYOUTS, SELECTIONS, by_name
from brinell.errors import BrinellError, option, warn
from brinell.io import Reading, read_with
from brinell.io.catalogue import read_catalogue
from brinell.io.folders import MANIFEST_NAMES, manifest_in, recordings_in
from brinell.io.table import is_manifest
from brinell.machine import Listing
from brinell.recording import Kind, Recording

# A path, or pairs of a signal and its label.
Data = PathLike | Dataset | Sequence[tuple[NDArray[Any] | Recording, str]]
Unlabelled = PathLike | Dataset | Sequence[NDArray[Any] | Recording]
# How downloads name their own subfolders. Paderborn's are named after the bearing in them.
_SECTION = re.compile(r"(12|48)k|drive|fan|baseline|data|bearingset|part|vibration|^[df]e$", re.I)


def open_dataset(
    data: Data,
    defaults: Reading | None = None,
    *,
    states: Sequence[str] = (),
    catalogue: PathLike | None = None,
    kinds: Sequence[Kind] = (),
    label: str | None = None,
) -> Dataset:
    """Lists the recordings of a manifest, a folder of label folders, or a public data set.

    `defaults` fill in what the listing leaves open. `states` keeps only the named labels or
    bearings; a bearing that is named becomes a class of its own. `kinds` are the sensors that
    will be read: a `public:` set that has none of them is refused before its download. With a
    `label`, recordings that have none at all are taken too.
    """
    defaults = defaults or Reading()
    if isinstance(data, Dataset):
        dataset = data
    elif is_public(data):
        dataset = by_name.open_public(str(data).removeprefix(by_name.PREFIX), defaults, kinds)
    elif isinstance(data, str | os.PathLike):
        listings = read_catalogue(catalogue, encoding=defaults.get("encoding"))
        dataset = _of_path(Path(data), defaults, listings, label)
    else:
        dataset = _of_arrays(data, defaults)
    if not states:
        return dataset
    return dataset.of_states([name for state in states for name in SELECTIONS.get(state, [state])])


def open_unlabelled(
    data: Unlabelled, defaults: Reading, *, catalogue: PathLike | None = None
) -> Dataset:
    """Lists a file, a folder, a manifest or arrays. Any labels that they have are dropped."""
    listings = read_catalogue(catalogue, encoding=defaults.get("encoding"))
    if isinstance(data, Dataset) or is_public(data):
        dataset = open_dataset(data, defaults)  # type: ignore[arg-type]
    elif not isinstance(data, str | os.PathLike):
        dataset = _of_arrays([(signal, "") for signal in data], defaults)
    else:
        dataset = Dataset(str(data), tuple(_unlabelled_entries(Path(data), defaults, listings)))
    return replace(
        dataset, entries=tuple(replace(e, label="", state=None) for e in dataset.entries)
    )


def _unlabelled_entries(path: Path, defaults: Reading, catalogue: Sequence[Listing]) -> list[Entry]:
    encoding = defaults.get("encoding")
    if not path.is_dir():
        if is_manifest(path, encoding=encoding):
            return listed.entries(path, defaults, catalogue, label="")
        return [Entry((SourceFile(path, defaults),), "")]
    if listing := manifest_in(path):
        return _unlabelled_entries(listing, defaults, catalogue)
    if dataset := _of_layout(path, defaults):
        return list(dataset.entries)
    return [Entry((SourceFile(f, defaults),), "") for f in recordings_in(path, encoding=encoding)]


def register_dataset(name: str, entries: Callable[[list[Path]], list[Entry]]) -> None:
    """Lets every function take a folder in a layout of yours, with no manifest.

    Parameters
    ----------
    name
        For messages.
    entries
        It takes all files under a folder, and gives an `Entry` for each recording. For a folder
        that is not in its layout it gives none.
    """
    plugins.register("datasets", name, entries)


def is_public(data: Data | Unlabelled) -> bool:
    """`public:cwru` names a set of bearing-datasets. A mistyped path fetches nothing."""
    return isinstance(data, str | os.PathLike) and str(data).startswith(by_name.PREFIX)


def _of_path(
    path: Path, defaults: Reading, catalogue: Sequence[Listing], label: str | None
) -> Dataset:
    def under_one_label() -> Dataset:
        entries = _unlabelled_entries(path, defaults, catalogue)
        return Dataset(str(path), tuple(replace(entry, label=label or "") for entry in entries))

    if not path.is_dir():
        if label and not is_manifest(path, encoding=defaults.get("encoding")):
            return under_one_label()
        entries = listed.entries(path, defaults, catalogue, label=label)
        return Dataset(str(path), tidy_labels(entries))
    if listing := manifest_in(path):
        return _of_path(listing, defaults, catalogue, label)
    if dataset := _of_layout(path, defaults):
        return dataset
    if entries := label_folders.entries(path, defaults):
        return Dataset(str(path), tidy_labels(entries))
    if label:
        return under_one_label()
    tables = [file for file in path.rglob("*") if file.suffix.lower() == ".csv" and file.is_file()]
    if len(tables) == 1:
        return _of_path(tables[0], defaults, catalogue, label)
    raise BrinellError(
        f"{path}: holds no {MANIFEST_NAMES[0]}, no subfolder for each label, and no data set "
        f"that is known by its file names ({', '.join(LAYOUTS)}). If all its recordings are of "
        f"a healthy machine, choose healthy as the {option('model')}."
    )


def _of_layout(path: Path, defaults: Reading) -> Dataset | None:
    files = sorted(file for file in path.rglob("*") if file.is_file())
    for layout in (*plugins.names("datasets"), *LAYOUTS):
        if entries := (LAYOUTS.get(layout) or plugins.plugin_named("datasets", layout))(files):
            say(f"{path}: {len(entries)} recordings in the {layout} layout")
            _warn_of_others(entries, files, layout)
            if layout not in LAYOUTS:
                return Dataset(str(path), tidy_labels([_filled_in(e, defaults) for e in entries]))
            entries = [_with_options(e, defaults) for e in _with_folder_labels(entries, path)]
            return Dataset(str(path), tuple(entries), skips_damaged=True)
    return None


def _filled_in(entry: Entry, defaults: Reading) -> Entry:
    return replace(
        entry, files=tuple(replace(f, options=defaults | f.options) for f in entry.files)
    )


def _with_options(entry: Entry, defaults: Reading) -> Entry:
    """The layout knows the rates and speeds. The user may choose other channels."""
    first, *others = entry.files
    options = defaults | first.options
    for name in ("rate", "rpm"):
        if name not in first.options:
            options.pop(name, None)  # type: ignore[misc]
    first = replace(first, options=options)
    if channels := defaults.get("channel"):
        first = replace(first, options=options | {"channel": channels}, preferred=())
    return replace(entry, files=(first, *others))


def _with_folder_labels(entries: list[Entry], folder: Path) -> list[Entry]:
    """A user who has sorted a public set's files into label folders means those labels."""
    places = [entry.files[0].path.relative_to(folder).parts for entry in entries]
    is_sorted = len({parts[0] for parts in places}) > 1 and all(
        len(parts) == 2
        and parts[0] not in parts[1].split("_")[3:]
        and not _SECTION.search(parts[0])
        for parts in places
    )
    pairs = zip(entries, places, strict=True)
    return [replace(entry, label=parts[0]) for entry, parts in pairs] if is_sorted else entries


def _warn_of_others(entries: list[Entry], files: list[Path], layout: str) -> None:
    taken = {file.path for entry in entries for file in entry.files}
    suffix = entries[0].files[0].path.suffix
    if others := [file for file in files if file.suffix == suffix and file not in taken]:
        warn(f"{others[0]}: is not part of the {layout} layout. Files left out: {len(others)}.")


def _of_arrays(pairs: Sequence[tuple[NDArray[Any] | Recording, str]], defaults: Reading) -> Dataset:
    entries = []
    for number, (signal, label) in enumerate(pairs, 1):
        recording = read_with(signal, defaults)
        if recording.source == "array":
            recording = replace(recording, source=f"array {number}")
        entries.append(Entry((), str(label), recording=recording))
    return Dataset("arrays", tidy_labels(entries))
