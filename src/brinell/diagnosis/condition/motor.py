"""What a motor's current says of its rotor's bars and its stator's windings."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import fft

from brinell import dsp
from brinell._support.arrays import ComplexArray
from brinell.diagnosis.condition.actions import action_for
from brinell.diagnosis.condition.limits import LIMITS
from brinell.diagnosis.condition.severity import on_scale
from brinell.diagnosis.finding import Finding
from brinell.diagnosis.peaks import peak_lines
from brinell.diagnosis.speed import Speed
from brinell.diagnosis.speed.result import MEASURED_ERROR
from brinell.machine import Machine
from brinell.recording import Channel
from brinell.recording.time_base import on_grid

JUDGE = "the motor's current"
_RATE, _MOST_SECONDS = 1000.0, 60.0
_SLIPS = (0.002, 0.06)
_CLEAR = 30.0
# Phases that are further from 120 degrees apart are not the three of one motor.
_MOST_NEGATIVE = 0.7


def motor_findings(phases: Sequence[Channel], speed: Speed, machine: Machine) -> Iterator[Finding]:
    """From the longest stretch in which the motor runs."""
    if not speed.supply_hertz:
        return
    first = max(phase.start for phase in phases)
    last = min(phase.start + phase.duration for phase in phases)
    start, stop = max(speed.stretches or [(first, last)], key=lambda span: span[1] - span[0])
    start, stop = max(start, first), min(stop, last, max(start, first) + _MOST_SECONDS)
    if (stop - start) * speed.supply_hertz < 8:
        return
    rate = min(_RATE, *(phase.rate for phase in phases))
    waves = [on_grid(phase, rate=rate, start=start, stop=stop).samples for phase in phases]
    samples = np.array([wave[: min(map(len, waves))] for wave in waves], float)
    signals = dsp.analytic(samples - samples.mean(axis=1, keepdims=True))
    found = (
        _of_stator(signals) if len(phases) == 3 else None,
        _of_rotor(signals, rate, speed, machine),
    )
    yield from filter(None, found)


def _of_stator(signals: ComplexArray) -> Finding | None:
    """Shorted turns make the three currents unequal, which adds a field that turns backwards."""
    taper = np.hanning(signals.shape[1])
    turn = np.exp(2j * np.pi / 3 * np.arange(3))
    sequences = [turn @ signals, turn.conj() @ signals]
    forward, backward = sorted(sequences, key=lambda sequence: -np.abs(sequence).mean())
    share = float(abs(np.vdot(forward * taper, backward)) / np.vdot(forward * taper, forward).real)
    if not LIMITS.stator[0] <= share < _MOST_NEGATIVE or _is_miswired(signals):
        return None
    severity = on_scale(share, LIMITS.stator)
    return Finding(
        fault="stator",
        component="the motor",
        severity=severity,
        confidence=0.6 if severity == 2 else 0.8,
        action=action_for("stator", severity),
        judges=(JUDGE,),
        observed=f"The currents are unequal: their negative sequence is {share:.1%}.",
        rivals=("an unbalanced supply", "a poor connection"),
        check="Measure the three voltages. If they agree within 1%, the cause lies in the motor.",
    )


def _is_miswired(signals: ComplexArray) -> bool:
    """Three wires' currents add up to nothing, unless a clamp is reversed or wrongly scaled."""
    return bool(np.abs(signals.sum(axis=0)).mean() > 0.6 * np.abs(signals).mean())


def _of_rotor(signals: ComplexArray, rate: float, speed: Speed, machine: Machine) -> Finding | None:
    """A broken bar makes the current swell at twice the slip frequency."""
    assert speed.supply_hertz
    sizes = np.abs(signals).sum(axis=0)
    taper = np.hanning(len(sizes))
    depths = np.abs(fft.rfft((sizes / np.average(sizes, weights=taper) - 1) * taper)) / taper.sum()
    hertz = fft.rfftfreq(len(sizes), 1 / rate)
    # Each sideband holds half of the modulation's depth, as `depths` does.
    power, slips = np.square(depths), hertz / (2 * speed.supply_hertz)
    is_sought = (slips > _SLIPS[0]) & (slips < _SLIPS[1]) & (np.arange(len(slips)) > 2)
    is_placed = False
    if (known := _measured_slip(speed, machine)) is not None:
        is_sought &= np.abs(slips - known) < 0.003 + 1.5 * slips[1]
        is_placed = True
    for line in machine.known_lines if speed.rpm else ():
        is_sought &= np.abs(hertz - line.order * (speed.rpm or 0) / 60) > 1.5 * hertz[1]
    is_sought[1:-1] &= (power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])
    if speed.rotation.limits[1] > 1.02 * speed.rotation.limits[0] or not is_sought.any():
        return None
    peak = int(np.argmax(power * is_sought))
    floor = float(np.median(power[max(peak - 12, 1) : peak + 13])) / math.log(2)
    decibels = 10 * math.log10(power[peak - 1 : peak + 2].sum() / 1.5 + 1e-30)
    # Many loads pulse faintly, so sidebands of unknown spacing must be stronger.
    if decibels < LIMITS.rotor_bars[0 if is_placed else 1] or power[peak] < _CLEAR * floor:
        return None
    severity = on_scale(decibels, LIMITS.rotor_bars)
    offset = float(peak_lines(power, np.array([float(peak)]))[0] * hertz[1])
    return Finding(
        fault="rotor-bar",
        component="the motor",
        severity=severity,
        confidence=0.9 if is_placed else 0.6,
        action=action_for("rotor-bar", severity),
        judges=(JUDGE,),
        observed=f"The supply has sidebands at {offset:.2f} Hz, {-decibels:.0f} dB below it.",
        rivals=() if is_placed else ("a load that pulses",),
        check=None
        if is_placed
        else "Change the load: a broken bar's sidebands move with the slip.",
    )


def _measured_slip(speed: Speed, machine: Machine) -> float | None:
    if not (speed.rpm and speed.supply_hertz) or speed.uncertainty > MEASURED_ERROR:
        return None
    cycles = 60 * speed.supply_hertz / speed.rpm
    slip = 1 - (machine.poles / 2 if machine.poles else max(int(cycles + 0.01), 1)) / cycles
    return slip if -0.01 < slip < _SLIPS[1] else None
