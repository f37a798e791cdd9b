"""A channel's overall levels: RMS, crest factor, kurtosis, velocity and its ISO 20816 zone."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from brinell.machine.zones import ASSUMED_CLASS, RATED_RPM, zone_of
from brinell.recording import Channel
from brinell.recording.spectrum import power_spectrum
from brinell.recording.units import UNITS, unit_named

TOP_HERTZ = 1000.0
_USUAL_EDGE, _SLOW_EDGE, _SLOW_RPM = 10.0, 2.0, 600
# The band begins this far below the shaft's line, and a segment holds this many cycles of its edge.
_UNDER_THE_SHAFT, _CYCLES = 0.75, 8
_AROUND_THE_SHAFT = 0.05


class Bands(NamedTuple):
    """The RMS velocity over the standard's band and at the shaft's speed, before any scale."""

    velocity: float
    shaft: float | None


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
    bands: Bands | None = field(default=None, repr=False)

    @property
    def rank(self) -> tuple[str, float]:
        """Sorts by zone, and within one by velocity."""
        return self.zone or "", self.velocity or 0

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "bands"}


def overall(channel: Channel, *, rpm: float | None, iso_class: str | None) -> Overall:
    """`rpm` is that of the sensor's shaft."""
    levels = channel.levels
    if levels.is_flat:
        return Overall(channel.name, channel.unit, 0.0)
    fourth = 0.0
    for block in channel.blocks():
        scaled = block - np.float32(levels.mean)
        scaled /= np.float32(levels.std)
        fourth += float(np.square(np.square(scaled, out=scaled), out=scaled).sum())
    crest = max(levels.high - levels.mean, levels.mean - levels.low) / levels.std
    figures = (channel.name, channel.unit, levels.std, crest, fourth / len(channel))
    unit = unit_named(channel.unit)
    if not unit or not (bands := bands_of(channel, rpm=rpm)):
        return Overall(*figures)
    velocity, rated_as = unit.scale * bands.velocity, iso_class or ASSUMED_CLASS
    is_rated = rpm is None or 0.999 * RATED_RPM[0] <= rpm <= RATED_RPM[1]
    zone = zone_of(velocity, rated_as) if is_rated else None
    return Overall(*figures, velocity, zone, rated_as, not iso_class, lowest_hertz(rpm), bands)


def lowest_hertz(rpm: float | None) -> float:
    """The standard's lower edge, or less where that would cut into the shaft's own line."""
    if not rpm:
        return _USUAL_EDGE
    return min(_SLOW_EDGE if rpm < _SLOW_RPM else _USUAL_EDGE, _UNDER_THE_SHAFT * rpm / 60)


def bands_of(channel: Channel, *, rpm: float | None) -> Bands | None:
    """None if the recording is too short for the lower edge. An unknown unit is an acceleration."""
    lowest = lowest_hertz(rpm)
    if channel.duration < 3 / lowest:
        return None
    hertz, power = power_spectrum(channel, seconds=max(2, _CYCLES / lowest))
    band = slice(np.searchsorted(hertz, lowest), np.searchsorted(hertz, TOP_HERTZ, "right"))
    is_acceleration = (unit_named(channel.unit) or UNITS["g"]).is_acceleration
    squares = power[band] / ((2 * np.pi * hertz[band]) ** 2 if is_acceleration else 1.0)
    shaft = (rpm or 0) / 60
    is_shafts = np.abs(hertz[band] - shaft) <= _AROUND_THE_SHAFT * shaft + 2 * hertz[1]
    return Bands(math.sqrt(squares.sum()), math.sqrt(squares[is_shafts].sum()) if rpm else None)
