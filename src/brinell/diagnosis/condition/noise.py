"""Noise without lines: a dry or worn bearing, cavitation, or a change of unknown cause."""

import math
from collections.abc import Iterator

import numpy as np

from brinell.diagnosis.condition.actions import action_for
from brinell.diagnosis.condition.limits import LIMITS
from brinell.diagnosis.condition.reference import BandRise, Comparison
from brinell.diagnosis.condition.severity import on_scale, pace
from brinell.diagnosis.condition.spectrum import OrderSpectrum
from brinell.diagnosis.finding import Finding, Severity
from brinell.machine import Machine
from brinell.machine.machine import called
from brinell.recording import Channel
from brinell.recording.units import UNITS, unit_named

JUDGE = "the noise"
# Friction rings in this band. Cavitation is mostly heard below its middle.
_LOW_HERTZ, _MIDDLE_HERTZ, _HIGH_HERTZ = 1000.0, 3000.0, 10_000.0
# One sample in a thousand is higher, so that a single knock does not set the peak.
_PEAK_SHARE = 0.999


def _scale_to_g(channel: Channel) -> float | None:
    unit = unit_named(channel.unit)
    return unit.scale / UNITS["g"].scale if unit and unit.is_acceleration else None


def peak_in_g(channel: Channel) -> float | None:
    """None unless the channel is an acceleration in a known unit."""
    if (scale := _scale_to_g(channel)) is None:
        return None
    peaks = [np.quantile(np.abs(b - channel.levels.mean), _PEAK_SHARE) for b in channel.blocks()]
    return scale * float(np.median(peaks))


def may_be_loud(channel: Channel, rpm: float) -> bool:
    """A quick test, which spares most machines their spectrum."""
    scale = _scale_to_g(channel)
    return scale is not None and scale * channel.levels.std >= LIMITS.noise[0] * pace(rpm) / 2


def by_level(spectrum: OrderSpectrum, machine: Machine, *, rpm: float) -> Iterator[Finding]:
    low, high = (
        spectrum.noise_in_g(*band)
        for band in ((_LOW_HERTZ / 2, _MIDDLE_HERTZ), (_MIDDLE_HERTZ, _HIGH_HERTZ))
    )
    level = spectrum.noise_in_g(_LOW_HERTZ, _HIGH_HERTZ)
    if machine.shaft_at(spectrum.channel).vanes:
        level = math.hypot(low, high)
    if level >= LIMITS.noise[0] * pace(rpm):
        seen = f"has {level:.2g} g of noise at high frequencies"
        severity = on_scale(level / pace(rpm), LIMITS.noise)
        yield _of_noise(spectrum.channel, machine, severity, seen, is_low=low > high)


def by_change(comparison: Comparison, machine: Machine, *, is_explained: bool) -> Iterator[Finding]:
    """It `is_explained` if a tone has risen, whose harmonics then fill the low bands."""
    channel, bands = comparison.now.spectrum.channel, comparison.band_rises
    risen = [band for band in bands if band.rise >= band.limit]
    rough = [b for b in risen if b.low >= _LOW_HERTZ and b.noise_rise >= LIMITS.rough_rise]
    if rough:
        top = max(rough, key=lambda band: band.noise_rise)
        seen = f"has {top.noise_rise:.1f} times its reference's noise {_between(top)}"
        # A machine that shakes also rattles.
        severity = 1 if is_explained else on_scale(top.noise_rise, LIMITS.rises)
        yield _of_noise(channel, machine, severity, seen, is_low=top.low < _MIDDLE_HERTZ / 2)
    elif risen and not is_explained:
        top = max(risen, key=lambda band: band.rise)
        severity = on_scale(top.rise, (*LIMITS.rises[:3], math.inf))
        yield changed(channel, severity, f"is {top.rise:.1f} times its reference {_between(top)}")
    elif bands and all(band.rise <= 1 / band.limit for band in bands):
        rise = max(band.rise for band in bands)
        yield changed(channel, 1, f"is at most {rise:.2g} times its reference in every band")


def _between(band: BandRise) -> str:
    return f"from {band.low:.0f} to {band.high:.0f} Hz"


def changed(channel: str, severity: Severity, seen: str, *, judge: str = JUDGE) -> Finding:
    return Finding(
        fault="changed",
        component=f"the machine at {channel}",
        severity=severity,
        confidence=0.9,
        action=action_for("changed", severity),
        judges=(judge,),
        observed=f"Channel {channel} {seen}.",
        channel=channel,
    )


def _of_noise(
    channel: str, machine: Machine, severity: Severity, seen: str, *, is_low: bool
) -> Finding:
    shaft = machine.shaft_at(channel)
    is_flow = bool(shaft.vanes) and is_low
    fault, rivals = (
        ("flow", ("roughness",)) if is_flow else ("roughness", ("flow",) * bool(shaft.vanes))
    )
    cause = "cavitation" if is_flow else "a dry or worn bearing"
    check = "Grease the bearing while you measure: a dry one goes quiet at once."
    return Finding(
        fault=fault,
        component=f"{'the vanes' if is_flow else 'a bearing'} on the {called(shaft.name)}",
        shaft=shaft.name,
        severity=severity,
        confidence=0.6 if shaft.vanes else 0.7,
        action=action_for(fault, severity),
        judges=(JUDGE,),
        observed=f"Channel {channel} {seen}, as {cause} makes.",
        channel=channel,
        rivals=rivals or ("a rub", "a leak or a flow nearby"),
        check=check + (" Cavitation changes with the flow instead." if shaft.vanes else ""),
    )
