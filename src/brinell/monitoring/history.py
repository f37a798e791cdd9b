"""The monitor's memory, in SQLite. A snapshot and all that follows from it are one transaction."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock

from brinell.errors import BrinellError, one_line
from brinell.monitoring.tracking import Event, Snapshot, Tracker

HISTORY_VERSION = 2
_APPLICATION_ID = 0x42524E4C
_KEPT_REJECTS, _KEPT_BYTES = 1000, 1024
_SCHEMA = f"""
BEGIN;
CREATE TABLE machines (name TEXT PRIMARY KEY, time REAL NOT NULL, tracker TEXT NOT NULL);
CREATE TABLE snapshots (machine TEXT, time REAL, snapshot TEXT NOT NULL, UNIQUE (machine, time));
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, machine TEXT NOT NULL, event TEXT NOT NULL,
    is_published INTEGER NOT NULL DEFAULT 0, acknowledged REAL, waveform BLOB
);
CREATE INDEX events_of_machine ON events (machine);
CREATE INDEX events_to_publish ON events (id) WHERE NOT is_published;
CREATE TABLE files (machine TEXT, name TEXT, signature TEXT, PRIMARY KEY (machine, name));
CREATE TABLE rejects (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, source TEXT, reason TEXT, beginning BLOB
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {HISTORY_VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class StoredEvent:
    id: int
    machine: str
    event: Event
    acknowledged: float | None


class History:
    """Writing raises `sqlite3.Error` if the disk is full, and then nothing has changed."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        self._owner = filelock.FileLock(f"{path}.lock", blocking=False, thread_local=False)
        try:
            self._owner.acquire()
            self.database = sqlite3.connect(path, check_same_thread=False)
            self._prepare(path)
        except filelock.Timeout:
            raise BrinellError(f"{path}: another monitor is using it.") from None
        except (OSError, sqlite3.Error) as error:
            raise BrinellError(
                f"{path}: cannot be opened as history ({one_line(error)})."
            ) from None

    def _prepare(self, path: Path) -> None:
        if not self._rows("SELECT 1 FROM sqlite_master"):
            self.database.executescript(_SCHEMA)
        if self._rows("PRAGMA application_id")[0][0] != _APPLICATION_ID:
            raise BrinellError(f"{path}: is a database, but not a monitor's history.")
        if (version := self._rows("PRAGMA user_version")[0][0]) > HISTORY_VERSION:
            raise BrinellError(f"{path}: has the newer format version {version}. Upgrade Brinell.")
        if version < HISTORY_VERSION:
            # Version 2 only adds optional keys, which version 1's readers would refuse.
            self._rows(f"PRAGMA user_version = {HISTORY_VERSION}")
        self._rows("PRAGMA journal_mode = WAL")
        self._rows("PRAGMA synchronous = FULL")

    def close(self) -> None:
        with self._lock:
            self.database.close()
        self._owner.release()

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self.database.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self.database:
            yield

    def latest(self, machine: str) -> tuple[float | None, Tracker]:
        for when, tracker in self._rows(
            "SELECT time, tracker FROM machines WHERE name = ?", machine
        ):
            return when, Tracker.model_validate_json(tracker)
        return None, Tracker()

    def has_snapshot(self, machine: str, when: float) -> bool:
        return bool(
            self._rows("SELECT 1 FROM snapshots WHERE machine = ? AND time = ?", machine, when)
        )

    def add(
        self,
        machine: str,
        snapshot: Snapshot,
        tracker: Tracker,
        events: Sequence[tuple[Event, bytes | None]],
    ) -> None:
        when = snapshot.time
        self._rows(
            "INSERT INTO snapshots VALUES (?, ?, ?)", machine, when, snapshot.model_dump_json()
        )
        self._rows(
            "REPLACE INTO machines VALUES (?, ?, ?)", machine, when, tracker.model_dump_json()
        )
        for event, waveform in events:
            query = "INSERT INTO events (machine, event, waveform) VALUES (?, ?, ?)"
            self._rows(query, machine, event.model_dump_json(), waveform)

    def snapshots(self, machine: str, *, most: int = 1000) -> list[Snapshot]:
        """Evenly picked from all that are kept, the newest among them."""
        times = [
            row[0]
            for row in self._rows(
                "SELECT time FROM snapshots WHERE machine = ? ORDER BY time DESC", machine
            )
        ]
        query = "SELECT snapshot FROM snapshots WHERE machine = ? AND time = ?"
        picked = reversed(times[:: len(times) // most + 1])
        return [
            Snapshot.model_validate_json(row[0])
            for t in picked
            for row in self._rows(query, machine, t)
        ]

    def events(self, where: str, *values: object) -> list[StoredEvent]:
        """`where` is a condition written in this program; anything from outside is in `values`."""
        query = f"SELECT id, machine, event, acknowledged FROM events WHERE {where} ORDER BY id"
        rows = self._rows(query, *values)
        return [
            StoredEvent(i, m, Event.model_validate_json(event), seen) for i, m, event, seen in rows
        ]

    def waveform(self, event: int) -> bytes | None:
        rows = self._rows("SELECT waveform FROM events WHERE id = ?", event)
        return rows[0][0] if rows else None

    def acknowledge(self, event: int) -> None:
        with self.transaction():
            query = "UPDATE events SET acknowledged = ? WHERE id = ? AND acknowledged IS NULL"
            self._rows(query, time.time(), event)

    def mark_published(self, event: int) -> None:
        with self.transaction():
            self._rows("UPDATE events SET is_published = 1 WHERE id = ?", event)

    def files(self, machine: str) -> dict[str, str]:
        """The files that are dealt with. The signature is empty for one that was stored."""
        return dict(self._rows("SELECT name, signature FROM files WHERE machine = ?", machine))

    def note_file(self, machine: str, name: str, signature: str | None) -> None:
        """A signature of None forgets the file."""
        self._rows("DELETE FROM files WHERE machine = ? AND name = ?", machine, name)
        if signature is not None:
            self._rows("INSERT INTO files VALUES (?, ?, ?)", machine, name, signature)

    def set_aside(self, source: str, reason: str, content: bytes = b"") -> None:
        query = "INSERT INTO rejects (time, source, reason, beginning) VALUES (?, ?, ?, ?)"
        self._rows(query, time.time(), source[:200], reason[:400], content[:_KEPT_BYTES])
        self._rows("DELETE FROM rejects WHERE id <= last_insert_rowid() - ?", _KEPT_REJECTS)

    def rejects(self) -> tuple[int, list[tuple[float, str, str]]]:
        """How many inputs were ever set aside, and the last few."""
        rows = self._rows("SELECT id, time, source, reason FROM rejects ORDER BY id DESC LIMIT 5")
        return (rows[0][0] if rows else 0), [row[1:] for row in rows]

    def forget_older_than(self, seconds: float) -> None:
        """Snapshots only, counted back from each machine's newest. Events and waveforms stay."""
        with self.transaction():
            for machine, newest in self._rows("SELECT name, time FROM machines"):
                self._rows(
                    "DELETE FROM snapshots WHERE machine = ? AND time < ?",
                    machine,
                    newest - seconds,
                )
