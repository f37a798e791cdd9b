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
SEEDS, SHOTS = 3, (1, 5, 20)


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
        results = brinell.compare(data, study, models=["ticnn"], test_on=other, seeds=1, **shared)
        for found in (found for found in results.rows if found.split == "other rig"):
            accuracies.setdefault(found.model, []).append(found.accuracy or 0)
    row("load to load", "mean", "worst")
    for model, of_tasks in accuracies.items():
        row(model, f"{statistics.fmean(of_tasks):.2%}", f"{min(of_tasks):.1%}")
    for source, target in itertools.permutations(("cwru", "hit-sm")):
        data, other = (real_data() / rig / "recordings.csv" for rig in (source, target))
        options = {"epoch_windows": 200}
        print(
            brinell.compare(
                data,
                folder / source,
                models=["compact"],
                splits=["time"],
                test_on=other,
                seeds=SEEDS,
                shots=SHOTS,
                options=options,
                **shared,
            )
        )


if __name__ == "__main__":
    main()
