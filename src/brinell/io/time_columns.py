"""From a column of times, perhaps rounded, jittering or with gaps, to a sample rate."""

import bisect
import math
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.errors import option
from brinell.io.contents import Signal
from brinell.io.failures import FormatError
from brinell.io.kinds import with_kinds
from brinell.io.naming import SECONDS_IN
from brinell.io.options import Reading
from brinell.recording import Samples

RATE_TOLERANCE = 0.005
# Below this, times without a unit are more likely milliseconds or a count than seconds.
_LOWEST_LIKELY_RATE = 100.0
_BLOCK, _AROUND_A_GAP, _MOST_GAPS = 1 << 16, 256, 10_000
_FEWEST_TICKS_OF_A_FIT = 100


def with_times(
    signals: list[Signal],
    times: Samples,
    *,
    seconds: float | None,
    options: Reading,
    may_be_seconds: bool = True,
) -> list[Signal]:
    """Gives `signals` the rate, start and gaps of `times`, whose unit may be known in `seconds`."""
    if options.get("ignore_time") or len(times) < 2:
        return signals
    kinds = {signal.kind for signal in with_kinds(signals, options)}
    if kinds <= {"speed", "temperature", "other"} and kinds != {"other"}:
        # These change slowly and are often logged unevenly, so interpolation loses nothing.
        return [on_even_grid(signal, times[:] * (seconds or 1.0)) for signal in signals]
    rate, breaks = _rate_and_breaks(times)
    seconds = seconds or _implied_unit(rate, options.get("rate"), may_be_seconds=may_be_seconds)
    if seconds is None:
        return signals
    start, hertz = float(times[:1][0]) * seconds, roundest(rate.value / seconds, doubt=rate.doubt)
    return [replace(s, rate=hertz, start=start, breaks=breaks) for s in signals]


def rises(data: Samples) -> bool:
    """As a time does at its beginning, also where it is coarse or jitters."""
    head = np.asarray(data[:4096], float)
    if len(head) <= 16 or not head[-1] > head[0]:
        return False
    is_straight = np.corrcoef(head, np.arange(len(head)))[0, 1] > 0.9999
    return bool(is_straight or (np.diff(head) >= 0).all())


def on_even_grid(signal: Signal, times: FloatArray, *, rate: float | None = None) -> Signal:
    """`signal`, sampled at `times` seconds, interpolated to an even `rate`."""
    steps = np.diff(times)
    if len(times) != len(signal.data) or not (steps >= 0).all() or not times[-1] > times[0]:
        raise FormatError(f"the times of {signal.name} do not rise, or do not match its samples.")
    span = float(times[-1] - times[0])
    rate = rate or min(1 / float(np.median(steps[steps > 0])), 4 * len(steps) / span)
    if span * rate > 8 * len(times):
        raise FormatError(f"the time axis of {signal.name} is mostly gaps.")
    grid = times[0] + np.arange(round(span * rate) + 1) / rate
    even = np.interp(grid, times, signal.data[:])
    return replace(signal, data=even, rate=rate, start=float(times[0]))


def _implied_unit(rate: "_Rate", given_rate: float | None, *, may_be_seconds: bool) -> float | None:
    """The unit of bare times: whichever fits a given rate, else seconds if that is plausible."""
    for seconds in dict.fromkeys(SECONDS_IN.values()):
        if given_rate and math.isclose(rate.value / seconds, given_rate, rel_tol=RATE_TOLERANCE):
            return seconds
    return 1.0 if may_be_seconds and rate.value >= _LOWEST_LIKELY_RATE else None


class _Rate(NamedTuple):
    """Samples in one unit of time, to within the share `doubt`."""

    value: float
    doubt: float


def _rate_and_breaks(times: Samples) -> tuple[_Rate, tuple[int, ...]]:
    first, last = float(times[:1][0]), float(times[-1:][0])
    if math.isfinite(last - first) and last > first and (rate := _even_rate(times, first, last)):
        return rate, ()
    whole = np.asarray(times[:], np.float64)
    if not np.isfinite(whole).all():
        raise FormatError("its times hold NaN or infinite values. Correct them, or cut them out.")
    return _uneven_rate(whole - first)


def _even_rate(times: Samples, first: float, last: float) -> _Rate | None:
    """Block by block, for times that are only rounded."""
    count = len(times)
    step = (last - first) / (count - 1)
    rounding = _rounding(times[-2000:])
    slack, stride = 1.5 * step + rounding, 1 if count <= _BLOCK else 61
    long_steps, repeats, drift, moment = 0, 0, 0.0, 0.0
    for start in range(0, count - 1, _BLOCK):
        block = times[start : start + _BLOCK + 1].astype(np.float64, copy=False)
        steps = np.diff(block)
        shortest, longest = float(steps.min()), float(steps.max())
        if not 0 <= shortest <= longest <= slack:
            return None
        long_steps += int(np.count_nonzero(steps > 1.5 * step)) if longest > 1.5 * step else 0
        repeats += shortest == 0
        # With no gaps, some of the times show the line as well as all of them.
        index = np.arange(start, start + len(steps), stride)
        off_line = block[:-1:stride] - first - index * step
        drift = max(drift, float(np.abs(off_line).max()))
        moment += stride * float(np.sum(off_line * (index - (count - 1) / 2)))
    # Rounding makes long steps again and again; a lost sample makes one.
    if (0 < long_steps < max(3, count / 500) and not repeats) or drift > 2 * (step + rounding):
        return None
    if repeats and rounding > (last - first) / _FEWEST_TICKS_OF_A_FIT:
        return _rate_of_ticks(times[:])
    fitted = step + moment / (count * (count**2 - 1) / 12)
    return _Rate(1 / fitted, min(max(drift / (last - first), 1e-9), 1e-3))


