"""What `diagnose` is given, as a list of recordings that are yet to be read."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from brinell.io import ReadOptions, read_with
from brinell.io.folders import manifest_in, recordings_in
from brinell.io.table import is_manifest
from brinell.progress import say
from brinell.recording import Recording

Reader = Callable[[], Recording]


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_collection(source: Any, reading: ReadOptions) -> bool:
    """Whether it is a folder or a manifest."""
    if not is_path(source):
        return False
    return Path(source).is_dir() or is_manifest(Path(source), encoding=reading.encoding)


def readers_of(source: Any, reading: ReadOptions) -> list[Reader]:
    if not _is_collection(source, reading):
        return [partial(read_with, source, reading)]
    listing = manifest_in(Path(source)) if Path(source).is_dir() else Path(source)
    if listing is None:
        files = recordings_in(Path(source), encoding=reading.encoding)
        return [partial(read_with, file, reading) for file in files]
    from brinell.datasets import manifest

    entries = manifest.entries(listing, reading, labelled=False)
    if listing != Path(source):
        say(f"{source}: taking the {len(entries)} recordings that {listing.name} lists")
    return [entry.read for entry in entries]
