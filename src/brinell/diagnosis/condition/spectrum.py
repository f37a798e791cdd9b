"""A channel's plain spectrum by shaft order, with its tones and the noise between them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.diagnosis import signal_checks
from brinell.diagnosis.condition.overall import TOP_HERTZ, lowest_hertz
from brinell.diagnosis.peaks import peak_lines
from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.significance import significance
from brinell.diagnosis.speed import Speed
from brinell.machine import Machine
from brinell.recording import Channel
from brinell.recording.units import UNITS, plain_unit, unit_named

# A tone stands this far over the noise around it.
_CLEAR = 14.0
# Under a sine taper, a tone's squared amplitudes add up to this many times its own.
_SPREAD = math.pi**2 / 8
_FEWEST_REVOLUTIONS = 4
_MM_A_G = UNITS["g"].scale


@dataclass(frozen=True)
class OrderSpectrum:
    """`power` is the mean square on each line, in the channel's unit, and `floor` its noise.

    The first shaft turns at `shaft_hertz`, and makes a line at every `per_order` lines.
    """

    channel: str
    unit: str | None
    power: FloatArray
    floor: FloatArray
    per_order: float
    shaft_hertz: float
    averages: int
    # The width of a tone, in lines on either side. Short moves make it wide.
    width: float

    @cached_property
    def hertz(self) -> FloatArray:
        return np.arange(len(self.power)) * (self.shaft_hertz / self.per_order)

    @property
    def has_unit(self) -> bool:
        return plain_unit(self.unit) in UNITS

    @cached_property
    def _to_velocity(self) -> FloatArray:
        """To mm/s. Without a unit it is taken for an acceleration, and only ratios count."""
        scale, is_acceleration = unit_named(self.unit) or (1.0, True)
        radians = 2 * np.pi * self.hertz.clip(self.hertz[1])
        factors: FloatArray = scale / radians if is_acceleration else np.full(len(radians), scale)
        return factors

    @cached_property
    def velocities(self) -> FloatArray:
        """The RMS of a tone on each line."""
        velocities: FloatArray = np.sqrt(self.power * _SPREAD) * self._to_velocity
        return velocities

    @cached_property
    def velocity(self) -> float:
        """The RMS over the band of ISO 20816."""
        band = (self.hertz >= lowest_hertz(60 * self.shaft_hertz)) & (self.hertz <= TOP_HERTZ)
        return float(np.sqrt(self.power[band] @ np.square(self._to_velocity[band])))

    def up_to(self, hertz: float) -> "OrderSpectrum":
        count = int(np.searchsorted(self.hertz, hertz))
        return replace(self, power=self.power[:count].copy(), floor=self.floor[:count].copy())

    def at_true_speed(self, *, within: float) -> "OrderSpectrum":
        """With the first shaft's own line at order 1, if one shows `within` this share of it."""
        order, size, is_clear = self.tone(1, within=within)
        if not (is_clear and size):
            return self
        return replace(self, per_order=self.per_order * order, shaft_hertz=self.shaft_hertz * order)

    def tone(self, order: float, *, within: float) -> tuple[float, float, bool]:
        """The order and velocity of the highest line near this order, and whether it is clear."""
        line = order * self.per_order
        reach = within * line + 0.6
        first, last = math.ceil(line - reach), math.floor(line + reach)
        side = math.ceil(self.width)
        if first <= side or last + side >= len(self.power):
            return order, 0.0, False
        top = first + int(self.power[first : last + 1].argmax())
        around = slice(top - side, top + side + 1)
        is_peak = self.power[top] >= self.power[top - 1 : top + 2].max()
        prominence = significance(self.power[top : top + 1] / self.floor[top], self.averages)[0]
        exact = float(peak_lines(self.power, np.array([float(top)]))[0])
        gain = float(
            np.interp(exact, [top - 1, top, top + 1], self._to_velocity[top - 1 : top + 2])
        )
        size = math.sqrt(float(self.power[around].sum() if is_peak else self.power[top])) * gain
        return exact / self.per_order, size, bool(is_peak and prominence > _CLEAR)

    def level(self, low: float, high: float, *, of_noise: bool = False) -> float:
        """The RMS between two frequencies, in the channel's unit; perhaps without the tones."""
        band = slice(*np.searchsorted(self.hertz, [low, high]).tolist())
        return math.sqrt(float((self.floor if of_noise else self.power)[band].sum()))

    def noise_in_g(self, low: float, high: float) -> float:
        band = slice(*np.searchsorted(self.hertz, [low, high]).tolist())
        factors = self._to_velocity[band] * 2 * np.pi * self.hertz[band] / _MM_A_G
        return math.sqrt(float(self.floor[band] @ np.square(factors)))


def has_noise_floor(channel: Channel, speed: Speed | None) -> bool:
    """Whether it is a live vibration at a speed that is known."""
    if channel.kind == "current" or channel.levels.is_flat or not (speed and speed.is_likely):
        return False
    return not signal_checks.obstacle(speed.rotation, channel.rate)


def has_spectrum(channel: Channel, speed: Speed | None) -> bool:
    """Whether it also has enough revolutions to tell its tones apart."""
    is_long = speed is not None and speed.rotation.revolutions >= _FEWEST_REVOLUTIONS
    return is_long and has_noise_floor(channel, speed)


def top_hertz(machine: Machine, rpm: float | None) -> float:
    """Up to where a velocity is worth seeing: the standard's band, and twice any gear mesh."""
    return max(TOP_HERTZ, *(2.3 * line.order * (rpm or 0) / 60 for line in machine.known_lines))


def spectrum_at(channel: Channel, speed: Speed) -> OrderSpectrum:
    """With the speed corrected by the shaft's own line, as far as it is uncertain."""
    return order_spectrum(channel, speed.rotation).at_true_speed(within=speed.uncertainty)


def order_spectrum(channel: Channel, rotation: Rotation) -> OrderSpectrum:
    """Over the used stretches of a rotation of the first shaft."""
    stretches = rotation.stretches(channel.rate)
    per_order, shaft_hertz = stretches[0].per_order, rotation.rpm / 60
    lines = int(channel.rate / 2 / shaft_hertz * per_order)
    power, total = np.zeros(lines), sum(stretch.revolutions for stretch in stretches)
    for stretch in stretches:
        part = stretch.line_power(stretch.plain_signal(channel)[None], lines)[0]
        # Padding spreads a tone over more lines.
        power[: len(part)] += part * (stretch.revolutions**2 / per_order / total)
    power *= channel.levels.std**2 / 2 / _SPREAD
    averages = round(total / max(stretch.revolutions for stretch in stretches))
    width = 2 * per_order / (total / len(stretches))
    floor = dsp.local_floor(power, block=int(max(1.5 * per_order, 24 * width)))
    # That floor allows for the median of one spectrum's noise, which averaging raises.
    floor *= 1.0 if averages == 1 else math.log(2) / (1 - 1 / (3 * averages))
    floor += 1e-12 * power.mean()
    return OrderSpectrum(
        channel.name, channel.unit, power, floor, per_order, shaft_hertz, averages, round(width, 2)
    )
