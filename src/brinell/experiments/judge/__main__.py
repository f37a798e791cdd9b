"""Replaces the shipped weights."""

from argparse import ArgumentParser
from pathlib import Path

from brinell import diagnosis
from brinell.diagnosis.networks import WEIGHTS_FILE
from brinell.experiments.judge.lines import LINES
from brinell.experiments.judge.rebuilding import rebuild
from brinell.experiments.judge.speeds import SPEEDS

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the simulated machines are kept")
    parser.add_argument("names", nargs="*", choices=[SPEEDS.name, LINES.name])
    parser.add_argument("--cluster", metavar="ADDRESS", help="simulate on this Dask scheduler")
    given = parser.parse_args()
    for lesson in (SPEEDS, LINES):
        if lesson.name in given.names or not given.names:
            out = Path(diagnosis.__file__).parent / lesson.name / WEIGHTS_FILE
            rebuild(lesson, given.folder / lesson.name, out=out, cluster=given.cluster)
