"""EEMD as plainly as SciPy allows: the reference for the compiled one."""

import numpy as np
from scipy.interpolate import CubicSpline


def envelope(signal, knots, outermost):
    nearest = signal[knots[[0, -1]]] if len(knots) else signal[[0, -1]]
    first, last = outermost(signal[[0, -1]], nearest)
    times, values = np.r_[0, knots, len(signal) - 1], np.r_[first, signal[knots], last]
    return CubicSpline(times, values, bc_type="natural")(np.arange(len(signal)))


def extrema(signal):
    before, here, after = signal[:-2], signal[1:-1], signal[2:]
    tops, bottoms = (here > before) & (here >= after), (here < before) & (here <= after)
    return np.flatnonzero(tops) + 1, np.flatnonzero(bottoms) + 1


def emd(signal, imfs, sifts):
    modes = np.zeros((imfs, len(signal)))
    for imf in range(imfs):
        mode = signal - modes.sum(axis=0)
        for _ in range(sifts or 100):
            tops, bottoms = extrema(mode)
            if len(tops) + len(bottoms) < 3:
                break
            mean = (envelope(mode, tops, np.maximum) + envelope(mode, bottoms, np.minimum)) / 2
            has_settled = sifts is None and mean @ mean < 1e-4 * (mode @ mode)
            modes[imf] = mode = mode - mean
            if has_settled:
                break
    return modes


def eemd(signal, noises, imfs, sifts):
    centred = signal - signal.mean()
    return np.mean([emd(centred + signal.std() * noise, imfs, sifts) for noise in noises], axis=0)
