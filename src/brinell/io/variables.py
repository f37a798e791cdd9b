"""Named arrays, as MAT and NPZ files hold them, sorted into signals, rates, speed and time."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brinell.io.contents import Contents, Signal
from brinell.io.failures import FormatError
from brinell.io.limits import require_few_channels
from brinell.io.naming import is_time, seconds_per_step
from brinell.io.options import Reading
from brinell.io.timebase import with_times
from brinell.recording import Samples

Variable = Samples | NDArray[Any]
_SHORTEST_SIGNAL = 16
_RATE_NAME = r"fs|sr|sampl(e|ing)_?(rate|freq|frequency)(_?hz)?"
# Some public files call the shaft speed "rate". No shaft turns this many times a second.
_LOWEST_BARE_RATE = 1000.0


def columns_of(name: str, array: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """A number or vector as it is; a matrix as one vector per channel, along its longer axis."""
    array = np.squeeze(array)
    if array.dtype.kind not in "iuf":
        raise FormatError(f"{name} holds {array.dtype.name} values, not real numbers.")
    if array.ndim > 2:
        raise FormatError(f"{name} has {array.ndim} axes. Save it as samples by channels.")
    if array.ndim < 2:
        return {name: array}
    rows = array.T if array.shape[0] >= array.shape[1] else array
    require_few_channels(len(rows))
    return {f"{name}{number}": row for number, row in enumerate(rows, 1)}


def contents_of(variables: Mapping[str, Variable], options: Reading) -> Contents:
    """`variables` are numbers and vectors. A field of a struct is named `struct.field`."""
    numbers = {
        name: float(value)
        for name, value in variables.items()
        if isinstance(value, np.ndarray) and value.ndim == 0
    }
    vectors = {
        name: value
        for name, value in variables.items()
        if name not in numbers and len(value) >= _SHORTEST_SIGNAL
    }
    if not vectors:
        raise FormatError(f"holds no signal: it is too short, under {_SHORTEST_SIGNAL} samples.")
    time_name = _time_axis(vectors)
    signals = [Signal(name, data) for name, data in vectors.items() if name != time_name]
    shared = _only(numbers, _RATE_NAME, "sample rate") or _bare_rate(numbers)
    source = "no variable such as fs gives the rate"
    if shared:
        signals, source = [replace(s, rate=shared[1]) for s in signals], f"variable {shared[0]}"
    elif time_name:
        times = vectors[time_name]
        timed = [signal for signal in signals if len(signal.data) == len(times)]
        others = [signal for signal in signals if len(signal.data) != len(times)]
        seconds = seconds_per_step(time_name, None)
        signals = with_times(timed, times, seconds=seconds, options=options) + others
        source = f"variable {time_name}" if signals[0].rate else f"{time_name} has no clear unit"
    if any(f"{signal.name}_rate" in numbers for signal in signals):
        signals = [replace(s, rate=numbers.get(f"{s.name}_rate", s.rate)) for s in signals]
        source = "variables <channel>_rate"
    speeds = {value for name, value in numbers.items() if name.casefold().endswith("rpm")}
    short = [name for name in variables if name not in numbers and name not in vectors]
    notes = [f"{', '.join(short[:5])}: too short to be a signal, so no channel"] if short else []
    return Contents(signals, source, speeds.pop() if len(speeds) == 1 else None, notes)


def _leaf(name: str) -> str:
    return name.rpartition(".")[2]


def _only(numbers: Mapping[str, float], pattern: str, what: str) -> tuple[str, float] | None:
    found = {n: value for n, value in numbers.items() if re.fullmatch(pattern, _leaf(n), re.I)}
    if len(set(found.values())) > 1:
        raise FormatError(f"{' and '.join(found)} disagree on the {what}. Save only one of them.")
    return next(iter(found.items()), None)


def _bare_rate(numbers: Mapping[str, float]) -> tuple[str, float] | None:
    found = _only(numbers, "rate", "sample rate")
    return found if found and found[1] >= _LOWEST_BARE_RATE else None


def _time_axis(vectors: Mapping[str, Variable]) -> str | None:
    for name, data in vectors.items():
        if len(vectors) > 1 and is_time(_leaf(name)) and (np.diff(data[:4096]) >= 0).all():
            return name
    return None
