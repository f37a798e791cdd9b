"""When a snapshot was taken, as its file's name tells."""

import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from brinell.errors import BrinellError, warn
from brinell.io.folders import is_hidden

_YEAR_FIRST = re.compile(
    r"(?<!\d)((?:19|20)\d\d)\D?(\d\d)\D?(\d\d)(?:\D?(\d\d)\D?(\d\d)(?:\D?(\d\d))?)?(?!\d)"
)
_YEAR_LAST = re.compile(r"(?<!\d)\d\d?[._-]\d\d?[._-](19|20)\d\d(?!\d)")


def time_in_name(name: str) -> float | None:
    """Seconds since 1970 for a name with year, month, day and perhaps the time, taken as UTC."""
    if not (match := _YEAR_FIRST.search(name)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        return None


def in_time_order(folder: Path) -> tuple[list[tuple[float, Path]], bool]:
    """The folder's snapshots with their times, and whether those are dates or mere numbers."""
    if not folder.is_dir():
        raise BrinellError(f"{folder}: is not a folder.")
    files = _of_one_series([p for p in folder.iterdir() if p.is_file() and not is_hidden(p.name)])
    if not files:
        raise BrinellError(f"{folder}: holds no recordings.")
    if _YEAR_LAST.match(re.sub(r"^\D+", "", files[0].name)):
        raise BrinellError(
            f"{files[0]}: its date could be day first or month first, so the order is unknown. "
            "Name the files year first, as 2026-01-31."
        )
    files.sort(key=lambda file: [part.zfill(20) for part in re.split(r"(\d+)", file.name)])
    dates = [time for file in files if (time := time_in_name(file.name)) is not None]
    if len(dates) == len(files):
        return sorted(zip(dates, files, strict=True), key=lambda pair: pair[0]), True
    numbers = [float((re.findall(r"\d+", file.stem) or [0])[-1]) for file in files]
    if numbers != sorted(set(numbers)):
        numbers = [float(number) for number in range(1, len(files) + 1)]
    return list(zip(numbers, files, strict=True)), False


def _of_one_series(files: list[Path]) -> list[Path]:
    """Where nearly all names are alike but for their digits, the odd ones are something else."""
    patterns = [re.sub(r"\d+", "#", file.name.casefold()) for file in files]
    for usual, count in Counter(patterns).most_common(1):
        if 0.75 * len(files) <= count < len(files):
            odd = [file for file, pattern in zip(files, patterns, strict=True) if pattern != usual]
            warn(f"{odd[0]}: is not named like the snapshots. Files left out: {len(odd)}.")
            return [file for file in files if file not in odd]
    return files
