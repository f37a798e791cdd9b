"""Every command and its function, on a small and a ten times larger input, beside a peer.

python benchmarks/commands.py [NAME...]
"""

import itertools
import os
import re
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from cases import CASES, Case
from timing import Process, in_a_new_process, python, row

# A quick job is repeated for this long, and the median counts.
BUDGET_SECONDS = 3.0
_HERE = Path(__file__).parent
_IMPORTS = {
    "brinell": "import brinell",
    "peers": f"import sys; sys.path.append({str(_HERE)!r}); import peers",
}
_MOST_CALLS = 25
_WARM = """
import statistics, time
first, *calls = {calls}
exec(first)
times = []
while calls and sum(times) < {budget}:
    began = time.perf_counter()
    exec(calls.pop())
    times.append(time.perf_counter() - began)
print(statistics.median(times))
"""
_numbers = itertools.count()
Values = dict[str, object]


class Job:
    """One run of a case, with paths of its own to write to."""

    def __init__(self, values: Values, scratch: Path) -> None:
        self.values = values | {"out": scratch / f"out-{next(_numbers)}"}
        self._history = self.values["out"] / "history.sqlite"

    def filled(self, template: str, spell: Callable[[object], str]) -> str:
        if "{plant}" in template:
            self.values["plant"] = plant = self._history.with_name("plant.toml")
            plant.parent.mkdir()
            machine = (
                f"name = 'pump'\nfolder = '{self.values['files']}'\nrpm = 1480\nbearing = 6205"
            )
            plant.write_text(f"settle_seconds = 0.001\n[[machines]]\n{machine}\n", "utf-8")
        return template.format_map({name: spell(value) for name, value in self.values.items()})

    def command(self, template: str) -> list[str]:
        program = shutil.which("brinell", path=Path(sys.executable).parent)
        return [program, *(self.filled(word, str) for word in template.split())]

    def code(self, module: str, template: str) -> str:
        def spell(value: object) -> str:
            return f"Path({str(value)!r})" if isinstance(value, Path) else repr(value)

        return (
            f"from pathlib import Path; {_IMPORTS[module]}; {module}.{self.filled(template, spell)}"
        )

    def has_caught_up(self) -> bool:
        """Whether a monitor has stored every file."""
        with suppress(sqlite3.Error):
            if self._history.exists():
                with closing(sqlite3.connect(self._history)) as history:
                    (stored,) = history.execute("SELECT count(*) FROM snapshots").fetchone()
                    return stored == 100 * self.values["size"]
        return False


def whole(make: Callable[[Job], list[str]], values: Values, scratch: Path) -> Process:
    runs: list[Process] = []
    while sum(run.seconds for run in runs) < BUDGET_SECONDS:
        job = Job(values, scratch)
        runs.append(in_a_new_process(make(job), until=job.has_caught_up))
    return sorted(runs, key=lambda run: run.seconds)[(len(runs) - 1) // 2]


def warm(module: str, template: str, small: Values, values: Values, scratch: Path) -> float:
    """The call alone, after one on the `small` input has done the imports."""
    first, jobs = Job(small, scratch), [Job(values, scratch) for _ in range(_MOST_CALLS)]
    calls = [job.code(module, template) for job in (first, *jobs)]
    code = _WARM.format(calls=calls, budget=BUDGET_SECONDS)
    return float(in_a_new_process(python(code)).printed.splitlines()[-1])


def measured(case: Case, small: Values, values: Values, scratch: Path) -> list[str]:
    def code_of(module: str, template: str) -> Callable[[Job], list[str]]:
        return lambda job: python(job.code(module, template))

    ours = whole(lambda job: job.command(case.command), values, scratch)
    # A service has no end of its own, so its function is timed as a whole process too.
    if "plant" in case.command:
        call = whole(code_of("brinell", case.call), values, scratch).seconds
    else:
        call = case.call and warm("brinell", case.call, small, values, scratch)
    peer, peer_call = ["", "", ""], ["", ""]
    if case.peer:
        theirs = whole(code_of("peers", case.peer), values, scratch)
        peer = [*_cost(theirs), f"{theirs.seconds / ours.seconds:.1f}"]
        seconds = warm("peers", case.peer, small, values, scratch)
        peer_call = [f"{seconds:.3g}", f"{seconds / call:.1f}"]
    return [*_cost(ours), *peer, f"{call:.3g}" if call else "", *peer_call]


def _cost(process: Process) -> list[str]:
    return [f"{process.seconds:.3g}", f"{process.megabytes:.0f}"]


def main() -> None:
    from inputs import Inputs

    row("command | input | s | MB | peer, s | MB | times | call, s | peer, s | times")
    row(*["---"] * 10)
    with tempfile.TemporaryDirectory() as folder:
        scales = [Inputs(Path(folder, f"x{scale}"), scale) for scale in (1, 10)]
        for case in CASES:
            named = re.findall(r"{(\w+)}", f"{case.command} {case.peer}")
            names = {"size", *named} - {"out", "plant"}
            is_wanted = not sys.argv[1:] or any(word in case.name for word in sys.argv[1:])
            if not is_wanted or ("cwru" in names and "BRINELL_TEST_DATA" not in os.environ):
                continue
            values = [{name: own[name] for name in names} for own in scales[: len(case.sizes)]]
            for size, own in zip(case.sizes, values, strict=True):
                with tempfile.TemporaryDirectory() as scratch:
                    row(case.name, size, *measured(case, values[0], own, Path(scratch)))


if __name__ == "__main__":
    main()
