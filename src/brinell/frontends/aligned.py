"""A recording's sensors on a model's time base, ready to be cut into windows."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

import numpy as np

from brinell._support.arrays import FloatArray, IntArray
from brinell.errors import option
from brinell.frontends.inputs import Batch, Inputs, Stream
from brinell.recording import Channel, Kind, Recording, names_of
from brinell.recording.speed import rpm_at, with_speed_decoded
from brinell.recording.time_base import common_span, on_grid


@dataclass(frozen=True, eq=False)
class Aligned:
    """`channels` all begin at `start` seconds and last `length` samples at the model's rate.

    `sources` are the same channels as they were recorded.
    """

    recording: Recording
    inputs: Inputs
    sources: tuple[Channel, ...]
    channels: Mapping[Kind, tuple[Channel, ...]]
    start: float
    length: int

    def windows(self, starts: IntArray) -> Batch:
        """The windows that begin at these samples. All that lies between them is read too."""
        batch: Batch = {}
        for stream in self.inputs.streams:
            first = self.inputs.first_samples(stream, starts)
            cuts = [_cut(channel, first, stream.samples) for channel in self.channels[stream.kind]]
            batch[stream.kind] = np.stack(cuts, axis=1)
        return batch

    def tiling(self, most: int, *, within: tuple[float, float] | None = None) -> Iterator[IntArray]:
        """The starts of back-to-back windows, `most` at a time, perhaps `within` some seconds."""
        window, low, high = self.inputs.window, 0, self.length
        if within:
            samples = (np.array(within) - self.start) * self.inputs.rate
            low, high = samples.clip(0, self.length).astype(int).tolist()
        starts = np.arange(-(-low // window), high // window) * window
        for first in range(0, len(starts), most):
            yield starts[first : first + most]

    def rpm(self, starts: IntArray) -> FloatArray | None:
        """The speed in the middle of the windows at these rising `starts`, if it is known."""
        middles = self.start + (starts + self.inputs.window / 2) / self.inputs.rate
        return rpm_at(self.recording, middles)


def align(recording: Recording, inputs: Inputs) -> Aligned:
    """Picks the sensors that `inputs` asks for, and resamples their common span as it is read."""
    recording = with_speed_decoded(recording)
    picked = {stream.kind: pick(recording, stream) for stream in inputs.streams}
    sources = tuple(channel for channels in picked.values() for channel in channels)
    start, stop = common_span(recording, sources)
    channels = {
        stream.kind: tuple(
            on_grid(channel, rate=inputs.rate / stream.step, start=start, stop=stop)
            for channel in picked[stream.kind]
        )
        for stream in inputs.streams
    }
    length = min(len(c) * stream.step for stream in inputs.waves for c in channels[stream.kind])
    if length < inputs.window:
        raise recording.error(
            f"is shorter than one window: it lasts {stop - start:.3g} s, and a window of "
            f"{inputs.window} samples at {inputs.rate:g} Hz takes {inputs.seconds:.3g} s."
        )
    return Aligned(recording, inputs, sources, channels, start, length)


def pick(recording: Recording, stream: Stream) -> tuple[Channel, ...]:
    """The stream's channels: by name where the names fit, else all of its kind in file order."""
    found = recording.of_kind(stream.kind)
    if not found and (constants := _constants(recording, stream.kind)):
        main = recording.channels[0]
        return tuple(
            Channel(name, np.full(2, value), 1 / main.duration, stream.kind, start=main.start)
            for name, value in constants.items()
        )
    by_name = {channel.name.casefold(): channel for channel in found}
    missing = [name for name in stream.names if name.casefold() not in by_name]
    # "ch1" is only a position, and says nothing of which sensor it is.
    is_positional = stream.count < len(found) and "ch1" in stream.names
    if stream.names and not missing and not is_positional:
        return tuple(by_name[name.casefold()] for name in stream.names)
    if len(found) == stream.count and len(missing) == len(stream.names):
        return found
    if len(found) > stream.count:
        raise recording.error(
            f"has {len(found)} {stream.kind} channels ({names_of(found)}), and the model takes "
            f"{stream.count}. Choose with {option('channel')}, or with a manifest's channel column."
        )
    if stream.kind == "speed":
        raise recording.error(f"has no speed, which the model needs. Pass {option('rpm')}.")
    if stream.kind == "orders":
        raise recording.error(
            f"has no bearing orders, which the model needs. "
            f"Pass {option('bearing')}, or list them for it."
        )
    lacking = ", ".join(missing) or f"{stream.count - len(found)} of {stream.count}"
    raise recording.error(
        f"lacks a {stream.kind} sensor that the model needs ({lacking}). "
        f"It has: {names_of(recording.channels)}."
    )


def _constants(recording: Recording, kind: Kind) -> dict[str, float]:
    if kind == "speed" and recording.rpm is not None:
        return {"rpm": recording.rpm}
    return asdict(recording.orders) if kind == "orders" and recording.orders else {}


def _cut(channel: Channel, starts: IntArray, samples: int) -> FloatArray:
    low, high = int(starts.min()), int(starts.max()) + samples
    span = np.lib.stride_tricks.sliding_window_view(channel.read(low, high), samples)
    windows: FloatArray = span[starts - low]
    return windows
