"""What `diagnose` is given, as a list of recordings that are yet to be read."""

import os
from collections.abc import Callable
from dataclasses import dataclass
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
from brinell.recording import Recording
from brinell.route.setup import Setup


@dataclass(frozen=True)
class Point:
    """One recording and its machine. `files` are all that it comes from."""

    read: Callable[[], Recording]
    installation: Installation
    files: tuple[Path, ...]


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def is_collection(source: Any, setup: Setup) -> bool:
    """Whether it is a folder or a manifest."""
    encoding = setup.installation.reading.get("encoding")
    return is_path(source) and (
        Path(source).is_dir() or is_manifest(Path(source), encoding=encoding)
    )


def points_of(source: Any, setup: Setup) -> list[Point]:
    usual = setup.installation
    if not is_collection(source, setup):
        return [_point(source, usual)]
    listing = manifest_in(Path(source)) if Path(source).is_dir() else Path(source)
    if listing is None:
        files = recordings_in(Path(source), encoding=usual.reading.get("encoding"))
        return [_point(file, usual) for file in files]
    rows = read_manifest(listing, usual, catalogue=setup.catalogue)
    if listing != Path(source):
        say(f"{source}: taking the {len(rows)} recordings that {listing.name} lists")
    return [
        Point(
            partial(read_together, row.files),
            row.installation,
            (listing, *(file.path for file in row.files), *row.installation.files),
        )
        for row in rows
    ]


def _point(source: Any, installation: Installation) -> Point:
    files = (Path(source),) if is_path(source) else ()
    return Point(partial(read_with, source, installation.reading), installation, files)
