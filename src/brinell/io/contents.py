"""What a format's reader finds in a file, and the options that it is given."""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from brinell.arrays import FloatArray
from brinell.errors import BrinellError, one_line
from brinell.recording import Kind, LazySamples, Samples

MAX_CHANNELS = 256
MAX_NESTING = 8
# A file may unpack to this much; a file that is read in parts, also to this many times its size.
MAX_UNPACKED_BYTES = 2 << 30
MAX_COMPRESSION = 100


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
    except MemoryError:
        raise BrinellError(f"{name}: does not fit into memory. Save it in parts.") from None
    except Exception as error:  # Parsers of damaged files raise errors of every type.
        raise UnreadableError(
            f"{name}: cannot be read ({one_line(error)}). Is it truncated or damaged?"
        ) from error


class Reading(TypedDict, total=False):
    """What the user knows and a file may not say. Every function that reads files takes these.

    `rate` (Hz) must agree with the file's own. `channel` keeps the named channels and the speed.
    `kind` is that of every channel, where their names do not tell. `sensitivity` is in mV/g.
    `ignore_time` takes the rows as evenly spaced at `rate`, whatever a time column says.
    """

    rate: float | None
    rpm: float | None
    channel: str | Sequence[str] | None
    kind: Kind | None
    pulses_per_rev: float | None
    encoding: str | None
    ignore_time: bool
    sheet: str | None
    sensitivity: str | float | None


@dataclass(frozen=True)
class ReadOptions:
    """`Reading`, in the form that is passed on and stored."""

    rate: float | None = None
    rpm: float | None = None
    channels: tuple[str, ...] = ()
    kind: Kind | None = None
    pulses_per_rev: float | None = None
    encoding: str | None = None
    ignore_time: bool = False
    sheet: str | None = None
    sensitivity: str | float | None = None

    @classmethod
    def of(cls, **reading: Unpack[Reading]) -> "ReadOptions":
        given: dict[str, Any] = dict(reading)
        channel = given.pop("channel", None) or ()
        return cls(channels=(channel,) if isinstance(channel, str) else tuple(channel), **given)

    def as_reading(self) -> Reading:
        given: Reading = cast(
            Any, {"channel" if key == "channels" else key: v for key, v in vars(self).items()}
        )
        return given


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


def require_shallow(depth: int) -> None:
    if depth > MAX_NESTING:
        raise FormatError(f"nests its variables deeper than the limit of {MAX_NESTING}.")


def require_unpackable(size: int, *, streamed_from: Path | None = None) -> None:
    """Judged by what the file claims, before anything of that size is made."""
    in_parts = MAX_COMPRESSION * streamed_from.stat().st_size if streamed_from else 0
    if size > max(MAX_UNPACKED_BYTES, in_parts):
        raise FormatError(
            f"would unpack to {size / (1 << 30):.1f} GiB, and the limit is "
            f"{MAX_UNPACKED_BYTES >> 30} GiB. Save it in parts, or as NPY, WAV or CSV."
        )


class Spool:
    """Collects values block by block: in memory while they are few, then in a temporary file."""

    def __init__(self, dtype: DTypeLike = np.float32) -> None:
        self._dtype = np.dtype(dtype)
        self._file = tempfile.SpooledTemporaryFile(max_size=2 << 20)  # noqa: SIM115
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
