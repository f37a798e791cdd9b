"""The settings and the split that a run stores. docs/formats.md describes them."""

from typing import Annotated, Any

import pydantic

from brinell._support.settings import Settings
from brinell.datasets import Split
from brinell.frontends import Inputs
from brinell.io import Reading
from brinell.models import Network, Recipe, model_named
from brinell.training.adaptation import Method
from brinell.training.devices import seeded

RUN_VERSION = 2


class DataOrigin(Settings):
    """How to read the data again. `path` is None for arrays."""

    path: str | None
    options: Reading
    states: tuple[str, ...]
    simulated: bool
    catalogue: str | None = None
    seconds_a_class: float | None = None


class Pruning(Settings):
    """`parent` is a digest of the weights that were pruned. `kept` comes with the result."""

    parent: str
    recovery: str
    max_drop: float | None
    ratio: float | None
    kept: dict[str, float] | None = None
    ranking: str = "layer"


class Adaptation(Settings):
    """`recordings` are the digests of the unlabelled recordings that a run was adapted to."""

    method: Method
    recordings: tuple[str, ...]


class RunConfig(Settings):
    """`states` holds what each label means. `parent` is a digest of the weights it began with."""

    format_version: int = RUN_VERSION
    model: str
    network: dict[str, pydantic.JsonValue]
    labels: tuple[str, ...]
    states: dict[str, str | None]
    inputs: Inputs
    recipe: Recipe
    seed: int
    data: DataOrigin
    pruning: Pruning | None = None
    parent: str | None = None
    adaptation: Adaptation | None = None

    def build(self) -> Network[Any]:
        """The network with its seed's initial weights."""
        model = model_named(self.model)
        with seeded(self.seed):
            return model.build(self.network, inputs=self.inputs, classes=len(self.labels))


class StoredRecording(Settings):
    """By its `marks`, an excerpt or a re-save of it is known again."""

    name: str
    label: str
    bearing_id: str | None
    condition: str | None
    digest: str
    columns: dict[str, str]
    marks: Annotated[str, pydantic.Field(pattern=r"^[A-Za-z0-9+/]*={0,2}$")] | None = None


class StoredSplit(Split):
    """The split's recording numbers are positions in `recordings`."""

    recordings: tuple[StoredRecording, ...]
