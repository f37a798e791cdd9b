"""A channel's overall condition: RMS, crest factor, kurtosis, velocity and its ISO 20816 zone."""

from dataclasses import dataclass

import numpy as np

from brinell.machine.zones import zone_of
from brinell.recording import Channel
from brinell.recording.spectrum import power_spectrum
from brinell.recording.units import UNITS, plain_unit

_SLOW_RPM, _TOP_HERTZ = 600, 1000.0


@dataclass(frozen=True)
class Overall:
    """Without the mean. `velocity` is the RMS in mm/s from 10 Hz (2 Hz below 600 rpm) to 1 kHz."""

    channel: str
    unit: str | None
    rms: float
    crest_factor: float | None
    kurtosis: float | None
    velocity: float | None
    zone: str | None


def overall(channel: Channel, *, rpm: float | None, iso_class: str | None) -> Overall:
    levels = channel.levels
    if levels.is_flat:
        return Overall(channel.name, channel.unit, 0.0, None, None, None, None)
    fourth = 0.0
    for block in channel.blocks():
        squares = np.square((block - np.float32(levels.mean)) / np.float32(levels.std))
        fourth += float(np.square(squares).sum())
    crest = max(levels.high - levels.mean, levels.mean - levels.low) / levels.std
    velocity, zone = _velocity(channel, 2.0 if rpm and rpm < _SLOW_RPM else 10.0), None
    if iso_class and velocity is not None:
        zone = zone_of(velocity, iso_class)
    return Overall(
        channel.name, channel.unit, levels.std, crest, fourth / len(channel), velocity, zone
    )


def _velocity(channel: Channel, lowest: float) -> float | None:
    """None unless the unit is known and the recording spans the standard's band."""
    scale, is_acceleration = UNITS.get(plain_unit(channel.unit), (None, None))
    if scale is None or channel.rate < 2 * _TOP_HERTZ or channel.duration < 4 / lowest:
        return None
    hertz, power = power_spectrum(channel)
    band = (hertz >= lowest) & (hertz <= _TOP_HERTZ)
    gain = (2 * np.pi * hertz[band]) ** -2.0 if is_acceleration else 1.0
    return scale * float(np.sqrt(np.sum(power[band] * gain)))
