"""The recordings in a folder."""

from pathlib import Path

from brinell.errors import BrinellError, warn
from brinell.io.reading import EXTENSIONS, has_own_reader
from brinell.io.table import is_manifest

MANIFEST_NAMES = ("recordings.csv", "manifest.csv", "recordings.xlsx", "manifest.xlsx")
# What Windows leaves in a folder, where other systems would begin the name with a dot.
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def manifest_in(folder: Path) -> Path | None:
    return next((folder / name for name in MANIFEST_NAMES if (folder / name).is_file()), None)


def is_worklist(path: Path) -> bool:
    """Whether Brinell wrote it as one. It may well lie among the recordings."""
    if path.suffix.lower() != ".csv":
        return False
    with path.open("rb") as file:
        return b"machine,condition,finding," in file.read(64)


def is_hidden(name: str) -> bool:
    """Office's lock files begin with a tilde."""
    return name.startswith((".", "~", "__MACOSX")) or name.casefold() in _SYSTEM_FILES


def recordings_in(folder: Path, *, encoding: str | None = None) -> list[Path]:
    """In it and in its subfolders, by name. Other files are named in a warning."""
    files = [
        path
        for path in sorted(folder.rglob("*"), key=lambda path: path.parts)
        if path.is_file()
        and not any(map(is_hidden, path.relative_to(folder).parts))
        and not is_worklist(path)
    ]
    recordings = [path for path in files if _is_recording(path, encoding)]
    if not recordings:
        raise BrinellError(f"{folder}: holds no recordings.")
    if others := sorted(set(files) - set(recordings)):
        warn(
            f"{folder}: {len(others)} files such as {others[0].name} are not recordings, "
            "and are left out."
        )
    return recordings


def _is_recording(path: Path, encoding: str | None) -> bool:
    # To look into a workbook is to read all of it, so those are known by name alone.
    is_workbook = path.suffix.lower() == ".xlsx"
    if path.name in MANIFEST_NAMES if is_workbook else is_manifest(path, encoding=encoding):
        return False
    return is_named_like_a_recording(path)


def is_named_like_a_recording(path: Path) -> bool:
    is_note = path.stem.casefold() in ("readme", "license", "notes")
    # Loggers name files by their time, which leaves digits where an extension would be.
    has_no_extension = not path.suffix or path.suffix[1:].isdigit()
    is_known = has_no_extension or path.suffix.lower() in EXTENSIONS or has_own_reader(path)
    return is_known and not is_note
