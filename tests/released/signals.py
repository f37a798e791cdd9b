"""The simulated recordings that the stored files were made from. They must never change."""

import numpy as np

RATE, RPM = 6400, 1480


def channels(is_faulty, seed, seconds=3):
    """Whole numbers from NumPy's frozen generator, so that every platform gives the same."""
    rng = np.random.RandomState(seed)
    times = np.arange(seconds * RATE) / RATE
    rpm = RPM + 100 * (seed % 3 - 1)
    turned = times * rpm / 60
    since_impact = (3.585 * turned % 1) / (3.585 * rpm / 60)
    ring = np.exp(-700 * since_impact) * np.sin(2 * np.pi * 2100 * since_impact)
    tones = sum(np.sin(2 * np.pi * n * turned) / n for n in (1, 2, 3))
    vibration = 4 * (tones + rng.standard_normal(len(times)) + 9 * is_faulty * ring)
    current = 20 * np.sin(2 * np.pi * 2.04 * turned) + rng.standard_normal(len(times))
    return {"vibration": vibration.round(), "current": current.round(), "fs": RATE, "rpm": rpm}


def write_data(folder):
    """Two manifests of the same files: labelled by fault, and as `ok` or `not_ok`."""
    folder.mkdir()
    by_fault, by_grade = (["path,label,bearing_id,bearing"] for _ in range(2))
    for seed in range(6):
        is_faulty = seed % 2
        np.savez(folder / f"{seed}.npz", **channels(is_faulty, seed))
        by_fault.append(f"{seed}.npz,{('normal', 'outer')[is_faulty]},B{seed},SKF 6205")
        by_grade.append(f"{seed}.npz,{('ok', 'not_ok')[is_faulty]},B{seed},SKF 6205")
    (folder / "faults.csv").write_text("\n".join(by_fault))
    (folder / "grades.csv").write_text("\n".join(by_grade))
