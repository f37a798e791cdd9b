"""What the benchmarks share."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

_MEASURED = """
import json, re, time
began = time.perf_counter()
{code}
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([time.perf_counter() - began, int(peak) / 1024]))
"""


def real_data() -> Path:
    return Path(os.environ["BRINELL_TEST_DATA"])


def median_seconds(work: Callable[[], object], *, budget: float = 0.5, warm: bool = True) -> float:
    """Of as many calls as fit into `budget` seconds, and of one at least."""
    if warm:
        work()
    times: list[float] = []
    while not times or sum(times) < budget:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def in_a_new_process(code: str) -> tuple[float, float]:
    """Its seconds, imports included, and its peak memory in MB. This needs Linux."""
    printed = subprocess.check_output(
        [sys.executable, "-c", _MEASURED.format(code=code)], text=True
    )
    seconds, megabytes = json.loads(printed.splitlines()[-1])
    return seconds, megabytes


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
