"""The base of models that learn from what a diagnosis measures, and remember their examples."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from brinell._support.arrays import FloatArray, IntArray
from brinell.datasets import Corpus, Part, Survey
from brinell.diagnosis.learned.measures import count_of
from brinell.frontends import Inputs, Stream
from brinell.frontends.inputs import Measures
from brinell.inference.limits import far_apart
from brinell.models.network import Network, NetworkConfig, Tensors
from brinell.models.recipe import Recipe

MOST_EXAMPLES = 2048


class MeasuresConfig(NetworkConfig):
    # The shortest stretch that a split may leave. None is about a second.
    window: int | None = Field(default=None, ge=256, le=1 << 18)


class Examples(NamedTuple):
    """`groups` has two columns, by which examples are held out together.

    The first is the strictest there is, which is the bearing. The second is the next strictest.
    """

    measures: FloatArray
    classes: IntArray
    groups: IntArray

    def rows(self, chosen: Any) -> "Examples":
        return Examples(self.measures[chosen], self.classes[chosen], self.groups[chosen])

    def after(self, earlier: "Examples") -> "Examples":
        return Examples(
            np.r_[earlier.measures, self.measures],
            np.r_[earlier.classes, self.classes],
            np.r_[earlier.groups, self.groups + earlier.groups.max(initial=-1) + 1],
        )

    def thinned(self, share: float) -> "Examples":
        """This share of each class, chosen to differ most."""
        of_classes = (np.flatnonzero(self.classes == k) for k in np.unique(self.classes))
        kept = (
            rows[far_apart(self.measures[rows], max(round(share * len(rows)), 2))]
            for rows in of_classes
        )
        return self.rows(np.unique(np.concatenate(list(kept))))


class OnMeasures[Config: MeasuresConfig](Network[Config]):
    """It is fitted in one go, and checks itself on groups that it holds out in turn."""

    recipe = Recipe(
        optimizer="adamw", learning_rate=1, weight_decay=0, epochs=1, batch=2, precision="float32"
    )
    measures: ClassVar[Measures]
    remembered: Tensor
    remembered_classes: Tensor
    remembered_groups: Tensor

    def __init__(self, config: Config, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        width = sum(stream.count * stream.samples for stream in inputs.streams)
        self.register_buffer("remembered", torch.zeros(0, width))
        self.register_buffer("remembered_classes", torch.zeros(0, dtype=torch.int64))
        self.register_buffer("remembered_groups", torch.zeros(0, 2, dtype=torch.int64))
        self.register_load_state_dict_pre_hook(_make_room)  # type: ignore[no-untyped-call]

    @classmethod
    def plan(cls, config: Config, survey: Survey) -> Inputs:
        rate = survey.rate(["vibration"])
        window = config.window or cls.shortest_stretch(survey, rate)
        vibration, *others = cls.streams(survey, rate)
        vibration = vibration.changed({"samples": count_of(cls.measures, rate)})
        return Inputs(rate=rate, window=window, streams=(vibration, *others), measures=cls.measures)

    @classmethod
    def shortest_stretch(cls, survey: Survey, rate: float) -> int:
        return min(round(rate), survey.longest_window(rate))

    @classmethod
    @abstractmethod
    def streams(cls, survey: Survey, rate: float) -> tuple[Stream, ...]:
        """The vibration first."""

    @classmethod
    def fitted(cls, config: Config, corpus: Corpus, train: Part) -> Config:
        return config

    def front_end(self, batch: Tensors) -> list[Tensor]:
        return [torch.cat([batch[s.kind].flatten(1) for s in self.inputs.streams], dim=1)]

    @property
    def examples(self) -> Examples:
        kept = (self.remembered, self.remembered_classes, self.remembered_groups)
        return Examples(*(values.cpu().numpy() for values in kept))

    def remember(self, examples: Examples) -> None:
        self.remembered, self.remembered_classes, self.remembered_groups = (
            torch.tensor(values, device=self.remembered.device) for values in examples
        )

    @abstractmethod
    def learn(self, examples: Examples, states: Mapping[str, str | None]) -> float:
        """Returns the share of the examples that are right while their group is held out."""

    @property
    @abstractmethod
    def spectra(self) -> FloatArray:
        """Of its examples, in dB."""


def _make_room(network: OnMeasures[Any], stored: Mapping[str, Tensor], *_: Any) -> None:
    """Only the stored weights tell how many examples there are."""
    for name, buffer in network.named_buffers():
        if name in stored:
            buffer.resize_(stored[name].shape)
