"""Takes the folder in which the simulated machines are kept, and replaces the shipped weights."""

import sys
from pathlib import Path

from brinell.diagnosis.lines import network
from brinell.experiments.judge.rebuilding import rebuild

if __name__ == "__main__":
    rebuild(Path(sys.argv[1]), out=Path(network.__file__).with_name(network.WEIGHTS_FILE))
