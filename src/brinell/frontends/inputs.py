"""What a model takes: which sensors, at which rates, over how long a window."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from brinell._support.arrays import FloatArray, IntArray
from brinell._support.settings import Settings
from brinell.machine import Orders
from brinell.recording import WAVE_KINDS, Kind

# Windows of each kind of sensor, as (windows, channels, samples).
Batch = dict[Kind, FloatArray]
LONGEST_WINDOW = 1 << 18
Measures = Literal["lines", "levels"]


def joined(batches: Sequence[Batch]) -> Batch:
    return {kind: np.concatenate([batch[kind] for batch in batches]) for kind in batches[0]}


class Stream(Settings):
    """All channels of one kind. `names` is empty if the training files did not agree on them.

    It has one sample for every `step` samples at the model's rate, and `samples` in a window.
    """

    kind: Kind
    count: PositiveInt = 1
    names: tuple[str, ...] = ()
    step: PositiveInt = 1
    samples: int = Field(ge=1, le=LONGEST_WINDOW)
    # Of a model that needs the bearing: the training recordings' orders, if all had the same.
    usual: Orders | None = None


class Inputs(Settings):
    """A model on `measures` takes what a diagnosis measures of a whole stretch, and no samples.

    Its vibration then holds those figures, and its `window` is only the shortest stretch.
    """

    rate: PositiveFloat
    window: int = Field(ge=1, le=LONGEST_WINDOW)
    streams: tuple[Stream, ...] = Field(min_length=1)
    measures: Measures | None = None

    @property
    def seconds(self) -> float:
        return self.window / self.rate

    @property
    def waves(self) -> tuple[Stream, ...]:
        return tuple(stream for stream in self.streams if stream.kind in WAVE_KINDS)

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(stream.kind for stream in self.streams)

    @property
    def usual_orders(self) -> Orders | None:
        return next((stream.usual for stream in self.streams if stream.usual), None)

    def stream(self, kind: Kind) -> Stream | None:
        return next((stream for stream in self.streams if stream.kind == kind), None)

    def first_samples(self, stream: Stream, starts: IntArray) -> IntArray:
        """Where `stream` begins in the windows at `starts`. One sample is read at their middle."""
        return (starts + (self.window - stream.samples * stream.step) // 2) // stream.step
