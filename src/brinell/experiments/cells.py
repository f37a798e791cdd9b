"""One cell of a comparison: a model trained with one seed on one split, and its scores."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import filelock

from brinell._support.files import PathLike, write_text
from brinell._support.progress import quietly
from brinell._support.settings import Settings, parse_stored
from brinell.datasets import NoiseKind
from brinell.datasets.loading import meanings_of
from brinell.errors import BrinellError
from brinell.experiments import physics_cell
from brinell.training import Run, Score, evaluate, prune
from brinell.training.adaptation import Method
from brinell.training.compression.channels import Ranking
from brinell.training.compression.pruning import Recovery
from brinell.training.devices import one_thread
from brinell.training.evaluation import score_of
from brinell.training.feed import AddedNoise
from brinell.training.inheriting import FEWEST_WINDOWS
from brinell.training.new_run import train_as
from brinell.training.planning import labelled_corpus, split_of
from brinell.training.request import PHYSICS, Adapting, Request

CELL_VERSION = 2
# Stored cells are found by a digest that holds these.
_PRUNED_AS = {None: False, "distil": True, "paper": "paper"}


class CellResult(Settings):
    """`run` is its folder within the comparison's. There is one score for each noise level.

    The scores of version 1 list no recordings, and each model chose its own test windows.
    """

    format_version: int = CELL_VERSION
    run: str | None
    scores: tuple[Score, ...]
    # Of the other rig's data, if it was scored on any.
    other_digest: str | None = None


@dataclass(frozen=True)
class Cell:
    """`name` heads its row. `other` is another rig to be scored on, in place of the test part.

    With several `learning_rates`, the run that is best on the validation part counts.
    A `pruned` run recovers by distillation, or is ranked and recovers as in MTFL-Net's paper.
    `digest` stands for the samples of the data, so that changed data is not taken for done.
    Where the other rig has a split, a cell may learn from its training part: by an `adaptation`, or
    from so many `shots`. One that `is_anew` has nothing but those.
    """

    name: str
    request: Request
    snrs: tuple[float | None, ...] = (None,)
    noise: NoiseKind = "white"
    learning_rates: tuple[float, ...] = ()
    other: Request | None = None
    pruned: Recovery | None = None
    data_name: str = ""
    note: str = ""
    digest: str = ""
    other_digest: str = ""
    adaptation: Method | None = None
    shots: int | None = None
    is_anew: bool = False

    def result_path(self, folder: Path) -> Path:
        other = self.other and (str(self.other.data), self.other.states)
        asked = (self.snrs, self.noise, self.learning_rates, other, _PRUNED_AS[self.pruned])
        name = self._run_name(self.request, asked, *self._transfer(self.adaptation, self.is_anew))
        return folder / "cells" / f"{name}.json"

    def stored(self, folder: Path) -> CellResult | None:
        path = self.result_path(folder)
        if not path.exists():
            return None
        result = parse_stored(path.read_bytes(), CellResult, path=path, newest=CELL_VERSION)
        return result if result.other_digest in (None, self.other_digest) else None

    def compute(self, folder: Path) -> CellResult:
        """On one thread, so that the result does not depend on where it runs."""
        path = self.result_path(folder)
        with quietly(), one_thread(), _turn(path):
            if (result := self.stored(folder)) is None:
                result = self._computed(folder).changed({"other_digest": self.other_digest or None})
                write_text(path, result.model_dump_json())
        return result

    def _computed(self, folder: Path) -> CellResult:
        if self.request.model == PHYSICS:
            parted = replace(self.other or self.request, model=PHYSICS)
            loaded = parted.read()
            tested = physics_cell.tested_part(parted, loaded) if parted.split else loaded
            meanings = meanings_of(loaded)
            split = "other" if self.other else str(self.request.split)
            scores = [
                physics_cell.score(tested, meanings, split=split, snr=s, kind=self.noise)
                for s in self.snrs
            ]
            return CellResult(run=None, scores=tuple(scores))
        changes = [{"learning_rate": rate} for rate in self.learning_rates] or [{}]
        requests = [replace(self.request, options={**self.request.options, **c}) for c in changes]
        runs = [self._learned(request, folder) for request in requests]
        run = max(runs, key=lambda run: float(run.history[-1]["validation_accuracy"]))
        if self.pruned:
            ending = "pruned-globally" if self.pruned == "paper" else "pruned"
            ranking: Ranking = "global" if self.pruned == "paper" else "layer"
            parent, run = run, Run(run.folder.with_name(f"{run.folder.name}-{ending}"))
            with _turn(run.folder):
                if not run.is_finished:
                    prune(parent, run.folder, recovery=self.pruned, ranking=ranking)
        return CellResult(run=run.folder.name, scores=tuple(self._score(run, s) for s in self.snrs))

    def _learned(self, request: Request, folder: Path) -> Run:
        other = self.other
        if other and self.adaptation:
            adapting = Adapting(other, self.adaptation)
            more = self._transfer(self.adaptation)
            return self._trained(replace(request, adapting=adapting), folder, *more)
        if not (other and self.shots):
            return self._trained(request, folder)
        few = replace(other, model=request.model, holdout=replace(other.holdout, shots=self.shots))
        more = self._transfer(self.is_anew, repr(request.options))
        if self.is_anew:
            options = {"fewest_windows": FEWEST_WINDOWS, **request.options}
            return self._trained(
                replace(few, options=options, sensors=request.sensors), folder, *more
            )
        return self._trained(replace(few, parent=self._trained(request, folder)), folder, *more)

    def _trained(self, request: Request, folder: Path, *more: Any) -> Run:
        target = folder / "runs" / self._run_name(request, *more)
        with _turn(target):
            if not Run(target).is_finished:
                train_as(request, target)
        return Run.open(target)

    def _score(self, run: Run, snr: float | None) -> Score:
        other, added = self.other, None if snr is None else AddedNoise(snr, self.noise)
        if other is None or self.shots:
            return run.score if snr is None else evaluate(run, snr=snr, noise=self.noise)
        if other.split is None:
            return evaluate(run, other.dataset(), snr=snr, noise=self.noise)
        corpus = labelled_corpus(other, run.config.inputs, run.config.labels)
        test = split_of(corpus, other, run.config.recipe).test
        return score_of(run, corpus, corpus.windows_of(test), added)

    def _transfer(self, *more: Any) -> list[Any]:
        """What else tells its result apart, where it depends on the other rig's split."""
        if self.other is None or self.other.split is None:
            return []
        return [self.other_digest, self.other.holdout.seconds, self.shots, *more]

    def _run_name(self, request: Request, *more: Any) -> str:
        options = {key: str(value).casefold() for key, value in request.options.items()}
        essence = [self.digest, options, request.sensors, request.states, *more]
        if request.holdout.groups or request.holdout.seconds or request.seconds_a_class:
            essence += [request.holdout.groups, request.holdout.seconds, request.seconds_a_class]
        key = hashlib.sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()[:8]
        return re.sub(r"[^\w-]", "_", f"{request.model}-{request.split}-{request.seed}-{key}")


def short_name(data: PathLike) -> str:
    path = Path(data).absolute()
    return f"{path.parent.name}/{path.name}" if path.is_file() else path.name


def attempt(cell: Cell, folder: Path) -> str | None:
    """Computes the cell, or says why not. One diverged run should not end a comparison."""
    try:
        cell.compute(folder)
    except BrinellError as error:
        return str(error)
    return None


def _turn(path: Path) -> filelock.BaseFileLock:
    """Waits for another worker that is at the same cell or run."""
    return filelock.FileLock(path.parent.parent / ".locks" / path.name)
