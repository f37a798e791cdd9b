"""The small network that says which family of lines is which part's, and whether all is well.

It is written once for NumPy, which runs it, and for PyTorch, which trains it.
"""

from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis.lines.features import Features

WEIGHTS_FILE = "weights.npz"
# The races are named by what they do, so that these hold whichever ring turns.
PARTS = ("fixed", "turning", "ball", "cage")
_SATURATION = 2.0


class Odds(NamedTuple):
    """Calibrated probabilities.

    `parts` is (families, PARTS): that a family shows damage to that part. `sound` is that the
    bearing has no damage, seen or unseen.
    """

    parts: FloatArray
    sound: float


def logits(
    weights: Mapping[str, Any], family: Any, pair: Any, recording: Any, xp: Any
) -> tuple[Any, Any]:
    """(..., families, PARTS) and (...,). `xp` is the array library."""

    def layer(name: str, inputs: Any) -> Any:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    def relu(values: Any) -> Any:
        return values.clip(min=0)

    def scaled(name: str, values: Any) -> Any:
        """It saturates, since a real line can stand far higher than any simulated one."""
        deviations = (values - weights[f"{name}_mean"]) / weights[f"{name}_spread"]
        return _SATURATION * xp.tanh(deviations / _SATURATION)

    family, recording = scaled("family", family), scaled("recording", recording)
    context = relu(layer("recording", recording))
    states = relu(layer("family", family) + (context @ weights["context"])[..., None, :])
    states = states + relu(layer("deepen", states))
    # Each family hears from every other one, since a stronger one may explain it.
    messages = (
        layer("listen", states)[..., :, None, :] + (states @ weights["speak"])[..., None, :, :]
    )
    heard = xp.amax(layer("message", relu(messages + pair @ weights["pair"])), -2)
    states = states + relu(layer("update", states) + heard @ weights["heard"])
    summary = relu(layer("summary", xp.amax(states, -2)) + context @ weights["summary_context"])
    states = relu(layer("last", states) + (summary @ weights["broadcast"])[..., None, :])
    return layer("parts", states), layer("sound", summary)[..., 0]


def odds_of(features: Features) -> Odds:
    """The mean over the ensemble."""
    each = [logits(member, *features, xp=np) for member in shipped_members()]
    parts, sound = (
        1 / (1 + np.exp(-np.mean(own, axis=0).clip(-30, 30))) for own in zip(*each, strict=True)
    )
    return Odds(parts, float(sound))


@cache
def shipped_members() -> list[dict[str, FloatArray]]:
    """The file's arrays have one row for each member of the ensemble."""
    with (resources.files(__package__) / WEIGHTS_FILE).open("rb") as file, np.load(file) as stored:
        names, arrays = list(stored), [array.astype(np.float32) for array in stored.values()]
    return [dict(zip(names, member, strict=True)) for member in zip(*arrays, strict=True)]
