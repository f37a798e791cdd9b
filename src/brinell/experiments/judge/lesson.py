"""What it takes to teach one of the shipped networks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from brinell._support.arrays import FloatArray
from brinell.simulation.hostile import Case

Examples = dict[str, FloatArray]
Shapes = dict[str, tuple[int, int]]


@dataclass(frozen=True)
class Lesson:
    """The network lives in the subpackage `name` of `brinell.diagnosis`.

    It learns from so many steady `machines`, and from so many `cranes`. `example` makes what it
    sees of one, with random numbers for its owner. `inputs` name the arrays that are features.
    `shapes` gives the layers with a bias and those without, and `biases` what some start from.
    """

    name: str
    example: Callable[[Case, np.random.Generator], Examples | None]
    inputs: tuple[str, ...]
    shapes: Callable[[dict[str, Tensor]], tuple[Shapes, Shapes]]
    loss: Callable[[dict[str, Tensor], dict[str, Tensor]], Tensor]
    machines: int
    cranes: int
    members: int
    epochs: int = 12
    biases: Mapping[str, float] = field(default_factory=dict)
