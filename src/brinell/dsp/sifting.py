"""The compiled heart of EEMD: empirical mode decomposition, eight samples at a time.

Each sift fits natural cubic splines through the maxima and through the minima, and subtracts
their mean. Both ends are knots too, at the end sample or the nearest extremum, whichever lies
further out. The knots of both splines lie in one list, so that one system gives all their bends.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from brinell._support.arrays import FloatArray
from brinell.dsp.lanes import LANES, full, load, pattern, shuffled, store, total, where

Lanes = Any
# Three arrays with a value for each knot. As a system they are each row's factor for the knot
# before, its factor for the knot after, and its right side. The diagonal is one.
Triple = tuple[FloatArray, FloatArray, FloatArray]
# Each array begins and ends with spare room, so that no loop needs a special case for its ends.
_FIRST = LANES
_ROOM = 6 * LANES

# Tables with a row for each pattern of extrema among eight samples.
_IS_EXTREMUM = np.arange(1 << LANES)[:, None] >> np.arange(LANES) & 1
_EXTREMA_FIRST = np.argsort(1 - _IS_EXTREMUM, axis=1, kind="stable").astype(np.uint8)
_PLACES = _EXTREMA_FIRST.astype(np.float32)
_EXTREMA_SO_FAR = (_IS_EXTREMUM.cumsum(axis=1) % LANES).astype(np.uint8)
_EXTREMA = _IS_EXTREMUM.sum(axis=1)

_inlined = numba.njit(forceinline=True, error_model="numpy")


@_inlined
def _gather_knots(
    mode: FloatArray, samples: int, side: float, knots: Any, patterns: Any, first: int
) -> int:
    """Lists the upper knots from `first` on, or for a `side` of -1 the lower. Gives their end."""
    times, values = knots
    end, time = first + 1, full(0.0)
    for block in range(len(patterns)):
        at = _FIRST + block * LANES
        before, here, after = load(mode, at - 1), load(mode, at), load(mode, at + 1)
        is_knot = (
            (here > before) & (here >= after) if side > 0 else (before > here) & (after >= here)
        )
        patterns[block] = found = pattern(is_knot)
        store(times, end, time + load(_PLACES, found * LANES))
        store(values, end, shuffled(here, _EXTREMA_FIRST, found))
        end, time = end + _EXTREMA[found], time + LANES
    left, right = mode[_FIRST], mode[_FIRST + samples - 1]
    if end > first + 1:
        left = values[first + 1] if side * (values[first + 1] - left) > 0 else left
        right = values[end - 1] if side * (values[end - 1] - right) > 0 else right
    times[first], values[first], times[end], values[end] = 0, left, samples - 1, right
    store(times, end + 1, full(0.0))
    store(values, end + 1, full(0.0))
    return end + 1


@_inlined
def _set_up(knots: Any, end: int, samples: int, system: Triple) -> None:
    """The equations for each knot's bend, which is a sixth of its curvature. An end's is zero."""
    times, values = knots
    for at in range(_FIRST, end, LANES):
        time, value = load(times, at), load(values, at)
        left, right = time - load(times, at - 1), load(times, at + 1) - time
        turn = (load(values, at + 1) - value) * left - (value - load(values, at - 1)) * right
        is_inner = (time > 0.0) & (full(samples - 1) > time)
        area = left * right
        inverse = where(is_inner, 0.5 / ((left + right) * area), 0.0)
        store(system[0], at, left * area * inverse)
        store(system[1], at, right * area * inverse)
        store(system[2], at, turn * inverse)


@_inlined
def _reduced_side(system: Triple, at: int, step: int) -> Lanes:
    befores, afters, sides = system
    before, after = load(befores, at), load(afters, at)
    return load(sides, at) - before * load(sides, at - step) - after * load(sides, at + step)


@_inlined
def _reduce(system: Triple, end: int, step: int, reduced: Triple) -> None:
    """A round of cyclic reduction: rows that tied knots `step` apart tie those twice as far."""
    befores, afters, _ = system
    for at in range(_FIRST, end, LANES):
        before, after = load(befores, at), load(afters, at)
        inverse = 1.0 / (1.0 - before * load(afters, at - step) - after * load(befores, at + step))
        negative, side = -1.0 * inverse, _reduced_side(system, at, step)
        tied = before * load(befores, at - step), after * load(afters, at + step)
        store(reduced[0], at, tied[0] * negative)
        store(reduced[1], at, tied[1] * negative)
        store(reduced[2], at, side * inverse)


@_inlined
def _solve(system: Triple, end: int, spare: Triple) -> FloatArray:
    """Each round squares the ties. After three their products are lost in float32's rounding."""
    _reduce(system, end, 1, spare)
    _reduce(spare, end, 2, system)
    _reduce(system, end, 4, spare)
    bends = system[2]
    for at in range(_FIRST, end, LANES):
        store(bends, at, _reduced_side(spare, at, 8))
    return bends


