"""CWRU's ten classes from each load to each other one, and from rig to rig.

python benchmarks/adaptation.py FOLDER [JOBS]
"""

import csv
import itertools
import statistics
import sys
from pathlib import Path

from timing import real_data, row

import brinell

LOADS, METHODS = ("0hp", "1hp", "2hp", "3hp"), ("adabn", "coral", "dann")
# TICNN's own batches of 10 are too small to compare two machines' embeddings by.
BETWEEN_LOADS = {"models": ["ticnn"], "seeds": 1, "epochs": 80, "options": {"batch": 32}}
BETWEEN_RIGS = {
    "models": ["compact"],
    "splits": ["time"],
    "seeds": 3,
    "shots": (1, 5, 20),
    "options": {"epoch_windows": 200},
}


def ten_classes(load: str, folder: Path) -> Path:
    """Three sizes of each fault and the healthy bearing. Outer faults lie in the load zone."""
    rig, path = real_data() / "cwru", folder / f"{load}.csv"
    with (rig / "recordings.csv").open() as listing, path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("path", "label", "rate", "channel"))
        for cells in csv.DictReader(listing):
            is_kept = cells["position"] in ("", "6:00") and not cells["bearing_id"].endswith("028")
            if is_kept and cells["condition"] == load:
                name = rig / cells["path"]
                writer.writerow((name, cells["bearing_id"], cells["rate"], cells["channel"]))
    return path


def main() -> None:
    folder, jobs = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None
    folder.mkdir(exist_ok=True)
    shared = {"adaptations": METHODS, "jobs": jobs}
    accuracies: dict[str, list[float]] = {}
    for source, target in itertools.permutations(LOADS, 2):
        data, other = ten_classes(source, folder), ten_classes(target, folder)
        study = folder / source
        results = brinell.compare(data, study, test_on=other, **BETWEEN_LOADS, **shared)
        for found in (found for found in results.rows if found.split == "other rig"):
            accuracies.setdefault(found.model, []).append(found.accuracy or 0)
    row("load to load", "mean", "worst")
    for model, of_tasks in accuracies.items():
        row(model, f"{statistics.fmean(of_tasks):.2%}", f"{min(of_tasks):.1%}")
    for source, target in itertools.permutations(("cwru", "hit-sm")):
        data, other = (real_data() / rig / "recordings.csv" for rig in (source, target))
        print(brinell.compare(data, folder / source, test_on=other, **BETWEEN_RIGS, **shared))


if __name__ == "__main__":
    main()
