"""A channel's overall levels: RMS, crest factor, kurtosis, velocity and its ISO 20816 zone."""

from dataclasses import dataclass

import numpy as np

from brinell.machine.zones import ASSUMED_CLASS, RATED_RPM, zone_of
from brinell.recording import Channel
from brinell.recording.spectrum import power_spectrum
from brinell.recording.units import UNITS, plain_unit

TOP_HERTZ = 1000.0
_USUAL_EDGE, _SLOW_EDGE, _SLOW_RPM = 10.0, 2.0, 600
# The band begins this far below the shaft's line, and a segment holds this many cycles of its edge.
_UNDER_THE_SHAFT, _CYCLES = 0.75, 8


@dataclass(frozen=True)
class Overall:
    """Without the mean. `velocity` is the RMS in mm/s from `lowest_hertz` to 1 kHz, if the rate
    reaches that far.

    `zone` is that of `iso_class`, which `is_class_assumed` if the machine gives none.
    """

    channel: str
    unit: str | None
    rms: float
    crest_factor: float | None = None
    kurtosis: float | None = None
    velocity: float | None = None
    zone: str | None = None
    iso_class: str | None = None
    is_class_assumed: bool = False
    lowest_hertz: float | None = None


def overall(channel: Channel, *, rpm: float | None, iso_class: str | None) -> Overall:
    """`rpm` is that of the sensor's shaft."""
    levels = channel.levels
    if levels.is_flat:
        return Overall(channel.name, channel.unit, 0.0)
    fourth = 0.0
    for block in channel.blocks():
        squares = np.square((block - np.float32(levels.mean)) / np.float32(levels.std))
        fourth += float(np.square(squares).sum())
    crest = max(levels.high - levels.mean, levels.mean - levels.low) / levels.std
    figures = (channel.name, channel.unit, levels.std, crest, fourth / len(channel))
    lowest = lowest_hertz(rpm)
    if (velocity := _velocity(channel, lowest)) is None:
        return Overall(*figures)
    is_rated = rpm is None or 0.999 * RATED_RPM[0] <= rpm <= RATED_RPM[1]
    zone = zone_of(velocity, iso_class or ASSUMED_CLASS) if is_rated else None
    return Overall(*figures, velocity, zone, iso_class or ASSUMED_CLASS, not iso_class, lowest)


def lowest_hertz(rpm: float | None) -> float:
    """The standard's lower edge, or less where that would cut into the shaft's own line."""
    if not rpm:
        return _USUAL_EDGE
    return min(_SLOW_EDGE if rpm < _SLOW_RPM else _USUAL_EDGE, _UNDER_THE_SHAFT * rpm / 60)


def _velocity(channel: Channel, lowest: float) -> float | None:
    """None unless the unit is known and the recording is long enough for the band's edge."""
    scale, is_acceleration = UNITS.get(plain_unit(channel.unit), (None, None))
    if scale is None or channel.duration < 3 / lowest:
        return None
    hertz, power = power_spectrum(channel, seconds=max(2, _CYCLES / lowest))
    band = (hertz >= lowest) & (hertz <= TOP_HERTZ)
    gain = (2 * np.pi * hertz[band]) ** -2.0 if is_acceleration else 1.0
    return scale * float(np.sqrt(np.sum(power[band] * gain)))
