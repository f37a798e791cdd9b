"""A table's columns, sorted into time, row counters and signals."""

from collections.abc import Mapping, Sequence

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.io import naming
from brinell.io.contents import Contents, Signal
from brinell.io.failures import SpectrumError
from brinell.io.options import Reading
from brinell.io.text_layout import Column
from brinell.io.time_columns import RATE_TOLERANCE, rises, with_times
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
    first = _first_of_numbers(columns) if len(data) > 1 else None
    times = [i for i in data if _is_time(columns[i], data[i], is_first=i == first)]
    named_times = [i for i in times if columns[i].name]
    if not any(_span(data[i]) for i in named_times):
        _refuse_a_spectrum(columns, {i: data[i] for i in data if i not in named_times})
    counters = [i for i in data if len(data) > 1 and i not in times and _counts(data[i])]
    signals = _signals(columns, data, without=[*times, *counters])
    if not times:
        named = next((c.name for c in columns if c.name and naming.is_time(c.name)), None)
        why = f"column {named} holds text, not plain times" if named else "no time column"
        return Contents(signals, why, notes=notes)

    def seconds_of(index: int) -> float | None:
        time = columns[index]
        is_stamp = time.holds == "timestamp"
        return 1.0 if is_stamp else naming.seconds_per_step(time.name or "", time.unit)

    def coarseness(index: int) -> tuple[int, bool, bool]:
        """Elapsed time has more digits than a timestamp beside it."""
        repeats = (
            np.mean(np.diff(data[index][:_ROWS_TO_JUDGE_BY]) == 0) if len(data[index]) > 1 else 0
        )
        return round(4 * repeats), seconds_of(index) is None, columns[index].holds == "timestamp"

    index = min(times, key=coarseness)
    time, seconds = columns[index], seconds_of(index)
    # Each channel may have a time of its own on its left.
    rivals = [i for i in times if seconds_of(i) == seconds and columns[i].holds == time.holds]
    own = [i for i in rivals if not np.isclose(_span(data[i]), _span(data[index]), RATE_TOLERANCE)]
    groups: dict[int, list[Signal]] = {}
    for place, signal in zip(
        (i for i in data if i not in [*times, *counters]), signals, strict=True
    ):
        left = max((i for i in rivals if i < place), default=index)
        groups.setdefault(left if left in own and left > index else index, []).append(signal)
    in_seconds = naming.may_be_seconds(time.unit)
    signals = [
        signal
        for i, group in groups.items()
        for signal in with_times(
            group, data[i], seconds=seconds, options=options, may_be_seconds=in_seconds
        )
    ]
    if not signals or signals[0].rate is None:
        if time.name is None and not options.get("ignore_time"):
            notes.append(
                "its first column rises, but is no time at that rate. If it is a frequency, the "
                "file holds a spectrum, and no verdict on it is valid"
            )
        return Contents(signals, "its time column is ignored or has no clear unit", notes=notes)
    if not time.name and seconds is None and options.get("rate") is None:
        notes.append(f"its first column is taken as seconds, which gives {signals[0].rate:g} Hz")
    return Contents(signals, f"column {time.name or index + 1}", notes=notes)


def may_be_time(columns: Sequence[Column], index: int) -> bool:
    """Such a column needs more digits than a sensor's."""
    name, unit = columns[index].name or "", columns[index].unit
    is_first = index == _first_of_numbers(columns)
    return is_first or columns[index].holds == "timestamp" or naming.hints_at_time(name, unit)


def _first_of_numbers(columns: Sequence[Column]) -> int | None:
    """An oscilloscope may keep its settings in the columns before it."""
    return next((i for i, c in enumerate(columns) if c.holds in ("number", "timestamp")), None)


def _span(data: Samples) -> float:
    return float(data[-1:][0] - data[:1][0]) if len(data) else 0.0


def _signals(
    columns: Sequence[Column], data: Mapping[int, Samples], *, without: Sequence[int]
) -> list[Signal]:
    kept = [index for index in data if index not in without]
    return [
        Signal(columns[index].name or f"ch{number}", data[index], unit=columns[index].unit)
        for number, index in enumerate(kept, 1)
    ]


def _is_time(column: Column, data: Samples, *, is_first: bool) -> bool:
    if column.holds == "timestamp":
        return True
    if column.name in ("t", "T"):  # Also a temperature, a torque or the tangential direction.
        is_in_time = not column.unit or column.unit.casefold() in naming.SECONDS_IN
        return is_in_time and (is_first or len(data) <= 16 or rises(data))
    if column.name and naming.is_time(column.name):
        return True
    if not column.name:
        return is_first and rises(data) and not _counts(data)
    return naming.hints_at_time(column.name, column.unit) and rises(data)


def _counts(data: Samples) -> bool:
    return len(data) > 2 and bool((np.diff(data[:_ROWS_TO_JUDGE_BY]) == 1).all())


def _refuse_a_spectrum(columns: Sequence[Column], data: Mapping[int, Samples]) -> None:
    """Whatever its names, it has a rising axis beside small values that are never negative."""
    for place, index in enumerate(data):
        axis = columns[index]
        is_named = naming.is_axis_of_spectrum(axis.name or "", axis.unit)
        if not (is_named or place == 0) or not rises(data[index]):
            continue
        # Further to the right, a frequency may be that of a drive that speeds up.
        if is_named and place < 2:
            raise SpectrumError(f"column {axis.name} is an axis of frequency")
        others = [i for i in data if i != index]
        are_lines = (_may_be_lines(columns[i], data[i][: 1 << 16]) for i in others)
        if others and data[index][-1:][0] > 100 and all(are_lines):
            raise SpectrumError("its values are never negative, and have peaks as lines do")


def _may_be_lines(column: Column, values: FloatArray) -> bool:
    is_peaked = values.min() >= 0 and values.max() > 10 * np.median(values) > 0
    return bool(is_peaked) and naming.may_be_vibration(column.name or "", column.unit)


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
