"""A channel's overall condition: RMS, crest factor, kurtosis, velocity and its ISO 20816 zone."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from brinell.recording import Channel
from brinell.recording.spectrum import power_spectrum

MachineClass = Literal["medium-rigid", "medium-flexible", "large-rigid", "large-flexible"]
# ISO 20816-3, in mm/s: the limits A/B, B/C and C/D. Medium is 15 to 300 kW, and large above.
ZONE_LIMITS: dict[MachineClass, tuple[float, float, float]] = {
    "medium-rigid": (1.4, 2.8, 4.5),
    "medium-flexible": (2.3, 4.5, 7.1),
    "large-rigid": (2.3, 4.5, 7.1),
    "large-flexible": (3.5, 7.1, 11.0),
}
# Each unit in mm/s² or mm/s, and whether it is an acceleration.
UNITS = {
    "g": (9806.65, True),
    "mg": (9.80665, True),
    "m/s2": (1000.0, True),
    "mm/s2": (1.0, True),
    "m/s": (1000.0, False),
    "mm/s": (1.0, False),
    "in/s": (25.4, False),
}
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


def plain_unit(unit: str) -> str:
    return unit.casefold().replace("²", "2").replace("^", "").replace(" ", "")


def overall(channel: Channel, *, rpm: float | None, machine: MachineClass | None) -> Overall:
    levels = channel.levels
    if levels.is_flat:
        return Overall(channel.name, channel.unit, 0.0, None, None, None, None)
    fourth = 0.0
    for block in channel.blocks():
        squares = np.square((block - np.float32(levels.mean)) / np.float32(levels.std))
        fourth += float(np.square(squares).sum())
    crest = max(levels.high - levels.mean, levels.mean - levels.low) / levels.std
    velocity, zone = _velocity(channel, 2.0 if rpm and rpm < _SLOW_RPM else 10.0), None
    if machine and velocity is not None:
        zone = "ABCD"[int(np.searchsorted(ZONE_LIMITS[machine], velocity))]
    return Overall(
        channel.name, channel.unit, levels.std, crest, fourth / len(channel), velocity, zone
    )


def _velocity(channel: Channel, lowest: float) -> float | None:
    """None unless the unit is known and the recording spans the standard's band."""
    scale, is_acceleration = UNITS.get(plain_unit(channel.unit or ""), (None, None))
    if scale is None or channel.rate < 2 * _TOP_HERTZ or channel.duration < 4 / lowest:
        return None
    hertz, power = power_spectrum(channel)
    band = (hertz >= lowest) & (hertz <= _TOP_HERTZ)
    gain = (2 * np.pi * hertz[band]) ** -2.0 if is_acceleration else 1.0
    return scale * float(np.sqrt(np.sum(power[band] * gain)))
