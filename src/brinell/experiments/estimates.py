"""Checks a comparison's cells before any is run, and estimates how long each will take."""

import hashlib
import time
from dataclasses import replace
from importlib.metadata import version

from brinell._support.progress import quietly
from brinell.datasets import Holdout, Loaded
from brinell.experiments.cells import Cell
from brinell.models import OnMeasures, Solvable, model_named
from brinell.training.devices import best_device, one_thread, placed
from brinell.training.feed import Feed
from brinell.training.fitting import Fitting
from brinell.training.planning import Plan, plan
from brinell.training.request import PHYSICS, Request

_START_UP_SECONDS, _SECONDS_A_RECORDING = 3.0, 0.15
# Recovery after pruning, as a share of the time that the training took.
_PRUNING_SHARE = 0.3


class Estimator:
    """Reads each data set once, and times a few training steps of each model."""

    def __init__(self) -> None:
        self._loaded: dict[str, list[Loaded]] = {}
        self._seconds: dict[str, float] = {}

    def digest(self, request: Request) -> str:
        """Bad data is an error for the whole comparison, and so is raised from here."""
        entries = [(item.digest, item.entry, item.recording) for item in self.read(request)]
        facts: list[tuple[object, ...]] = [
            (d, e.label, e.bearing_id, e.condition, e.orders, r.rpm, r.channels[0].rate)
            for d, e, r in entries
        ]
        # A meaning that follows from a label's words is in the label already.
        facts += [
            (e.label, e.state)
            for _, e, _ in entries
            if e.state and (request.meanings or "state" in e.columns)
        ]
        if request.model == PHYSICS:
            # It is Brinell that is scored here, and on whole machines.
            machines = [entry.machine for _, entry, _ in entries]
            return hashlib.sha256(repr((facts, machines, version("brinell"))).encode()).hexdigest()
        if request.model and issubclass(model_named(request.model).network, OnMeasures):
            facts += [(entry.machine,) for _, entry, _ in entries]
        # A user's own model may have been edited since.
        if request.model and (code := model_named(request.model).code):
            facts.append((code,))
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def seconds(self, cell: Cell) -> float:
        request = cell.request
        if request.model == PHYSICS:
            return _START_UP_SECONDS
        key = repr(replace(request, seed=0, holdout=Holdout(seconds=request.holdout.seconds)))
        if key not in self._seconds:
            with quietly():
                self._seconds[key] = _training_seconds(plan(request, self.read(request)))
        runs = max(len(cell.learning_rates), 1) + _PRUNING_SHARE * bool(cell.pruned)
        runs *= 2 if cell.adaptation else 1
        return runs * (_START_UP_SECONDS + self._seconds[key])

    def read(self, request: Request) -> list[Loaded]:
        if request.model != PHYSICS:
            request.check()
        key = repr((request.data, request.states, request.reading, request.kinds))
        if key not in self._loaded:
            self._loaded[key] = request.read()
        return self._loaded[key]


def _training_seconds(ready: Plan) -> float:
    network, recipe = placed(ready.config.build()), ready.config.recipe
    if isinstance(network, OnMeasures):
        return _SECONDS_A_RECORDING * len(ready.corpus.loaded)
    if isinstance(network, Solvable):
        return 0.0
    # A few windows stand for a batch, so that a large model is judged in a second or two.
    few = (
        4
        if best_device().type == "cpu" and sum(p.numel() for p in network.parameters()) > 1e7
        else recipe.batch
    )
    trial = recipe.changed({"batch": few, "simulated_share": 0, "fewest_windows": 0})
    part = ready.split.train.model_copy(update={"windows": ready.split.train.windows[:1] * few})
    split = ready.split.model_copy(update={"train": part})
    fitting = Fitting(network, Feed(ready.corpus, network.hilbert), split, trial, seed=0)
    with one_thread():
        for _ in range(2):
            began = time.perf_counter()
            fitting.train_epoch(0)
            each = (time.perf_counter() - began) / few
    return (
        each
        * (Feed.count(ready.split.train, recipe) + len(split.validation.windows) / 3)
        * recipe.epochs
    )
