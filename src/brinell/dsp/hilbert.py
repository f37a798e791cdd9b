"""The analytic signal, and the Hilbert spectrum of a mode."""

import numpy as np
from scipy import fft

from brinell._support.arrays import ComplexArray, FloatArray


def analytic(signal: FloatArray) -> ComplexArray:
    """`signal` (..., samples) plus j times its Hilbert transform, in the same precision."""
    samples = signal.shape[-1]
    spectrum = fft.rfft(signal)
    spectrum[..., 1 : (samples + 1) // 2] *= 2
    result: ComplexArray = fft.ifft(spectrum, samples)
    return result


def hilbert_spectrum(modes: FloatArray, *, size: int = 64) -> FloatArray:
    """Each mode's instantaneous amplitude, laid out by instantaneous frequency and time.

    `modes` is (..., samples) and the result (..., frequency, time), `size` each way. Frequency
    runs logarithmically, as modes do, from one cycle in the signal to half the sample rate.
    A column holds the mean amplitude over its samples, spread over the rows that they fall in.
    """
    samples = modes.shape[-1]
    signal = analytic(modes.reshape(-1, samples))
    turn = np.abs(np.angle(signal[:, 1:] * signal[:, :-1].conj()))
    cycles = np.concatenate([turn[:, :1], turn], axis=1) * (samples / (2 * np.pi))
    height = np.log(np.maximum(cycles, 1)) / np.log(samples / 2)
    rows = np.minimum(height * size, size - 1).astype(np.intp)
    columns = np.arange(samples) * size // samples
    cells = (np.arange(len(signal))[:, None] * size + rows) * size + columns
    weights = np.abs(signal) / np.bincount(columns)[columns]
    sums = np.bincount(cells.ravel(), weights.ravel(), minlength=len(signal) * size**2)
    return sums.astype(modes.dtype).reshape(*modes.shape[:-1], size, size)
