"""Labelled signals that any model learns at once."""

import numpy as np

RATE = 8000
TONES = {"low": 400, "middle": 1300, "high": 2900}


def tone(label, *, seconds=3.0, rate=RATE, seed=0):
    """A signal that any model tells from the other labels' at once."""
    rng = np.random.default_rng([seed, TONES[label]])
    times = np.arange(round(seconds * rate)) / rate
    noise = 0.1 * np.sqrt(rate / RATE) * rng.standard_normal(len(times))
    return (np.sin(2 * np.pi * TONES[label] * times) + noise).astype(np.float32)


def write_tones(folder):
    folder.mkdir(exist_ok=True)
    for label in TONES:
        np.save(folder / f"{label}.npy", tone(label))
    rows = "".join(f"{label}.npy,{label},{RATE},1500\n" for label in TONES)
    (folder / "tones.csv").write_text("path,label,rate,rpm\n" + rows)
    return folder / "tones.csv"
