"""LabVIEW's measurement files: a header, then segments that each may have a header of their own.

The lvm_read package is not used, since it is slow and turns a damaged cell into NaN unsaid.
"""

import itertools
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from brinell._support.arrays import FloatArray
from brinell.errors import option
from brinell.io.clock import Clock
from brinell.io.contents import Contents, Signal
from brinell.io.failures import FormatError, SpectrumError
from brinell.io.limits import require_few_channels, require_unpackable
from brinell.io.naming import is_time, is_unit, seconds_per_step, split_unit
from brinell.io.options import Reading
from brinell.io.time_columns import rate_of_step, rises, with_times
from brinell.io.variables import no_channel

Header = dict[str, list[str]]
_NAMES, _COMMENT = "X_Value", "Comment"
# A row of data has only numbers before its comment, so a line that begins otherwise ends the rows.
_END_OF_ROWS = re.compile(r"\n(?!nan|inf)[a-z*]", re.IGNORECASE)
_SPECIAL_BLOCK = re.compile(r"\n\*\*\*Start_Special.*?\*\*\*End_Special[^\n]*", re.DOTALL)
_ROW = re.compile(r"\n[\t,]*[+-]?\d")
_GARBLED = "\N{REPLACEMENT CHARACTER}"


class _Column(NamedTuple):
    """`rows` says in which rows its `values` stand."""

    values: FloatArray
    rows: NDArray[np.bool_]


def read_file(path: Path, options: Reading) -> Contents:
    require_unpackable(4 * path.stat().st_size)
    # LabVIEW writes its computer's code page. Only names and comments can hold such letters.
    text = path.read_text(options.get("encoding") or "utf-8-sig", errors="replace")
    stated = re.search(r"(?m)^Separator(.)", text)
    separator, header = stated[1] if stated else "\t", Header()
    text = _SPECIAL_BLOCK.sub("", text)
    segments: list[tuple[Header, list[Signal]]] = []
    place = 0
    while (names := text.find(f"\n{_NAMES}", place)) >= 0:
        first = text.find("\n", names + 1) % (len(text) + 1)
        lines = (line.split(separator) for line in text[place:first].split("\n"))
        header = header | {key: values for key, *values in lines}
        place = end.start() if (end := _END_OF_ROWS.search(text, first)) else len(text)
        segments.append((header, _signals(text[first:place], header, separator, options)))
        if _ROW.search(text, place, text.find(f"\n{_NAMES}", place) % (len(text) + 1)):
            words = text[place : place + 40].strip().partition("\n")[0]
            raise FormatError(f"has {words!r} amid the samples. Remove that line.")
    if not segments:
        raise FormatError(f"has no row that begins with {_NAMES}, below which the samples stand.")
    signals = _by_a_time_channel(_joined(segments), options)
    notes = [no_channel(signal.name, "no samples") for signal in signals if not len(signal.data)]
    if any(_GARBLED in f"{signal.name}{signal.unit}" for signal in signals):
        notes.append(
            f"a name or unit is not UTF-8, so garbled. Pass {option('encoding')}, such as cp1252"
        )
    is_timed = all(signal.rate for signal in signals if len(signal.data))
    return Contents(signals, "X values" if is_timed else "it has no Delta_X", notes=notes)


