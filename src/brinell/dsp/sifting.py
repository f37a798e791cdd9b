"""The compiled heart of EEMD: empirical mode decomposition of 32 trials at once.

Each sift fits natural cubic splines through the maxima and through the minima, and subtracts
their mean. Both ends are knots too, at the end sample or the nearest extremum, whichever lies
further out. The splines' tridiagonal systems are eliminated in one sweep forward over the samples,
and solved and evaluated in one sweep back. Every lane runs every step; masks replace branches.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from brinell._support.arrays import FloatArray
from brinell.dsp.lanes import LANES, any_lane, full, load, store, total, where

Lanes = Any
# What the forward sweep leaves at each knot, about the segment that ends there.
_LENGTH, _SLOPE, _FACTOR, _OFFSET, _FIELDS = 0, 1, 2, 3, 4
_CACHE_LINE = 64


@numba.njit(forceinline=True)
def _extrema(before: Lanes, here: Lanes, after: Lanes) -> tuple[Lanes, Lanes]:
    return (here > before) & (here >= after), (before > here) & (after >= here)


@numba.njit(forceinline=True)
def _pick(mask: Lanes, yes: Any, no: Any) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    return (
        where(mask, yes[0], no[0]),
        where(mask, yes[1], no[1]),
        where(mask, yes[2], no[2]),
        where(mask, yes[3], no[3]),
    )


@numba.njit(forceinline=True)
def _eliminate(knot: Any, time: Lanes, value: Lanes) -> tuple[Any, Any]:
    """From one knot to the next: the new knot's state, and the segment between them.

    With m a sixth of the curvature, m[left] = offset - factor * m[right].
    """
    last_time, last_value, diagonal, right_side = knot
    length = time - last_time
    slope = (value - last_value) / length
    twice = length + length
    inverse = 1.0 / (diagonal + twice)
    offset = (slope - right_side) * inverse
    state = (time, value, twice - length * length * inverse, slope + length * offset)
    return state, (length, slope, length * inverse, offset)


@numba.njit(forceinline=True)
def _substitute(segment: Any, value: Lanes, bend: Lanes) -> tuple[Any, Lanes]:
    """The cubic in the distance left of a knot, and the m of the knot before it."""
    length, slope, factor, offset = segment
    left = offset - factor * bend
    return (value, slope + length * (bend + bend + left), 3.0 * bend, (left - bend) / length), left


@numba.njit(forceinline=True)
def _evaluate(cubic: Any, distance: Lanes) -> Lanes:
    return cubic[0] + distance * (distance * (cubic[2] + distance * cubic[3]) - cubic[1])


@numba.njit(forceinline=True)
def _left_ends(signal: FloatArray) -> tuple[Lanes, Lanes]:
    top = bottom = first = load(signal, 0)
    lacks_top = lacks_bottom = full(1.0)
    for i in range(1, len(signal) - 1):
        here = load(signal, i)
        is_top, is_bottom = _extrema(load(signal, i - 1), here, load(signal, i + 1))
        top = where(is_top & (lacks_top > 0.0) & (here > first), here, top)
        bottom = where(is_bottom & (lacks_bottom > 0.0) & (first > here), here, bottom)
        lacks_top, lacks_bottom = where(is_top, 0.0, lacks_top), where(is_bottom, 0.0, lacks_bottom)
        if not any_lane(lacks_top + lacks_bottom > 0.0):
            break
    return top, bottom


@numba.njit(forceinline=True)
def _sweep_forward(signal: FloatArray, segments: FloatArray) -> tuple[Any, Any, Lanes]:
    """The last knot of each envelope, and the number of extrema."""
    top, bottom = _left_ends(signal)
    zero = full(0.0)
    # An infinite diagonal makes the first knot's curvature zero: the natural end.
    upper, lower = (zero, top, full(np.inf), zero), (zero, bottom, full(np.inf), zero)
    before, here, time, count = load(signal, 0), load(signal, 1), zero, zero
    for i in range(1, len(signal) - 1):
        after, time = load(signal, i + 1), time + 1.0
        is_top, is_bottom = _extrema(before, here, after)
        # No sample is both a maximum and a minimum, so one elimination serves both envelopes.
        knot, (length, slope, factor, offset) = _eliminate(_pick(is_top, upper, lower), time, here)
        upper, lower = _pick(is_top, knot, upper), _pick(is_bottom, knot, lower)
        side = where(is_top, 1.0, where(is_bottom, -1.0, 0.0))
        count = count + side * side
        store(segments, _FIELDS * i + _LENGTH, side * length)
        store(segments, _FIELDS * i + _SLOPE, slope)
        store(segments, _FIELDS * i + _FACTOR, factor)
        store(segments, _FIELDS * i + _OFFSET, offset)
        before, here = here, after
    return upper, lower, count


@numba.njit(forceinline=True)
def _sweep_back(
    signal: FloatArray, segments: FloatArray, upper_knot: Any, lower_knot: Any, weight: Lanes
) -> tuple[Lanes, Lanes]:
    """Subtracts `weight` times the envelopes' sum. Returns its energy, and the signal's before."""
    last = len(signal) - 1
    end, zero = load(signal, last), full(0.0)
    top = where(upper_knot[1] > end, upper_knot[1], end)
    bottom = where(end > lower_knot[1], lower_knot[1], end)
    upper, upper_bend = _substitute(_eliminate(upper_knot, full(last), top)[1], top, zero)
    lower, lower_bend = _substitute(_eliminate(lower_knot, full(last), bottom)[1], bottom, zero)
    upper_distance = lower_distance = change = energy = zero
    for i in range(last, -1, -1):
        here = load(signal, i)
        mean = weight * (_evaluate(upper, upper_distance) + _evaluate(lower, lower_distance))
        store(signal, i, here - mean)
        change, energy = change + mean * mean, energy + here * here
        signed = load(segments, _FIELDS * i + _LENGTH)
        is_top, is_bottom = signed > 0.0, zero > signed
        segment = (
            where(is_top, signed, zero - signed),
            load(segments, _FIELDS * i + _SLOPE),
            load(segments, _FIELDS * i + _FACTOR),
            load(segments, _FIELDS * i + _OFFSET),
        )
        cubic, bend = _substitute(segment, here, where(is_top, upper_bend, lower_bend))
        upper, lower = _pick(is_top, cubic, upper), _pick(is_bottom, cubic, lower)
        upper_bend, lower_bend = where(is_top, bend, upper_bend), where(is_bottom, bend, lower_bend)
        upper_distance = where(is_top, 1.0, upper_distance + 1.0)
        lower_distance = where(is_bottom, 1.0, lower_distance + 1.0)
    return change, energy


def _kept_if_possible(function: Callable[..., FloatArray]) -> Callable[..., FloatArray]:
    """Compiles it. A service whose install and home are both read-only has nowhere to keep that."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


