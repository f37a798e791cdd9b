"""The monitor's memory, in SQLite. A snapshot and all that follows from it are one transaction."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import filelock

from brinell._support.files import valid_text
from brinell.errors import BrinellError, one_line
from brinell.monitoring import schema
from brinell.monitoring.tracking import Event, Snapshot, Tracker
from brinell.monitoring.tracking.events import CALLS_FOR_ACTION

KEPT_REJECTS, KEPT_BYTES = 1000, 1024
_IS_OPEN = f"kind IN {CALLS_FOR_ACTION} AND acknowledged IS NULL"


@dataclass(frozen=True)
class StoredEvent:
    id: int
    machine: str
    event: Event
    acknowledged: float | None = None
    acknowledged_by: str | None = None

    @property
    def is_open(self) -> bool:
        """Whether it waits to be acknowledged."""
        return self.event.event in CALLS_FOR_ACTION and self.acknowledged is None

    def to_dict(self) -> dict[str, Any]:
        seen = {"acknowledged": self.acknowledged, "acknowledged_by": self.acknowledged_by}
        return {"id": self.id, "machine": self.machine, **self.event.to_dict(), **seen}


class Reject(NamedTuple):
    """An input that was set aside. `machine` is empty if it was for none of the plant's."""

    machine: str
    time: float
    source: str
    reason: str