@_inlined
def _fit_cubics(knots: Any, end: int, bends: FloatArray, cubics: Triple) -> None:
    """The factors of the distance from each knot, and of its square and its cube."""
    times, values = knots
    for at in range(_FIRST, end, LANES):
        length = load(times, at + 1) - load(times, at)
        bend, next_bend = load(bends, at), load(bends, at + 1)
        inverse = where(length > 0.0, 1.0 / length, 0.0)
        slope = (load(values, at + 1) - load(values, at)) * inverse
        store(cubics[0], at, slope - length * (bend + bend + next_bend))
        store(cubics[1], at, 3.0 * bend)
        store(cubics[2], at, (next_bend - bend) * inverse)


@_inlined
def _envelope(knots: Any, cubics: Triple, knot: int, found: int, time: Lanes) -> Lanes:
    """At eight samples after this `knot`, among which lie the extrema of the pattern `found`."""
    distance = time - shuffled(load(knots[0], knot), _EXTREMA_SO_FAR, found)
    height = shuffled(load(cubics[2], knot), _EXTREMA_SO_FAR, found)
    height = height * distance + shuffled(load(cubics[1], knot), _EXTREMA_SO_FAR, found)
    height = height * distance + shuffled(load(cubics[0], knot), _EXTREMA_SO_FAR, found)
    return height * distance + shuffled(load(knots[1], knot), _EXTREMA_SO_FAR, found)


@_inlined
def _subtract_mean(
    mode: FloatArray,
    samples: int,
    knots: Any,
    cubics: Triple,
    patterns: Any,
    lower: int,
    tolerance: float,
) -> bool:
    """Returns whether the envelopes' mean had less than `tolerance` of the mode's energy."""
    tops, bottoms = patterns
    upper, time = _FIRST, load(_PLACES, 0)
    change = energy = full(0.0)
    for block in range(len(tops)):
        at, top, bottom = _FIRST + block * LANES, tops[block], bottoms[block]
        here = load(mode, at)
        mean = 0.5 * (
            _envelope(knots, cubics, upper, top, time)
            + _envelope(knots, cubics, lower, bottom, time)
        )
        store(mode, at, here - mean)
        if tolerance:
            is_sample = full(samples) > time
            change = where(is_sample, change + mean * mean, change)
            energy = where(is_sample, energy + here * here, energy)
        upper, lower, time = upper + _EXTREMA[top], lower + _EXTREMA[bottom], time + LANES
    return bool(total(change) < tolerance * total(energy))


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
    """(imfs, samples): the IMFs of `row` plus each of the `noises`, summed over those.

    A trial sifts `sifts` times, or until a sift changes less than `tolerance` of its energy.
    One with fewer than three extrema left has no further IMFs.
    """
    samples = len(row)
    blocks = -(-samples // LANES)
    memory = np.zeros((10, blocks * LANES + _ROOM), np.float32)
    mode, residue, knots = memory[0], memory[1], (memory[2], memory[3])
    system, spare = (memory[4], memory[5], memory[6]), (memory[7], memory[8], memory[9])
    patterns = np.empty(blocks, np.uint8), np.empty(blocks, np.uint8)
    # No comparison with NaN holds, so neither end sample counts as an extremum.
    mode.fill(np.nan)
    sifted = mode[_FIRST : _FIRST + samples]
    result = np.zeros((imfs, samples), np.float32)
    for trial in range(len(noises)):
        for i in range(samples):
            sifted[i] = residue[i] = row[i] + noises[trial, i]
        for imf in range(imfs):
            has_mode = False
            for _ in range(sifts):
                lower = _gather_knots(mode, samples, 1.0, knots, patterns[0], _FIRST)
                end = _gather_knots(mode, samples, -1.0, knots, patterns[1], lower)
                if end - _FIRST - 4 < 3:
                    break
                has_mode = True
                _set_up(knots, end, samples, system)
                _fit_cubics(knots, end, _solve(system, end, spare), spare)
                if _subtract_mean(mode, samples, knots, spare, patterns, lower, tolerance):
                    break
            if not has_mode:
                break
            for i in range(samples):
                result[imf, i] += sifted[i]
                sifted[i] = residue[i] = residue[i] - sifted[i]
    return result
