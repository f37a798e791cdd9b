"""Acceleration at the bearing housing, in g."""

import numpy as np
from scipy import fft

from brinell._support.arrays import FloatArray
from brinell.machine import Fault
from brinell.simulation.rig import Mode, Motion, Rig
from brinell.simulation.troubles import trouble_noises, trouble_tones

# A fault's root mean square over the background's, at each severity.
_FAULT_LEVEL = {1: 0.7, 2: 1.4, 3: 2.8}
_REFERENCE_RPM = 1500.0


def vibration(rig: Rig, motion: Motion, rng: np.random.Generator) -> FloatArray:
    count, pace = len(motion.rpm), motion.rpm / _REFERENCE_RPM
    # Rolling rings the same resonances as a fault does, so they alone give no fault away.
    rolling = _unit(_ring(rng.standard_normal(count), rig.path, motion.rate))
    total: FloatArray = (0.7 * rolling + 0.7 * rng.standard_normal(count)) * np.sqrt(pace)
    for fault in rig.faults:
        struck = _ring(_impacts(rig, fault, motion, rng), rig.path, motion.rate)
        total += rig.growth * _FAULT_LEVEL[rig.severity] * _unit(struck) * pace
    total += _shaft_and_gear(rig, motion, rng) + _inverter(rig, motion, rng)
    total = rig.background_g * (total + _knocks(rig, motion, rng))
    total += trouble_tones(rig, motion, rng)
    return total + trouble_noises(
        rig, motion, rng, lambda f: _unit(_ring(f, rig.path, motion.rate))
    )


def _impacts(rig: Rig, fault: Fault, motion: Motion, rng: np.random.Generator) -> FloatArray:
    """The force of each strike, at the sample where it falls."""
    order, count = rig.order_of(fault), len(motion.turned)
    steps = 1 + rig.jitter * rng.standard_normal(int(motion.turned[-1] * order) + 3)
    turned = (np.cumsum(steps) - rng.random()) / order
    turned = turned[(turned > 0) & (turned < motion.turned[-2])]
    force = rng.lognormal(0, 0.15, len(turned))
    # An inner-race fault rides through the load zone with the shaft, and a ball with the cage.
    if fault in ("inner", "ball"):
        carrier = 1.0 if fault == "inner" else rig.order_of("cage")
        cosine = np.cos(2 * np.pi * (carrier * turned + rng.random()))
        force *= 0.15 + (1 - (1 - cosine) / (2 * rig.load_zone)).clip(0) ** 1.5
    if fault == "ball":
        force[::2] *= 0.7  # Its strikes on the inner race have further to go.
    position = np.interp(turned, motion.turned, np.arange(count))
    before, late = position.astype(int), position % 1
    train = np.bincount(np.r_[before, before + 1], np.r_[force * (1 - late), force * late], count)
    if fault != "cage":
        return train.astype(float)
    # A broken pocket also rubs, for part of each turn of the cage.
    rubbing = np.cos(np.pi * (order * motion.turned + rng.random())) ** 8
    rubbed: FloatArray = _unit(train.astype(float)) + 2 * rubbing * rng.standard_normal(count)
    return rubbed


def _shaft_and_gear(rig: Rig, motion: Motion, rng: np.random.Generator) -> FloatArray:
    angle, pace = 2 * np.pi * motion.turned, motion.rpm / _REFERENCE_RPM

    def tone(order: int) -> FloatArray:
        is_sampled = order * motion.rpm / 60 < 0.45 * motion.rate
        wave: FloatArray = np.sqrt(2) * np.sin(order * angle + rng.uniform(0, 2 * np.pi))
        return wave * is_sampled

    total: FloatArray = rig.unbalance * pace**2 * (tone(1) + 0.4 * tone(2) + 0.15 * tone(3))
    if teeth := rig.gear_teeth:
        runout = 1 + rng.uniform(0.05, 0.3) * tone(1)
        mesh = tone(teeth) + 0.5 * tone(2 * teeth) + 0.25 * tone(3 * teeth)
        total += rig.gear_level * pace * runout * mesh
    return total


def _inverter(rig: Rig, motion: Motion, rng: np.random.Generator) -> FloatArray:
    """Magnetic forces: at twice the supply frequency, and around the switching frequency."""
    supply = motion.supply_angle(rig)
    total: FloatArray = 0.5 * np.sin(2 * supply + rng.uniform(0, 2 * np.pi))
    if rig.switching_hertz < 0.4 * motion.rate:
        carrier = 2 * np.pi * rig.switching_hertz * motion.times
        for sideband, level in ((-3, 0.8), (-1, 0.4), (1, 0.4), (3, 0.8)):
            total += level * np.sin(carrier + sideband * supply + rng.uniform(0, 2 * np.pi))
    return rig.inverter_level * total


def _knocks(rig: Rig, motion: Motion, rng: np.random.Generator) -> FloatArray:
    """Blows from the load, at random times. Their peaks are ten times the background or so."""
    count = len(motion.rpm)
    blows = rng.poisson(rig.knocks_a_second * count / motion.rate)
    train = np.bincount(
        rng.integers(count, size=blows), rng.lognormal(np.log(10), 0.5, blows), count
    )
    one_blow = _ring(np.eye(1, 1024)[0], rig.knock_path, motion.rate)
    return _ring(train.astype(float), rig.knock_path, motion.rate) / float(np.abs(one_blow).max())


def _ring(force: FloatArray, path: tuple[Mode, ...], rate: float) -> FloatArray:
    length = fft.next_fast_len(len(force) + int(0.1 * rate), real=True)
    hertz = fft.rfftfreq(length, 1 / rate)
    response = np.zeros(len(hertz), complex)
    for mode in path:
        ratio = hertz / mode.hertz
        response += mode.gain * 2j * ratio / (1 - ratio**2 + 2j * mode.damping * ratio)
    rung: FloatArray = fft.irfft(fft.rfft(force, length) * response, length)[: len(force)]
    return rung


def _unit(signal: FloatArray) -> FloatArray:
    return signal / (float(signal.std()) or 1.0)
