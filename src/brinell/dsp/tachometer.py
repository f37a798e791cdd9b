"""Shaft speed from a tachometer's pulse train."""

from collections.abc import Iterable

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray

_NEIGHBOURS = 5
# An interval this many times as long as the shorter of those beside it is a stop.
_STOP = 3.0


def pulse_times(
    blocks: Iterable[FloatArray], *, rate: float, low: float, high: float
) -> FloatArray:
    """Seconds at which a signal, given in consecutive `blocks`, rises through `high`.

    It must fall below `low` between two pulses, so that a noisy edge counts once.
    """
    found, offset = [], 0
    last_sample, was_high = np.float32(high), True
    for block in blocks:
        decided = np.flatnonzero((block >= high) | (block <= low))
        is_high = np.r_[was_high, block[decided] >= high]
        edges = decided[is_high[1:] & ~is_high[:-1]]
        before = np.where(edges > 0, block[edges - 1], last_sample)
        found.append(offset + edges - (block[edges] - high) / (block[edges] - before))
        offset, last_sample, was_high = offset + len(block), block[-1], bool(is_high[-1])
    seconds: FloatArray = np.concatenate(found) / rate
    return seconds


def rpm_of_pulses(times: FloatArray, *, pulses_per_rev: float) -> tuple[FloatArray, FloatArray]:
    """The middle, in seconds, and the rpm of each revolution that starts at a pulse.

    Whole revolutions cancel the uneven spacing of an encoder's marks.
    """
    span = min(max(round(pulses_per_rev), 1), len(times) - 1)
    seconds = times[span:] - times[:-span]
    return times[:-span] + seconds / 2, 60 * span / pulses_per_rev / seconds


def mended_pulses(times: FloatArray) -> tuple[FloatArray, int, int]:
    """The pulses of a shaft that does not jerk; and how many were put in, and how many taken out.

    A gap is bridged only where the pulses on both sides keep one pace, as they do not at a stop.
    """
    if len(times) < 2 * _NEIGHBOURS:
        return times, 0, 0
    steps, usual = np.diff(times), _usual_steps(times)[0]
    # Of the two intervals around a stray pulse, the first stands for both.
    is_split = np.abs((steps[:-1] + steps[1:]) / usual[:-1] - 1) < 0.15
    is_split[1:] &= ~is_split[:-1]
    kept = np.delete(times, np.flatnonzero(is_split) + 1)
    usual, is_even = _usual_steps(kept)
    ratios = np.diff(kept) / usual
    is_whole = np.abs(ratios - np.rint(ratios)) < np.minimum(0.12 * ratios, 0.5)
    is_whole &= np.r_[True, is_whole[:-1]] & np.r_[is_whole[1:], True]
    counts = np.where(is_whole & is_even & (ratios < 50), np.rint(ratios).clip(1), 1)
    numbers = np.r_[0, np.cumsum(counts)]
    bridged: FloatArray = np.interp(np.arange(numbers[-1] + 1), numbers, kept)
    return bridged, len(bridged) - len(kept), len(times) - len(kept)


def _usual_steps(times: FloatArray) -> tuple[FloatArray, BoolArray]:
    """The interval that those around each one suggest, and whether they agree on it."""
    padded = np.pad(np.diff(times), _NEIGHBOURS, mode="reflect")
    around = np.sort(np.lib.stride_tricks.sliding_window_view(padded, 2 * _NEIGHBOURS + 1))
    # Missed pulses only lengthen intervals, so the shorter ones are the more trustworthy.
    usual = around[:, _NEIGHBOURS - 1]
    is_even: BoolArray = around[:, _NEIGHBOURS + 1] < 1.3 * around[:, 2]
    return usual, is_even


def is_pulsing(times: FloatArray, *, at: FloatArray) -> BoolArray:
    """Whether the shaft turns `at` each of these seconds, by pulses at `times`."""
    steps = np.diff(np.r_[min(at[0], times[0]), times, max(at[-1], times[-1])])
    beside = np.r_[np.inf, np.inf, steps[1:-1], np.inf, np.inf]
    is_turning: BoolArray = (steps < _STOP * np.minimum(beside[:-2], beside[2:]))[
        np.searchsorted(times, at)
    ]
    return is_turning
