"""From a column of times, perhaps rounded, to a sample rate."""

import math
from dataclasses import replace

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.errors import option
from brinell.io.contents import Signal
from brinell.io.failures import FormatError
from brinell.io.naming import kind_of
from brinell.io.options import Reading
from brinell.recording import Samples

RATE_TOLERANCE = 0.005
# Below this, times without a unit are more likely milliseconds or a count than seconds.
_LOWEST_LIKELY_RATE = 100.0
_BLOCK = 1 << 16


def with_times(
    signals: list[Signal], times: Samples, *, seconds: float | None, options: Reading
) -> list[Signal]:
    """Gives `signals` the rate and start of `times`, whose unit is `seconds` long, if known."""
    if options.get("ignore_time") or len(times) < 2:
        return signals
    kinds = {options.get("kind") or kind_of(signal.name, signal.unit) for signal in signals}
    if kinds <= {"speed", "temperature"}:
        # These change slowly and are often logged unevenly, so interpolation loses nothing.
        return [on_even_grid(signal, times[:] * (seconds or 1.0)) for signal in signals]
    rate = _even_rate(times)
    if seconds is None:
        seconds = _implied_unit(rate, options.get("rate"))
        if seconds is None:
            return signals
    start = float(times[:1][0]) * seconds
    return [replace(s, rate=float(f"{rate / seconds:.12g}"), start=start) for s in signals]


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


def _implied_unit(steps_per_unit: float, given_rate: float | None) -> float | None:
    """The unit of bare times: whichever fits a given rate, else seconds if that is plausible."""
    for seconds in (1.0, 1e-3, 1e-6, 1e-9):
        if given_rate and math.isclose(
            steps_per_unit / seconds, given_rate, rel_tol=RATE_TOLERANCE
        ):
            return seconds
    return 1.0 if steps_per_unit >= _LOWEST_LIKELY_RATE else None


def _even_rate(times: Samples) -> float:
    count = len(times)
    first, last = float(times[:1][0]), float(times[-1:][0])
    if not math.isfinite(last - first):
        raise FormatError("its times hold NaN or infinite values. Correct them, or cut them out.")
    if last <= first:
        raise FormatError(f"its time does not advance. {_way_out()}")
    step = (last - first) / (count - 1)
    rounding = _rounding(times[-2000:])
    slack, stride = 1.5 * step + rounding, 1 if count <= _BLOCK else 61
    long_steps, first_long, repeats, drift, moment = 0, 0, 0, 0.0, 0.0
    for start in range(0, count - 1, _BLOCK):
        block = times[start : start + _BLOCK + 1].astype(np.float64, copy=False)
        steps = np.diff(block)
        shortest, longest = float(steps.min()), float(steps.max())
        if not 0 <= shortest <= longest <= slack:
            raise _gap(start + int(np.argmin((steps >= 0) & (steps <= slack))))
        if longest > 1.5 * step:
            long = steps > 1.5 * step
            first_long = first_long if long_steps else start + int(long.argmax())
            long_steps += int(long.sum())
        repeats += shortest == 0
        # With no gaps, some of the times show the line as well as all of them.
        index = np.arange(start, start + len(steps), stride)
        off_line = block[:-1:stride] - first - index * step
        drift = max(drift, float(np.abs(off_line).max()))
        moment += stride * float(np.sum(off_line * (index - (count - 1) / 2)))
    # Rounding makes long steps again and again; a lost sample makes one.
    if 0 < long_steps < max(3, count / 500) and not repeats:
        raise _gap(first_long)
    if drift > 2 * (step + rounding):
        raise FormatError(f"its samples are not evenly spaced in time. {_way_out()}")
    fitted = step + moment / (count * (count**2 - 1) / 12)
    return roundest(1 / fitted, doubt=min(max(drift / (last - first), 1e-9), 1e-3))


def _gap(index: int) -> FormatError:
    return FormatError(
        f"its time has a gap or runs backwards after sample {index + 1}. {_way_out()}"
    )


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


def _way_out() -> str:
    return (
        f"Split the file there, or pass {option('ignore_time')} and {option('rate')} to take its "
        "rows as even."
    )
