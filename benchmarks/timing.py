"""What the benchmarks share."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_SECONDS, _SAMPLES_A_CENSUS = 0.01, 20


@dataclass(frozen=True)
class Process:
    """`megabytes` is the peak of it and its workers together."""

    seconds: float
    megabytes: float
    printed: str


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


def in_turns(*works: Callable[[], object], warm: bool = True) -> list[float]:
    """The median seconds of each. Taking turns lets a busy spell of the computer slow all alike."""
    turns = [[median_seconds(work, budget=0.1, warm=warm) for work in works] for _ in range(9)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def in_a_new_process(
    command: Sequence[str], *, until: Callable[[], bool] = lambda: False
) -> Process:
    """From its start to its end, or for a service `until` its work is done."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as out, ThreadPoolExecutor(1) as pool:
        began, peak, is_stopping = time.perf_counter(), 0, False
        child = subprocess.Popen(command, stdout=out, stderr=subprocess.STDOUT)
        own, ended = (
            psutil.Process(child.pid),
            pool.submit(lambda: (child.wait(), time.perf_counter())),
        )
        for sample in itertools.count():
            with suppress(psutil.Error):
                if sample % _SAMPLES_A_CENSUS == 0:
                    family = [own, *own.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            if sample % 5 == 0 and not is_stopping and (is_stopping := until()):
                child.terminate()
            if wait([ended], _SAMPLE_SECONDS).done:
                break
        out.seek(0)
        (code, end), printed = ended.result(), out.read()
    if code:
        raise RuntimeError(f"{command} failed:\n{printed[-2000:]}")
    return Process(end - began, peak / 1e6, printed)


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
