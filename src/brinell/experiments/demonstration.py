"""`demo`: the whole way from recordings to a verdict, on simulated machines."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from brinell._support.files import PathLike, refuse_used_folder
from brinell._support.progress import say
from brinell._support.shown import Shown
from brinell.diagnosis import Diagnosis
from brinell.route.diagnosing import diagnose
from brinell.simulation import BEARING, simulate
from brinell.training import Exported, Score, export, prune, train

_STATES = ("normal", "inner", "outer", "ball")


@dataclass(frozen=True)
class Demo(Shown):
    """`diagnoses` holds, under its true state, the diagnosis of each of four new machines."""

    view = "demo"

    report: Path
    trained: Score
    pruned: Score
    exported: Exported
    diagnoses: dict[str, Diagnosis]


def demo(output: PathLike | None = None) -> Demo:
    """Simulates, trains, prunes, exports and diagnoses.

    Parameters
    ----------
    output
        A new folder. By default it is `brinell-demo`, with a number if that is taken.
    """
    folder = _free_folder() if output is None else Path(output)
    refuse_used_folder(folder)
    say("1 of 5: simulating 400 cranes, each with a bearing of its own")
    data = simulate(folder / "data", labels=_STATES, bearings=100, seconds=0.65)
    say("2 of 5: training the compact model")
    trained = train(data, folder / "run", model="compact", epochs=20)
    say("3 of 5: pruning it")
    pruned = prune(folder / "run", folder / "pruned", epochs=10)
    say("4 of 5: exporting it")
    exported = export(folder / "pruned", folder / "model.onnx")
    say("5 of 5: diagnosing four other machines by the model file and by physics")
    new = simulate(folder / "new", labels=_STATES, bearings=1, seed=1).parent
    files, report = [new / f"{state}_001.npz" for state in _STATES], folder / "report.html"
    diagnoses = diagnose(files, model=exported.file, bearing=BEARING, unit="g", report=report)
    return Demo(report, trained, pruned, exported, dict(zip(_STATES, diagnoses, strict=True)))


def _free_folder() -> Path:
    names = (f"brinell-demo-{number}" for number in itertools.count(2))
    return next(p for p in map(Path, itertools.chain(["brinell-demo"], names)) if not p.exists())
