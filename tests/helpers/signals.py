"""Machines with and without a fault, made by hand and by the simulator."""

from dataclasses import replace

import numpy as np
import soundfile
from scipy import signal

import brinell
from brinell import Geometry
from brinell.simulation import random_rig, record

RATE, RPM = 12_800, 1480
BEARING = Geometry(9, 7.94, 39.04)
TIME = np.arange(5 * RATE) / RATE


def struck(hertz, *, level=8.0, seed=0):
    """Noise and a shaft's tones, with a ring at each impact. It owes nothing to the simulator."""
    rng = np.random.default_rng(seed)
    impacts = np.zeros(len(TIME))
    impacts[(np.arange(0.01, 4.99, 1 / hertz) * RATE + rng.normal(0, 1, 1)).astype(int)] = level
    ring = np.exp(-900 * TIME[:100]) * np.sin(2 * np.pi * 3300 * TIME[:100])
    tones = sum(np.sin(2 * np.pi * n * RPM / 60 * TIME) / n for n in (1, 2, 3))
    return signal.lfilter(ring, 1, impacts) + tones + rng.normal(size=len(TIME))


OUTER = struck(3.585 * RPM / 60)
HEALTHY = struck(1, level=0)


def shaking(tones, *, rpm=RPM, seconds=5, noise=0.01, seed=0):
    """In g, with a tone of so many mm/s RMS at each order, and noise that has a resonance."""
    rng, times = np.random.default_rng(seed), np.arange(int(seconds * RATE)) / RATE
    samples = noise * signal.lfilter([1], [1, 0, 0.5], rng.normal(size=len(times)))
    for order, velocity in tones.items():
        radians = 2 * np.pi * order * rpm / 60
        samples += 2**0.5 * velocity * radians / 9806.65 * np.sin(radians * times + 7 * order)
    return samples


def diagnose(samples, **options):
    return brinell.diagnose(samples, **{"rate": RATE, "rpm": RPM, "bearing": BEARING, **options})


def simulated(label, seed, *, rpm=RPM, current=False, **changes):
    rng = np.random.default_rng(seed)
    machine = replace(random_rig(rng, orders=BEARING.orders, label=label), **changes)
    return record(machine, rng, seconds=5, rpm=rpm, current=current)


def write_wav(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE, "FLOAT")
    return path


# The motor has a 6205. The drum turns at 23/41 of its speed, on 12 rollers.
DRUM_RATIO, DRUM_BPFO = 23 / 41, 4.9
HOIST = f"""
rpm = {RPM}
iso_class = "medium-rigid"
unit = "g"
[[shafts]]
name = "motor"
bearings = ["6205"]
[[shafts]]
name = "drum"
driven_by = "motor"
teeth = [23, 41]
bearings = [{{ designation = "R12", bpfo = {DRUM_BPFO}, bpfi = 7.1 }}]
"""
DRUM_OUTER = struck(DRUM_BPFO * DRUM_RATIO * RPM / 60)
