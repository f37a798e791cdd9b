"""`demo`: the whole way from recordings to a verdict, on simulated machines."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from brinell.compression import Exported, export, prune
from brinell.diagnosis import Diagnosis
from brinell.display import Blocks, Shown
from brinell.files import PathLike, refuse_used_folder
from brinell.inspection import diagnose
from brinell.progress import say
from brinell.simulation import BEARING, simulate
from brinell.training import Score, train

_STATES = ("normal", "inner", "outer", "ball")


@dataclass(frozen=True)
class Demo(Shown):
    """`diagnoses` holds, under its true state, the diagnosis of each of four new machines."""

    report: Path
    trained: Score
    pruned: Score
    exported: Exported
    diagnoses: dict[str, Diagnosis]

    def blocks(self) -> Blocks:
        yield f"The demonstration is in {self.report.parent}"
        for score in (self.trained, self.pruned):
            yield from ("", *score.remarks())
        yield from ("", *self.exported.blocks())
        for state, diagnosis in self.diagnoses.items():
            yield from ("", f"A simulated machine whose true state is {state}:")
            yield from diagnosis.blocks()
        yield from ("", f"The evidence: {self.report}")


def demo(output: PathLike | None = None) -> Demo:
    """Simulates, trains, prunes, exports and diagnoses, into `output` or a new `brinell-demo`."""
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
