"""One sensor's samples, with their kind, rate and unit."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.recording.kinds import Kind

BLOCK_SAMPLES = 1 << 20
# Squares of larger values overflow float32, and no sensor gives them.
LARGEST_SAMPLE = 1e15


@dataclass(frozen=True)
class LazySamples:
    """Samples that stay on disk until `read(start, stop)` asks for some."""

    length: int
    read: Callable[[int, int], FloatArray]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, span: slice) -> FloatArray:
        start, stop, _ = span.indices(self.length)
        return self.read(start, stop) if stop > start else np.empty(0, np.float32)


Samples = FloatArray | LazySamples


@dataclass(frozen=True)
class Levels:
    """Statistics of a channel's finite samples, and where the first other one is."""

    mean: float
    std: float
    low: float
    high: float
    first_bad: int | None

    @property
    def rms(self) -> float:
        return math.hypot(self.mean, self.std)

    @property
    def is_flat(self) -> bool:
        return self.high == self.low


@dataclass(frozen=True, eq=False)
class Channel:
    """One sensor's evenly spaced samples. The first is taken at `start` seconds.

    A `speed` channel is in rpm. A `tacho` channel pulses `pulses_per_rev` times a revolution.
    Where samples were lost the rest follow at once, and `breaks` count the samples before each gap.
    """

    name: str
    data: Samples = field(repr=False)
    rate: float
    kind: Kind = "vibration"
    unit: str | None = None
    start: float = 0.0
    pulses_per_rev: float | None = None
    breaks: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.data)

    @property
    def duration(self) -> float:
        return len(self) / self.rate

    @property
    def samples(self) -> FloatArray:
        """All samples, in memory. `read` and `blocks` need only a part of them."""
        return self.read(0, len(self))

    def read(self, start: int, stop: int) -> FloatArray:
        with np.errstate(over="ignore"):
            return np.asarray(self.data[start:stop], dtype=np.float32)

    def blocks(self) -> Iterator[FloatArray]:
        for start in range(0, len(self), BLOCK_SAMPLES):
            yield self.read(start, start + BLOCK_SAMPLES)

    def cut(self, start: int, stop: int) -> "Channel":
        """Samples `start` to `stop` as a channel of their own, without reading them."""
        part = LazySamples(
            min(stop, len(self)) - start, lambda a, b: self.read(start + a, start + b)
        )
        breaks = tuple(index - start for index in self.breaks if start < index < stop)
        return replace(self, data=part, start=self.start + start / self.rate, breaks=breaks)

    @property
    def break_times(self) -> list[float]:
        return [self.start + index / self.rate for index in self.breaks]

    @cached_property
    def levels(self) -> Levels:
        count, mean, squares, low, high, first_bad = 0, 0.0, 0.0, math.inf, -math.inf, None
        for index, block in enumerate(self.blocks()):
            least, most = float(block.min()), float(block.max())
            if not -LARGEST_SAMPLE <= least <= most <= LARGEST_SAMPLE:
                usable = np.abs(block) <= LARGEST_SAMPLE
                if first_bad is None:
                    first_bad = index * BLOCK_SAMPLES + int(usable.argmin())
                if not len(block := block[usable]):
                    continue
                least, most = float(block.min()), float(block.max())
            wide = block.astype(np.float64)
            wide -= (middle := float(wide.mean()))
            shift, total = middle - mean, count + len(block)
            squares += float(np.einsum("i,i", wide, wide)) + len(block) * shift**2 * count / total
            mean, count = mean + shift * len(block) / total, total
            low, high = min(low, least), max(high, most)
        return Levels(mean, math.sqrt(squares / max(count, 1)), low, high, first_bad)
