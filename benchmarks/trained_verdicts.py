"""The verdicts of the default model on bearings and rigs that it was not trained on.

python benchmarks/trained_verdicts.py
"""

import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from hostile_verdicts import outcome as outcome_of
from physics_verdicts import OUTCOMES, RACES, cases
from timing import real_data, row

import brinell
from brinell._support.progress import quietly
from brinell.datasets import Dataset, Entry, open_dataset
from brinell.simulation.hostile import hostile_case
from brinell.training.metrics import classification

HOSTILE_MACHINES, HOSTILE_SEED = 600, 20


def outcome(verdict: str, truth: str) -> str:
    return outcome_of(verdict, tuple(truth.split("+")))


def entries_of(rig: str) -> list[Entry]:
    """At the speeds that a nameplate gives, and with names that no other rig has."""
    entries = open_dataset(real_data() / rig / "recordings.csv").entries
    return [
        replace(
            entry,
            recording=entry.read().at_speed(1800 if rig == "cwru" else None),
            bearing_id=f"{rig} {entry.bearing_id}",
        )
        for entry in entries
    ]


def trained_on(entries: Sequence[Entry], folder: Path) -> Path:
    brinell.train(Dataset("rigs", tuple(entries)), folder, split="time")
    return folder


def print_tallies(tallies: dict[tuple[str, ...], Counter[str]], *titles: str) -> None:
    row(*titles, "all", "right", "uncertain", "fault called normal", "wrong fault")
    for key, tally in tallies.items():
        row(*key, tally.total(), *(tally[name] for name in OUTCOMES))


def other_rigs(folder: Path) -> None:
    rigs = {rig: entries_of(rig) for rig in ("cwru", "hit-sm")}
    both = trained_on([*rigs["cwru"], *rigs["hit-sm"]], folder / "both")
    models = {
        "cwru": trained_on(rigs["hit-sm"], folder / "hit-sm"),
        "hit-sm": trained_on(rigs["cwru"], folder / "cwru"),
    }
    opened = defaultdict(lambda: brinell.load_model(both))
    opened |= {rig: brinell.load_model(run) for rig, run in models.items()}
    tallies: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for rig, truth, recording, machine in _foreign():
        kind = (
            "healthy"
            if truth == "normal"
            else "race"
            if set(truth.split("+")) & set(RACES)
            else "other"
        )
        for name, model in (("untrained", None), ("trained", opened[rig])):
            verdict = brinell.diagnose(recording, machine=machine, model=model).verdict
            tallies[rig, kind, name][outcome(verdict, truth)] += 1
    print_tallies(dict(sorted(tallies.items())), "rig", "records", "judge")


def _foreign() -> Iterator[tuple[str, str, brinell.Recording, brinell.Machine | None]]:
    for group, truth, recording in cases():
        rig = group.split()[0]
        yield rig, truth, recording.at_speed(1800 if rig == "cwru" else None), None
    for case in (hostile_case([HOSTILE_SEED, number]) for number in range(HOSTILE_MACHINES)):
        if case.machine.mounts:
            yield "simulated", "+".join(case.faults) or "normal", case.recording, case.machine


def other_bearings(folder: Path) -> None:
    """Each damaged bearing is left out in turn, and so is each load of the healthy one."""
    entries = entries_of("cwru")
    groups = [e.condition if e.label == "normal" else e.bearing_id for e in entries]
    labels, supports, targets = sorted({entry.label for entry in entries}), [], []
    tallies: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for fold, group in enumerate(dict.fromkeys(groups)):
        held = [entry for entry, own in zip(entries, groups, strict=True) if own == group]
        run = trained_on([entry for entry in entries if entry not in held], folder / str(fold))
        score = brinell.evaluate(run, Dataset("held out", tuple(held)))
        supports += [recording.support for recording in score.recordings]
        targets += [labels.index(recording.label) for recording in score.recordings]
        for entry in held:
            for name, model in (("untrained", None), ("trained", run)):
                verdict = brinell.diagnose(entry.recording, model=model).verdict
                tallies[name,][outcome(verdict, entry.label)] += 1
    print_tallies(tallies, "CWRU, by bearing")
    figures = classification(np.array(supports), np.array(targets), tuple(labels))
    print({key: round(figures[key], 3) for key in ("accuracy", "macro_auroc", "calibration_error")})


def own_bearings(folder: Path) -> None:
    """At a load that it has not seen. Then without a class, which it must not take for another."""
    entries = entries_of("cwru")
    tallies: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for load in sorted({str(entry.condition) for entry in entries}):
        run = trained_on([e for e in entries if e.condition != load], folder / load)
        for entry in (entry for entry in entries if entry.condition == load):
            verdict = brinell.diagnose(entry.recording, model=run).verdict
            tallies["another load",][outcome(verdict, entry.label)] += 1
    for label in ("outer", "inner", "ball"):
        run = trained_on([entry for entry in entries if entry.label != label], folder / label)
        for entry in (entry for entry in entries if entry.label == label):
            verdict = brinell.diagnose(entry.recording, model=run).verdict
            tallies[f"{label}, not taught",][outcome(verdict, label)] += 1
    print_tallies(tallies, "CWRU")


def main() -> None:
    warnings.simplefilter("ignore", brinell.BrinellWarning)
    for table in (other_bearings, own_bearings, other_rigs):
        with tempfile.TemporaryDirectory() as folder, quietly():
            table(Path(folder))


if __name__ == "__main__":
    main()
