"""What a model takes: which sensors, at which rates, over how long a window."""

from pydantic import Field, PositiveFloat, PositiveInt

from brinell._support.arrays import FloatArray, IntArray
from brinell._support.settings import Settings
from brinell.machine import Orders
from brinell.recording import WAVE_KINDS, Kind

# Windows of each kind of sensor, as (windows, channels, samples).
Batch = dict[Kind, FloatArray]
LONGEST_WINDOW = 1 << 18


class Stream(Settings):
    """All channels of one kind. `names` is empty if the training files did not agree on them.

    It has one sample for every `step` samples at the model's rate, and `samples` in a window.
    """

    kind: Kind
    count: PositiveInt = 1
    names: tuple[str, ...] = ()
    step: PositiveInt = 1
    samples: int = Field(ge=1, le=LONGEST_WINDOW)
    # Of a stream of orders: those of all training recordings, if they were the same.
    usual: Orders | None = None


class Inputs(Settings):
    rate: PositiveFloat
    window: int = Field(ge=1, le=LONGEST_WINDOW)
    streams: tuple[Stream, ...] = Field(min_length=1)

    @property
    def seconds(self) -> float:
        return self.window / self.rate

    @property
    def waves(self) -> tuple[Stream, ...]:
        return tuple(stream for stream in self.streams if stream.kind in WAVE_KINDS)

    def stream(self, kind: Kind) -> Stream | None:
        return next((stream for stream in self.streams if stream.kind == kind), None)

    def first_samples(self, stream: Stream, starts: IntArray) -> IntArray:
        """Where `stream` begins in the windows at `starts`. One sample is read at their middle."""
        return (starts + (self.window - stream.samples * stream.step) // 2) // stream.step
