"""Shaft speed over time, from an rpm series, tachometer pulses or a constant."""

from dataclasses import dataclass, replace

import numpy as np

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.errors import option
from brinell.recording import Channel, LazySamples, Recording, names_of
from brinell.recording.units import RPM_IN, plain_unit

_TACHO_SPEED_RATE = 200.0
PER_CENT = ("%", "pct", "percent")


@dataclass(frozen=True)
class SpeedLog:
    """A recorded speed. Its `channel` is in rpm, unless it was in a `unit` that needs a scale."""

    channel: Channel
    unit: str = "rpm"
    is_from_pulses: bool = False
    notes: tuple[str, ...] = ()

    @property
    def is_in_rpm(self) -> bool:
        return self.channel.unit in ("rpm", None)


def speed_log(recording: Recording) -> SpeedLog | None:
    found = recording.of_kind("speed") or recording.of_kind("tacho")
    if not found:
        return None
    if len(found) > 1:
        raise recording.error(
            f"has several speeds ({names_of(found)}). Pick one with {option('channel')}."
        )
    channel, unit = found[0], plain_unit(found[0].unit) or "rpm"
    recording.require_finite(channel)
    if channel.kind == "tacho":
        return _from_pulses(recording, channel)
    if unit in RPM_IN:
        return SpeedLog(in_rpm(channel, RPM_IN[unit]), unit)
    if unit in PER_CENT and recording.rpm:
        note = f"100% of {channel.name} was taken to be {recording.rpm:g} rpm."
        return SpeedLog(in_rpm(channel, recording.rpm / 100), unit, notes=(note,))
    return SpeedLog(channel, unit)


def in_rpm(channel: Channel, scale: float) -> Channel:
    """`scale` is the rpm at one of its units."""
    if scale == 1:
        return channel if channel.unit in ("rpm", None) else replace(channel, unit="rpm")
    data = LazySamples(len(channel), lambda start, stop: channel.read(start, stop) * scale)
    return replace(channel, data=data, unit="rpm")


def speed_channel(recording: Recording) -> Channel | None:
    """The measured speed in rpm, if a speed or tacho channel gives it."""
    log = speed_log(recording)
    if log and not log.is_in_rpm:
        raise recording.error(
            f"channel {log.channel.name} is in {log.channel.unit}. Pass {option('speed_scale')}, "
            f"the rpm at 1 {log.channel.unit}."
        )
    return log.channel if log else None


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
        in_rpm(channel, ratio) if channel.kind == "speed" else channel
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


def _from_pulses(recording: Recording, tacho: Channel) -> SpeedLog:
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
    mended, missed, extra = dsp.mended_pulses(pulses)
    times, rpm = dsp.rpm_of_pulses(mended, pulses_per_rev=tacho.pulses_per_rev)
    grid = np.arange(int(tacho.duration * _TACHO_SPEED_RATE) + 1) / _TACHO_SPEED_RATE
    speed = np.interp(grid, times, rpm) * dsp.is_pulsing(mended, at=grid)
    channel = Channel(tacho.name, speed, _TACHO_SPEED_RATE, "speed", "rpm", tacho.start)
    note = f"The tachometer missed {missed} pulses and gave {extra} too many. That was corrected."
    return SpeedLog(channel, is_from_pulses=True, notes=(note,) if missed or extra else ())
