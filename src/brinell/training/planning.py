"""From a request to a run that is ready to be trained. All bad input is refused here."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from brinell._support.progress import say
from brinell.datasets import (
    SPLITS,
    Corpus,
    Data,
    Dataset,
    Holdout,
    Loaded,
    Shares,
    Span,
    SplitName,
    Survey,
    Unlabelled,
    is_public,
    load,
    make_split,
    open_dataset,
    open_unlabelled,
)
from brinell.datasets.entry import states_of
from brinell.datasets.splits import part_of
from brinell.errors import BrinellError, option, unknown
from brinell.frontends import Inputs
from brinell.io import Reading
from brinell.machine import NORMAL
from brinell.models import OnMeasures, Recipe, Solvable, model_named
from brinell.models.healthy import LABELS as HEALTHY_LABELS
from brinell.models.healthy import Healthy
from brinell.models.tuned_judge import TunedJudge, unfit_labels
from brinell.recording import Kind
from brinell.training import inheriting
from brinell.training.adaptation import METHODS, Method, Target
from brinell.training.feed import Feed
from brinell.training.fitting import batch_norms
from brinell.training.run import Run
from brinell.training.run_config import (
    Adaptation,
    DataOrigin,
    RunConfig,
    StoredRecording,
    StoredSplit,
)
from brinell.training.stretches import as_normal_or_changed, corpus_for, has_bearing

# Diagnosis without training, which a comparison takes like a model.
PHYSICS = "physics"
HEALTHY = "healthy"


@dataclass(frozen=True)
class Adapting:
    """Unlabelled `data` to adapt to. Of a request, only the training part is used."""

    data: "Unlabelled | Request"
    method: Method
    reading: Reading = field(default_factory=Reading)


@dataclass(frozen=True)
class Request:
    """`model` of None is the best one for what the data offers, or that of the `parent` run."""

    data: Data
    model: str | None = None
    split: SplitName | None = None
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    sensors: Sequence[Kind] = ()
    states: Sequence[str] = ()
    reading: Reading = field(default_factory=Reading)
    shares: Shares | None = None
    meanings: Mapping[str, str] = field(default_factory=dict)
    catalogue: str | None = None
    holdout: Holdout = field(default_factory=Holdout)
    seconds_a_class: float | None = None
    parent: Run | None = None
    adapting: Adapting | None = None

    def check(self) -> None:
        """What can be checked without reading the data."""
        if self.split is not None and self.split not in SPLITS:
            raise unknown("split", self.split, SPLITS)
        if not 0 <= self.seed < 1 << 63:
            raise BrinellError(f"The seed is {self.seed}, but must be a whole number from 0 up.")
        if self.adapting and self.adapting.method not in METHODS:
            raise unknown("adaptation", self.adapting.method, METHODS)
        if self.parent:
            inheriting.check_parent(self.parent)
            inheriting.recipe_after(self.parent, self.options)
            if self.sensors or self.model not in (None, self.parent.config.model):
                raise BrinellError(
                    f"{self.parent.folder}: sets the model and its sensors, so leave out "
                    f"{option('model')} and {option('sensors')}."
                )
            return
        network = model_named(self.model or "compact").network
        kinds = (*network.usual_kinds, *network.further_kinds)
        for sensor in self.sensors:
            if sensor not in kinds:
                raise unknown("sensor for this model named", sensor, kinds)
        if self.model:
            model_named(self.model).configured(self.options)

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds of sensor to read."""
        if self.sensors or self.parent:
            return self.parent.config.inputs.kinds if self.parent else tuple(self.sensors)
        is_physics = self.model == PHYSICS
        return (
            ("vibration",)
            if is_physics
            else model_named(self.model or "compact").network.usual_kinds
        )

    def read(self) -> list[Loaded]:
        return load(self.dataset(), self.kinds)

    def dataset(self) -> Dataset:
        dataset = open_dataset(
            self.data,
            self.reading,
            states=self.states,
            catalogue=self.catalogue,
            kinds=self.kinds,
            label=default_label(self.parent.config.model if self.parent else self.model),
        )
        return replace(dataset.with_meanings(self.meanings), seconds_a_class=self.seconds_a_class)


