"""KAIST's varying-speed data (Jung et al. 2023): `<sensor>_<state>_<n>.csv`, three to a run."""

import re
from pathlib import Path

from brinell.datasets.entry import Entry, SourceFile
from brinell.io import Reading
from brinell.machine import Geometry

_NAME = re.compile(r"(vibration|current|rpm)_(normal|inner|outer|ball)_(\d+)\.csv", re.IGNORECASE)
_OPTIONS = {
    "vibration": Reading(rate=25_600),
    "current": Reading(rate=100_000),
    "rpm": Reading(),
}
_GEOMETRY = Geometry(balls=9, ball=7.90, pitch=38.5)


def entries(files: list[Path]) -> list[Entry]:
    runs: dict[tuple[str, int], dict[str, Path]] = {}
    for path in files:
        if match := _NAME.fullmatch(path.name):
            runs.setdefault((match[2].lower(), int(match[3])), {})[match[1].lower()] = path
    return [
        Entry(
            files=tuple(SourceFile(paths[s], _OPTIONS[s]) for s in _OPTIONS if s in paths),
            label=state,
            bearing_id=state,
            # Each run follows a speed profile of its own.
            condition=f"run {number}",
            orders=_GEOMETRY.orders,
        )
        for (state, number), paths in sorted(runs.items())
    ]
