"""Diagnosis without training beside predictive-maintenance-mcp, on one thread."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from predictive_maintenance_mcp.diagnostics.bearing_analyzer import check_frequency_set
from timing import in_a_new_process, median_seconds, real_data, row

import brinell
from brinell.datasets import open_dataset
from brinell.simulation import random_machine, record


def main() -> None:
    ours, peers = [], []
    for entry in open_dataset(real_data() / "cwru/recordings.csv").entries[4::4]:
        recording, orders = entry.read(), entry.orders
        samples, rpm = recording.channels[0].samples[:120_000].astype(float), recording.rpm
        hertz = {name.upper(): value for name, value in orders.hertz(rpm).items()}
        ours.append(
            median_seconds(
                partial(brinell.diagnose, samples, rate=12_000, rpm=rpm, orders=orders), budget=0.1
            )
        )
        peers.append(
            median_seconds(partial(check_frequency_set, samples, 12_000, hertz, rpm), budget=0.1)
        )
    row("10 s at 12 kHz", "Brinell, ms", "peer, ms", "share of the peer's time")
    fast, slow = statistics.fmean(ours), statistics.fmean(peers)
    row(
        f"mean of {len(ours)} CWRU records",
        f"{1000 * fast:.1f}",
        f"{1000 * slow:.1f}",
        f"{fast / slow:.2f}",
    )
    row("simulated WAV at 51.2 kHz", "whole process, s", "peak MB")
    rng = np.random.default_rng(0)
    machine = random_machine(rng, orders=orders, label="outer")
    minute = (
        record(machine, rng, seconds=60, rpm=1500, rate=51_200, current=False).channels[0].samples
    )
    for minutes in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "long.wav"))
            soundfile.write(path, np.tile(minute, minutes), 51_200, "FLOAT")
            call = f"import brinell; brinell.diagnose({path!r}, rpm=1500, bearing=6205)"
            seconds, megabytes = in_a_new_process(call)
        row(f"{minutes} min", f"{seconds:.1f}", f"{megabytes:.0f}")


if __name__ == "__main__":
    main()
