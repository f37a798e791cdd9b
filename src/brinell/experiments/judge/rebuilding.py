"""Simulates machines, trains the ensemble on them, and writes its weights."""

from functools import partial
from pathlib import Path

import numpy as np

from brinell._support.files import atomic
from brinell._support.progress import track
from brinell._support.workers import cores, in_workers
from brinell.experiments.judge.examples import simulate
from brinell.experiments.judge.fitting import fit_member

_MACHINES, _EPOCHS, _MEMBERS = 120_000, 12, 4


def rebuild(folder: Path, *, machines: int = _MACHINES, epochs: int = _EPOCHS, out: Path) -> None:
    """The simulated machines are kept in `folder`, so that the same call resumes."""
    shards = simulate(folder, count=machines)
    fit = partial(fit_member, shards=shards, epochs=epochs)
    fitted = in_workers(fit, range(_MEMBERS), workers=min(cores(), _MEMBERS))
    members = list(track(fitted, "Training", total=_MEMBERS))
    stacked = {name: np.array([m[name] for m in members], np.float16) for name in members[0]}
    with atomic(out) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **stacked)
