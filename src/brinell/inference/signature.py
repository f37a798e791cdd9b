"""A window's coarse spectrum, by which a model knows its training data."""

from functools import cache

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from brinell._support.arrays import FloatArray
from brinell._support.settings import Settings
from brinell.frontends import Batch, Inputs


class Signature(Settings):
    """A window's power in equal `bands`, down to the share `floor` of the highest."""

    bands: PositiveInt = 32
    floor: PositiveFloat = 1e-6

    def of(self, batch: Batch, inputs: Inputs) -> FloatArray:
        """(windows, channels * bands), in dB."""
        from scipy.fft import rfft

        parts = []
        for stream in inputs.waves:
            windows = batch[stream.kind]
            centred = windows - windows.mean(axis=-1, keepdims=True)
            centred *= _taper(stream.samples)
            lines = np.square(np.abs(rfft(centred))[..., 1:], dtype=np.float64)
            edges = np.arange(self.bands) * lines.shape[-1] // self.bands
            bands = np.add.reduceat(lines, edges, axis=-1) / stream.samples**2
            floor = bands.max(axis=-1, keepdims=True) * self.floor + 1e-60
            parts.append(10 * np.log10(bands + floor).reshape(len(windows), -1))
        return np.concatenate(parts, axis=1)


@cache
def _taper(samples: int) -> FloatArray:
    return np.hanning(samples).astype(np.float32)
