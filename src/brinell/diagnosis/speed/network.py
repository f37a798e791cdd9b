"""The small network that says which candidate is the shaft's speed."""

from functools import partial
from typing import Any

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis import networks
from brinell.diagnosis.networks import Weights, relu, scaled, shipped_members


def logits(weights: Weights, candidate: Any, xp: Any) -> Any:
    """(..., candidates): the log odds of each against none of them. `xp` is the array library."""
    layer = partial(networks.layer, weights)
    states = relu(layer("candidate", scaled(weights, "candidate", candidate, xp)))
    states = states + relu(layer("deepen", states))
    rivals = xp.amax(relu(layer("speak", states)), -2) @ weights["heard"]
    return layer("odds", relu(layer("last", states) + rivals[..., None, :]))[..., 0]


def log_odds_of(features: FloatArray) -> FloatArray:
    """The mean over the ensemble."""
    odds: FloatArray = np.mean([logits(m, features, np) for m in shipped_members(__package__)], 0)
    return odds
