"""What `diagnose` is given, as a list of recordings that are yet to be read."""

import numbers
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from brinell._support.progress import say
from brinell.io import read_with
from brinell.io.folders import manifest_in, recordings_in
from brinell.io.machine_file import Installation
from brinell.io.manifest import read_manifest
from brinell.io.source_files import read_together
from brinell.io.table import is_manifest
from brinell.machine import Listing
from brinell.recording import Recording


@dataclass(frozen=True)
class Point:
    """One recording and its machine. `files` are all that it comes from, its own first."""

    read: Callable[[], Recording]
    installation: Installation
    files: tuple[Path, ...]


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def is_collection(source: Any, usual: Installation) -> bool:
    """Whether it is a folder or a manifest."""
    encoding = usual.reading.get("encoding")
    return is_path(source) and (
        Path(source).is_dir() or is_manifest(Path(source), encoding=encoding)
    )


def listed(source: Any) -> list[Any] | None:
    """The sources in a list of them. A list of numbers is samples, and so one source."""
    if not isinstance(source, list | tuple | Iterator):
        return None
    sources = list(source)
    return None if sources and isinstance(sources[0], numbers.Real) else sources


def points_of(source: Any, usual: Installation, catalogue: Sequence[Listing]) -> list[Point]:
    """`usual` holds for every recording that has no machine of its own."""
    if not is_collection(source, usual):
        return [_point(source, usual)]
    listing = manifest_in(Path(source)) if Path(source).is_dir() else Path(source)
    if listing is None:
        files = recordings_in(Path(source), encoding=usual.reading.get("encoding"))
        return [_point(file, usual) for file in files]
    rows = read_manifest(listing, usual, catalogue=catalogue)
    if listing != Path(source):
        say(f"{source}: taking the {len(rows)} recordings that {listing.name} lists")
    return [
        Point(
            partial(read_together, row.files),
            replace(row.installation, reading=row.files[0].options),
            (*(file.path for file in row.files), listing, *row.installation.files),
        )
        for row in rows
    ]


def _point(source: Any, installation: Installation) -> Point:
    files = (Path(source),) if is_path(source) else ()
    return Point(partial(read_with, source, installation.reading), installation, files)
