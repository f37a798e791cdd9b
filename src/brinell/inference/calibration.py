"""From logits to probabilities that mean what they say."""

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray, IntArray


def softmax(logits: FloatArray) -> FloatArray:
    odds = np.exp((logits - logits.max(axis=-1, keepdims=True)).astype(np.float64))
    probabilities: FloatArray = odds / odds.sum(axis=-1, keepdims=True)
    return probabilities


def fit_temperature(logits: FloatArray, targets: IntArray) -> float:
    """The divisor of `logits` that makes their probabilities fit `targets` best.

    As Platt does, it aims at (n + 1) / (n + 2): a faultless validation part is no proof.
    """
    count, classes = logits.shape
    doubt = 1 / (count + 2)
    wanted = np.where(np.eye(classes, dtype=bool)[targets], 1 - doubt, doubt / (classes - 1))
    candidates = np.geomspace(0.02, 50, 200)
    losses = [-(wanted * np.log(softmax(logits / t) + 1e-300)).sum() for t in candidates]
    return float(candidates[np.argmin(losses)])


def is_decided(probabilities: FloatArray) -> BoolArray:
    """Whether the likeliest label is likelier than all others together, and clearly ahead."""
    ranked = np.sort(probabilities, axis=-1)
    decided: BoolArray = (ranked[..., -1] > 0.5) & (ranked[..., -1] > 2 * ranked[..., -2])
    return decided
