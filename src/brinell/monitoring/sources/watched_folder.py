"""Recordings that a logger drops into a folder, or into a subfolder for each day."""

import sqlite3
import time
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from brinell._support.durations import DAY, TIME_ZONES
from brinell.errors import BrinellError, one_line, speaking
from brinell.io import Reading, read_with
from brinell.io.folders import is_named_like_a_recording
from brinell.monitoring.plant import Plant
from brinell.monitoring.sources.file_times import Calendar, Stamp, by_numbers, stamps_in
from brinell.monitoring.sources.folder_changes import FolderChanges, Look
from brinell.monitoring.sources.sensor_files import SensorFiles, with_sensor
from brinell.monitoring.sources.source import Arrival
from brinell.recording import Recording

# Later files wait for an unfinished earlier one, to keep the order, but only so many times as long.
_PATIENCE = 6
# A logger may rename a file that has been stored, if it is one of the last so many.
_RENAMES = 64


class _Waiting(NamedTuple):
    look: Look
    stamps: dict[str, Stamp] | None
    first_seen: float
    still_since: float


class WatchedFolder:
    """A file is read once its size and time of change have stood still for `settle_seconds`."""

    def __init__(self, plant: Plant, machine: str) -> None:
        self.plant, self.machine = plant, machine
        folders = {name: one.folder for name, one in plant.machines.items() if one.folder}
        self.folder = folders.pop(machine)
        self._changes = FolderChanges(self.folder, frozenset(f.resolve() for f in folders.values()))
        self._calendar = Calendar(plant.watching[machine].date_order)
        # Those that were set aside are not among them, so they get a new try at each start.
        self._stored = plant.history.files(machine)
        self._sensors, self._last_stored = SensorFiles(), deque[Look](maxlen=_RENAMES)
        self._waiting: dict[str, _Waiting] = {}
        self._order: list[tuple[float, bool, str]] | None = None

    @property
    def waiting(self) -> dict[str, int]:
        """A file that never stands still, or has no clear date, is not about to be taken in."""
        longest = time.monotonic() - _PATIENCE * self.plant.config.settle_seconds
        files = (self._waiting[name] for *_, name in self._order or () if name in self._waiting)
        return {
            self.machine: sum(
                f.first_seen > longest or f.first_seen == f.still_since for f in files
            )
        }

    def arrivals(self, most: int) -> list[Arrival]:
        part = f"folder of {self.machine}"
        try:
            changes = self._changes.poll()
        except OSError as error:
            self.plant.report(part, f"The folder {self.folder} cannot be read: {one_line(error)}.")
            self._changes = FolderChanges(self.folder, self._changes.others)
            return []
        self.plant.report(part, None)
        try:
            for name, look in changes.items():
                self._notice(name, look)
        except sqlite3.Error:
            # A poll tells of each file only once, so the next must start afresh.
            self._changes = FolderChanges(self.folder, self._changes.others)
            raise
        # An empty folder may be a share that is not mounted.
        if changes and self._changes.files and (gone := self._stored.keys() - self._changes.files):
            self.plant.history.forget_files(self.machine, gone)
            self._stored = {name: s for name, s in self._stored.items() if name not in gone}
        return list(islice(self._settled(), most))

    def _notice(self, name: str, look: Look | None) -> None:
        earlier, self._order = self._waiting.pop(name, None), None
        if look is None:
            return
        stamps, now = stamps_in(name), time.monotonic()
        self._calendar.add(stamps, look.written)
        is_renamed = look.inode and look in self._last_stored
        # Version 1 of the history kept no signature.
        if is_renamed or self._stored.get(name) == "":
            with self.plant.history.transaction():
                self._note(name, look, True)
        if self._stored.get(name) != look.signature:
            self._waiting[name] = _Waiting(
                look, stamps, earlier.first_seen if earlier else now, now
            )

    def _settled(self) -> Iterator[Arrival]:
        settle, now = self.plant.config.settle_seconds, time.monotonic()
        if self._order is None:
            self._order = self._in_order()
        self._order = [entry for entry in self._order if entry[2] in self._waiting]
        for when, is_dated, name in self._order:
            file = self._waiting[name]
            if now - file.still_since >= settle and (look := self._changes.look(name)) != file.look:
                self._notice(name, look)
                return
            if now - file.still_since < settle:
                if now - file.first_seen < _PATIENCE * settle:
                    return
                continue
            reading = self.plant.machines[self.machine].reading
            yield Arrival(
                self.machine,
                name,
                partial(_read, self.folder / name, reading, when, self._sensors.sensor(name)),
                written=file.look.written,
                time=when if is_dated else None,
                is_data=is_named_like_a_recording(Path(name)),
                note=partial(self._note, name, file.look),
                done=partial(self._done, name),
            )

    def _in_order(self) -> list[tuple[float, bool, str]]:
        """Files of an ambiguous date wait for a name that settles it."""
        dated, doubt = [], None
        for name, file in self._waiting.items():
            try:
                with speaking("plant file"):
                    stamp = self._calendar.stamp(name, file.stamps)
            except BrinellError as error:
                doubt = doubt or f"Files of {self.machine} are held back. {error}"
            else:
                dated.append((*_time_of(stamp, file.look.written), name))
        self.plant.report(f"dates of {self.machine}", doubt)
        # Files that were copied together may share a time of change, so names break the tie.
        dated.sort(key=lambda entry: (entry[0], by_numbers(entry[2])))
        for when, _, name in (
            entry for entry in dated if entry[1] and is_named_like_a_recording(Path(entry[2]))
        ):
            self._sensors.add(name, when)
        return dated

    def _note(self, name: str, look: Look, is_stored: bool) -> None:
        if is_stored:
            self.plant.history.note_file(self.machine, name, look.signature)
            self._stored[name] = look.signature
            self._last_stored.append(look)

    def _done(self, name: str) -> None:
        self._waiting.pop(name, None)


def _time_of(stamp: Stamp | None, written: float) -> tuple[float, bool]:
    """And whether the name gave the hour. Within a named day, the time of change tells more."""
    if stamp is None:
        return written, False
    if stamp.clock is None and -TIME_ZONES < written - stamp.day < DAY + TIME_ZONES:
        return written, False
    return stamp.time, stamp.clock is not None


def _read(path: Path, reading: Reading, when: float, sensor: str | None) -> tuple[float, Recording]:
    return when, with_sensor(read_with(path, reading), sensor)
