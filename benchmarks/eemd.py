"""EEMD on one thread beside PyEMD and pyemd-rs: 100 trials, 5 IMFs, 10 sifts.

To try it with AVX2 only, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES=+avx2,+fma.
"""

from functools import partial

import numpy as np
import pyemd_rs
from PyEMD import EEMD, EMD
from timing import in_turns, row

from brinell import dsp
from brinell._support.arrays import FloatArray


def pyemd(signal: FloatArray, trials: int, *, sifts: int | None = 10) -> FloatArray:
    rule = {"FIXE": sifts} if sifts else {"svar_thr": 0, "std_thr": 0, "energy_ratio_thr": 1e-4}
    emd = EMD(MAX_ITERATION=101, **rule)
    # PyEMD's noise is a share of the signal's range, and ours of its deviation.
    width = 0.2 * signal.std() / np.ptp(signal)
    return EEMD(trials, width, emd, parallel=False).eemd(signal, max_imf=5)[:5]


def rust(signal: FloatArray, trials: int) -> None:
    """pyemd-rs has no EEMD, so this is its EMD of each trial, held to ten sifts."""
    never = {"svar_thresh": 0.0, "energy_ratio_thresh": 0.0, "std_thresh": 0.0}
    for noise in np.random.default_rng(0).normal(0, 0.2 * signal.std(), (trials, len(signal))):
        pyemd_rs.emd(signal + noise, max_imf=5, max_iteration=11, **never)


def main() -> None:
    row("samples", "Brinell, ms", "PyEMD, ms", "pyemd-rs, ms", "times PyEMD", "times pyemd-rs")
    for samples in (256, 700, 1024, 4096, 16_384, 70_000):
        time = np.arange(samples)
        signal = np.sin(0.05 * time) + 0.4 * np.sin(0.7 * time)
        # The peers' time is in proportion to the trials, so they run a tenth or fewer.
        trials = 10 if samples <= 4096 else 2
        theirs = (partial(peer, signal, trials) for peer in (pyemd, rust))
        ours, *peers = in_turns(partial(dsp.eemd, signal, threads=1), *theirs, warm=samples == 256)
        peers = [seconds * 100 / trials for seconds in peers]
        times = (f"{1000 * seconds:.1f}" for seconds in (ours, *peers))
        row(samples, *times, *(f"{peer / ours:.0f}" for peer in peers))


if __name__ == "__main__":
    main()
