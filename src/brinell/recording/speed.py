"""Shaft speed over time, from an rpm series, tachometer pulses or a constant."""

from dataclasses import replace

import numpy as np

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.errors import option
from brinell.recording import Channel, Recording, names_of

_TACHO_SPEED_RATE = 200.0


def speed_channel(recording: Recording) -> Channel | None:
    """The measured speed in rpm, if a speed or tacho channel gives it."""
    found = recording.of_kind("speed") or recording.of_kind("tacho")
    if not found:
        return None
    if len(found) > 1:
        raise recording.error(
            f"has several speeds ({names_of(found)}). Pick one with {option('channel')}."
        )
    channel = found[0]
    recording.require_finite(channel)
    if channel.kind == "tacho":
        return _from_pulses(recording, channel)
    if channel.unit and channel.unit.casefold() not in ("rpm", "1/min", "r/min", "u/min"):
        raise recording.error(f"channel {channel.name} is in {channel.unit}. Convert it to rpm.")
    return channel


def with_speed_decoded(recording: Recording) -> Recording:
    """The recording with a speed channel in place of its tachometer pulses."""
    speed = speed_channel(recording)
    others = tuple(c for c in recording.channels if c.kind not in ("speed", "tacho"))
    return replace(recording, channels=(*others, speed)) if speed else recording


def geared(recording: Recording, ratio: float) -> Recording:
    """The recording with the speed of a shaft that turns `ratio` times as fast."""
    if ratio == 1:
        return recording
    channels = (
        replace(channel, data=channel.samples * ratio) if channel.kind == "speed" else channel
        for channel in with_speed_decoded(recording).channels
    )
    return replace(recording, channels=tuple(channels), rpm=recording.rpm and recording.rpm * ratio)


def rpm_at(recording: Recording, times: FloatArray) -> FloatArray | None:
    """The speed at rising `times` in seconds, whichever way the shaft turns; None if unknown."""
    channel = speed_channel(recording)
    if channel is not None:
        return np.abs(interpolate(channel, times))
    return None if recording.rpm is None else np.full(len(times), recording.rpm)


def interpolate(channel: Channel, times: FloatArray) -> FloatArray:
    """The channel at rising `times`, reading only that part. Beyond its ends it stays level."""
    position = ((times - channel.start) * channel.rate).clip(0, len(channel) - 1)
    first = int(position[0])
    part = channel.read(first, int(position[-1]) + 2)
    values: FloatArray = np.interp(position - first, np.arange(len(part)), part)
    return values


def _from_pulses(recording: Recording, tacho: Channel) -> Channel:
    if tacho.pulses_per_rev is None:
        raise recording.error(
            f"channel {tacho.name} holds tachometer pulses, but not how many make a revolution. "
            f"Pass {option('pulses_per_rev')}, or add a pulses_per_rev column to the manifest."
        )
    low, swing = tacho.levels.low, tacho.levels.high - tacho.levels.low
    pulses = dsp.pulse_times(
        tacho.blocks(), rate=tacho.rate, low=low + 0.35 * swing, high=low + 0.65 * swing
    )
    if len(pulses) < 3:
        raise recording.error(f"channel {tacho.name} holds fewer than 3 tachometer pulses.")
    times, rpm = dsp.rpm_of_pulses(pulses, pulses_per_rev=tacho.pulses_per_rev)
    grid = np.arange(int(tacho.duration * _TACHO_SPEED_RATE) + 1) / _TACHO_SPEED_RATE
    speed = np.interp(grid, times, rpm)
    return Channel(tacho.name, speed, _TACHO_SPEED_RATE, "speed", "rpm", tacho.start)