@dataclass(frozen=True)
class Plan:
    config: RunConfig
    corpus: Corpus
    split: StoredSplit
    target: Target | None = None


def plan(request: Request, loaded: Sequence[Loaded]) -> Plan:
    parent = request.parent
    name = parent.config.model if parent else request.model or _chosen(request, loaded)
    model, labels = model_named(name), tuple(sorted({item.entry.label for item in loaded}))
    if model.network is Healthy:
        loaded, labels = as_normal_or_changed(loaded, for_training=True), HEALTHY_LABELS
        # Any other split would keep some of the healthy speeds and loads from the model.
        if request.split is None and not request.holdout.groups:
            request = replace(request, split="time")
    if len(labels) < 2:
        raise BrinellError(
            f"{loaded[0].entry.name}: its class {labels[0]} is the only one, and {name} needs two. "
            "The model healthy learns from one."
        )
    if model.network is TunedJudge and (problem := unfit_labels(_states(loaded))):
        raise BrinellError(f"{problem} Choose another {option('model')}.")
    survey = Survey(loaded, tuple(dict.fromkeys(request.sensors)))
    if parent:
        settings, inputs = parent.network.config, inheriting.inputs_after(parent, survey)
        recipe = inheriting.recipe_after(parent, request.options)
    else:
        settings, recipe = model.configured(request.options)
        inputs = model.network.plan(settings, survey)
    corpus = corpus_for(loaded, inputs, labels)
    split = split_of(corpus, request, recipe)
    fitted = model.network.fitted(settings, corpus, split.train).model_dump(mode="json")
    origin = DataOrigin(
        path=lasting_name(request.data),
        options=request.reading,
        states=tuple(request.states),
        catalogue=request.catalogue,
        seconds_a_class=request.seconds_a_class,
        simulated=any(item.entry.is_simulated for item in loaded),
    )
    config = RunConfig(
        model=name,
        network=inheriting.config_after(parent, fitted) if parent else fitted,
        labels=labels,
        states=corpus.states,
        inputs=inputs,
        recipe=recipe,
        seed=request.seed,
        data=origin,
        parent=parent.weights_digest if parent else None,
    )
    if request.adapting is None:
        return Plan(config, corpus, split)
    target = _target(request.adapting, config)
    digests = tuple(item.digest for item in target.feed.corpus.loaded)
    adaptation = Adaptation(method=target.method, recordings=digests)
    return Plan(config.changed({"adaptation": adaptation}), corpus, split, target)


def _target(adapting: Adapting, config: RunConfig) -> Target:
    network, inputs, recipe = config.build(), config.inputs, config.recipe
    if isinstance(network, Solvable | OnMeasures):
        raise BrinellError(
            f"{config.model} is fitted in one go, and only a network can be adapted."
        )
    if adapting.method == "adabn" and not batch_norms(network):
        raise BrinellError(f"{config.model} has no batch norm for adabn to adapt. Try dann.")
    if isinstance(adapting.data, Request):
        labelled = labelled_corpus(adapting.data, inputs)
        loaded, spans = labelled.loaded, split_of(labelled, adapting.data, recipe).train.spans
    else:
        dataset = open_unlabelled(adapting.data, adapting.reading, catalogue=config.data.catalogue)
        loaded, spans = tuple(load(dataset, inputs.kinds)), ()
    corpus = Corpus([replace(i, entry=replace(i.entry, label="")) for i in loaded], inputs, [""])
    spans = spans or tuple(Span(i, 0, length) for i, length in enumerate(corpus.lengths.tolist()))
    part = part_of(spans, window=inputs.window, most=recipe.epoch_windows)
    return Target(adapting.method, Feed(corpus, network.hilbert), part)


