"""What vanes, belts and the everyday faults add to the acceleration, in g."""

from collections.abc import Callable

import numpy as np
from scipy import fft

from brinell._support.arrays import FloatArray
from brinell.simulation.rig import BELT_LENGTH, PULLEYS, WHEEL_TEETH, Motion, Rig

# At each severity: a fault's velocity in mm/s at 1500 rpm, and a noise's RMS in g.
_VELOCITY = {1: 3.6, 2: 6.0, 3: 11.0}
_NOISE = {1: 1.0, 2: 2.0, 3: 4.0}
_MM_A_G, _REFERENCE_HERTZ = 9806.65, 25.0
_BELT_SLIP = 0.01


def trouble_tones(rig: Rig, motion: Motion, rng: np.random.Generator) -> FloatArray:
    pace, total = motion.rpm / 60 / _REFERENCE_HERTZ, np.zeros(len(motion.rpm))
    # The sizes of the tones are the machine's own, and so the same in each of its recordings.
    build = np.random.default_rng(round(1e6 * rig.amperes))

    def add(velocity: float, shares: dict[float, float]) -> None:
        """Tones at these orders, each scattered around its share, of this velocity in all."""
        sizes = np.array(list(shares.values())) * build.lognormal(0, 0.25, len(shares))
        sizes *= velocity / np.linalg.norm(sizes)
        for order, size in zip(shares, sizes, strict=True):
            peak = np.sqrt(2) * size * 2 * np.pi * order * _REFERENCE_HERTZ / _MM_A_G
            is_sampled = order * motion.rpm / 60 < 0.45 * motion.rate
            total[:] += (
                peak
                * pace**2
                * is_sampled
                * np.sin(2 * np.pi * (order * motion.turned + rng.random()))
            )

    fan = PULLEYS[0] / PULLEYS[1] * (1 - _BELT_SLIP)
    laps = np.pi * PULLEYS[0] / BELT_LENGTH * (1 - _BELT_SLIP / 2)
    spacing = rig.gear_teeth / WHEEL_TEETH
    mesh = {n * rig.gear_teeth: 1 / n for n in (1.0, 2.0, 3.0)}
    signatures: dict[str, dict[float, float]] = {
        "unbalance": {1: 1, 2: 0.1, 3: 0.04},
        "misalignment": {1: 0.7, 2: 1, 3: 0.4, 4: 0.08},
        "looseness": {
            n / 2: n**-0.5 / (1 + 1.5 * (n % 2)) for n in (*range(1, 8), *range(8, 21, 2))
        },
        "gear": mesh
        | {rig.gear_teeth + n * spacing: 0.5 / abs(n) ** 0.5 for n in (-3, -2, -1, 1, 2, 3)},
        "belt": {laps: 0.5, 2 * laps: 1, 3 * laps: 0.5, 4 * laps: 0.3},
        "vanes": {rig.vanes: 1, 2 * rig.vanes: 0.25},
    }
    if rig.vanes:
        add(build.uniform(0.1, 0.8), signatures["vanes"])
    if rig.has_belt:
        add(build.uniform(0.1, 0.4), signatures["belt"])
        add(build.uniform(0.2, 1.0), {fan: 1, 2 * fan: 0.15})
    for trouble in (trouble for trouble in rig.troubles if trouble in signatures):
        add(_VELOCITY[rig.severity] * build.lognormal(0, 0.15), signatures[trouble])
    return total


def trouble_noises(
    rig: Rig, motion: Motion, rng: np.random.Generator, ring: Callable[[FloatArray], FloatArray]
) -> FloatArray:
    """`ring` passes a force through the machine's resonances, and scales it to an RMS of 1."""
    count, pace = len(motion.rpm), motion.rpm / 60 / _REFERENCE_HERTZ
    total, level = np.zeros(count), _NOISE[rig.severity]
    if "roughness" in rig.troubles:
        total += level * ring(np.diff(rng.standard_normal(count + 1)))
    if "cavitation" in rig.troubles:
        hertz = fft.rfftfreq(count, 1 / motion.rate) / rng.uniform(900, 2000)
        hiss = fft.irfft(fft.rfft(rng.standard_normal(count)) * hertz**2 / (1 + hertz**4), count)
        total += (
            level * hiss / hiss.std() * (1 + 0.4 * np.sin(2 * np.pi * rig.vanes * motion.turned))
        )
    if "tooth" in rig.troubles:
        passes = np.diff(
            np.floor(motion.turned * rig.gear_teeth / WHEEL_TEETH + rng.random()), prepend=0
        )
        knocks = np.convolve(
            passes, np.hanning(int(motion.rate / 150)), "same"
        ) * rng.standard_normal(count)
        total += rig.background_g * 1.5 * level * ring(knocks)
    scaled: FloatArray = total * pace
    return scaled
