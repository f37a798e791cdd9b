"""The verdicts of diagnosis without training on real rigs, each by itself."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from timing import real_data, row

import brinell
from brinell import Geometry, Recording
from brinell.datasets import open_dataset

IMS = Geometry(16, 0.331, 2.815, 15.17).orders
RACES = ("inner", "outer")
OUTCOMES = ("right", "uncertain", "normal", "wrong")
# Each rig's bearing by a designation whose geometry Brinell has to estimate.
ESTIMATED = {"cwru": "UC205", "hit-sm": "UC205", "paderborn-vibration": "62203", "adi": "UC204"}


def cases() -> Iterator[tuple[str, str, Recording]]:
    """A group's name, the true state and the recording."""
    for rig in ("adi", "cwru", "hit-sm", "paderborn-vibration"):
        for entry in open_dataset(real_data() / rig / "recordings.csv").entries:
            kind = "race faults" if entry.label in RACES else f"{entry.label} faults"
            if grade := entry.columns.get("grade", "")[:1]:
                kind = f"faults, grade {grade}"
            group = f"{rig} {'healthy' if entry.label == 'normal' else kind}"
            yield group, entry.label, entry.read()
    # The last two snapshots are of a stopped machine.
    for file in sorted((real_data() / "ims/2nd_test").iterdir())[:-2]:
        recording = replace(brinell.read(file, rate=20_480, rpm=2000, channel="ch1"), orders=IMS)
        if file.name < "2004.02.15":
            yield "ims before 15 Feb", "normal", recording
        elif file.name >= "2004.02.16.05.12":
            yield "ims from 16 Feb 05:12", "outer", recording


def outcome(verdict: str, truth: str) -> str:
    if verdict == truth:
        return "right"
    return verdict if verdict in ("normal", "uncertain") else "wrong"


def variations(group: str, recording: Recording) -> Iterator[tuple[str, str]]:
    """The verdicts when less is known, or when what is known is wrong."""
    assert recording.rpm
    for error in (-0.03, 0.03, -0.1, 0.1):
        found = brinell.diagnose(recording, rpm=(1 + error) * recording.rpm)
        yield f"speed {abs(error):.0%} off", found.verdict
    unknown = replace(recording, orders=None)
    yield "no bearing given", brinell.diagnose(unknown).verdict
    yield "estimated geometry", brinell.diagnose(unknown, bearing=ESTIMATED[group]).verdict


def main() -> None:
    by_rig: dict[str, Counter[str]] = defaultdict(Counter)
    varied: dict[str, Counter[str]] = defaultdict(Counter)
    for group, truth, recording in cases():
        by_rig[group][outcome(brinell.diagnose(recording).verdict, truth)] += 1
        if (rig := group.split()[0]) in ESTIMATED and truth in (*RACES, "normal"):
            kind = "healthy" if truth == "normal" else "race faults"
            for variation, verdict in variations(rig, recording):
                varied[f"{kind}, {variation}"][outcome(verdict, truth)] += 1
    for tallies in (by_rig, varied):
        row("records", "all", "right", "uncertain", "fault called normal", "wrong fault")
        for group, tally in sorted(tallies.items()):
            row(group, tally.total(), *(tally[key] for key in OUTCOMES))


if __name__ == "__main__":
    main()
