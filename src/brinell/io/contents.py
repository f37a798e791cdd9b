"""What a format's reader finds in a file, and the options that it is given."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from brinell.arrays import FloatArray
from brinell.errors import BrinellError, one_line
from brinell.recording import Kind, LazySamples, Samples

MAX_CHANNELS = 256
MAX_NESTING = 8
# Formats that cannot be read in parts are held in memory, up to this size.
MAX_LOADED_BYTES = 4 << 30


class FormatError(BrinellError):
    """A reader's complaint. `read` puts the file's name before it."""


class UnreadableError(BrinellError):
    """A file that is truncated, garbled or not of the format that its name says."""


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turns whatever goes wrong while reading into one line that starts with the file's name."""
    try:
        yield
    except FormatError as error:
        raise BrinellError(f"{name}: {error}") from None
    except BrinellError:
        raise
    except FileNotFoundError:
        raise BrinellError(f"{name}: no such file.") from None
    except UnicodeError as error:
        raise BrinellError(
            f"{name}: is not text in the expected encoding, nor a known binary format. "
            "Pass --encoding, such as cp1252 or utf-16."
        ) from error
    except Exception as error:  # Parsers of damaged files raise errors of every type.
        raise UnreadableError(
            f"{name}: cannot be read ({one_line(error)}). Is it truncated or damaged?"
        ) from error


@dataclass(frozen=True)
class ReadOptions:
    """What the user knows and the file may not say.

    `rate` is in Hz. `kind` is that of every channel, where their names do not tell.
    `ignore_time` takes the rows as evenly spaced at `rate`, whatever a time column says.
    """

    rate: float | None = None
    rpm: float | None = None
    channels: tuple[str, ...] = ()
    kind: Kind | None = None
    pulses_per_rev: float | None = None
    encoding: str | None = None
    ignore_time: bool = False


@dataclass(frozen=True)
class Signal:
    """A channel as the file has it: perhaps without a rate."""

    name: str
    data: Samples
    rate: float | None = None
    unit: str | None = None
    start: float = 0.0


@dataclass(frozen=True)
class Contents:
    """`rate_source` says where the signals' rates came from, or why they have none."""

    signals: list[Signal]
    rate_source: str
    rpm: float | None = None
    notes: list[str] = field(default_factory=list)


def require_few_channels(count: int) -> None:
    if count > MAX_CHANNELS:
        raise FormatError(
            f"holds {count} channels, and the limit is {MAX_CHANNELS}. "
            "Each column is a channel: save the samples one below the other."
        )


class Spool:
    """Collects values block by block: in memory while they are few, then in a temporary file."""

    def __init__(self, dtype: DTypeLike = np.float32) -> None:
        self._dtype = np.dtype(dtype)
        self._file = tempfile.SpooledTemporaryFile(max_size=8 << 20)  # noqa: SIM115
        self._lock = threading.Lock()
        self._length = 0
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._length

    def append(self, block: NDArray[Any]) -> None:
        with self._lock, np.errstate(over="ignore"):
            self._file.seek(self._length * self._dtype.itemsize)
            self._file.write(np.ascontiguousarray(block, dtype=self._dtype).data)
            self._length += block.size

    def read(self, start: int, stop: int) -> FloatArray:
        block: FloatArray = np.empty(stop - start, self._dtype)
        with self._lock:
            self._file.seek(start * self._dtype.itemsize)
            self._file.readinto(block.data.cast("B"))
        return block

    def samples(self) -> LazySamples:
        return LazySamples(self._length, self.read)
