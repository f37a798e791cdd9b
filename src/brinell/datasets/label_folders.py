"""A folder with one subfolder of recordings for each label."""

from pathlib import Path

from brinell.datasets.entry import Entry, SourceFile
from brinell.errors import BrinellError, warn
from brinell.io import EXTENSIONS, ReadOptions


def entries(folder: Path, defaults: ReadOptions) -> list[Entry]:
    found = []
    for subfolder in sorted(path for path in folder.iterdir() if path.is_dir()):
        if subfolder.name.startswith((".", "__")):
            continue
        files = [path for path in sorted(subfolder.rglob("[!.]*")) if path.is_file()]
        recordings = [path for path in files if _is_recording(path)]
        if not recordings:
            raise BrinellError(f"{subfolder}: holds no recordings, so this class has no data.")
        if len(recordings) < len(files):
            other = next(path for path in files if not _is_recording(path))
            warn(f"{subfolder}: {len(files) - len(recordings)} files such as {other.name} are "
                 "not recordings, and are left out.")  # fmt: skip
        found += [Entry((SourceFile(path, defaults),), subfolder.name) for path in recordings]
    return found


def _is_recording(path: Path) -> bool:
    is_note = path.stem.casefold() in ("readme", "license", "notes")
    # Loggers name files by their time, which leaves digits where an extension would be.
    has_no_extension = not path.suffix or path.suffix[1:].isdigit()
    return not is_note and (has_no_extension or path.suffix.lower() in EXTENSIONS)
