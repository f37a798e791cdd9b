"""What a run is to be trained on, and how."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from brinell.datasets import (
    SPLITS,
    Data,
    Dataset,
    Holdout,
    Loaded,
    Shares,
    SplitName,
    Unlabelled,
    is_public,
    load,
    open_dataset,
)
from brinell.errors import BrinellError, option, unknown
from brinell.io import Reading
from brinell.machine import NORMAL
from brinell.models import model_named
from brinell.recording import Kind
from brinell.training import inheriting
from brinell.training.adaptation import METHODS, Method
from brinell.training.run import Run

# Diagnosis without training, which a comparison takes like a model.
PHYSICS = "physics"
HEALTHY = "healthy"


@dataclass(frozen=True)
class Adapting:
    """Unlabelled `data` to adapt to. Of a request, only the training part is used."""

    data: "Unlabelled | Request"
    method: Method
    reading: Reading = field(default_factory=Reading)


@dataclass(frozen=True)
class Request:
    """`model` of None is the best one for what the data offers, or that of the `parent` run."""

    data: Data
    model: str | None = None
    split: SplitName | None = None
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    sensors: Sequence[Kind] = ()
    states: Sequence[str] = ()
    reading: Reading = field(default_factory=Reading)
    shares: Shares | None = None
    meanings: Mapping[str, str] = field(default_factory=dict)
    catalogue: str | None = None
    holdout: Holdout = field(default_factory=Holdout)
    seconds_a_class: float | None = None
    parent: Run | None = None
    adapting: Adapting | None = None

    def check(self) -> None:
        """What can be checked without reading the data."""
        if self.split is not None and self.split not in SPLITS:
            raise unknown("split", self.split, SPLITS)
        if not 0 <= self.seed < 1 << 63:
            raise BrinellError(f"The seed is {self.seed}, but must be a whole number from 0 up.")
        if self.adapting and self.adapting.method not in METHODS:
            raise unknown("adaptation", self.adapting.method, METHODS)
        if self.parent:
            inheriting.check_parent(self.parent)
            inheriting.recipe_after(self.parent, self.options)
            if self.sensors or self.model not in (None, self.parent.config.model):
                raise BrinellError(
                    f"{self.parent.folder}: sets the model and its sensors, so leave out "
                    f"{option('model')} and {option('sensors')}."
                )
            return
        network = model_named(self.model or "compact").network
        kinds = (*network.usual_kinds, *network.further_kinds)
        for sensor in self.sensors:
            if sensor not in kinds:
                raise unknown("sensor for this model named", sensor, kinds)
        if self.model:
            model_named(self.model).configured(self.options)

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds of sensor to read."""
        if self.sensors or self.parent:
            return self.parent.config.inputs.kinds if self.parent else tuple(self.sensors)
        is_physics = self.model == PHYSICS
        return (
            ("vibration",)
            if is_physics
            else model_named(self.model or "compact").network.usual_kinds
        )

    def read(self) -> list[Loaded]:
        return load(self.dataset(), self.kinds)

    def dataset(self) -> Dataset:
        dataset = open_dataset(
            self.data,
            self.reading,
            states=self.states,
            catalogue=self.catalogue,
            kinds=self.kinds,
            label=default_label(self.parent.config.model if self.parent else self.model),
        )
        return replace(dataset.with_meanings(self.meanings), seconds_a_class=self.seconds_a_class)


def default_label(model: str | None) -> str | None:
    """Who asks for the model of the healthy machine says that unlabelled recordings are healthy."""
    return NORMAL if model == HEALTHY else None


def lasting_name(data: Data | None) -> str | None:
    """The name by which `data` is found again from any folder; None for arrays."""
    if not isinstance(data, str | os.PathLike):
        return None
    return str(data) if is_public(data) else str(Path(data).absolute())


def with_epochs(options: Mapping[str, Any] | None, epochs: int | None) -> dict[str, Any]:
    return {**(options or {}), **({} if epochs is None else {"epochs": epochs})}
