"""The small network that says which family of lines is which part's, and whether all is well."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis import networks
from brinell.diagnosis.lines.features import Features
from brinell.diagnosis.networks import Weights, relu, scaled, shipped_members

# The races are named by what they do, so that these hold whichever ring turns.
PARTS = ("fixed", "turning", "ball", "cage")


class Odds(NamedTuple):
    """Calibrated probabilities.

    `parts` is (families, PARTS): that a family shows damage to that part. `sound` is that the
    bearing has no damage, seen or unseen.
    """

    parts: FloatArray
    sound: float


def logits(weights: Weights, family: Any, pair: Any, recording: Any, xp: Any) -> tuple[Any, Any]:
    """(..., families, PARTS) and (...,). `xp` is the array library."""

    layer = partial(networks.layer, weights)
    family = scaled(weights, "family", family, xp)
    recording = scaled(weights, "recording", recording, xp)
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
    each = [logits(member, *features, xp=np) for member in shipped_members(__package__)]
    parts, sound = (
        1 / (1 + np.exp(-np.mean(own, axis=0).clip(-30, 30))) for own in zip(*each, strict=True)
    )
    return Odds(parts, float(sound))
