"""Starting from a finished run: its inputs, its recipe and its weights, also for other labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from brinell.datasets import Survey
from brinell.datasets.entry import label_key
from brinell.errors import BrinellError, option, unknown
from brinell.frontends import Inputs
from brinell.models import Network, OnMeasures, Recipe, Solvable
from brinell.training.run import Run

_LEARNING_RATE_SHARE = 0.3
# A handful of labelled windows would otherwise make an epoch of one step.
FEWEST_WINDOWS = 256
# Another machine has another level, but the rest of a front end is what the weights rely on.
_REFITTED = ("level", "levels")


def check_parent(parent: Run) -> None:
    if isinstance(parent.network, Solvable):
        raise BrinellError(
            f"{parent.folder}: {parent.config.model} is fitted in one go, so it cannot go on from "
            "its weights. Train it anew, on both sets of recordings."
        )


def recipe_after(parent: Run, options: Mapping[str, Any]) -> Recipe:
    changes = {key.replace("-", "_"): value for key, value in options.items()}
    for key in changes.keys() - Recipe.model_fields.keys():
        raise unknown(
            f"option beside {option('parent', flag='--from')} named", key, Recipe.model_fields
        )
    recipe = parent.config.recipe
    gentler = {
        "learning_rate": _LEARNING_RATE_SHARE * recipe.learning_rate,
        "fewest_windows": max(recipe.fewest_windows, FEWEST_WINDOWS),
        "windows": None,
    }
    return recipe.changed(gentler | changes)


def inputs_after(parent: Run, survey: Survey) -> Inputs:
    """The parent's, but for the bearing that is assumed where none is given."""
    inputs = parent.config.inputs
    usual = {"usual": survey.usual_orders}
    streams = [stream.changed(usual) if stream.usual else stream for stream in inputs.streams]
    return inputs.changed({"streams": streams})


def config_after(parent: Run, fitted: Mapping[str, Any]) -> dict[str, Any]:
    return parent.config.network | {key: fitted[key] for key in _REFITTED if key in fitted}


@torch.no_grad()
def inherit(network: Network[Any], labels: Sequence[str], parent: Run) -> None:
    """A label that the parent knows keeps what was learned of it. The others start afresh."""
    places = {label_key(label): place for place, label in enumerate(labels)}
    moved = np.array([places.get(label_key(label), -1) for label in parent.config.labels])
    if isinstance(network, OnMeasures) and isinstance(parent.network, OnMeasures):
        examples = parent.network.examples
        examples = examples._replace(classes=moved[examples.classes])
        network.remember(examples.rows(examples.classes >= 0))
        return
    head = next((name for name, m in network.named_modules() if m is network.last_layer()), None)
    theirs = parent.network.state_dict()
    for name, ours in network.state_dict().items():
        # A layer's width may depend on the number of classes.
        shared = tuple(
            slice(min(pair)) for pair in zip(ours.shape, theirs[name].shape, strict=True)
        )
        if name.rpartition(".")[0] == head:
            for old, new in enumerate(moved.tolist()):
                if new >= 0:
                    ours[(new, *shared[1:])] = theirs[name][(old, *shared[1:])]
        else:
            ours[shared] = theirs[name][shared]
