"""A table's columns, sorted into time, row counters and signals."""

from collections.abc import Mapping, Sequence

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.io.contents import Contents, Signal
from brinell.io.naming import is_counter, is_time, seconds_per_step
from brinell.io.options import Reading
from brinell.io.text_layout import Column
from brinell.io.timebase import with_times
from brinell.recording import LazySamples, Samples

_ROWS_TO_JUDGE_BY = 4096
# Hour, minute, second and microsecond: how far each counts, and how many seconds one is.
_CLOCK = ((24, 3600.0), (60, 60.0), (60, 1.0), (1_000_000, 1e-6))


def contents_of_columns(
    columns: Sequence[Column], data: Mapping[int, Samples], options: Reading
) -> Contents:
    """`data` holds the numeric and timestamp columns by position, the latter in seconds."""
    notes = [
        f"column {column.name or index + 1} holds no numbers, so it is no channel"
        for index, column in enumerate(columns)
        if column.holds == "text" or (column.holds == "empty" and column.name)
    ]
    if _starts_with_a_clock(columns, data):
        signals = _signals(columns, data, without=range(len(_CLOCK)))
        signals = with_times(signals, _clock_seconds(data), seconds=1.0, options=options)
        return Contents(signals, "columns 1 to 4, a clock", notes=notes)
    times = [i for i in data if _is_time(columns[i], data[i], is_first=i == 0 and len(data) > 1)]
    has_counter = len(data) > 1 and 0 in data and _counts(columns[0], data[0])
    signals = _signals(columns, data, without=[*times, *[0] * has_counter])
    if not times:
        named = next((c.name for c in columns if c.name and is_time(c.name)), None)
        why = f"column {named} holds text, not plain times" if named else "no time column"
        return Contents(signals, why, notes=notes)
    # Elapsed time has more digits than a timestamp beside it.
    index = min(times, key=lambda i: columns[i].holds == "timestamp")
    time = columns[index]
    seconds = 1.0 if time.holds == "timestamp" else seconds_per_step(time.name or "", time.unit)
    signals = with_times(signals, data[index], seconds=seconds, options=options)
    if not signals or signals[0].rate is None:
        return Contents(signals, "its time column is ignored or has no clear unit", notes=notes)
    if time.name is None and seconds is None and options.get("rate") is None:
        notes.append(f"its first column is taken as seconds, which gives {signals[0].rate:g} Hz")
    return Contents(signals, f"column {time.name or index + 1}", notes=notes)


def may_be_time(columns: Sequence[Column], index: int) -> bool:
    """Such a column needs more digits than a sensor's."""
    return index == 0 or columns[index].holds == "timestamp" or is_time(columns[index].name or "")


def _signals(
    columns: Sequence[Column], data: Mapping[int, Samples], *, without: Sequence[int]
) -> list[Signal]:
    kept = [index for index in data if index not in without]
    return [
        Signal(columns[index].name or f"ch{number}", data[index], unit=columns[index].unit)
        for number, index in enumerate(kept, 1)
    ]


def _is_time(column: Column, data: Samples, *, is_first: bool) -> bool:
    if column.holds == "timestamp" or (column.name and is_time(column.name)):
        return True
    steps = np.diff(data[:_ROWS_TO_JUDGE_BY])
    rises = len(steps) >= 16 and (steps >= 0).all() and steps.any() and not (steps == 1).all()
    return bool(is_first and column.name is None and rises)


def _counts(column: Column, data: Samples) -> bool:
    return is_counter(column.name or "") and bool((np.diff(data[:_ROWS_TO_JUDGE_BY]) == 1).all())


def _starts_with_a_clock(columns: Sequence[Column], data: Mapping[int, Samples]) -> bool:
    """As in the FEMTO data set: unnamed columns of hour, minute, second and microsecond."""
    if columns[0].name or not all(index in data for index in range(len(_CLOCK) + 1)):
        return False
    heads = [data[index][:_ROWS_TO_JUDGE_BY] for index in range(len(_CLOCK))]
    are_counts = all(
        ((head >= 0) & (head <= limit) & (head == head.round())).all()
        for head, (limit, _) in zip(heads, _CLOCK, strict=True)
    )
    return bool(
        are_counts and np.ptp(heads[0]) in (0, 1, 23) and np.mean(np.diff(heads[3]) > 0) > 0.9
    )


def _clock_seconds(data: Mapping[int, Samples]) -> LazySamples:
    def read(start: int, stop: int) -> FloatArray:
        parts = [
            data[i][start:stop].astype(np.float64) * unit for i, (_, unit) in enumerate(_CLOCK)
        ]
        seconds: FloatArray = np.sum(parts, axis=0)
        return seconds

    return LazySamples(len(data[0]), read)
