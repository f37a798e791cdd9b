"""MTFL-Net's front end for motor current: EEMD, then a Hilbert spectrum of each IMF."""

import numpy as np
from pydantic import Field

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell._support.settings import Settings
from brinell.frontends import Batch
from brinell.frontends.cache import Bytes, cached_rows

# Raise this when the same settings come to give other maps, so that the cache is not reused.
_ALGORITHM = 2
_ROWS_AT_ONCE = 64


class HilbertHuang(Settings):
    """`sifts` of None is the paper's stopping rule."""

    trials: int = Field(default=100, ge=1, le=10_000)
    noise: float = Field(default=0.2, ge=0)
    imfs: int = Field(default=5, ge=1, le=16)
    sifts: int | None = Field(default=None, ge=1, le=1000)
    size: int = Field(default=64, ge=32, le=256)
    range_db: float = Field(default=60.0, gt=0)

    def maps(self, windows: FloatArray, *, cached: bool = False) -> FloatArray:
        """(..., samples) to (..., imfs, frequency, time), from 0 (`range_db` down) to 1."""
        rows = windows.reshape(-1, windows.shape[-1])
        shape = (self.imfs, self.size, self.size)
        key = f"hilbert-huang {_ALGORITHM} {self.model_dump_json()}"
        levels = (
            cached_rows(self._levels, rows, key=key, shape=shape) if cached else self._levels(rows)
        )
        return levels.reshape(*windows.shape[:-1], *shape) / np.float32(255)

    def _levels(self, rows: FloatArray) -> Bytes:
        """In 256 steps, whether cached or not, so that training and deployment see the same."""
        levels = np.zeros((len(rows), self.imfs, self.size, self.size), np.uint8)
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[first : first + _ROWS_AT_ONCE]
            imfs = dsp.eemd(
                some, trials=self.trials, noise=self.noise, imfs=self.imfs, sifts=self.sifts
            )
            peak = np.maximum(np.sqrt(2) * some.std(axis=-1), 1e-30)[:, None, None]
            relative = dsp.hilbert_spectrum(imfs / peak, size=self.size).ravel()
            # Most cells of a Hilbert spectrum are empty.
            filled = np.flatnonzero(relative > 0)
            height = 1 + 20 * np.log10(relative[filled]) / self.range_db
            levels[first : first + _ROWS_AT_ONCE].flat[filled] = np.rint(255 * height.clip(0, 1))
        return levels


def prepared(batch: Batch, hilbert: HilbertHuang | None, *, cached: bool = False) -> Batch:
    """Raw windows as a network or a model file takes them."""
    if hilbert is None:
        return batch
    return {**batch, "current": hilbert.maps(batch["current"], cached=cached)}
