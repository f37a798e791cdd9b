"""Acceleration at the bearing housing, in g."""

import numpy as np
from scipy import fft

from brinell.arrays import FloatArray
from brinell.bearing import Fault
from brinell.simulation.machine import Machine, Mode, Motion

# A fault's root mean square over the background's, at each severity.
_FAULT_LEVEL = {1: 0.7, 2: 1.4, 3: 2.8}
_REFERENCE_RPM = 1500.0


def vibration(machine: Machine, motion: Motion, rng: np.random.Generator) -> FloatArray:
    count, pace = len(motion.rpm), motion.rpm / _REFERENCE_RPM
    # Rolling rings the same resonances as a fault does, so they alone give no fault away.
    rolling = _unit(_ring(rng.standard_normal(count), machine.path, motion.rate))
    total: FloatArray = (0.7 * rolling + 0.7 * rng.standard_normal(count)) * np.sqrt(pace)
    for fault in machine.faults:
        struck = _ring(_impacts(machine, fault, motion, rng), machine.path, motion.rate)
        total += machine.growth * _FAULT_LEVEL[machine.severity] * _unit(struck) * pace
    total += _shaft_and_gear(machine, motion, rng) + _inverter(machine, motion, rng)
    return machine.background_g * (total + _knocks(machine, motion, rng))


def _impacts(
    machine: Machine, fault: Fault, motion: Motion, rng: np.random.Generator
) -> FloatArray:
    """The force of each strike, at the sample where it falls."""
    order, count = machine.order_of(fault), len(motion.turned)
    steps = 1 + machine.jitter * rng.standard_normal(int(motion.turned[-1] * order) + 3)
    turned = (np.cumsum(steps) - rng.random()) / order
    turned = turned[(turned > 0) & (turned < motion.turned[-2])]
    force = rng.lognormal(0, 0.15, len(turned))
    # An inner-race fault rides through the load zone with the shaft, and a ball with the cage.
    if fault in ("inner", "ball"):
        carrier = 1.0 if fault == "inner" else machine.order_of("cage")
        cosine = np.cos(2 * np.pi * (carrier * turned + rng.random()))
        force *= 0.15 + (1 - (1 - cosine) / (2 * machine.load_zone)).clip(0) ** 1.5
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


def _shaft_and_gear(machine: Machine, motion: Motion, rng: np.random.Generator) -> FloatArray:
    angle, pace = 2 * np.pi * motion.turned, motion.rpm / _REFERENCE_RPM

    def tone(order: int) -> FloatArray:
        is_sampled = order * motion.rpm / 60 < 0.45 * motion.rate
        wave: FloatArray = np.sqrt(2) * np.sin(order * angle + rng.uniform(0, 2 * np.pi))
        return wave * is_sampled

    total: FloatArray = machine.unbalance * pace**2 * (tone(1) + 0.4 * tone(2) + 0.15 * tone(3))
    if teeth := machine.gear_teeth:
        runout = 1 + rng.uniform(0.05, 0.3) * tone(1)
        mesh = tone(teeth) + 0.5 * tone(2 * teeth) + 0.25 * tone(3 * teeth)
        total += machine.gear_level * pace * runout * mesh
    return total


def _inverter(machine: Machine, motion: Motion, rng: np.random.Generator) -> FloatArray:
    """Magnetic forces: at twice the supply frequency, and around the switching frequency."""
    supply = motion.supply_angle(machine)
    total: FloatArray = 0.5 * np.sin(2 * supply + rng.uniform(0, 2 * np.pi))
    if machine.switching_hertz < 0.4 * motion.rate:
        carrier = 2 * np.pi * machine.switching_hertz * motion.times
        for sideband, level in ((-3, 0.8), (-1, 0.4), (1, 0.4), (3, 0.8)):
            total += level * np.sin(carrier + sideband * supply + rng.uniform(0, 2 * np.pi))
    return machine.inverter_level * total


def _knocks(machine: Machine, motion: Motion, rng: np.random.Generator) -> FloatArray:
    """Blows from the load, at random times. Their peaks are ten times the background or so."""
    count = len(motion.rpm)
    blows = rng.poisson(machine.knocks_a_second * count / motion.rate)
    train = np.bincount(
        rng.integers(count, size=blows), rng.lognormal(np.log(10), 0.5, blows), count
    )
    one_blow = _ring(np.eye(1, 1024)[0], machine.knock_path, motion.rate)
    return _ring(train.astype(float), machine.knock_path, motion.rate) / float(
        np.abs(one_blow).max()
    )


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
