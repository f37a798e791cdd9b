"""Named arrays, as many formats hold them, sorted into signals, rates, speed and time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brinell.io import naming
from brinell.io.contents import Contents, Signal
from brinell.io.failures import FormatError, SpectrumError
from brinell.io.limits import require_few_channels
from brinell.io.options import Reading
from brinell.io.time_columns import rises, with_times
from brinell.recording import Samples

Variable = Samples | NDArray[Any]
_SHORTEST_SIGNAL = 16
_NO_RATE = "no variable such as fs gives the rate"
RATE_NAME = r"fs|sr|sampl(e|ing)_?(rate|freq|frequency)(_?hz)?"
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


class Stated(NamedTuple):
    """What a file says of one variable."""

    rate: float | None = None
    unit: str | None = None
    start: float = 0.0


@dataclass
class Found:
    """`variables` are numbers and vectors. A field of a struct is named `struct.field`."""

    variables: dict[str, Variable] = field(default_factory=dict)
    stated: dict[str, Stated] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, name: str, what: str) -> None:
        self.notes.append(no_channel(name, what))


def contents_of(found: Found, options: Reading) -> Contents:
    variables, stated, notes = found.variables, found.stated, list(found.notes)
    numbers = {
        name: float(value)
        for name, value in variables.items()
        if isinstance(value, np.ndarray) and value.ndim == 0
    }
    signals, short = [], []
    for name in (name for name in variables if name not in numbers):
        about = stated.get(name, Stated())
        if len(variables[name]) >= _SHORTEST_SIGNAL or (about.rate and len(variables[name]) > 1):
            signals.append(Signal(name, variables[name], *about))
        else:
            short.append(name)
    notes += [f"{', '.join(short[:5])}: too short to be a signal, so no channel"] if short else []
    if not signals:
        why = "; ".join(notes) or f"it is too short, under {_SHORTEST_SIGNAL} samples"
        raise FormatError(f"holds no signal: {why}.")
    axes = [signal for signal in signals if len(signals) > 1 and _is_time_axis(signal)]
    signals = _without_spectra([s for s in signals if not any(s is a for a in axes)], axes, notes)
    signals = _without_untimed_logs(_by_own_times(signals, axes, options), numbers, notes)
    source = "the file's properties" if all(s.rate for s in signals) else _NO_RATE
    if shared := _only(numbers, RATE_NAME, "sample rate") or _bare_rate(numbers):
        signals = [replace(s, rate=s.rate or shared[1]) for s in signals]
        source = f"variable {shared[0]}"
    elif axes and not all(signal.rate for signal in signals):
        signals = _timed(signals, axes, options)
        is_timed = any(signal.rate for signal in signals)
        source = f"variable {axes[0].name}" if is_timed else f"{axes[0].name} has no clear unit"
    if any(f"{signal.name}_rate" in numbers for signal in signals):
        signals = [replace(s, rate=numbers.get(f"{s.name}_rate", s.rate)) for s in signals]
        source = "variables <channel>_rate"
    speeds = {value for name, value in numbers.items() if name.casefold().endswith("rpm")}
    return Contents(signals, source, speeds.pop() if len(speeds) == 1 else None, notes)


def _is_time_axis(signal: Signal) -> bool:
    return naming.hints_at_time(_leaf(signal.name), signal.unit) and rises(signal.data)


def _without_spectra(signals: list[Signal], axes: list[Signal], notes: list[str]) -> list[Signal]:
    """Those that are as long as an axis of frequency, and as no time."""
    for axis in signals:
        is_timed = any(len(time.data) == len(axis.data) for time in axes)
        if (
            not is_timed
            and naming.is_axis_of_spectrum(_leaf(axis.name), axis.unit)
            and rises(axis.data)
        ):
            if not (waves := [s for s in signals if len(s.data) != len(axis.data)]):
                raise SpectrumError(f"{axis.name} is an axis of frequency")
            notes.append(
                f"{axis.name} and the vectors of its length are a spectrum, so no channels"
            )
            return waves
    return signals


def _by_own_times(signals: list[Signal], axes: list[Signal], options: Reading) -> list[Signal]:
    """The file's rate is not that of a slow log. And 1 Hz yields to a time, as it is a default."""
    longest = _longest(signals)
    logs = [
        replace(signal, rate=None)
        for signal in signals
        if signal.rate == 1 or (not signal.rate and _is_slow_log(signal, longest))
    ]
    timed = {signal.name: signal for signal in _timed(logs, axes, options) if signal.rate}
    return [timed.get(signal.name, signal) for signal in signals]


def _without_untimed_logs(
    signals: list[Signal], numbers: Mapping[str, float], notes: list[str]
) -> list[Signal]:
    longest, kept = _longest(signals), []
    for signal in signals:
        if signal.rate or f"{signal.name}_rate" in numbers or not _is_slow_log(signal, longest):
            kept.append(signal)
        else:
            notes.append(no_channel(signal.name, "few samples and no rate of its own"))
    return kept


def _longest(signals: list[Signal]) -> int:
    return max((len(signal.data) for signal in signals), default=0)


def _is_slow_log(signal: Signal, longest: int) -> bool:
    kind = naming.kind_by_unit(signal.name, signal.unit) or naming.kind_by_name(
        _leaf(signal.name), with_places=False
    )
    return kind in ("speed", "temperature") and len(signal.data) < longest / 2


def _timed(signals: list[Signal], axes: list[Signal], options: Reading) -> list[Signal]:
    """Each takes the time of its length whose name is most like its own."""
    groups: dict[int, list[Signal]] = {}
    for signal in (signal for signal in signals if signal.rate is None):
        fitting = [n for n, axis in enumerate(axes) if len(axis.data) == len(signal.data)]
        likeness = {n: SequenceMatcher(None, axes[n].name, signal.name).ratio() for n in fitting}
        if likeness:
            groups.setdefault(max(likeness, key=likeness.__getitem__), []).append(signal)
    timed: dict[str, Signal] = {}
    for number, group in groups.items():
        axis = axes[number]
        seconds = naming.seconds_per_step(_leaf(axis.name), axis.unit)
        in_seconds = naming.may_be_seconds(axis.unit)
        found = with_times(
            group, axis.data, seconds=seconds, options=options, may_be_seconds=in_seconds
        )
        timed |= {signal.name: signal for signal in found}
    return [timed.get(signal.name, signal) for signal in signals]


def no_channel(name: str, what: str) -> str:
    """The note on a variable that is left out."""
    return f"{name} holds {what}, so it is no channel"


def _leaf(name: str) -> str:
    return re.split(r"[./]", name)[-1]


def _only(numbers: Mapping[str, float], pattern: str, what: str) -> tuple[str, float] | None:
    found = {n: value for n, value in numbers.items() if re.fullmatch(pattern, _leaf(n), re.I)}
    if len(set(found.values())) > 1:
        raise FormatError(f"{' and '.join(found)} disagree on the {what}. Save only one of them.")
    return next(iter(found.items()), None)


def _bare_rate(numbers: Mapping[str, float]) -> tuple[str, float] | None:
    found = _only(numbers, "rate", "sample rate")
    return found if found and found[1] >= _LOWEST_BARE_RATE else None
