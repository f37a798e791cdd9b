"""Everything but the weights that is needed to use a trained model."""

from typing import Protocol, Self

import pydantic

from brinell._support.arrays import FloatArray
from brinell._support.settings import Settings
from brinell.frontends import Batch, HilbertHuang, Inputs
from brinell.inference.limits import Limits

MODEL_FILE_VERSION = 2


class ModelCard(Settings):
    """`states` holds what each label means, as `state_of` spells it, or None where it is unknown.

    `hilbert` is the front end for current, if it runs outside the network.
    """

    format_version: int = MODEL_FILE_VERSION
    model: str
    labels: tuple[str, ...] = pydantic.Field(min_length=2)
    states: dict[str, str | None]
    inputs: Inputs
    hilbert: HilbertHuang | None
    limits: Limits
    # For the reader: the network's settings, front end included.
    network: dict[str, pydantic.JsonValue]
    simulated: bool

    @pydantic.model_validator(mode="after")
    def _parts_fit(self) -> Self:
        size = self.limits.signature.bands * sum(stream.count for stream in self.inputs.waves)
        size = len(self.limits.prototypes[0]) if self.inputs.measures else size
        if any(len(prototype) != size for prototype in self.limits.prototypes):
            raise ValueError("the limits are for other sensors")
        if self.states.keys() != set(self.labels):
            raise ValueError("the states are for other labels")
        return self


class Classifier(Protocol):
    """A run or a model file, loaded."""

    @property
    def card(self) -> ModelCard: ...

    @property
    def is_on_gpu(self) -> bool: ...

    def logits(self, batch: Batch) -> FloatArray:
        """(windows, labels) from raw windows."""

    def graph_logits(self, ready: Batch) -> FloatArray:
        """The same from windows that have passed any outer front end."""
