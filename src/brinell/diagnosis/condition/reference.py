"""Healthy recordings of a machine or its twins, and how a new one differs from them."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from brinell.diagnosis.condition.limits import LIMITS
from brinell.diagnosis.condition.spectrum import OrderSpectrum
from brinell.diagnosis.condition.tones import Place, Tones
from brinell.errors import BrinellError
from brinell.recording.units import unit_named

# Bands are octaves down from here, as far as the first that begins under a few orders.
_TOP_HERTZ, _LOWEST_ORDER = 32_000.0, 3.0
# A converter's filter acts above this share of half the rate.
USABLE = 0.85
# Bands with less of the power than this hold only what leaks from the others.
EMPTY_SHARE = 1e-5
_FEWEST_FOR_SCATTER = 3


class Measured(NamedTuple):
    """One channel of one recording."""

    spectrum: OrderSpectrum
    tones: Tones


class BandRise(NamedTuple):
    """Over the reference, with and without its tones. `limit` is the rise that counts."""

    low: float
    high: float
    rise: float
    noise_rise: float
    limit: float


@dataclass(frozen=True)
class Reference:
    """For each healthy recording, its channels in their order."""

    recordings: tuple[tuple[Measured, ...], ...]

    def comparison(self, measured: Measured, *, names: Sequence[str]) -> "Comparison | str":
        """Or why there is none. `names` are those of all the recording's channels."""
        spectrum = measured.spectrum
        twins = [
            t for channels in self.recordings if (t := _twin(spectrum.channel, names, channels))
        ]
        if not twins:
            return f"No reference has a channel like {spectrum.channel}, so it was not compared."
        speeds = [twin.spectrum.shaft_hertz / spectrum.shaft_hertz for twin in twins]
        alike = [
            t for t, s in zip(twins, speeds, strict=True) if max(s, 1 / s) <= LIMITS.like_speed
        ]
        if not alike:
            nearest = 60 * spectrum.shaft_hertz * min(speeds, key=lambda s: abs(math.log(s)))
            return f"The nearest reference is at {nearest:.0f} rpm, too far off to be compared."
        used = (
            channels
            for channels in self.recordings
            if any(one is t for one in channels for t in alike)
        )
        worst = [max(one.spectrum.velocity for one in channels) for channels in used]
        return Comparison(measured, tuple(alike), _usual(worst)[0])


@dataclass(frozen=True)
class Comparison:
    """One channel beside its `healthy` twins, whose machines' worst axes have this `velocity`."""

    now: Measured
    healthy: tuple[Measured, ...]
    velocity: float

    @cached_property
    def _scales(self) -> list[float]:
        """What turns each reference's unit into this channel's."""
        mine = unit_named(self.now.spectrum.unit)
        scales = []
        for twin in self.healthy:
            theirs = unit_named(twin.spectrum.unit)
            if (mine and mine.is_acceleration) != (theirs and theirs.is_acceleration):
                units = (one.spectrum.unit or "no stated unit" for one in (self.now, twin))
                raise BrinellError(
                    f"channel {self.now.spectrum.channel} and its reference are in "
                    f"{' and '.join(units)}. Give both in one unit."
                )
            scales.append(theirs.scale / mine.scale if mine and theirs else 1.0)
        return scales

    @cached_property
    def tone_rises(self) -> dict[Place, float]:
        """Of the tones that have risen by more than the references scatter."""
        rises = {}
        for place, tone in self.now.tones.items():
            usual, limit = _usual(
                [twin.tones[place].velocity for twin in self.healthy if place in twin.tones] or [0]
            )
            if tone.is_clear and usual and tone.velocity > limit * usual:
                rises[place] = tone.velocity / usual
        return rises

    @property
    def new_tones(self) -> Tones:
        """What has been added to the tones that rose."""
        tones = ((place, self.now.tones[place], rise) for place, rise in self.tone_rises.items())
        return {
            p: t._replace(velocity=t.velocity * math.sqrt(1 - rise**-2)) for p, t, rise in tones
        }

    @property
    def highest_hertz(self) -> float:
        """Up to here, the recording and all its references have a spectrum."""
        return USABLE * min(float(one.spectrum.hertz[-1]) for one in (self.now, *self.healthy))

    @cached_property
    def band_rises(self) -> list[BandRise]:
        now, top = self.now.spectrum, self.highest_hertz
        least = math.sqrt(EMPTY_SHARE) * now.level(0, top) + 1e-30
        rises = []
        for low, high in octave_bands(_LOWEST_ORDER * now.shaft_hertz, top):
            usual, limit = _usual(
                [level + least for level in self._levels(low, high, of_noise=False)]
            )
            noise, _ = _usual([level + least for level in self._levels(low, high, of_noise=True)])
            rise = (now.level(low, high) + least) / usual
            noise_rise = (now.level(low, high, of_noise=True) + least) / noise
            rises.append(BandRise(low, high, rise, noise_rise, limit))
        return rises

    def _levels(self, low: float, high: float, *, of_noise: bool) -> Iterator[float]:
        """Each reference's. Its band is widened to hold a tone that another speed has moved out."""
        for scale, (twin, _) in zip(self._scales, self.healthy, strict=True):
            pace = 1.0 if of_noise else twin.shaft_hertz / self.now.spectrum.shaft_hertz
            yield scale * twin.level(low * min(pace, 1), high * max(pace, 1), of_noise=of_noise)

    @property
    def overlay(self) -> OrderSpectrum:
        """The reference that is nearest in speed."""
        hertz = self.now.spectrum.shaft_hertz
        return min((t.spectrum for t in self.healthy), key=lambda s: abs(s.shaft_hertz - hertz))


def octave_bands(lowest: float, top: float, *, parts: int = 1) -> list[tuple[float, float]]:
    """In Hz, from the octave that holds `lowest` up to `top`. Each is cut into `parts`."""
    count = parts * max(math.ceil(math.log2(_TOP_HERTZ / lowest)), 1)
    edges = (_TOP_HERTZ / 2.0 ** (np.arange(count, -1, -1) / parts)).tolist()
    return list(pairwise([*(edge for edge in edges if edge < top / 1.2), top]))


def _usual(values: Sequence[float]) -> tuple[float, float]:
    """The healthy value, and the rise over it that its scatter cannot explain."""
    if not min(values):
        return max(values), LIMITS.rises[0]
    logs = np.log(values)
    middle = float(np.median(logs))
    # Two references give no deviation, but neither of them may count as a change.
    spread = max(float(logs.max()) - middle + math.log(1.2), math.log(LIMITS.rises[0]))
    if len(values) >= _FEWEST_FOR_SCATTER:
        spread = max(spread, LIMITS.deviations * float(logs.std(ddof=1)))
    return math.exp(middle), math.exp(spread)


def _twin(name: str, names: Sequence[str], channels: Sequence[Measured]) -> Measured | None:
    """By name, then by name without a logger's numbering, then by position."""
    for plain in (str.casefold, lambda text: re.sub(r"\d{3,}", "", text.casefold())):
        same = [one for one in channels if plain(one.spectrum.channel) == plain(name)]
        if len(same) == 1:
            return same[0]
    shares_a_name = any(one.spectrum.channel in names for one in channels)
    return (
        channels[names.index(name)] if len(channels) == len(names) and not shares_a_name else None
    )
