"""Any supported file, or an array, to a `Recording`."""

import importlib
import math
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from brinell.errors import warn
from brinell.files import PathLike
from brinell.io.contents import Contents, Signal
from brinell.io.failures import FormatError, blaming
from brinell.io.formats.numpy_files import array_contents
from brinell.io.limits import require_few_channels
from brinell.io.naming import kind_of, split_unit
from brinell.io.options import Reading, ReadOptions
from brinell.io.sensitivity import calibrated
from brinell.io.timebase import RATE_TOLERANCE
from brinell.recording import Channel, Recording

Source = PathLike | Recording | NDArray[Any]

# A reader is a module with `read_file(path, options)`: its extensions, and how its files begin.
READERS = {
    "matlab": ((".mat",), rb"MATLAB"),
    "audio": ((".wav", ".flac"), rb"RIFF|RF64|fLaC"),
    "workbook": (
        (".xlsx", ".xlsm", ".xls"),
        rb"\xd0\xcf\x11\xe0|PK.{28}(\[Content|xl/|_rels|docProps)",
    ),
    "numpy_files": ((".npy", ".npz"), rb"\x93NUMPY|PK\x03\x04"),
    "parquet": ((".parquet", ".pq"), rb"PAR1"),
    "tdms": ((".tdms",), rb"TDSm"),
    "universal": ((".uff", ".uff58", ".unv"), rb" {4}-1\s*\n +(58|151|164)b?\s.*[A-Za-z]{2}"),
    "delimited": ((".csv", ".tsv", ".txt", ".dat", ".asc"), rb"(?!)"),
}
EXTENSIONS = frozenset(suffix for suffixes, _ in READERS.values() for suffix in suffixes)
_HIGHEST_RATE = 1e8


def read(source: Source, **reading: Unpack[Reading]) -> Recording:
    """Reads a file of any format in docs/formats.md, or wraps an array of one or two axes."""
    return read_with(source, ReadOptions.of(**reading))


def read_with(source: Source, options: ReadOptions) -> Recording:
    if isinstance(source, Recording):
        with blaming(source.source):
            _require_sane(options)
        return replace(source, rpm=options.rpm or source.rpm).select(options.channels)
    is_file = isinstance(source, str | os.PathLike)
    name = str(source) if is_file else "array"
    with blaming(name), np.errstate(invalid="ignore", over="ignore"):
        _require_sane(options)
        found = _read_file(Path(name), options) if is_file else array_contents(np.asarray(source))
        recording = recording_of(name, found, options)
    for note in found.notes:
        warn(f"{name}: {note}.")
    return recording


def _read_file(path: Path, options: ReadOptions) -> Contents:
    if path.is_dir():
        raise FormatError("is a folder, not a recording.")
    if path.exists() and not path.is_file():
        raise FormatError("is a pipe or a device. Save the recording as a file.")
    with path.open("rb") as file:
        first_bytes = file.read(256)
    by_content = [
        name for name, (_, magic) in READERS.items() if re.match(magic, first_bytes, re.DOTALL)
    ]
    by_name = [name for name, (suffixes, _) in READERS.items() if path.suffix.lower() in suffixes]
    name = [*by_content, *by_name, "delimited"][0]
    reader = importlib.import_module(f"brinell.io.formats.{name}")
    contents: Contents = reader.read_file(path, options)
    return contents


def _require_sane(options: ReadOptions) -> None:
    given = {"rate": options.rate, "rpm": options.rpm, "pulses-per-rev": options.pulses_per_rev}
    for name, value in given.items():
        if value is not None and not 0 < value < _HIGHEST_RATE:
            raise FormatError(f"--{name} is {value:g}, but must be above 0 and finite.")


def recording_of(name: str, contents: Contents, options: ReadOptions) -> Recording:
    signals = [signal for signal in contents.signals if len(signal.data)]
    if not signals:
        raise FormatError("holds no samples.")
    require_few_channels(len(signals))
    own_rates = {signal.rate for signal in signals if signal.rate is not None}
    if not all(0 < rate < _HIGHEST_RATE for rate in own_rates):
        raise FormatError(f"its sample rate ({contents.rate_source}) is not a plausible number.")
    if options.rate is None and any(signal.rate is None for signal in signals):
        raise FormatError(f"{contents.rate_source}, so the sample rate is unknown. Pass --rate.")
    if options.rate and own_rates and not any(_agree(options.rate, rate) for rate in own_rates):
        raise FormatError(
            f"--rate is {options.rate:g} Hz, but the file says {max(own_rates):g} Hz "
            f"({contents.rate_source}). Leave out --rate, or correct the file."
        )
    seen: Counter[str] = Counter()
    channels = []
    for signal in signals:
        seen[signal.name] += 1
        suffix = f"_{seen[signal.name]}" if seen[signal.name] > 1 else ""
        channels.append(_channel(replace(signal, name=signal.name + suffix), options))
    stored_rpm = contents.rpm if contents.rpm and 0 < contents.rpm < math.inf else None
    rate_source = contents.rate_source if own_rates else "given"
    recording = Recording(tuple(channels), name, options.rpm or stored_rpm, rate_source)
    # A channel may be named as its header stands in the file, with the unit.
    recording = recording.select([n if n in seen else split_unit(n)[0] for n in options.channels])
    if (sensitivity := options.sensitivity) is None:
        return recording
    return replace(
        recording, channels=tuple(calibrated(c, sensitivity) for c in recording.channels)
    )


def _agree(rate: float, other: float) -> bool:
    return math.isclose(rate, other, rel_tol=RATE_TOLERANCE)


def _channel(signal: Signal, options: ReadOptions) -> Channel:
    given = options.rate
    rate = given if given and (signal.rate is None or _agree(given, signal.rate)) else signal.rate
    assert rate is not None
    kind = options.kind or kind_of(signal.name, signal.unit)
    pulses = options.pulses_per_rev if kind == "tacho" else None
    return Channel(signal.name, signal.data, float(rate), kind, signal.unit, signal.start, pulses)
