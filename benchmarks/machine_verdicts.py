"""The whole machine's findings: on real rigs, and on simulated everyday faults."""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
from physics_verdicts import IMS
from timing import real_data, row

import brinell
from brinell import Recording
from brinell._support.workers import each
from brinell.datasets import open_dataset
from brinell.machine import orders_of
from brinell.simulation import random_rig, record
from brinell.simulation.rig import SEVERITIES, TROUBLES

NAMED_AS = {"tooth": "gear", "vanes": "flow", "cavitation": "flow"}
EACH, SOUND = 60, 600


def on_a_simulated_machine(job: tuple[str, int]) -> tuple[str, bool, bool]:
    """Whether it is right by its levels, and by a reference with no unit."""
    label, number = job
    rng = np.random.default_rng([6, number, *label.encode()])
    rig = random_rig(rng, orders=orders_of(6205), label=label, severity=SEVERITIES[number % 3])
    rig = replace(
        rig, vanes=rig.vanes or 5 * (number % 4 == 1), has_belt=rig.has_belt or number % 5 == 2
    )
    rpm = rng.uniform(1200, 1800)
    now = record(rig, rng, seconds=5, rpm=rpm)
    before = record(replace(rig, troubles=()), rng, seconds=5, rpm=rpm * rng.uniform(0.97, 1.03))
    by_levels = brinell.diagnose(now, machine=rig.machine)
    by_reference = brinell.diagnose(
        _unitless(now), machine=rig.machine, reference=_unitless(before)
    )
    expected = [] if label == "normal" else [NAMED_AS.get(label, label)]
    rights = (
        [f.fault for f in found.findings[:1]] == expected for found in (by_levels, by_reference)
    )
    return label, *rights


def _unitless(recording: Recording) -> Recording:
    return replace(recording, channels=tuple(replace(c, unit=None) for c in recording.channels))


def simulated() -> None:
    jobs = [(label, n) for label in TROUBLES for n in range(EACH)]
    results = list(each(on_a_simulated_machine, jobs + [("normal", n) for n in range(SOUND)]))
    row("simulated machines", "all", "right by levels", "right by a reference")
    for label in (*TROUBLES, "normal"):
        own = np.array([result[1:] for result in results if result[0] == label])
        row(label, len(own), *own.sum(axis=0))


def entries(rig: str) -> dict[str, tuple[str, Recording]]:
    listed = open_dataset(real_data() / rig / "recordings.csv").entries
    return {entry.files[0].path.stem: (entry.label, entry.read()) for entry in listed}


def halves(recording: Recording) -> list[Recording]:
    count = len(recording.channels[0]) // 2
    return [
        replace(recording, channels=tuple(c.cut(start, start + count) for c in recording.channels))
        for start in (0, count)
    ]


def real() -> None:
    rigs = {rig: entries(rig) for rig in ("adi", "cwru", "hit-sm", "paderborn-vibration", "itsc")}
    adi, cwru, tallies = rigs["adi"], rigs["cwru"], Counter[tuple[str, bool]]()
    for name, (_, recording) in adi.items():
        if (grade := name.split("_")[3]) in ("HImL", "VHIL"):
            found = brinell.diagnose(recording, reference=adi[name.replace(grade, "BaLo")][1])
            tallies["ADI, heavy unbalance named first", found.findings[0].fault == "unbalance"] += 1
    for healthy in (recording for label, recording in cwru.values() if label == "normal"):
        for recording in (recording for label, recording in cwru.values() if label == "ball"):
            found = brinell.diagnose(recording, reference=healthy)
            tallies["CWRU, ball fault not good", found.condition not in ("good", "unknown")] += 1
    for rig in ("adi", "cwru", "hit-sm", "paderborn-vibration"):
        for first, second in (halves(r) for label, r in rigs[rig].values() if label == "normal"):
            found = brinell.diagnose(second, reference=first)
            tallies[
                "healthy half against the other, no finding of the machine", not found.of_machine
            ] += 1
    for label, recording in rigs["itsc"].values():
        faults = [finding.fault for finding in brinell.diagnose(recording).findings]
        is_sound = not label[-1].isdigit()
        key = "ITSC, healthy without a finding" if is_sound else "ITSC, shorted turns found"
        tallies[key, faults == ([] if is_sound else ["stator"])] += 1
    row("real recordings", "all", "as wanted")
    for key in dict.fromkeys(key for key, _ in tallies):
        row(key, tallies[key, True] + tallies[key, False], tallies[key, True])
    files = sorted((real_data() / "ims/2nd_test").glob("*"))[:-2]
    files = [file for file in files if file.name >= "2004.02.16.05.12"]
    for unit in ("g", None):
        life = brinell.diagnose(files, rate=20_480, rpm=2000, channel="ch1", orders=IMS, unit=unit)
        ranks = np.argsort(sorted(range(len(life)), key=lambda i: life[i].urgency, reverse=True))
        severities = "".join(str(d.findings[0].severity if d.findings else 0) for d in life)
        row(f"IMS in {unit}", severities, f"the last five rank {ranks[-5:] + 1}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["real", "simulated"]:
        {"real": real, "simulated": simulated}[part]()
