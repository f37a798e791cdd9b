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

from brinell._support.files import PathLike
from brinell.errors import option, warn
from brinell.io.contents import Contents, Signal
from brinell.io.failures import FormatError, as_errors_of
from brinell.io.formats.numpy_files import array_contents
from brinell.io.limits import require_few_channels
from brinell.io.naming import kind_of, split_unit
from brinell.io.options import LARGEST_NUMBER, Reading, reads_files
from brinell.io.sensitivity import calibrated
from brinell.io.timebase import RATE_TOLERANCE
from brinell.recording import Channel, Recording
from brinell.recording.speed import in_rpm
from brinell.recording.units import plain_unit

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


@reads_files
def read(source: Source, **reading: Unpack[Reading]) -> Recording:
    """Reads a file of any format in docs/formats.md, or wraps an array.

    Parameters
    ----------
    source
        A file, a `Recording`, or an array of one or two axes. An array's longer axis is time.
    **reading

    Examples
    --------
    >>> read(np.zeros(12_000), rate=12_000).channels[0].duration
    1.0
    """
    return read_with(source, reading)


def read_with(source: Source, options: Reading) -> Recording:
    """`read`, for options that have been checked."""
    if isinstance(source, Recording):
        with as_errors_of(source.source):
            recording = source.at_speed(options.get("rpm")).select(options.get("channel") or ())
            return _in_their_unit(_with_speed_scale(recording, options), options)
    is_file = isinstance(source, str | os.PathLike)
    name = str(source) if is_file else "array"
    with as_errors_of(name), np.errstate(invalid="ignore", over="ignore"):
        found = _read_file(Path(name), options) if is_file else array_contents(np.asarray(source))
        recording = recording_of(name, found, options)
    for note in found.notes:
        warn(f"{name}: {note}.")
    return recording


def _read_file(path: Path, options: Reading) -> Contents:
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


def recording_of(name: str, contents: Contents, options: Reading) -> Recording:
    signals = [signal for signal in contents.signals if len(signal.data)]
    if not signals:
        raise FormatError("holds no samples.")
    require_few_channels(len(signals))
    file_rates = {signal.rate for signal in signals if signal.rate is not None}
    _check_rates(file_rates, contents, options.get("rate"))
    seen: Counter[str] = Counter()
    channels = []
    for signal in signals:
        seen[signal.name] += 1
        suffix = f"_{seen[signal.name]}" if seen[signal.name] > 1 else ""
        channels.append(_channel(replace(signal, name=signal.name + suffix), options))
    stored_rpm = contents.rpm if contents.rpm and 0 < contents.rpm < math.inf else None
    rate_source = contents.rate_source if file_rates else "given"
    recording = Recording(tuple(channels), name, stored_rpm, rate_source).at_speed(
        options.get("rpm")
    )
    # A channel may be named as its header stands in the file, with the unit.
    wanted = [n if n in seen else split_unit(n)[0] for n in options.get("channel") or ()]
    recording = recording.select(wanted)
    if sensitivity := options.get("sensitivity"):
        scaled = tuple(calibrated(channel, sensitivity) for channel in recording.channels)
        recording = replace(recording, channels=scaled)
    return _in_their_unit(_with_speed_scale(recording, options), options)


def _with_speed_scale(recording: Recording, options: Reading) -> Recording:
    if not (scale := options.get("speed_scale")):
        return recording
    channels = (in_rpm(c, scale) if c.kind == "speed" else c for c in recording.channels)
    return replace(recording, channels=tuple(channels))


def _check_rates(file_rates: set[float], contents: Contents, given: float | None) -> None:
    if not all(0 < rate < LARGEST_NUMBER for rate in file_rates):
        raise FormatError(f"its sample rate ({contents.rate_source}) is not a plausible number.")
    if given is None and any(s.rate is None and len(s.data) for s in contents.signals):
        raise FormatError(
            f"{contents.rate_source}, so the sample rate is unknown. Pass {option('rate')}."
        )
    if given and file_rates and not any(_agree(given, rate) for rate in file_rates):
        raise FormatError(
            f"{option('rate')} is {given:g} Hz, but the file says {max(file_rates):g} Hz "
            f"({contents.rate_source}). Leave out {option('rate')}, or correct the file."
        )


def _in_their_unit(recording: Recording, options: Reading) -> Recording:
    unit, vibration = options.get("unit"), recording.of_kind("vibration")
    if not unit:
        return recording
    for channel in vibration:
        if plain_unit(channel.unit) not in ("", plain_unit(unit)):
            raise FormatError(
                f"says {channel.name} is in {channel.unit}, not {unit}. Leave out {option('unit')}."
            )
    channels = tuple(replace(c, unit=unit) if c in vibration else c for c in recording.channels)
    return replace(recording, channels=channels)


def _agree(rate: float, other: float) -> bool:
    return math.isclose(rate, other, rel_tol=RATE_TOLERANCE)


def _channel(signal: Signal, options: Reading) -> Channel:
    given = options.get("rate")
    rate = given if given and (signal.rate is None or _agree(given, signal.rate)) else signal.rate
    assert rate is not None
    kind = options.get("kind") or kind_of(signal.name, signal.unit)
    pulses = options.get("pulses_per_rev") if kind == "tacho" else None
    return Channel(signal.name, signal.data, float(rate), kind, signal.unit, signal.start, pulses)