def _rate_of_ticks(times: FloatArray) -> _Rate | None:
    """Of a clock that counts whole seconds, say. Its first and last are only partly filled."""
    ticks = np.flatnonzero(np.diff(times)) + 1
    if len(ticks) < 2:
        return None
    count = int(ticks[-1] - ticks[0])
    return _Rate(count / float(times[ticks[-1]] - times[ticks[0]]), min(1 / count, 1e-3))


def _uneven_rate(times: FloatArray) -> tuple[_Rate, tuple[int, ...]]:
    """A timestamp that jitters comes back to the line. After a gap, all later ones stay off it."""
    reach = max(min(_AROUND_A_GAP, len(times) // 16), 1)
    step = float(np.median(times[reach:] - times[:-reach])) / reach
    if step <= 0:
        raise FormatError(f"its time does not advance. {_way_out()}")
    off_line = times - np.arange(len(times)) * step
    jumps = np.diff(off_line)
    jitter = float(np.quantile(np.abs(jumps), 0.98))
    breaks = [0, len(times)]
    suspects = np.flatnonzero(jumps > max(1.5 * jitter, 0.5 * step)) + 1
    # The longest go first, so that no window reaches across a gap that outweighs its own.
    for index in suspects[np.argsort(-jumps[suspects - 1])][:_MOST_GAPS].tolist():
        place, jump = bisect.bisect(breaks, index), float(jumps[index - 1])
        before = off_line[max(index - reach, breaks[place - 1]) : index]
        after = off_line[index : min(index + reach, breaks[place])]
        is_lasting = abs(np.median(after) - np.median(before) - jump) < jump / 2 + jitter
        if is_lasting and after.min() - before.min() > max(0.6 * step, jump / 2):
            breaks.insert(place, index)
    if rate := _fitted(np.split(times, breaks[1:-1]), 2 * (step + jitter), step):
        return rate, tuple(breaks[1:-1])
    if jumps.min() < -4 * (step + jitter):
        raise FormatError(
            f"its time runs backwards after sample {jumps.argmin() + 1}. {_way_out()}"
        )
    raise FormatError(f"its samples are not evenly spaced in time. {_way_out()}")


def _fitted(stretches: list[FloatArray], slack: float, step: float) -> _Rate | None:
    """One rate for all stretches. Only a few late timestamps may lie over `slack` from it."""
    counts = np.concatenate([np.arange(len(part)) - (len(part) - 1) / 2 for part in stretches])
    centred = np.concatenate([part - part.mean() for part in stretches])
    fitted = float(counts @ centred / (counts @ counts + 1e-30))
    off_line = np.abs(centred - counts * fitted)
    # A scheduler's delays are longer than a step, but leave no drift.
    usual, span = float(np.quantile(off_line, 0.95)), fitted * max(map(len, stretches))
    is_sawtooth = usual < _AROUND_A_GAP * step / 4 and _has_no_drift(
        centred - counts * fitted, step
    )
    if fitted <= 0 or (usual > slack and not is_sawtooth):
        return None
    # The few late ones tilt the line too.
    scatter = max(usual, math.sqrt(np.mean(np.square(off_line))))
    return _Rate(1 / fitted, min(max(scatter / span, 1e-9), 1e-3))


def _has_no_drift(off_line: FloatArray, step: float) -> bool:
    """Where rows come in bursts, each burst's earliest lies on the line."""
    parts = np.array_split(off_line, max(len(off_line) // (2 * _AROUND_A_GAP), 1))
    return len(parts) > 3 and float(np.ptp([part.min() for part in parts[:-1]])) < 4 * step


def _rounding(times: FloatArray) -> float:
    """The coarsest decimal step, or float spacing, that all `times` are multiples of."""
    spacing = float(np.spacing(np.abs(times).max()))
    for digits in range(10):
        scaled = times.astype(np.float64) * 10**digits
        if np.abs(scaled - scaled.round()).max() < 1e-3:
            return max(10.0**-digits, spacing)
    return spacing


def roundest(value: float, *, doubt: float) -> float:
    """The number with the fewest digits within a share `doubt` of `value`."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 13))
    return next(rounded for rounded in candidates if abs(rounded - value) <= doubt * value)


def rate_of_step(written: str) -> float:
    """For a step with few digits. Converters run at round rates, or at powers of two."""
    step = Decimal(written)
    rate = 1 / float(step)
    doubt = 0.5 * 10.0 ** int(step.as_tuple().exponent) * rate
    binary = [tens * 2.0 ** round(math.log2(rate / tens)) for tens in (1, 10, 100, 1000)]
    usual = (rate if doubt > 0.05 else roundest(rate, doubt=doubt), *binary)
    is_round = usual[0] == float(f"{usual[0]:.2g}") or doubt > 0.05
    return (
        usual[0] if is_round else next((r for r in binary if abs(r / rate - 1) <= doubt), usual[0])
    )


def _way_out() -> str:
    return (
        f"Correct its times, or pass {option('ignore_time')} and {option('rate')} to take its "
        "rows as even."
    )
