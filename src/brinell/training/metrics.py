"""Accuracy, F1, AUROC and calibration error, from predictions."""

from typing import Any, Literal

import numpy as np

from brinell.arrays import FloatArray, IntArray
from brinell.training.score import ClassScore

_CONFIDENCE_BINS = 10
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


def classification(
    probabilities: FloatArray, targets: IntArray, labels: tuple[str, ...]
) -> dict[str, Any]:
    """The fields of a `Score` that follow from predictions."""
    predicted, count = probabilities.argmax(axis=1), len(labels)
    confusion = np.bincount(targets * count + predicted, minlength=count**2).reshape(count, count)
    hits, true, called = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    precision, recall = hits / np.maximum(called, 1), hits / np.maximum(true, 1)
    f1 = 2 * hits / np.maximum(true + called, 1)
    occurs = true + called > 0
    confidence = probabilities.max(axis=1)
    bins = np.minimum(confidence * _CONFIDENCE_BINS, _CONFIDENCE_BINS - 1).astype(int)
    excess = np.bincount(bins, confidence - (predicted == targets))
    return {
        "accuracy": hits.sum() / len(targets),
        "precision": precision[occurs].mean(),
        "recall": recall[occurs].mean(),
        "macro_f1": f1[occurs].mean(),
        "macro_auroc": macro_auroc(probabilities, targets),
        "labels": labels,
        "confusion": confusion.tolist(),
        "per_class": {
            label: ClassScore(
                precision=precision[i], recall=recall[i], f1=f1[i], windows=int(true[i])
            )
            for i, label in enumerate(labels)
        },
        "windows": len(targets),
        "calibration_error": np.abs(excess).sum() / len(targets),
    }


def macro_auroc(scores: FloatArray, targets: IntArray) -> float | None:
    """The mean chance that a class's own window outscores another's. None with one class."""
    areas = []
    for label in np.unique(targets):
        own, others = scores[targets == label, label], np.sort(scores[targets != label, label])
        if len(others):
            below = sum(np.searchsorted(others, own, side).mean() for side in _SIDES)
            areas.append(below / 2 / len(others))
    return float(np.mean(areas)) if areas else None
