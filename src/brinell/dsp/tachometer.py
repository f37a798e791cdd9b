"""Shaft speed from a tachometer's pulse train."""

from collections.abc import Iterable

import numpy as np

from brinell._support.arrays import FloatArray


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