class History:
    """Writing raises `sqlite3.Error` if the disk is full, and then nothing has changed.

    Methods that only write rows are called within a `transaction`, unless they open their own.
    """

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
        self.identity: str = self._rows("SELECT id FROM identity")[0][0]

    def _prepare(self, path: Path) -> None:
        if not self._rows("SELECT 1 FROM sqlite_master"):
            schema.create(self.database, from_old=False)
        if self._rows("PRAGMA application_id")[0][0] != schema.APPLICATION_ID:
            raise BrinellError(f"{path}: is a database, but not a monitor's history.")
        if (version := self._rows("PRAGMA user_version")[0][0]) > schema.HISTORY_VERSION:
            raise BrinellError(f"{path}: has the newer format version {version}. Upgrade Brinell.")
        if version < schema.HISTORY_VERSION:
            schema.create(self.database, from_old=True)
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

    def trackers(self) -> dict[str, Tracker]:
        rows = self._rows("SELECT machine, tracker FROM trackers")
        return {machine: Tracker.model_validate_json(tracker) for machine, tracker in rows}

    def folders(self) -> dict[str, str | None]:
        """The folder of each machine that has a tracker."""
        return dict(self._rows("SELECT machine, folder FROM trackers"))

    def save(self, machine: str, tracker: Tracker, folder: str | None) -> None:
        query = "REPLACE INTO trackers VALUES (?, ?, ?)"
        self._rows(query, machine, folder, tracker.model_dump_json())

    def rename(self, old: str, new: str) -> None:
        """If the new name has a past too, the old one's tracker takes its place."""
        with self.transaction():
            for table in ("trackers", "snapshots", "events", "files", "rejects"):
                self._rows(f"UPDATE OR REPLACE {table} SET machine = ? WHERE machine = ?", new, old)

    def has_snapshot(self, machine: str, when: float, key: str) -> bool:
        """Those of versions 1 and 2 have no key, and are known by their time."""
        by_key = "SELECT 1 FROM snapshots WHERE machine = ? AND key = ?"
        by_time = "SELECT 1 FROM snapshots WHERE machine = ? AND time = ? AND +key IS NULL"
        return bool(self._rows(by_key, machine, key) or self._rows(by_time, machine, when))

    def add_snapshot(self, machine: str, snapshot: Snapshot, key: str) -> None:
        query = "INSERT INTO snapshots VALUES (?, ?, ?, ?)"
        self._rows(query, machine, snapshot.time, key, snapshot.model_dump_json())

    def snapshots(self, machine: str, *, most: int = 1000) -> list[Snapshot]:
        """Evenly picked from all that are kept, the newest among them."""
        query = "SELECT rowid FROM snapshots WHERE machine = ? ORDER BY time DESC, rowid DESC"
        rows = self._rows(query, machine)
        # Sensors may send in turn, so a fixed step could pick only one of them.
        step = max(len(rows) / most, 1)
        places = (int((n + n * 0.618 % 1) * step) for n in range(min(len(rows), most)))
        query = "SELECT snapshot FROM snapshots WHERE rowid = ?"
        found = [row for place in places for row in self._rows(query, rows[place][0])]
        return [Snapshot.model_validate_json(text) for (text,) in reversed(found)]

    def add_event(
        self,
        machine: str,
        event: Event,
        evidence: bytes | None = None,
        waveform: bytes | None = None,
    ) -> StoredEvent:
        query = (
            "INSERT INTO events (machine, kind, event, evidence, waveform) VALUES (?, ?, ?, ?, ?)"
        )
        self._rows(query, machine, event.event, event.model_dump_json(), evidence, waveform)
        return StoredEvent(self._rows("SELECT last_insert_rowid()")[0][0], machine, event)

    def events(
        self,
        *,
        machine: str | None = None,
        after: int = 0,
        is_open: bool = False,
        most: int = -1,
        newest_first: bool = False,
    ) -> list[StoredEvent]:
        """Those with an id `after` this one. They are all there unless `most` is given."""
        where = "id > ?" + " AND machine = ?" * (machine is not None) + f" AND {_IS_OPEN}" * is_open
        rows = self._rows(
            "SELECT id, machine, event, acknowledged, acknowledged_by FROM events "
            f"WHERE {where} ORDER BY id {'DESC' if newest_first else 'ASC'} LIMIT ?",
            *(value for value in (after, machine, most) if value is not None),
        )
        return [
            StoredEvent(number, name, Event.model_validate_json(event), *seen)
            for number, name, event, *seen in rows
        ]

    def event(self, number: int) -> StoredEvent | None:
        return next((e for e in self.events(after=number - 1, most=1) if e.id == number), None)

    @property
    def last_event(self) -> int:
        return int(self._rows("SELECT coalesce(max(id), 0) FROM events")[0][0])

    def open_events(self) -> dict[str, int]:
        """How many wait to be acknowledged, by machine."""
        return dict(self._rows(f"SELECT machine, count(*) FROM events WHERE {_IS_OPEN} GROUP BY 1"))

    def evidence(self, event: int) -> tuple[bytes | None, bytes | None]:
        """Its page as it was then, and its waveform."""
        evidence, waveform = self._rows(
            "SELECT evidence, waveform FROM events WHERE id = ?", event
        )[0]
        return evidence, waveform

    def acknowledge(
        self, machine: str, *, by: str = "", first: int = 0, last: int = 1 << 62
    ) -> None:
        """The machine's open events with ids from `first` to `last`."""
        self._rows(
            "UPDATE events SET acknowledged = ?, acknowledged_by = ? "
            f"WHERE machine = ? AND id BETWEEN ? AND ? AND {_IS_OPEN}",
            *(time.time(), by or None, machine, first, last),
        )

    def cursor(self, sink: str) -> int:
        """The last event that this sink has had."""
        with self.transaction():
            self._rows("INSERT OR IGNORE INTO cursors VALUES (?, ?)", sink, self.last_event)
        return int(self._rows("SELECT event FROM cursors WHERE sink = ?", sink)[0][0])

    def advance(self, sink: str, event: int) -> None:
        with self.transaction():
            self._rows("UPDATE cursors SET event = ? WHERE sink = ?", event, sink)

    def files(self, machine: str) -> dict[str, str]:
        """The signatures of the files that are stored. One from before version 3 is empty."""
        return dict(self._rows("SELECT name, signature FROM files WHERE machine = ?", machine))

    def note_file(self, machine: str, name: str, signature: str) -> None:
        self._rows("REPLACE INTO files VALUES (?, ?, ?)", machine, valid_text(name), signature)

    def forget_files(self, machine: str, names: Iterable[str]) -> None:
        with self.transaction():
            for name in names:
                self._rows(
                    "DELETE FROM files WHERE machine = ? AND name = ?", machine, valid_text(name)
                )

    def set_aside(self, machine: str, source: str, reason: str, content: bytes = b"") -> None:
        query = "INSERT INTO rejects VALUES (NULL, ?, ?, ?, ?, ?)"
        texts = valid_text(source)[:200], valid_text(reason)[:400]
        self._rows(query, machine, time.time(), *texts, content[:KEPT_BYTES])
        self._rows(
            "DELETE FROM rejects WHERE machine = ?1 AND id <= "
            "(SELECT id FROM rejects WHERE machine = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
            *(machine, KEPT_REJECTS),
        )

    def take_back(self, machine: str, file: str) -> None:
        """A file that is tried again is no longer set aside for its old reason."""
        query = "DELETE FROM rejects WHERE machine = ? AND source = ?"
        self._rows(query, machine, valid_text(file)[:200])

    def rejects(self, machine: str | None = None) -> list[Reject]:
        """The newest first."""
        query = "SELECT machine, time, source, reason FROM rejects WHERE ?1 IS NULL OR machine = ?1"
        return [Reject(*row) for row in self._rows(f"{query} ORDER BY id DESC", machine)]

    def reject_counts(self) -> dict[str, int]:
        return dict(self._rows("SELECT machine, count(*) FROM rejects GROUP BY machine"))

    @property
    def ever_set_aside(self) -> int:
        rows = self._rows("SELECT seq FROM sqlite_sequence WHERE name = 'rejects'")
        return int(rows[0][0]) if rows else 0

    def forget_before(self, machine: str, when: float) -> None:
        """Snapshots only. Events and their evidence stay."""
        with self.transaction():
            self._rows("DELETE FROM snapshots WHERE machine = ? AND time < ?", machine, when)