def _signals(rows: str, header: Header, separator: str, options: Reading) -> list[Signal]:
    """Of one segment. An X column times the channels on its right that keep step with the first."""
    names = [_NAMES, *header[_NAMES]]
    while names[-1].strip() in ("", _COMMENT):
        names.pop()
    require_few_channels(len(names) // 2)
    columns = _columns(rows, names, separator)

    def cell(key: str, index: int) -> str:
        return "".join(header.get(key, ())[index - 1 : index]).strip()

    # LabVIEW writes block by block, and a slower channel fills only the top of each block.
    in_a_block = [int(cell("Samples", index) or 0) for index in range(len(names))]
    signals: dict[int, Signal] = {}
    for index in (index for index, name in enumerate(names) if name != _NAMES):
        if cell("X_Dimension", index).casefold() in ("frequency", "order"):
            raise SpectrumError(f"its X dimension is {cell('X_Dimension', index)}")
        values, filled = columns[index]
        if in_a_block[index] == max(in_a_block) and not filled[: len(values)].all():
            raise FormatError(
                f"has an empty cell amid the samples in column {names[index]}. Correct it."
            )
        bare, unit = split_unit(names[index])
        name, unit = (bare, unit) if unit and is_unit(unit) else (names[index].strip(), None)
        step = cell("Delta_X", index).replace(",", ".")
        rate = rate_of_step(step) if float(step or 0) and not options.get("ignore_time") else None
        signals[index] = Signal(name, values, rate, cell("Y_Unit_Label", index) or unit)
    x_columns = [index for index, name in enumerate(names) if name == _NAMES]
    for x, end in itertools.pairwise([*x_columns, len(names)]):
        signals |= _timed({i: signals[i] for i in range(x + 1, end)}, columns[x].values, options)
    fastest = max(signals.values(), key=lambda signal: len(signal.data), default=None)
    for index, signal in signals.items():
        # A single number is written once a block, whatever its Delta_X says.
        if in_a_block[index] == 1 < max(in_a_block) and fastest and fastest.rate:
            rate = fastest.rate / max(in_a_block)
            signals[index] = replace(signal, rate=rate, start=fastest.start)
    return list(signals.values())


def _timed(signals: dict[int, Signal], times: FloatArray, options: Reading) -> dict[int, Signal]:
    """Those that follow an X column. A Delta_X of 1 is what LabVIEW writes if it knows none."""
    rate = next((signal.rate for signal in signals.values()), None)
    # Rounded X values are the better clock only if they disagree with Delta_X or are many.
    if len(times) < 2 or (rate and len(times) < 64 and _fit(times, rate)):
        return {}
    own = {i: s for i, s in signals.items() if len(s.data) == len(times) and s.rate in (rate, 1)}
    timed = with_times(list(own.values()), times, seconds=1.0, options=options)
    return dict(zip(own, timed, strict=True))


def _by_a_time_channel(signals: list[Signal], options: Reading) -> list[Signal]:
    """A program that writes plain numbers has no Delta_X but 1, and often adds its own time."""
    for time in signals:
        others = [signal for signal in signals if signal is not time]
        is_shared = others and all(len(s.data) == len(time.data) for s in others)
        if time.rate == 1 and is_shared and is_time(time.name) and rises(time.data):
            seconds = seconds_per_step(time.name, time.unit)
            return with_times(others, time.data, seconds=seconds, options=options)
    return signals


def _fit(times: FloatArray, rate: float) -> bool:
    return bool(abs((times[-1] - times[0]) * rate - (len(times) - 1)) < 0.5)


def _columns(rows: str, names: list[str], separator: str) -> list[_Column]:
    keys = [str(index) for index in range(len(names))]
    table = pl.read_csv(
        (separator.join(keys) + rows).encode(),
        separator=separator,
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=True,
    ).select(pl.all().str.strip_chars().replace("", None))
    table, columns = table.filter(pl.any_horizontal(pl.all().is_not_null())), []
    for name, cells in zip(names, table, strict=True):
        filled = cells.drop_nulls()
        values = filled.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if values.null_count():
            wrong = filled.filter(values.is_null())[0][:40]
            raise FormatError(f"has {wrong!r}, not a number, in column {name}. Correct it.")
        columns.append(_Column(values.to_numpy(), cells.is_not_null().to_numpy()))
    return columns


def _joined(segments: list[tuple[Header, list[Signal]]]) -> list[Signal]:
    """A segment goes on from the last if its X0, its time of day or their sum says so."""
    parts: dict[tuple[int, str], list[tuple[FloatArray, Signal]]] = {}
    for header, signals in segments:
        clock = "".join(header.get("Time", ())[:1])
        of_day = Clock().seconds(pl.Series([clock]))[0] if clock.count(":") == 2 else 0.0
        offset = float("".join(header.get("X0", ())[:1]).replace(",", ".") or 0)
        for key, signal in enumerate(signals):
            starts = np.array([offset, of_day, offset + of_day, signal.start])
            parts.setdefault((key, signal.name), []).append((starts, signal))
    joined = []
    for (_, name), own in parts.items():
        first, count, breaks = own[0][1], 0, []
        for (starts, signal), (later, _) in zip(own, [*own[1:], own[-1]], strict=True):
            if not np.isclose(signal.rate or 0, first.rate or 0, rtol=0.005):
                raise FormatError(f"its segments of {name} differ in their rate. Save them apart.")
            breaks += [count + index for index in signal.breaks]
            count += len(signal.data)
            missed = (later - starts) * (first.rate or 0) - len(signal.data)
            if first.rate and signal is not own[-1][1] and np.abs(missed).min() > 1.5:
                breaks.append(count)
        data = np.concatenate([signal.data[:] for _, signal in own])
        joined.append(replace(first, data=data, breaks=tuple(breaks)))
    return joined
