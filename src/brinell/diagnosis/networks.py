"""What the shipped networks share. They run on NumPy, and the same code trains on PyTorch."""

from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Any

import numpy as np

from brinell._support.arrays import FloatArray

WEIGHTS_FILE = "weights.npz"
Weights = Mapping[str, Any]
_SATURATION = 2.0


def layer(weights: Weights, name: str, inputs: Any) -> Any:
    return inputs @ weights[name] + weights[f"{name}_bias"]


def relu(values: Any) -> Any:
    return values.clip(min=0)


def scaled(weights: Weights, name: str, values: Any, xp: Any) -> Any:
    """It saturates, since a real line can stand far higher than any simulated one."""
    deviations = (values - weights[f"{name}_mean"]) / weights[f"{name}_spread"]
    return _SATURATION * xp.tanh(deviations / _SATURATION)


@cache
def shipped_members(package: str) -> list[dict[str, FloatArray]]:
    """The arrays of the package's file have one row for each member of the ensemble."""
    with (resources.files(package) / WEIGHTS_FILE).open("rb") as file, np.load(file) as stored:
        names, arrays = list(stored), [array.astype(np.float32) for array in stored.values()]
    return [dict(zip(names, member, strict=True)) for member in zip(*arrays, strict=True)]
