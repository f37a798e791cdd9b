"""What each sensor of simulated cranes tells MTFL-Net, alone and with the others.

python benchmarks/fusion.py FOLDER [JOBS]
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from timing import row

import brinell
from brinell.training import Run
from brinell.training.run_data import corpus_of

SENSORS = (
    ("vibration", "current", "speed"),
    ("vibration", "speed"),
    ("vibration",),
    ("current",),
)
# One window for all, and a third of the usual epochs, so that two cores finish within the hour.
OPTIONS = {"window": 8192, "epochs": 4, "cached_draws": 2, "trials": 100}
SNRS, SEEDS = (10, 0), 3


def by_speed_alone(run: Run) -> float:
    """No model of ours takes only the speed, so trees read its course in the run's windows."""
    corpus = corpus_of(run)
    train, test = (
        (corpus.cut(part.array)["speed"][:, 0], corpus.targets(part.array))
        for part in (run.split.train, run.split.test)
    )
    return RandomForestClassifier(random_state=0).fit(*train).score(*test)


def main() -> None:
    folder, jobs = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None
    if not (data := folder / "sim/recordings.csv").exists():
        brinell.simulate(data.parent, bearings=100, seconds=1.3, seed=7)
    row("sensors", "raw", *(f"{snr} dB" for snr in SNRS))
    for sensors in SENSORS:
        results = brinell.compare(
            data,
            folder / "-".join(sensors),
            models=["mtfl-net"],
            sensors=sensors,
            seeds=SEEDS,
            snrs=SNRS,
            options=OPTIONS,
            jobs=jobs,
        )
        rows = (r for r in results.rows if r.model == "mtfl-net")
        row(", ".join(sensors), *(f"{r.accuracy:.1%} ± {r.accuracy_std:.1%}" for r in rows))
    alone = [by_speed_alone(Run.open(run)) for run in (folder / "vibration-speed/runs").iterdir()]
    row("speed", f"{np.mean(alone):.1%} ± {np.std(alone, ddof=1):.1%}")


if __name__ == "__main__":
    main()
