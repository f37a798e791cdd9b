"""Hostile machines as the judge sees them, with the truth about each family of lines."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from brinell._support.arrays import FloatArray
from brinell._support.files import atomic
from brinell._support.progress import track
from brinell._support.workers import cores, in_workers
from brinell.diagnosis.analysis import Analysis
from brinell.diagnosis.lines.features import features_of
from brinell.diagnosis.lines.heights import Heights
from brinell.diagnosis.lines.network import PARTS
from brinell.diagnosis.lines.speed import shaft_lines
from brinell.diagnosis.lines.survey import Survey
from brinell.simulation.hostile import Case, hostile_case

Examples = dict[str, FloatArray]
_SHARD = 500
# Tests and benchmarks draw their machines from other seeds.
_SEED = 1


def simulate(folder: Path, *, count: int) -> list[Path]:
    """Writes the shards of examples that `folder` lacks, and returns them all."""
    shards = {first: folder / f"{first}.npz" for first in range(0, count, _SHARD)}
    missing = [shard for shard in shards.items() if not shard[1].exists()]
    written = in_workers(_write_shard, missing, workers=max(min(cores(), len(missing)), 1))
    for _ in track(written, "Simulating", total=len(missing)):
        pass
    return list(shards.values())


def read_examples(shards: Sequence[Path]) -> Examples:
    loaded = [dict(np.load(path)) for path in shards]
    return {key: np.concatenate([shard.pop(key) for shard in loaded]) for key in list(loaded[0])}


def _write_shard(shard: tuple[int, Path]) -> None:
    first, path = shard
    cases = (_example(hostile_case([_SEED, number])) for number in range(first, first + _SHARD))
    kept = [case for case in cases if case]
    stacked = {key: np.array([case[key] for case in kept], np.float16) for key in kept[0]}
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **stacked)


def _example(case: Case) -> Examples | None:
    analysis = Analysis(case.recording, case.machine)
    if analysis.obstacle(1.0):
        return None
    spectra, mounts = analysis.spectra(1.0), case.machine.mounts
    bearing = mounts[0].bearing if mounts else None
    survey = Survey(spectra, Heights(spectra.bank), shaft_lines(spectra.bank), bearing)
    lines, lines_a_hertz = survey.families.lines, survey.per_order * 60 / spectra.rotation.rpm
    is_parts = np.zeros((len(lines), len(PARTS)))
    for part, frequencies in case.hertz.items():
        true_lines = np.array(frequencies) * lines_a_hertz
        reach = 0.5 + true_lines * (0.012 if part == "ball" else 0.004)
        is_parts[:, PARTS.index(part)] = (np.abs(lines[:, None] - true_lines) < reach).any(axis=1)
    # A family that cannot be seen is no evidence, wherever it lies.
    heights = survey.families.by_row[survey.families.rows, np.arange(len(lines))]
    is_parts *= (np.sort(heights, axis=1)[:, -2:].sum(axis=1) > 2.8)[:, None]
    damaged = np.array([part in case.hertz for part in PARTS], float)
    return {**features_of(survey)._asdict(), "is_parts": is_parts, "damaged": damaged}
