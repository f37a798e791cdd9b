"""What every model is: a front end and a classifier, rebuilt from a plain config."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Protocol, runtime_checkable

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from brinell._support.settings import Settings
from brinell.datasets import Corpus, Part, Survey
from brinell.frontends import HilbertHuang, Inputs
from brinell.models.recipe import Recipe
from brinell.recording import Kind

Tensors = Mapping[Kind, Tensor]


class NetworkConfig(Settings):
    """`widths` holds the width of each channel group that differs from the model's own.

    Every number that shapes a front end belongs in its model's config. A run stores that, and so
    gives the same answers after a default has changed.
    """

    widths: dict[str, PositiveInt] = Field(default_factory=dict)


@dataclass(frozen=True)
class ChannelGroup:
    """The output channels of the convolution `maker`, which pruning may thin out."""

    name: str
    branch: str
    maker: nn.Conv1d | nn.Conv2d


class Network[Config: NetworkConfig](nn.Module, ABC):
    """Takes windows as (batch, channels, samples) for each kind of sensor, and gives logits."""

    default_config: ClassVar[NetworkConfig]
    recipe: ClassVar[Recipe]
    # The kinds that it takes where the data has them, and further ones on request.
    usual_kinds: ClassVar[tuple[Kind, ...]] = ("vibration",)
    further_kinds: ClassVar[tuple[Kind, ...]] = ()
    # Whether it is meant for machines whose spectra and speeds it was not trained on.
    carries_over: ClassVar[bool] = False
    takes_channels_last: ClassVar[bool] = True
    # How many windows it scores at once.
    windows_a_pass: ClassVar[int] = 32

    def __init__(self, config: Config, *, inputs: Inputs, classes: int) -> None:
        super().__init__()
        self.config, self.inputs, self.classes = config, inputs, classes

    @classmethod
    @abstractmethod
    def plan(cls, config: Config, survey: Survey) -> Inputs:
        """The sensors, rate and window to take from these recordings."""

    @classmethod
    @abstractmethod
    def fitted(cls, config: Config, corpus: Corpus, train: Part) -> Config:
        """The config, with what the front end learns from the training part filled in."""

    @classmethod
    def arguments(cls) -> list[str]:
        """Further options, which go into its config's `arguments`."""
        return []

    def last_layer(self) -> nn.Module | None:
        """The last one with an output for each class. What enters it is the embedding."""
        layers = (m for m in self.modules() if isinstance(m, nn.Linear | nn.Conv1d | nn.Conv2d))
        heads = [layer for layer in layers if len(layer.weight) == self.classes]
        return heads[-1] if heads else None

    @property
    def hilbert(self) -> HilbertHuang | None:
        """The front end that current must pass through before it is given to this network."""
        return None

    @abstractmethod
    def front_end(self, batch: Tensors) -> list[Tensor]:
        """Windows to the classifier's input. It has no weights, and runs in float32."""

    @abstractmethod
    def classify(self, features: list[Tensor]) -> Tensor: ...

    def channel_groups(self) -> list[ChannelGroup]:
        return []

    def forward(self, batch: Tensors) -> Tensor:
        return self.classify(self.front_end(batch))

    def example(self, count: int = 1) -> dict[Kind, Tensor]:
        """Input of the right shapes, on this network's device."""
        shapes: dict[Kind, tuple[int, ...]] = {
            stream.kind: (count, stream.count, stream.samples) for stream in self.inputs.streams
        }
        if maps := self.hilbert:
            shapes["current"] = (*shapes["current"][:2], maps.imfs, maps.size, maps.size)
        device, generator = next(self.parameters()).device, torch.Generator().manual_seed(0)
        return {k: torch.rand(s, generator=generator).to(device) for k, s in shapes.items()}


@runtime_checkable
class Solvable(Protocol):
    """A network that is fitted in one go on its front end's output, not by gradients."""

    def solve(self, features: Tensor, targets: Tensor, *, seed: int) -> None: ...


def constant(module: nn.Module, name: str, values: object) -> None:
    """Gives `module` a float32 tensor that follows from its config, and so is not saved."""
    module.register_buffer(name, torch.tensor(values, dtype=torch.float32), persistent=False)


def fixed(*shape: int) -> nn.Parameter:
    """Ones, to be set by `solve` and not by gradients."""
    return nn.Parameter(torch.ones(shape), requires_grad=False)


class SlowScales(Settings):
    """The usual value of each slow sensor, and its spread."""

    speed: tuple[float, PositiveFloat] = (1500.0, 750.0)
    temperature: tuple[float, PositiveFloat] = (50.0, 25.0)

    def standardised(self, kind: Kind, values: Tensor) -> Tensor:
        """(batch, channels, samples) as (batch, channels), near 0 for a usual machine."""
        usual, spread = self.speed if kind == "speed" else self.temperature
        return (values.mean(dim=-1) - usual) / spread
