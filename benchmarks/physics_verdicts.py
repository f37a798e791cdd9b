"""The verdicts of diagnosis without training, on real rigs and on simulated healthy machines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from timing import real_data, row

import brinell
from brinell import Geometry, Recording
from brinell.datasets import open_dataset
from brinell.simulation import random_rig, record

IMS = Geometry(16, 0.331, 2.815, 15.17).orders


def cases() -> Iterator[tuple[str, str, Recording]]:
    """A group's name, the true state and the recording."""
    for rig in ("cwru", "hit-sm", "paderborn-vibration"):
        for entry in open_dataset(real_data() / rig / "recordings.csv").entries:
            kind = (
                "healthy"
                if entry.label == "normal"
                else f"faults {entry.columns.get('grade', '')[:1]}"
            )
            yield f"{rig} {kind}", entry.label, entry.read()
    # The last two snapshots are of a stopped machine.
    for file in sorted((real_data() / "ims/2nd_test").iterdir())[:-2]:
        recording = replace(brinell.read(file, rate=20_480, rpm=2000, channel="ch1"), orders=IMS)
        if file.name < "2004.02.15":
            yield "ims before 15 Feb", "normal", recording
        elif file.name >= "2004.02.16.05.12":
            yield "ims from 16 Feb 05:12", "outer", recording
    for number in range(1000):
        rng = np.random.default_rng([2027, number])
        orders = Geometry(int(rng.integers(7, 17)), rng.uniform(0.12, 0.26), 1).orders
        rpm = rng.uniform(680, 2460) if number % 2 else None
        made = record(random_rig(rng, orders=orders), rng, seconds=4, rpm=rpm, current=False)
        speed = made.channels if rpm is None else made.channels[:1]
        yield "simulated healthy", "normal", replace(made, channels=speed, orders=orders)


def main() -> None:
    tallies: dict[str, Counter[str]] = {}
    for group, truth, recording in cases():
        verdict, tally = brinell.diagnose(recording).verdict, tallies.setdefault(group, Counter())
        kind = (
            "right"
            if verdict == truth
            else verdict
            if verdict in ("normal", "uncertain")
            else "wrong"
        )
        tally.update([kind, "all"])
        if kind == "right" and truth != "normal":
            off = (brinell.diagnose(recording, rpm=error * recording.rpm) for error in (0.97, 1.03))
            tally["off"] += all(found.verdict == truth for found in off)
    row(
        "records",
        "all",
        "right",
        "uncertain",
        "fault called normal",
        "wrong fault",
        "right also 3% off",
    )
    for group, tally in sorted(tallies.items()):
        row(group, *(tally[key] for key in ("all", "right", "uncertain", "normal", "wrong", "off")))


if __name__ == "__main__":
    main()
