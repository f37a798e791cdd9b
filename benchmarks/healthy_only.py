"""The model of the healthy machine, with each condition of a rig left out in turn.

python benchmarks/healthy_only.py
"""

import tempfile
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from timing import real_data, row

import brinell
from brinell._support.progress import quietly
from brinell.datasets import Dataset, Entry, open_dataset
from brinell.machine import bearings_of
from brinell.simulation import BEARING, random_rig, record

VERDICTS = ("normal", "uncertain", "changed")
SIMULATED_MACHINES, TRAINED_RPM = 25, (900, 1200, 1500, 1800)


def held_out(name: str, entries: Sequence[Entry], folder: Path) -> None:
    """The verdicts are the model's own, without those of the lines."""
    scores, is_damaged, verdicts = [], [], Counter[tuple[bool, str]]()
    for condition in sorted({str(entry.condition) for entry in entries}):
        healthy = [e for e in entries if e.label == "normal" and e.condition != condition]
        held = [entry for entry in entries if entry.condition == condition]
        run = folder / f"{name}-{condition}"
        brinell.train(Dataset(name, tuple(healthy)), run)
        for recording in brinell.evaluate(run, Dataset(name, tuple(held))).recordings:
            scores.append(recording.support[0])
            is_damaged.append(recording.label != "normal")
        for entry in held:
            verdict = brinell.diagnose(entry.read(), model=run).learned.verdict
            verdicts[entry.label != "normal", verdict] += 1
    counts = (", ".join(str(verdicts[kind, v]) for v in VERDICTS) for kind in (False, True))
    row(name, f"{roc_auc_score(is_damaged, scores):.2f}", *counts)


def false_alarms(folder: Path) -> None:
    """Each simulated machine is trained at four speeds, and then run at others between them."""
    verdicts, orders = Counter[str](), bearings_of(BEARING)[0].orders
    for number in range(SIMULATED_MACHINES):
        rng = np.random.default_rng([20, number])
        rig = random_rig(rng, orders=orders, label="normal", severity=1.0)
        speeds = [*TRAINED_RPM, *TRAINED_RPM, *rng.uniform(min(TRAINED_RPM), max(TRAINED_RPM), 20)]
        made = [record(rig, rng, seconds=4, rpm=rpm, rate=12_800, current=False) for rpm in speeds]
        brinell.train([(recording, "normal") for recording in made[:8]], folder / str(number))
        verdicts.update(d.verdict for d in brinell.diagnose(made[8:], model=folder / str(number)))
    row("simulated", "", ", ".join(str(verdicts[verdict]) for verdict in VERDICTS), "")


def main() -> None:
    warnings.simplefilter("ignore", brinell.BrinellWarning)
    rigs = {
        rig: open_dataset(real_data() / rig / "recordings.csv").entries
        for rig in ("cwru", "hit-sm", "adi")
    }
    rigs["adi in good order"] = tuple(e for e in rigs["adi"] if not e.columns.get("other_fault"))
    row("rig", "AUROC", *(f"{kind}: {', '.join(VERDICTS)}" for kind in ("healthy", "damaged")))
    with tempfile.TemporaryDirectory() as folder, quietly():
        for name, entries in rigs.items():
            held_out(name, entries, Path(folder))
        false_alarms(Path(folder))


if __name__ == "__main__":
    main()
