"""A row's figures, from the scores of its seeds and folds."""

import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.training import Score
from brinell.training.metrics import macro_auroc
from brinell.training.score import RecordingScore

# The scores of one seed: one for each fold.
Folds = Sequence[Score]
_WITH_DEVIATION = ("accuracy", "macro_f1", "macro_auroc")


def figures_of(seeds: Sequence[Folds], *, is_weighted: bool) -> dict[str, Any]:
    """If it `is_weighted`, every test recording counts alike, however many windows it has."""
    if not seeds:
        return {}
    keys = ("parameters", "gflops", "trained_with_noise", "simulated")
    of_first = {key: getattr(seeds[0][0], key) for key in keys}
    return of_first | _means([_of_seed(folds, is_weighted=is_weighted) for folds in seeds])


def chance_of(seeds: Sequence[Folds]) -> dict[str, Any]:
    """Of always answering the commonest class among the test recordings."""
    each = []
    for folds in seeds:
        counts = list(Counter(recording.label for recording in recordings_in(folds)).values())
        confusion = np.outer(counts, np.eye(len(counts))[np.argmax(counts)])
        figures = _of_confusion(confusion)
        even = dict.fromkeys(("macro_auroc", "recording_auroc"), 0.5)
        each.append(figures | even | {"recording_accuracy": figures["accuracy"]})
    return _means(each)


def recordings_in(folds: Folds) -> list[RecordingScore]:
    """A class with one bearing is tested in every fold, and counts only with the first."""
    found: list[RecordingScore] = []
    for score in folds:
        earlier = {(r.name, r.label, r.bearing_id) for r in found}
        found += [r for r in score.recordings if (r.name, r.label, r.bearing_id) not in earlier]
    return found


def share_right(recording: RecordingScore, labels: Sequence[str]) -> float:
    return recording.calls[labels.index(recording.label)] / sum(recording.calls)


def _of_seed(folds: Folds, *, is_weighted: bool) -> dict[str, float | None]:
    labels, recordings = folds[0].labels, recordings_in(folds)
    if not recordings:
        return {key: getattr(folds[0], key) for key in (*_WITH_DEVIATION, "precision", "recall")}
    targets = np.array([labels.index(recording.label) for recording in recordings])
    calls = np.array([recording.calls for recording in recordings], float)
    calls /= calls.sum(axis=1, keepdims=True) if is_weighted else 1
    return {
        **_of_confusion(np.eye(len(labels))[targets].T @ calls),
        # A fold may hold one class, and windows are not kept to be pooled.
        "macro_auroc": folds[0].macro_auroc if len(folds) == 1 else None,
        "recording_accuracy": statistics.fmean(r.called == r.label for r in recordings),
        "recording_auroc": macro_auroc(np.array([r.support for r in recordings]), targets),
    }


def _of_confusion(confusion: FloatArray) -> dict[str, float]:
    """The means are over the classes that were tested."""
    right, true, called = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    right, called, true = right[true > 0], called[true > 0], true[true > 0]
    return {
        "accuracy": float(right.sum() / true.sum()),
        "precision": float(np.mean(right / np.maximum(called, 1e-12))),
        "recall": float(np.mean(right / true)),
        "macro_f1": float(np.mean(2 * right / (true + called))),
    }


def _means(seeds: Sequence[dict[str, Any]]) -> dict[str, float | None]:
    figures = {}
    for key in {key: None for seed in seeds for key in seed}:
        values = [value for seed in seeds if (value := seed.get(key)) is not None]
        figures[key] = statistics.fmean(values) if values else None
        if key in _WITH_DEVIATION:
            figures[f"{key}_std"] = statistics.stdev(values) if len(values) > 1 else None
    return figures
