"""From time to shaft angle, where a fault repeats evenly whatever the speed does."""

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray


def revolutions(rpm: FloatArray, *, rate: float) -> FloatArray:
    """How far the shaft has turned at each sample of `rpm`, which is sampled at `rate` Hz."""
    turned: FloatArray = (np.cumsum(rpm, dtype=np.float64) - rpm / 2 - rpm[0] / 2) / (60 * rate)
    return turned


def runs(flags: BoolArray) -> list[tuple[int, int]]:
    """Where each run of true `flags` starts, and where it has ended."""
    edges = np.flatnonzero(np.diff(np.r_[False, flags, False])).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def by_angle(signal: FloatArray, *, turned: FloatArray, per_revolution: float) -> FloatArray:
    """`signal` (..., samples), taken at `turned` revolutions, at even steps of angle.

    Interpolation is linear, which suits envelopes: they are sampled far faster than they change.
    """
    angles = np.arange(int((turned[-1] - turned[0]) * per_revolution)) / per_revolution + turned[0]
    return at_positions(signal, np.interp(angles, turned, np.arange(len(turned))))


def at_positions(signal: FloatArray, positions: FloatArray) -> FloatArray:
    """`signal` (..., samples) at fractional samples, by linear interpolation."""
    before = positions.astype(np.intp).clip(0, signal.shape[-1] - 2)
    left = signal.take(before, axis=-1)
    between: FloatArray = signal[..., 1:].take(before, axis=-1)
    between -= left
    between *= (positions - before).astype(signal.dtype)
    between += left
    return between
