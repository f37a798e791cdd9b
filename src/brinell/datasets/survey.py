"""Which sensors, rate and window the recordings offer a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brinell.datasets.loading import Loaded
from brinell.errors import BrinellError, option
from brinell.frontends import Inputs, Stream
from brinell.machine import ORDER_NAMES, Orders
from brinell.recording import SLOW_KINDS, WAVE_KINDS, Kind, names_of
from brinell.recording.speed import rpm_at

# Few bearings pass a point of the outer race less often than this in a revolution.
_LOW_BPFO = 3.0
_SPEED_SAMPLES = 64
_WINDOWS_A_SPLIT_NEEDS = 12
_SLOW_SAMPLES_A_WINDOW = 16
SHORTEST_WINDOW = 512


@dataclass(frozen=True)
class Survey:
    """`chosen` holds the kinds of sensor that the user asked for, if any."""

    loaded: Sequence[Loaded]
    chosen: tuple[Kind, ...] = ()

    @property
    def usual_orders(self) -> Orders | None:
        """Those of all recordings, if they are the same."""
        bearings = {item.recording.orders for item in self.loaded}
        return bearings.pop() if len(bearings) == 1 else None

    @property
    def has_speeds(self) -> bool:
        """Whether every recording has a speed, or a range in which a diagnosis can find it."""
        return all(
            item.recording.has_speed
            or item.recording.rpm_range
            or (item.entry.machine and item.entry.machine.rpm)
            for item in self.loaded
        )

    def kinds(self, usual: Sequence[Kind]) -> tuple[Kind, ...]:
        """The chosen kinds, or else those of the `usual` ones that the recordings have."""
        if self.chosen:
            return self.chosen
        return tuple(
            kind
            for kind in usual
            if (self._speed_is_informative() if kind == "speed" else self._is_present(kind))
        )

    def rate(self, kinds: Sequence[Kind]) -> float:
        """The lowest rate of the leading kind, so that no class shows by its empty top band."""
        leading = next((kind for kind in WAVE_KINDS if kind in kinds), None)
        rates = [
            c.rate for item in self.loaded for c in item.recording.channels if c.kind == leading
        ]
        if not rates:
            raise BrinellError(f"{self.loaded[0].entry.name}: has no {leading or 'vibration'}.")
        return min(rates)

    def window_for_periods(self, periods: float, *, rate: float, at_least: int) -> int:
        """The power of two of samples that holds this many outer-race periods at a low speed.

        It is shorter where the recordings are. One that is far shorter than most is no reason.
        """
        frequencies = [
            speeds[speeds > 0] / 60 * (item.entry.orders.bpfo if item.entry.orders else _LOW_BPFO)
            for item in self.loaded
            if (speeds := self._speeds(item)) is not None
        ]
        running = np.concatenate([np.empty(0), *frequencies])
        # With no speed at all, that of a four-pole motor on a 50 Hz grid sets the length.
        low = float(np.quantile(running, 0.1)) if len(running) else 25 * _LOW_BPFO
        wanted = max(1 << math.ceil(math.log2(max(periods * rate / low, 1))), at_least)
        durations = [_duration(item) for item in self.loaded]
        room = max(min(durations), float(np.median(durations)) / 2) * rate
        return min(wanted, max(_power_of_two_in(room), SHORTEST_WINDOW), 1 << 16)

    def longest_window(self, rate: float) -> int:
        """The most samples, a power of two from 1024 up, that leave every class enough windows."""
        seconds: dict[str, list[float]] = {}
        for item in self.loaded:
            seconds.setdefault(item.entry.label, []).append(_duration(item))
        fitting = min(
            min(*durations, sum(durations) / _WINDOWS_A_SPLIT_NEEDS)
            for durations in seconds.values()
        )
        return max(_power_of_two_in(fitting * rate), 1024)

    def one_channel(self, window: int) -> Inputs:
        """One vibration channel, of no name: a file with several must say which is meant."""
        stream = Stream(kind="vibration", samples=window)
        return Inputs(rate=self.rate(["vibration"]), window=window, streams=(stream,))

    def inputs(
        self,
        kinds: Sequence[Kind],
        *,
        rate: float,
        window: int,
        current_samples: int | None = None,
        follows_speed: bool = False,
    ) -> Inputs:
        """Current is decimated to `current_samples` a window: its content lies far lower.

        A slow sensor gives one value a window, but a model that `follows_speed` gets its course.
        """
        streams = []
        for kind in kinds:
            count, names = self._channels(kind)
            step, samples = 1, window
            if kind in SLOW_KINDS:
                samples = _SPEED_SAMPLES if follows_speed and kind == "speed" else 1
                step = max(window // max(samples, _SLOW_SAMPLES_A_WINDOW), 1)
            elif kind == "current" and current_samples:
                step = max(window // current_samples, 1)
                samples = window // step
            usual = self.usual_orders if kind == "orders" else None
            streams.append(
                Stream(kind=kind, count=count, names=names, step=step, samples=samples, usual=usual)
            )
        return Inputs(rate=rate, window=window, streams=tuple(streams))

    def _is_present(self, kind: Kind) -> bool:
        return any(item.recording.of_kind(kind) for item in self.loaded)

    def _channels(self, kind: Kind) -> tuple[int, tuple[str, ...]]:
        if kind in ("speed", "orders"):
            return (1 if kind == "speed" else len(ORDER_NAMES)), ()
        fullest = max(self.loaded, key=lambda item: len(item.recording.of_kind(kind)))
        channels = fullest.recording.of_kind(kind)
        names = tuple(channel.name for channel in channels)
        for item in self.loaded:
            present = item.recording.of_kind(kind)
            if not present or len(present) < len(channels):
                others = (
                    f", where {fullest.entry.name} has {names_of(channels)}" if channels else ""
                )
                raise item.recording.error(
                    f"lacks a {kind} sensor: it has {names_of(present) or 'none'}{others}. "
                    f"Choose the same ones throughout, "
                    f"with {option('channel')} or {option('sensors')}."
                )
            if {c.name.casefold() for c in present} != {name.casefold() for name in names}:
                names = ()
        return len(channels), names

    @staticmethod
    def _speeds(item: Loaded) -> np.ndarray | None:
        main = item.recording.of_kind(*WAVE_KINDS)[0]
        return rpm_at(item.recording, main.start + np.linspace(0, main.duration, _SPEED_SAMPLES))

    def _speed_is_informative(self) -> bool:
        """A speed that hardly varies within any class could only tell the files apart."""
        by_label: dict[str, list[float]] = {}
        for item in self.loaded:
            speeds = self._speeds(item)
            if speeds is None:
                return False
            by_label.setdefault(item.entry.label, []).extend(speeds)
        return any(max(speeds) > 1.1 * min(speeds) for speeds in by_label.values())


def _duration(item: Loaded) -> float:
    return min(channel.duration for channel in item.recording.of_kind(*WAVE_KINDS))


def _power_of_two_in(samples: float) -> int:
    return 1 << int(math.log2(max(samples + 1e-6, 1)))
