"""Simulated examples, in shards on disk so that the work resumes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from brinell._support.cluster import on_cluster
from brinell._support.files import atomic
from brinell._support.progress import track
from brinell._support.workers import cores, in_workers
from brinell.experiments.judge.lesson import Examples, Lesson
from brinell.simulation.hostile import crane_case, hostile_case

_SHARD = 500
# Tests and benchmarks draw their machines from other seeds.
_SEED = 1


def simulate(lesson: Lesson, folder: Path, cluster: str | None = None) -> list[Path]:
    """Writes the shards of examples that `folder` lacks, and returns them all."""
    shards = {
        range(first, first + _SHARD): folder / f"{first}.npz"
        for first in range(0, lesson.machines + lesson.cranes, _SHARD)
    }
    missing = [shard for shard in shards.items() if not shard[1].exists()]
    workers = max(min(cores(), len(missing)), 1)
    work = partial(_write_shard, lesson)
    written = (
        on_cluster(work, missing, cluster)
        if cluster
        else in_workers(work, missing, workers=workers)
    )
    for _ in track(written, "Simulating", total=len(missing)):
        pass
    return list(shards.values())


def read_examples(shards: Sequence[Path]) -> Examples:
    loaded = [dict(np.load(path)) for path in shards]
    return {key: np.concatenate([shard.pop(key) for shard in loaded]) for key in list(loaded[0])}


def _write_shard(lesson: Lesson, shard: tuple[range, Path]) -> None:
    numbers, path = shard
    simulated = hostile_case if numbers.start < lesson.machines else crane_case
    cases = (
        lesson.example(simulated([_SEED, number]), np.random.default_rng([_SEED, number, 0]))
        for number in numbers
    )
    kept = [case for case in cases if case]
    stacked = {key: np.array([case[key] for case in kept], np.float16) for key in kept[0]}
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **stacked)
