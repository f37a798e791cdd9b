"""Everything but the weights that is needed to use a trained model."""

from typing import Protocol, Self

import pydantic

from brinell.alignment import Batch, Inputs
from brinell.arrays import FloatArray
from brinell.card.limits import Limits
from brinell.card.signature import BANDS
from brinell.frontends import HilbertHuang
from brinell.settings import Settings

MODEL_FILE_VERSION = 1


class ModelCard(Settings):
    """`hilbert` is the front end for current, if it runs outside the network."""

    format_version: int = MODEL_FILE_VERSION
    model: str
    labels: tuple[str, ...] = pydantic.Field(min_length=2)
    inputs: Inputs
    hilbert: HilbertHuang | None
    limits: Limits
    # For the reader: the network's settings, front end included.
    network: dict[str, pydantic.JsonValue]
    simulated: bool

    @pydantic.model_validator(mode="after")
    def _limits_fit_inputs(self) -> Self:
        size = BANDS * sum(stream.count for stream in self.inputs.waves)
        if any(len(prototype) != size for prototype in self.limits.prototypes):
            raise ValueError("the limits are for other sensors")
        return self


class Classifier(Protocol):
    """A run or a model file, loaded."""

    @property
    def card(self) -> ModelCard: ...

    @property
    def is_on_gpu(self) -> bool: ...

    def logits(self, batch: Batch) -> FloatArray:
        """(windows, labels) from raw windows."""
