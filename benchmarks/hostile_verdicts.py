"""The judge on simulated machines that it was not trained on: its errors and its calibration."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
from physics_verdicts import OUTCOMES, RACES
from timing import row

import brinell
from brinell._support.workers import each
from brinell.simulation.hostile import hostile_case

# Thresholds are set with seed 2, and the weights are learned from seed 1.
SEED = 3
SOUND, DAMAGED = 2000, 2444  # In the proportion of the training set.
BINS = (0.0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1.0)


def judged(number: int) -> tuple[tuple[str, ...], bool, dict]:
    """The true faults, whether a bearing was described, and the judgement."""
    case = hostile_case([SEED, number], is_sound=number < SOUND)
    found = brinell.diagnose(case.recording, machine=case.machine)
    assert found.physical
    return case.faults, bool(case.machine.mounts), found.physical.to_dict()


def outcome(verdict: str, faults: tuple[str, ...]) -> str:
    """Naming one of two faults counts as right."""
    if set(verdict.split("+")) <= set(faults or ["normal"]):
        return "right"
    return verdict if verdict in ("normal", "uncertain") else "wrong"


def reliability(name: str, claims: list[tuple[float, bool]]) -> None:
    stated, is_true = np.array(claims).T
    row(name, "claims", "mean stated", "true")
    for low, high in pairwise(BINS):
        if (within := (low < stated) & (stated <= high)).any():
            shares = (f"{values[within].mean():.3f}" for values in (stated, is_true))
            row(f"{low:g} to {high:g}", within.sum(), *shares)


def main() -> None:
    results = list(each(judged, range(SOUND + DAMAGED)))
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for faults, is_described, found in results:
        kind = "sound" if not faults else "race" if set(faults) & set(RACES) else "ball or cage"
        group = kind if is_described else f"{kind}, no bearing given"
        tallies[group][outcome(found["verdict"], faults)] += 1
    row("machines", "all", "right", "uncertain", "fault called normal", "wrong fault")
    for group, tally in sorted(tallies.items()):
        row(group, tally.total(), *(tally[key] for key in OUTCOMES))
    of_parts = [
        (probability, part in faults)
        for faults, _, found in results
        for part, probability in found["probabilities"].items()
    ]
    reliability("probability of a part", of_parts)
    of_verdicts = [
        (found["confidence"], outcome(found["verdict"], faults) == "right")
        for faults, _, found in results
        if found["verdict"] != "uncertain"
    ]
    reliability("confidence of a verdict", of_verdicts)


if __name__ == "__main__":
    main()
