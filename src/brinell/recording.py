"""A recording: channels with their kind, rate and unit, and the shaft speed."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from brinell.arrays import FloatArray
from brinell.bearing import Orders
from brinell.errors import BrinellError

Kind = Literal["vibration", "current", "speed", "tacho", "sound", "temperature", "orders", "other"]
KINDS: tuple[Kind, ...] = get_args(Kind)
WAVE_KINDS: tuple[Kind, ...] = ("vibration", "current", "sound")
SLOW_KINDS: tuple[Kind, ...] = ("speed", "temperature", "orders")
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
    """

    name: str
    data: Samples
    rate: float
    kind: Kind = "vibration"
    unit: str | None = None
    start: float = 0.0
    pulses_per_rev: float | None = None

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
        return replace(self, data=part, start=self.start + start / self.rate)

    @cached_property
    def levels(self) -> Levels:
        count, mean, squares, low, high, first_bad = 0, 0.0, 0.0, math.inf, -math.inf, None
        for index, block in enumerate(self.blocks()):
            usable = np.abs(block) <= LARGEST_SAMPLE
            if not usable.all():
                if first_bad is None:
                    first_bad = index * BLOCK_SAMPLES + int(usable.argmin())
                block = block[usable]
            if not len(block):
                continue
            wide = block.astype(np.float64)
            shift, total = float(wide.mean()) - mean, count + len(block)
            squares += len(block) * (float(wide.var()) + shift**2 * count / total)
            mean, count = mean + shift * len(block) / total, total
            low, high = min(low, float(block.min())), max(high, float(block.max()))
        return Levels(mean, math.sqrt(squares / max(count, 1)), low, high, first_bad)


@dataclass(frozen=True, eq=False)
class Recording:
    """Channels taken together on one machine. `source` names them in messages.

    `rpm` is a constant shaft speed; a speed or tacho channel takes precedence over it.
    `orders` are the bearing's, if known.
    """

    channels: tuple[Channel, ...]
    source: str = "array"
    rpm: float | None = None
    rate_source: str = "given"
    orders: Orders | None = None

    @property
    def has_speed(self) -> bool:
        return self.rpm is not None or bool(self.of_kind("speed", "tacho"))

    def of_kind(self, *kinds: Kind) -> tuple[Channel, ...]:
        return tuple(channel for channel in self.channels if channel.kind in kinds)

    def channel(self, name: str) -> Channel:
        """The channel of this name. Letter case counts only where it tells two apart."""
        exact = [channel for channel in self.channels if channel.name == name]
        loose = [c for c in self.channels if c.name.casefold() == name.strip().casefold()]
        if len(exact or loose) != 1:
            raise self.error(f"has no single channel {name!r}. It has: {names_of(self.channels)}.")
        return (exact or loose)[0]

    def select(self, names: Sequence[str]) -> "Recording":
        """The named channels in that order, and the speed unless one of them gives it."""
        if not names:
            return self
        chosen = tuple(dict.fromkeys(self.channel(name) for name in names))
        has_speed = any(channel.kind in ("speed", "tacho") for channel in chosen)
        speed = () if has_speed else self.of_kind("speed", "tacho")
        return replace(self, channels=chosen + speed)

    def require_finite(self, channel: Channel) -> None:
        if channel.levels.first_bad is not None:
            raise self.error(
                f"channel {channel.name} holds NaN, infinite or absurdly large values, first at "
                f"sample {channel.levels.first_bad + 1}. Cut them out, or export it again."
            )

    def error(self, message: str) -> BrinellError:
        return BrinellError(f"{self.source}: {message}")


def names_of(channels: Sequence[Channel]) -> str:
    shown = ", ".join(channel.name for channel in channels[:12])
    return shown + (", ..." if len(channels) > 12 else "")
