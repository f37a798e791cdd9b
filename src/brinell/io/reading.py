"""Any supported file, or an array, to a `Recording`."""

import importlib
import math
import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from brinell._support import plugins
from brinell._support.files import PathLike
from brinell.errors import option, warn
from brinell.io.contents import Contents, Signal
from brinell.io.failures import FormatError, SpectrumError, as_errors_of
from brinell.io.formats.numpy_files import array_contents
from brinell.io.kinds import require_named_channels, with_kinds
from brinell.io.limits import require_few_channels
from brinell.io.naming import is_spectral, split_unit
from brinell.io.options import LARGEST_NUMBER, Reading, reads_files
from brinell.io.sensitivity import calibrated
from brinell.io.time_columns import RATE_TOLERANCE
from brinell.recording import Channel, Recording
from brinell.recording.speed import in_rpm
from brinell.recording.units import plain_unit

Source = PathLike | Recording | NDArray[Any]

# A reader is a module with `read_file(path, options)`: its extensions, and how its files begin.
READERS = {
    "matlab": ((".mat",), rb"MATLAB"),
    "audio": (
        (".wav", ".flac", ".mp3", ".ogg", ".opus"),
        rb"RIFF....WAVE|RF64|fLaC|OggS|ID3[\2-\4]|\xff[\xfb\xfa\xf3\xf2\xe3]",
    ),
    "workbook": (
        (".xlsx", ".xlsm", ".xls"),
        rb"\xd0\xcf\x11\xe0|PK.{28}(\[Content|xl/|_rels|docProps)",
    ),
    "numpy_files": ((".npy", ".npz"), rb"\x93NUMPY|PK\x03\x04"),
    "parquet": ((".parquet", ".pq"), rb"PAR1"),
    "tdms": ((".tdms",), rb"TDSm"),
    "hdf5": ((".h5", ".hdf5", ".hdf"), rb"\x89HDF"),
    "mdf": ((".mf4", ".mdf"), rb"MDF {5}|UnFinMF "),
    "ide": ((".ide",), rb"\x1aE\xdf\xa3.{0,48}mide"),
    # Without its header, a LabVIEW file is plain delimited text.
    "labview": ((), rb"(\xef\xbb\xbf)?LabVIEW Measurement"),
    "universal": ((".uff", ".uff58", ".unv"), rb" {4}-1\s*\n +(58|151|164)b?\s.*[A-Za-z]{2}"),
    "delimited": ((".csv", ".tsv", ".txt", ".dat", ".asc", ".lvm"), rb"(?!)"),
}
EXTENSIONS = frozenset(suffix for suffixes, _ in READERS.values() for suffix in suffixes)
_UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|(?:[\t-\r -~]\0){16}|(?:\0[\t-\r -~]){16}")
_FORMATS = (
    "text, WAV, FLAC, MP3, OGG, NPY, NPZ, MAT, HDF5, Parquet, Excel, TDMS, LVM, UFF58, MDF, IDE"
)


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


def register_reader(extension: str, reader: Callable[[Path], Recording | NDArray[Any]]) -> None:
    """Lets every function read files of a format of yours.

    Parameters
    ----------
    extension
        Such as `".vib"`.
    reader
        It takes the file's path. It gives a `Recording`, or else an array without a rate.
    """
    plugins.register("readers", extension.casefold().removeprefix("."), reader)


def has_own_reader(path: Path) -> bool:
    """An installed plug-in serves only extensions for which Brinell has no reader."""
    suffix = path.suffix.casefold()
    is_taken = suffix in EXTENSIONS or not suffix or suffix[1:].isdigit()
    return suffix[1:] in (plugins.registered if is_taken else plugins.names)("readers")


def _by_own_reader(path: Path) -> Contents:
    found = plugins.plugin_named("readers", path.suffix.casefold()[1:])(path)
    if not isinstance(found, Recording):
        return array_contents(np.asarray(found))
    signals = [
        Signal(c.name, c.data, c.rate, c.unit, c.start, c.kind, c.breaks) for c in found.channels
    ]
    return Contents(signals, "your reader", found.rpm)


