"""Simulates machines, trains the ensemble on them, and writes its weights."""

from functools import partial
from pathlib import Path

import numpy as np

from brinell._support.files import atomic
from brinell._support.progress import track
from brinell._support.workers import cores, in_workers
from brinell.experiments.judge.examples import simulate
from brinell.experiments.judge.fitting import fit_member
from brinell.experiments.judge.lesson import Lesson


def rebuild(lesson: Lesson, folder: Path, *, out: Path, cluster: str | None = None) -> None:
    """The simulated machines are kept in `folder`, so that the same call resumes."""
    fit = partial(fit_member, lesson=lesson, shards=simulate(lesson, folder, cluster))
    fitted = in_workers(fit, range(lesson.members), workers=min(cores(), lesson.members))
    members = list(track(fitted, "Training", total=lesson.members))
    stacked = {name: np.array([m[name] for m in members], np.float16) for name in members[0]}
    with atomic(out) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **stacked)
