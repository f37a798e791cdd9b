"""The figures that a model on measures is given of a stretch of a recording.

Stored models rely on their order and their meaning, which therefore must never change.
"""

import math
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis.condition.reference import EMPTY_SHARE, USABLE, octave_bands
from brinell.diagnosis.condition.spectrum import has_noise_floor, order_spectrum
from brinell.diagnosis.lines import LineJudgement
from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.speed import Speed
from brinell.frontends.inputs import Measures
from brinell.machine import FAULTS
from brinell.recording import Channel
from brinell.recording.units import UNITS, unit_named

# In dB, the level of a band that lies above what was recorded.
ABSENT = -300.0
# The places in the measures `lines`. All but the first and the last have one for each part.
SOUND, PROBABILITIES, HEIGHTS, STANDINGS = 0, slice(1, 5), slice(5, 9), slice(9, 13)
IS_NORMAL, SPECTRUM = 13, slice(14, None)
_LOWEST_HERTZ = 125.0
# Where no speed is known, this one only sets how finely a spectrum is taken.
_ANY_RPM = 1500.0


class Standing(IntEnum):
    """What the shipped judge holds of a part."""

    CLEAR = 0
    SUSPECTED = 1
    PLAINLY_SUSPECTED = 2
    NAMED = 3


def bands_of(measures: Measures, rate: float) -> list[tuple[float, float]]:
    """Thirds of octaves tell specimens apart. Whole ones hold steadier over a range of speeds."""
    parts = 3 if measures == "lines" else 1
    return octave_bands(min(_LOWEST_HERTZ, rate / 16), USABLE * rate / 2, parts=parts)


def count_of(measures: Measures, rate: float) -> int:
    bands = len(bands_of(measures, rate))
    return SPECTRUM.start + bands if measures == "lines" else 2 * bands


def line_measures(
    physical: LineJudgement, channels: Sequence[Channel], speed: Speed, *, rate: float
) -> FloatArray:
    """(1, measures): what the shipped judge says, and the spectrum of all channels together."""
    measures = np.zeros(count_of("lines", rate), np.float32)
    measures[SOUND], measures[IS_NORMAL] = physical.sound or 0, physical.verdict == "normal"
    measures[PROBABILITIES] = [physical.probabilities.get(fault, 0) for fault in FAULTS]
    measures[HEIGHTS] = [physical.heights.get(fault, 0) for fault in FAULTS]
    measures[STANDINGS] = [_standing(physical, fault) for fault in FAULTS]
    measures[SPECTRUM] = spectrum_of(channels, speed, rate=rate)
    return measures[None]


def spectrum_of(channels: Sequence[Channel], speed: Speed, *, rate: float) -> FloatArray:
    bands = bands_of("lines", rate)
    powers = [_powers(c, speed, bands)[0] for c in channels] or [np.zeros(len(bands))]
    return _decibels(np.mean(powers, axis=0))


def level_measures(channels: Sequence[Channel], speed: Speed | None, *, rate: float) -> FloatArray:
    """(channels, measures): each octave's level in dB, and then the same without its tones."""
    bands = bands_of("levels", rate)
    return np.array([_decibels(_powers(c, speed, bands)).ravel() for c in channels], np.float32)


def is_judged(measures: FloatArray) -> bool:
    """Whether the shipped judge had lines to look at."""
    return bool(measures[SOUND] or measures[PROBABILITIES].any())


def _standing(physical: LineJudgement, fault: str) -> Standing:
    found = [finding for finding in physical.findings if finding.fault == fault]
    if any(finding.is_confirmed for finding in found):
        return Standing.NAMED
    if any(finding.severity > 1 for finding in found):
        return Standing.PLAINLY_SUSPECTED
    return Standing.SUSPECTED if found else Standing.CLEAR


def _powers(
    channel: Channel, speed: Speed | None, bands: Sequence[tuple[float, float]]
) -> FloatArray:
    """(2, bands): with and without tones. An acceleration is in g, where its unit is known."""
    if speed and has_noise_floor(channel, speed):
        rotation = speed.rotation
    else:
        rotation = Rotation.steady(_ANY_RPM, channel.start, channel.start + channel.duration)
    spectrum, unit = order_spectrum(channel, rotation), unit_named(channel.unit)
    scale = unit.scale / (UNITS["g"].scale if unit.is_acceleration else 1) if unit else 1.0
    least = math.sqrt(EMPTY_SHARE) * spectrum.level(0, bands[-1][1])
    levels = [
        [spectrum.level(*band, of_noise=of_noise) + least for band in bands]
        for of_noise in (False, True)
    ]
    is_recorded = np.array(bands)[:, 1] <= 1.02 * USABLE * channel.rate / 2
    powers: FloatArray = np.square(scale * np.array(levels)) * is_recorded
    return powers


def _decibels(powers: FloatArray) -> FloatArray:
    decibels: FloatArray = 10 * np.log10(powers + 10 ** (ABSENT / 10))
    return decibels