@_kept_if_possible
def summed_modes(
    row: FloatArray, noises: FloatArray, imfs: int, sifts: int, tolerance: float
) -> FloatArray:
    """(imfs, samples): the IMFs of `row` plus each of up to LANES `noises`, summed over those.

    A trial sifts `sifts` times, or until a sift changes less than `tolerance` of its energy.
    One with fewer than three extrema left has no further IMFs.
    """
    samples = len(row)
    memory = np.zeros((samples * (2 + _FIELDS) + 1) * LANES, np.float32)
    skip = -np.int64(memory.ctypes.data) % _CACHE_LINE // 4
    rows = memory[skip : skip + len(memory) - LANES].reshape(-1, LANES)
    residue, mode, segments = rows[:samples], rows[samples : 2 * samples], rows[2 * samples :]
    for i in range(samples):
        for trial in range(len(noises)):
            residue[i, trial] = row[i] + noises[trial, i]
        store(mode, i, load(residue, i))
    result = np.empty((imfs, samples), np.float32)
    for imf in range(imfs):
        weight = has_mode = full(0.5)
        for sift in range(sifts):
            upper, lower, count = _sweep_forward(mode, segments)
            weight = where(count >= 3.0, weight, 0.0)
            if sift == 0:
                has_mode = weight
            change, energy = _sweep_back(mode, segments, upper, lower, weight)
            weight = where(change >= tolerance * energy, weight, 0.0)
            if not any_lane(weight > 0.0):
                break
        for i in range(samples):
            found = where(has_mode > 0.0, load(mode, i), 0.0)
            result[imf, i] = total(found)
            rest = load(residue, i) - found
            store(residue, i, rest)
            store(mode, i, rest)
    return result
