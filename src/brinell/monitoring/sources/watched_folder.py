"""Recordings that a logger drops into a folder. It is polled, which also works on a share."""

import os
import time
from functools import partial
from pathlib import Path

from brinell.errors import one_line
from brinell.io import read_with
from brinell.io.folders import is_hidden
from brinell.monitoring.plant import Plant
from brinell.monitoring.sources.file_times import time_in_name
from brinell.recording import Recording

_UNFINISHED = (".tmp", ".part", ".partial", ".filepart", ".crdownload", "~")


class WatchedFolder:
    """A file is read once its size and time of change have stood still for `settle_seconds`."""

    def __init__(self, plant: Plant, machine: str, folder: Path) -> None:
        self.plant, self.machine, self.folder = plant, machine, folder
        self._dealt_with = plant.history.files(machine)
        self._unchanged_since: dict[tuple[str, str], float] = {}

    def poll(self) -> None:
        try:
            names = {entry.name for entry in os.scandir(self.folder) if _is_finished(entry)}
            new = {n: (self.folder / n).stat() for n in names if self._dealt_with.get(n) != ""}
        except OSError as error:
            self.plant.report(str(self.folder), f"{self.folder}: {one_line(error)}.")
            return
        self.plant.report(str(self.folder), None)
        now = time.monotonic()
        found = {(name, f"{stat.st_size} {stat.st_mtime_ns}"): stat for name, stat in new.items()}
        found = {key: stat for key, stat in found.items() if self._dealt_with.get(key[0]) != key[1]}
        self._unchanged_since = {key: self._unchanged_since.get(key, now) for key in found}
        # Files that were copied together may share a time of change, so names break the tie.
        ordered = sorted(
            (time_in_name(name) or stat.st_mtime, name, sign)
            for (name, sign), stat in found.items()
        )
        for when, name, signature in ordered:
            # Later files wait for an unfinished earlier one, to keep the order.
            if now - self._unchanged_since[name, signature] < self.plant.config.settle_seconds:
                break
            if self.plant.stopping.is_set() or not self._take(name, signature, when):
                break
        self._forget(self._dealt_with.keys() - names if names else set())

    def _take(self, name: str, signature: str, when: float) -> bool:
        def note(is_stored: bool) -> None:
            # One that was refused is tried again if it changes: its writer may only have paused.
            self._dealt_with[name] = "" if is_stored else signature
            self.plant.history.note_file(self.machine, name, self._dealt_with[name])

        return self.plant.take(
            self.machine, partial(self._read, name, when), source=name, note=note
        )

    def _read(self, name: str, when: float) -> tuple[float, Recording]:
        latest, _ = self.plant.history.latest(self.machine)
        # Another file with the same time is not a repeat of the last.
        is_tied = latest is not None and 0 <= latest - when < 1
        recording = read_with(self.folder / name, self.plant.machines[self.machine].reading)
        return (latest + 0.001 if latest and is_tied else when), recording

    def _forget(self, gone: set[str]) -> None:
        with self.plant.history.transaction():
            for name in gone:
                self.plant.history.note_file(self.machine, name, None)
                del self._dealt_with[name]


def _is_finished(entry: os.DirEntry[str]) -> bool:
    return (
        entry.is_file()
        and not is_hidden(entry.name)
        and not entry.name.lower().endswith(_UNFINISHED)
    )
