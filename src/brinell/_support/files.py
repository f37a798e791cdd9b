"""Writing outputs so that a kill leaves the old state or the new one, and nothing is lost."""

import os
import platform
import re
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from brinell.errors import BrinellError, one_line, option

PathLike = str | os.PathLike[str]
PARTIAL_SUFFIX = ".partial"
_swept: set[Path] = set()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a scratch path to make a file or folder at, and moves it to `path` on success."""
    target = path.resolve()
    writer = f"{_host()}-{os.getpid()}-{secrets.token_hex(2)}"
    scratch = target.with_name(f".{target.name}.{writer}{PARTIAL_SUFFIX}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.parent not in _swept or target.exists():
            _sweep(target.parent)
        yield scratch
        if scratch.is_dir() and target.is_dir():
            target.rmdir()  # Succeeds only if empty; Windows cannot replace even an empty one.
        elif scratch.is_file():
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        raise BrinellError(f"{path}: cannot be written ({one_line(error)}).") from error
    finally:
        _remove(scratch)


def _sweep(folder: Path) -> None:
    """Removes what writers on this computer left when they were killed."""
    _swept.add(folder)
    for path in folder.glob(f".*{PARTIAL_SUFFIX}"):
        found = re.search(rf"\.{_host()}-(\d{{1,9}})-\w{{4}}$", path.stem)
        if found and not _is_running(int(found[1])):
            with suppress(OSError):
                _remove(path)


def _host() -> str:
    return f"{zlib.crc32(platform.node().encode()):08x}"


def _is_running(process: int) -> bool:
    """Windows has no such test, but there an open file cannot be removed."""
    if os.name == "nt":
        return process == os.getpid()
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def refuse_existing_file(path: Path, *, overwrite: bool) -> None:
    if path.is_dir():
        raise BrinellError(f"{path}: is a folder. Give the name of a file.")
    if path.exists() and not overwrite:
        raise BrinellError(
            f"{path}: already exists. Choose another name, or pass {option('overwrite')}."
        )


def refuse_landing_on(output: Path, inputs: Iterable[PathLike | None]) -> None:
    """Refuses an output that is one of the job's inputs, also under another name or link."""
    if not output.exists():
        return
    for path in map(Path, filter(None, inputs)):
        files = path.iterdir() if path.is_dir() else [path]
        if any(file.exists() and file.samefile(output) for file in files):
            raise BrinellError(f"{output}: is an input of this job. Choose another name.")


def refuse_used_folder(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise BrinellError(f"{path}: already exists and is not an empty folder. Choose another.")


def cache_folder() -> Path:
    """Where results that can be computed again are kept. `BRINELL_CACHE` overrides it."""
    import platformdirs

    return Path(os.environ.get("BRINELL_CACHE") or platformdirs.user_cache_dir("brinell"))


def open_text(path: Path, encoding: str | None) -> TextIO:
    return path.open(encoding=encoding or "utf-8-sig")


def valid_text(text: str) -> str:
    """A file's name may not be valid text, which neither SQLite nor JSON takes."""
    return text.encode("utf-8", "backslashreplace").decode()
