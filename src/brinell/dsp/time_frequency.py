"""Wavelet packets and the short-time Fourier transform, also as filters for a network's graph."""

import numpy as np
import pywt

from brinell._support.arrays import FloatArray


def wavelet_packets(signal: FloatArray, *, levels: int = 3, wavelet: str = "db4") -> FloatArray:
    """The coefficients of 2**levels equal bands, lowest first, with the signal taken as periodic.

    `signal` is (..., samples) and the result (..., bands, samples / bands).

    >>> wavelet_packets(np.zeros(1024)).shape
    (8, 128)
    """
    tree = pywt.WaveletPacket(signal, wavelet, mode="periodization", maxlevel=levels, axis=-1)
    return np.stack([node.data for node in tree.get_level(levels, order="freq")], axis=-2)


def packet_filters(*, levels: int = 3, wavelet: str = "db4") -> tuple[FloatArray, int]:
    """`wavelet_packets` as one strided correlation: (bands, taps), and how far it starts early."""
    bands = 1 << levels
    middle = bands * pywt.Wavelet(wavelet).dec_len
    responses = wavelet_packets(np.eye(2 * middle), levels=levels, wavelet=wavelet)
    filters = responses[..., middle // bands].T
    used = np.flatnonzero(filters.any(axis=0))
    return filters[:, used[0] : used[-1] + 1], middle - int(used[0])


def stft_filters(segment: int, *, lines: int) -> FloatArray:
    """(2 * lines, segment): Hann-tapered cosines, then sines, from 0 to below half the rate.

    They are scaled so that white noise gives every line its own power.
    """
    taper = np.hanning(segment + 1)[:-1]
    angle = np.pi * np.outer(np.arange(lines), np.arange(segment)) / lines
    filters: FloatArray = np.r_[np.cos(angle), np.sin(angle)] * taper / np.linalg.norm(taper)
    return filters
