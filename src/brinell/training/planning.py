"""From a request to a run that is ready to be trained. All bad input is refused here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from brinell.datasets import (
    Corpus,
    Loaded,
    Span,
    Survey,
    load,
    make_split,
    open_unlabelled,
)
from brinell.datasets.loading import meanings_of
from brinell.datasets.splits import part_of
from brinell.errors import BrinellError, option
from brinell.frontends import Inputs
from brinell.models import OnMeasures, Recipe, Solvable, model_named
from brinell.models.healthy import LABELS as HEALTHY_LABELS
from brinell.models.healthy import Healthy
from brinell.models.tuned_judge import TunedJudge, unfit_labels
from brinell.training import inheriting
from brinell.training.adaptation import Target
from brinell.training.feed import Feed
from brinell.training.fitting import batch_norms
from brinell.training.model_choice import best_model
from brinell.training.request import Adapting, Request, lasting_name
from brinell.training.run_config import (
    Adaptation,
    DataOrigin,
    RunConfig,
    StoredRecording,
    StoredSplit,
)
from brinell.training.stretches import as_normal_or_changed, corpus_for


@dataclass(frozen=True)
class Plan:
    config: RunConfig
    corpus: Corpus
    split: StoredSplit
    target: Target | None = None


def plan(request: Request, loaded: Sequence[Loaded]) -> Plan:
    parent = request.parent
    name = parent.config.model if parent else request.model or best_model(request, loaded)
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
    if model.network is TunedJudge and (problem := unfit_labels(meanings_of(loaded))):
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
            name=entry.lasting_name,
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
