"""Replaces the shipped weights.

It takes the folder in which the simulated machines are kept, and perhaps `lines` or `speed`.
"""

import sys
from pathlib import Path

from brinell import diagnosis
from brinell.diagnosis.networks import WEIGHTS_FILE
from brinell.experiments.judge.lines import LINES
from brinell.experiments.judge.rebuilding import rebuild
from brinell.experiments.judge.speeds import SPEEDS

if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    for lesson in (SPEEDS, LINES):
        if lesson.name in names or not names:
            out = Path(diagnosis.__file__).parent / lesson.name / WEIGHTS_FILE
            rebuild(lesson, Path(folder, lesson.name), out=out)