def labelled_corpus(request: Request, inputs: Inputs, labels: Sequence[str] = ()) -> Corpus:
    """The request's data as another run's model takes it."""
    loaded = load(request.dataset(), inputs.kinds)
    if inputs.measures == "levels":
        loaded = as_normal_or_changed(loaded, for_training=False)
    return corpus_for(loaded, inputs, labels or sorted({item.entry.label for item in loaded}))


def default_label(model: str | None) -> str | None:
    """Who asks for the model of the healthy machine says that unlabelled recordings are healthy."""
    return NORMAL if model == HEALTHY else None


def lasting_name(data: Data | None) -> str | None:
    """The name by which `data` is found again from any folder; None for arrays."""
    if not isinstance(data, str | os.PathLike):
        return None
    return str(data) if is_public(data) else str(Path(data).absolute())


def with_epochs(options: Mapping[str, Any] | None, epochs: int | None) -> dict[str, Any]:
    return {**(options or {}), **({} if epochs is None else {"epochs": epochs})}


def _states(loaded: Sequence[Loaded]) -> dict[str, str | None]:
    return states_of([item.entry for item in loaded])


def _chosen(request: Request, loaded: Sequence[Loaded]) -> str:
    states = _states(loaded)
    if len(states) == 1 or set(states.values()) == {NORMAL}:
        say("Choosing healthy: there is one class, so it learns what is normal for this machine")
        return HEALTHY
    has_vibration = all(item.recording.of_kind("vibration") for item in loaded)
    is_judged = has_vibration and all(map(has_bearing, loaded)) and Survey(loaded).has_speeds
    if request.sensors or request.adapting or unfit_labels(states) or not is_judged:
        return best_network(loaded, request.sensors)
    say(
        "Choosing tuned-judge: the labels are fault types, and speed and bearing are known, "
        "so they can add to what Brinell knows already"
    )
    return "tuned-judge"


def best_network(loaded: Sequence[Loaded], sensors: Sequence[Kind]) -> str:
    """Among those that read windows."""
    first = loaded[0].recording
    if not sensors and not first.of_kind("vibration") and first.of_kind("current")[1:]:
        say("For a stator's faults, the model phase-net does better than compact.")
    if sensors:
        why = "it takes any sensors"
    elif unfit_labels(_states(loaded)):
        why = "the labels are not plain fault types, so their spectra must tell them apart"
    elif not all(item.recording.orders and item.recording.has_speed for item in loaded):
        why = "the speed or the bearing's orders are not known for every recording"
    else:
        say(
            "Choosing order-net: the labels are fault types, and speed and orders are known, "
            "so it can carry over to other bearings"
        )
        return "order-net"
    say(f"Choosing compact: {why}")
    return "compact"


def split_of(corpus: Corpus, request: Request, recipe: Recipe) -> StoredSplit:
    entries = [item.entry for item in corpus.loaded]
    lengths = zip(entries, corpus.lengths.tolist(), strict=True)
    members = [entry.member(length=length) for entry, length in lengths]
    split = make_split(
        members,
        window=corpus.inputs.window,
        rate=corpus.inputs.rate,
        name=request.split,
        shares=request.shares or (recipe.random_shares if request.split == "random" else None),
        per_class=recipe.windows or recipe.epoch_windows,
        is_budget=recipe.windows is not None,
        holdout=request.holdout,
        seed=request.seed,
    )
    recordings = tuple(
        StoredRecording(
            name=entry.name,
            label=entry.label,
            bearing_id=entry.bearing_id,
            condition=entry.condition,
            digest=item.digest,
            columns=dict(entry.columns),
            marks=item.marks.kept.text,
        )
        for entry, item in zip(entries, corpus.loaded, strict=True)
    )
    return StoredSplit(**dict(split), recordings=recordings)
