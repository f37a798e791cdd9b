"""From time to shaft angle, where a fault repeats evenly whatever the speed does."""

import numpy as np

from brinell._support.arrays import FloatArray


def revolutions(rpm: FloatArray, *, rate: float) -> FloatArray:
    """How far the shaft has turned at each sample of `rpm`, which is sampled at `rate` Hz."""
    turned: FloatArray = (np.cumsum(rpm, dtype=np.float64) - rpm / 2 - rpm[0] / 2) / (60 * rate)
    return turned


def by_angle(signal: FloatArray, *, turned: FloatArray, per_revolution: float) -> FloatArray:
    """`signal` (..., samples), taken at `turned` revolutions, at even steps of angle.

    Interpolation is linear, which suits envelopes: they are sampled far faster than they change.
    """
    angles = np.arange(int((turned[-1] - turned[0]) * per_revolution)) / per_revolution + turned[0]
    position = np.interp(angles, turned, np.arange(len(turned)))
    before = np.minimum(position.astype(np.intp), len(turned) - 2)
    share = (position - before).astype(signal.dtype)
    even: FloatArray = signal[..., before] * (1 - share) + signal[..., before + 1] * share
    return even
