"""Ensemble empirical mode decomposition (Wu and Huang, 2009)."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike

from brinell._support.arrays import FloatArray
from brinell.dsp.sifting import summed_modes
from brinell.errors import BrinellError

STOPPING_TOLERANCE = 1e-4
MOST_SIFTS = 100
MOST_SAMPLES = 1 << 20
_TRIALS_A_TASK = 25


def eemd(
    signal: ArrayLike,
    *,
    trials: int = 100,
    noise: float = 0.2,
    imfs: int = 5,
    sifts: int | None = 10,
    seed: int = 0,
    threads: int | None = None,
) -> FloatArray:
    """The first `imfs` intrinsic mode functions, fastest first, as a mean over noisy `trials`.

    `signal` is (..., samples) and the result (..., imfs, samples), in float32. What the IMFs
    leave of the signal is its residue. `noise` is a share of each row's standard deviation.
    With `sifts=None`, sifting stops when it changes under 1e-4 of an IMF's energy, or at 100.
    The result does not depend on `threads`, which is by default NUMBA_NUM_THREADS.

    >>> eemd(np.random.default_rng(0).normal(size=(3, 512)), trials=20).shape
    (3, 5, 512)
    """
    array = np.atleast_1d(np.asarray(signal, dtype=np.float64))
    _check(array, trials=trials, noise=noise, imfs=imfs, sifts=sifts)
    samples = array.shape[-1]
    rows = array.reshape(-1, samples)
    centred = rows - rows.mean(axis=1, keepdims=True)
    spread = centred.std(axis=1, keepdims=True)
    scaled = (centred / np.where(spread > 0, spread, 1)).astype(np.float32)
    noises = np.float32(noise) * trial_noise(trials, samples, seed=seed)
    rule = (MOST_SIFTS, STOPPING_TOLERANCE) if sifts is None else (int(sifts), 0.0)

    def group_sum(task: tuple[int, int]) -> Any:
        row, first = task
        return summed_modes(scaled[row], noises[first : first + _TRIALS_A_TASK], int(imfs), *rule)

    tasks = list(itertools.product(range(len(rows)), range(0, trials, _TRIALS_A_TASK)))
    result = np.zeros((len(rows), imfs, samples), np.float32)
    # Asking Numba for its threads would start its OpenMP, which resets PyTorch's number of them.
    workers = min(threads or numba.config.NUMBA_NUM_THREADS, len(tasks))  # type: ignore[attr-defined]
    with ThreadPoolExecutor(max(workers, 1)) as pool:
        # The sums are added in the tasks' order, whichever thread finishes first.
        sums = (pool.map if workers > 1 else map)(group_sum, tasks)
        for (row, _), part in zip(tasks, sums, strict=True):
            result[row] += part
    result *= (spread / trials)[..., None]
    return result.reshape(*array.shape[:-1], imfs, samples)


def trial_noise(trials: int, samples: int, *, seed: int) -> FloatArray:
    """The unit noise that `eemd` adds. It is the same for every row of a batch."""
    return np.random.default_rng(seed).standard_normal((trials, samples), dtype=np.float32)


def _check(array: FloatArray, *, trials: int, noise: float, imfs: int, sifts: int | None) -> None:
    if not 4 <= array.shape[-1] <= MOST_SAMPLES:
        raise BrinellError(
            f"eemd takes 4 to {MOST_SAMPLES} samples on the last axis, not {array.shape[-1]}."
        )
    if not np.isfinite(array).all():
        raise BrinellError("eemd: the signal holds NaN or infinite values.")
    if min(trials, imfs, 1 if sifts is None else sifts) < 1 or not 0 <= noise < np.inf:
        raise BrinellError("eemd: trials, imfs and sifts must be at least 1, and noise at least 0.")
