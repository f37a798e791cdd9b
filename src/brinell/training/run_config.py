"""The settings and the split that a run stores. docs/formats.md describes them."""

from typing import Any

import pydantic
import torch

from brinell.alignment import Inputs
from brinell.datasets import Split
from brinell.io import ReadOptions
from brinell.models import Network, Recipe, model_named
from brinell.settings import Settings

RUN_VERSION = 1


class DataOrigin(Settings):
    """How to read the data again. `path` is None for arrays."""

    path: str | None
    options: ReadOptions
    states: tuple[str, ...]
    simulated: bool


class Pruning(Settings):
    """`parent` is a digest of the weights that were pruned. The last two come with the result."""

    parent: str
    recovery: str
    max_drop: float | None
    ratio: float | None
    kept: dict[str, float] | None = None


class RunConfig(Settings):
    format_version: int = RUN_VERSION
    model: str
    network: dict[str, pydantic.JsonValue]
    labels: tuple[str, ...]
    inputs: Inputs
    recipe: Recipe
    seed: int
    data: DataOrigin
    pruning: Pruning | None = None

    def build(self) -> Network[Any]:
        """The network with its seed's initial weights."""
        torch.manual_seed(self.seed)
        model = model_named(self.model)
        return model.build(self.network, inputs=self.inputs, classes=len(self.labels))


class StoredRecording(Settings):
    name: str
    label: str
    bearing_id: str | None
    condition: str | None
    digest: str
    columns: dict[str, str]


class StoredSplit(Split):
    """The split's recording numbers are positions in `recordings`."""

    recordings: tuple[StoredRecording, ...]
