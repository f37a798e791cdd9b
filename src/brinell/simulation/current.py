"""The motor's three phase currents, in amperes."""

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.simulation.rig import POLE_PAIRS, Motion, Rig

# A fault's torque ripple puts each first sideband about 52, 46 and 40 dB below the supply line.
_MODULATION = {1: 0.005, 2: 0.01, 3: 0.02}
# Broken bars put theirs 44, 38 and 30 dB below it. Shorted turns add a field that runs backwards.
_BROKEN_BARS = {1: 0.0126, 2: 0.025, 3: 0.063}
_SHORTED_TURNS = {1: 0.08, 2: 0.15, 3: 0.25}
_ECCENTRICITY = 0.008
_SUPPLY_HARMONICS = {5: 0.03, 7: 0.02, 11: 0.008, 13: 0.006}
_SWITCHING_RIPPLE = 0.015
_SENSOR_NOISE = 0.004


def phase_currents(rig: Rig, motion: Motion, rng: np.random.Generator) -> FloatArray:
    """(3, samples), with sidebands at the supply frequency plus and minus each fault's."""

    def ripple(order: float) -> FloatArray:
        return np.cos(2 * np.pi * (order * motion.turned + rng.random()))

    modulation = _ECCENTRICITY * rng.uniform(0.5, 1.5) * ripple(1)
    for fault in rig.faults:
        order = rig.order_of(fault)
        modulation += _MODULATION[rig.severity] * (ripple(order) + 0.4 * ripple(2 * order))
    if "rotor-bar" in rig.troubles:
        slip_cycles = POLE_PAIRS * rig.motor_slip / (1 - rig.motor_slip)
        modulation += _BROKEN_BARS[rig.severity] * ripple(2 * slip_cycles)
    angle = motion.supply_angle(rig) + 2 * np.pi * (rng.random() - np.arange(3)[:, None] / 3)
    wave = (1 + modulation) * np.cos(angle)
    if "stator" in rig.troubles:
        backwards = angle + 4 * np.pi * np.arange(3)[:, None] / 3
        wave += _SHORTED_TURNS[rig.severity] * np.cos(backwards + rng.uniform(0, 2 * np.pi))
    for harmonic, level in _SUPPLY_HARMONICS.items():
        wave += level * np.cos(harmonic * angle + rng.uniform(0, 2 * np.pi))
    if rig.switching_hertz < 0.45 * motion.rate:
        carrier = 2 * np.pi * rig.switching_hertz * motion.times
        wave += _SWITCHING_RIPPLE * (np.cos(carrier + 2 * angle) + np.cos(carrier - 2 * angle))
    imbalance = rng.normal(1, 0.01, (3, 1))
    noisy = imbalance * wave + _SENSOR_NOISE * rng.standard_normal(wave.shape)
    currents: FloatArray = np.sqrt(2) * rig.amperes * noisy
    return currents