def read_with(source: Source, options: Reading) -> Recording:
    """`read`, for options that have been checked."""
    if isinstance(source, Recording):
        with as_errors_of(source.source):
            recording = source.at_speed(options.get("rpm")).select(options.get("channel") or ())
            return _in_their_scale(recording, options)
    is_file = isinstance(source, str | os.PathLike)
    name = str(source) if is_file else "array"
    with as_errors_of(name), np.errstate(invalid="ignore", over="ignore"):
        found = _read_file(Path(name), options) if is_file else array_contents(np.asarray(source))
        recording = recording_of(name, found, options)
    for note in (*found.notes, *_on_gaps(recording)):
        warn(f"{name}: {note}.")
    for doubt in found.doubts:
        warn(f"{name}: {doubt}")
    return recording


def _on_gaps(recording: Recording) -> list[str]:
    breaks = max((channel.breaks for channel in recording.channels), key=len)
    gaps = "a gap" if len(breaks) == 1 else f"{len(breaks)} gaps, the first"
    return (
        [f"its time has {gaps} after sample {breaks[0]}. The stretches are kept apart"]
        if breaks
        else []
    )


def _read_file(path: Path, options: Reading) -> Contents:
    if path.is_dir():
        raise FormatError("is a folder, not a recording.")
    if path.exists() and not path.is_file():
        raise FormatError("is a pipe or a device. Save the recording as a file.")
    if has_own_reader(path):
        return _by_own_reader(path)
    with path.open("rb") as file:
        first_bytes = file.read(4096)
    by_content = [
        name
        for name, (_, magic) in READERS.items()
        if re.match(magic, first_bytes[:256], re.DOTALL)
    ]
    by_name = [name for name, (suffixes, _) in READERS.items() if path.suffix.lower() in suffixes]
    name = [*by_content, *by_name, "delimited"][0]
    if name == "delimited" and not options.get("encoding") and _is_binary(first_bytes):
        raise FormatError(f"is in an unknown binary format. Export it as one of these: {_FORMATS}.")
    reader = importlib.import_module(f"brinell.io.formats.{name}")
    contents: Contents = reader.read_file(path, options)
    return contents


def _is_binary(first_bytes: bytes) -> bool:
    """Text of any encoding has no control characters, but for the zeros of UTF-16."""
    controls = re.findall(rb"[\0-\x08\x0e-\x19\x1c-\x1f]", first_bytes.rstrip(b"\0") or first_bytes)
    return not _UTF_16.match(first_bytes) and len(controls) > len(first_bytes) / 200


def recording_of(name: str, contents: Contents, options: Reading) -> Recording:
    signals = [signal for signal in contents.signals if len(signal.data)]
    if not signals:
        raise FormatError("holds no samples.")
    require_few_channels(len(signals))
    if all(is_spectral(signal.name, signal.unit) for signal in signals):
        raise SpectrumError(f"{signals[0].name} is named or scaled as one")
    file_rates = {signal.rate for signal in signals if signal.rate is not None}
    _check_rates(file_rates, contents, options.get("rate"))
    seen: Counter[str] = Counter()
    for index, signal in enumerate(signals):
        seen[signal.name] += 1
        suffix = f"_{seen[signal.name]}" if seen[signal.name] > 1 else ""
        signals[index] = replace(signal, name=signal.name + suffix, rate=_rate(signal, options))
    require_named_channels(signals, options)
    channels = [_channel(signal, options) for signal in with_kinds(signals, options)]
    stored_rpm = contents.rpm if contents.rpm and 0 < contents.rpm < math.inf else None
    rate_source = contents.rate_source if file_rates else "given"
    recording = Recording(tuple(channels), name, stored_rpm, rate_source, doubts=contents.doubts)
    # A channel may be named as its header stands in the file, with the unit.
    wanted = [n if n in seen else split_unit(n)[0] for n in options.get("channel") or ()]
    return _in_their_scale(recording.at_speed(options.get("rpm")).select(wanted), options)


def _in_their_scale(recording: Recording, options: Reading) -> Recording:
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
            + f" If it only lacks its timing, add {option('ignore_time')}."
            * (file_rates == {1})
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


def _rate(signal: Signal, options: Reading) -> float | None:
    given = options.get("rate")
    return given if given and (signal.rate is None or _agree(given, signal.rate)) else signal.rate


def _channel(signal: Signal, options: Reading) -> Channel:
    assert signal.rate and signal.kind
    pulses = options.get("pulses_per_rev") if signal.kind == "tacho" else None
    parts = (signal.name, signal.data, float(signal.rate), signal.kind, signal.unit, signal.start)
    return Channel(*parts, pulses, signal.breaks)
