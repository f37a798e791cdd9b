"""Diagnosis without training, scored as a model is, but on recordings and not on windows."""

from collections.abc import Mapping, Sequence

import numpy as np

from brinell.datasets import Loaded, NoiseKind, Survey
from brinell.datasets.noise import noisy_recording
from brinell.diagnosis import Diagnoser, Diagnosis
from brinell.errors import option
from brinell.experiments.equal_terms import split_for, window_seconds
from brinell.machine import NORMAL, UNCERTAIN, Machine, faults_in
from brinell.recording import Recording
from brinell.training import Score
from brinell.training.metrics import classification, macro_auroc
from brinell.training.request import Request
from brinell.training.score import RecordingScore


def score(
    tested: Sequence[Loaded],
    meanings: Mapping[str, str | None],
    *,
    split: str,
    snr: float | None,
    kind: NoiseKind,
) -> Score:
    """`uncertain`, and a state that is not among the labels, count as wrong."""
    labels = tuple(sorted(meanings))
    states = [meanings[label] for label in labels]
    diagnoses = [
        _diagnosed(item, _noisy(item.recording, snr, kind, number))
        for number, item in enumerate(tested)
    ]
    targets = np.array([labels.index(item.entry.label) for item in tested])
    # Where several labels mean one state, a diagnosis cannot tell them apart, and need not.
    calls = [
        next((i for i in (target, *range(len(labels))) if states[i] == d.verdict), len(labels))
        for d, target in zip(diagnoses, targets.tolist(), strict=True)
    ]
    scores = classification(np.eye(len(labels) + 1)[calls], targets, (*labels, "none of these"))
    named = [scores["per_class"][labels[target]] for target in np.unique(targets)]
    for key, class_key in (("precision", "precision"), ("recall", "recall"), ("macro_f1", "f1")):
        scores[key] = np.mean([getattr(of_class, class_key) for of_class in named])
    supports = [[_support(diagnosis, state) for state in states] for diagnosis in diagnoses]
    scores["macro_auroc"] = macro_auroc(np.array(supports), targets)
    recordings = []
    for rows in _by_recording(tested):
        entry = tested[rows[0]].entry
        counts = np.bincount([calls[row] for row in rows], minlength=len(labels) + 1)
        recordings.append(
            RecordingScore(
                name=entry.name,
                label=entry.label,
                bearing_id=entry.bearing_id,
                called=scores["labels"][counts.argmax()],
                calls=tuple(counts.tolist()),
                support=(*np.mean([supports[row] for row in rows], axis=0).tolist(), 0.0),
            )
        )
    return Score(
        **scores,
        recordings=tuple(recordings),
        run="",
        model="physics",
        split=split,
        caveat="Nothing was trained. It is scored on recordings, and uncertain counts as wrong.",
        simulated=any(item.entry.is_simulated for item in tested),
        uncertain=sum(d.verdict == UNCERTAIN for d in diagnoses) / len(tested),
        parameters=0,
        gflops=0.0,
        snr=snr,
        noise=None if snr is None else kind,
        trained_with_noise=False,
    )


def _by_recording(tested: Sequence[Loaded]) -> list[list[int]]:
    """A random split tests several stretches of a recording."""
    rows: dict[str, list[int]] = {}
    for row, item in enumerate(tested):
        rows.setdefault(item.digest, []).append(row)
    return list(rows.values())


def _diagnosed(item: Loaded, recording: Recording) -> Diagnosis:
    machine = item.entry.machine or Machine()
    if not machine.mounts and not recording.orders:
        raise recording.error(
            "has no bearing, which the physics needs. List it in the manifest, or leave physics "
            f"out of {option('models')}."
        )
    return Diagnoser(machine)(recording)


def _support(diagnosis: Diagnosis, state: str | None) -> float:
    """A score that is the higher, the more the evidence points to this state."""
    assert diagnosis.physical is not None
    if state == NORMAL:
        return diagnosis.physical.sound or 0.0
    probabilities = diagnosis.physical.probabilities
    return min((probabilities.get(fault, 0.0) for fault in faults_in(state)), default=0.0)


def tested_part(request: Request, loaded: Sequence[Loaded]) -> list[Loaded]:
    """The stretches that a model with the same split and seed is tested on."""
    rate = Survey(loaded).rate(["vibration"])
    split = split_for(request, loaded, seconds=window_seconds(request, loaded), rate=rate)
    return [
        loaded[index].stretch(first, last, rate=rate) for index, first, last in split.test.spans
    ]


def _noisy(recording: Recording, snr: float | None, kind: NoiseKind, seed: int) -> Recording:
    if snr is None:
        return recording
    return noisy_recording(recording, snr=snr, kind=kind, rng=np.random.default_rng(seed))
