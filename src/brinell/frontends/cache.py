"""Results of a costly function of one row, kept on disk under a hash of what went in."""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from brinell._support.arrays import FloatArray
from brinell._support.files import cache_folder
from brinell.errors import one_line, warn

Bytes = NDArray[np.uint8]
# The oldest rows go first. A row of Hilbert spectra takes about 4 kB.
_MOST_ROWS = 500_000


def cached_rows(
    compute: Callable[[FloatArray], Bytes], rows: FloatArray, *, key: str, shape: tuple[int, ...]
) -> Bytes:
    """`compute(rows)`, of which only the rows not seen before under this `key` are computed.

    SQLite's transactions keep the cache whole through a kill.
    """
    try:
        path = cache_folder() / "front-ends.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database:
            return _through(database, compute, np.ascontiguousarray(rows), key, shape)
    except (OSError, sqlite3.Error, zlib.error) as error:
        warn(f"{cache_folder()}: the cache is not used ({one_line(error)}). It is safe to delete.")
        return compute(rows)


def _through(
    database: sqlite3.Connection,
    compute: Callable[[FloatArray], Bytes],
    rows: FloatArray,
    key: str,
    shape: tuple[int, ...],
) -> Bytes:
    database.execute("CREATE TABLE IF NOT EXISTS results (hash BLOB UNIQUE, value BLOB)")
    hashes = [hashlib.sha256(key.encode() + row.tobytes()).digest() for row in rows]
    results, missing = np.empty((len(rows), *shape), np.uint8), []
    for index, row_hash in enumerate(hashes):
        found = database.execute("SELECT value FROM results WHERE hash = ?", [row_hash]).fetchone()
        if found:
            results[index] = np.frombuffer(zlib.decompress(found[0]), np.uint8).reshape(shape)
        else:
            missing.append(index)
    if missing:
        results[missing] = compute(rows[missing])
        with database:
            database.executemany(
                "INSERT OR IGNORE INTO results VALUES (?, ?)",
                [(hashes[index], zlib.compress(results[index].tobytes(), 1)) for index in missing],
            )
            database.execute(
                "DELETE FROM results WHERE rowid <= (SELECT max(rowid) FROM results) - ?",
                [_MOST_ROWS],
            )
    return results
