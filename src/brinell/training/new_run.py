"""`train`: from labelled recordings to a run folder."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from brinell.datasets import (
    SPLITS,
    Corpus,
    Data,
    Member,
    SplitName,
    Survey,
    load,
    make_split,
    open_dataset,
)
from brinell.errors import BrinellError, unknown
from brinell.files import PathLike
from brinell.io import ReadOptions, channel_names
from brinell.models import Network, Recipe, model_named
from brinell.progress import say
from brinell.recording import Kind
from brinell.training import run_folder
from brinell.training.checkpoint import History
from brinell.training.feed import Feed
from brinell.training.fitting import Fitting, logits_of
from brinell.training.metrics import Score
from brinell.training.run_folder import DataOrigin, RunConfig, StoredRecording, StoredSplit
from brinell.training.running import best_device, placed
from brinell.training.samples import save_samples
from brinell.training.scoring import calibrate, score

DEFAULT_MODEL = "mge-resnet"


def train(
    data: Data,
    output: PathLike,
    *,
    model: str = DEFAULT_MODEL,
    split: SplitName | None = None,
    epochs: int | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    sensors: Sequence[Kind] = (),
    states: Sequence[str] = (),
    rate: float | None = None,
    rpm: float | None = None,
    channel: str | Sequence[str] = (),
    encoding: str | None = None,
    overwrite: bool = False,
) -> Score:
    """Trains `model` on `data` into the folder `output`, and scores it on the test part.

    `data` is a manifest, a folder of label folders, a public data set, or (array, label) pairs.
    `split` is by default the strictest that the data allows. `options` change the model's config
    or recipe. `rate`, `rpm` and `channel` apply where `data` does not give them.
    The same call resumes a run that was cut off.
    """
    folder, chosen = Path(output), model_named(model)
    changes = {**(options or {}), **({} if epochs is None else {"epochs": epochs})}
    network_config, recipe = chosen.configured(changes)
    _check_choices(chosen.network, split, sensors, seed)
    run_folder.check_target(folder, overwrite=overwrite)

    reading = ReadOptions(rate=rate, rpm=rpm, channels=channel_names(channel), encoding=encoding)
    dataset = open_dataset(data, reading, states=states)
    loaded = load(dataset, sensors or chosen.network.usual_kinds)
    labels = tuple(sorted({item.entry.label for item in loaded}))
    if len(labels) < 2:
        raise BrinellError(f"{dataset.name}: has only the class {labels[0]}. Training needs two.")
    inputs = chosen.network.plan(network_config, Survey(loaded, tuple(dict.fromkeys(sensors))))
    corpus = Corpus(loaded, inputs, labels)
    parts = _split(corpus, split, recipe, seed)
    path = str(Path(data).absolute()) if isinstance(data, str | os.PathLike) else None
    config = RunConfig(
        model=model,
        network=chosen.network.fitted(network_config, corpus, parts.train).model_dump(mode="json"),
        labels=labels,
        inputs=inputs,
        recipe=recipe,
        seed=seed,
        data=DataOrigin(
            path=path, options=reading, states=tuple(states), simulated=dataset.is_simulated
        ),
    )
    with run_folder.claimed(folder, overwrite=overwrite):
        run_folder.begin(folder, config, parts, overwrite=overwrite)
        streams = ", ".join(f"{stream.count} {stream.kind}" for stream in inputs.streams)
        say(
            f"Training {model} on {best_device()}: {streams}; windows of {inputs.window} samples "
            f"at {inputs.rate:g} Hz; split by {parts.name}"
        )
        network = placed(config.build())
        feed = Feed(corpus, network.hilbert)
        history = Fitting(network, feed, parts, recipe, seed).run(run_folder.checkpoint(folder))
        return conclude(folder, config, network, feed, parts, history)


def conclude(
    folder: Path,
    config: RunConfig,
    network: Network[Any],
    feed: Feed,
    split: StoredSplit,
    history: History,
) -> Score:
    """Calibrates a fitted network, scores it on the test part, and stores the run."""
    limits = calibrate(network, feed, split)
    windows = split.test.array
    result = score(
        logits_of(network, feed, windows),
        network,
        feed.corpus,
        windows,
        folder=folder,
        config=config,
        limits=limits,
        split=split.name,
        simulated=config.data.simulated,
    )
    save_samples(folder / run_folder.SAMPLES, feed, split, config.recipe)
    run_folder.finish(folder, config, network, limits, history, result)
    return result


def _check_choices(
    network: type[Network[Any]], split: str | None, sensors: Sequence[str], seed: int
) -> None:
    if split is not None and split not in SPLITS:
        raise unknown("split", split, SPLITS)
    kinds = (*network.usual_kinds, *network.further_kinds)
    for sensor in sensors:
        if sensor not in kinds:
            raise unknown("sensor for this model named", sensor, kinds)
    if not 0 <= seed < 1 << 63:
        raise BrinellError(f"The seed is {seed}, but must be a whole number from 0 up.")


def _split(corpus: Corpus, name: SplitName | None, recipe: Recipe, seed: int) -> StoredSplit:
    entries = [item.entry for item in corpus.loaded]
    members = [
        Member(entry.name, entry.label, aligned.length, entry.bearing_id, entry.condition)
        for entry, aligned in zip(entries, corpus.aligned, strict=True)
    ]
    split = make_split(
        members,
        window=corpus.inputs.window,
        name=name,
        shares=recipe.random_shares if name == "random" else None,
        per_class=recipe.windows,
        seed=seed,
    )
    recordings = tuple(
        StoredRecording(
            name=entry.name,
            label=entry.label,
            bearing_id=entry.bearing_id,
            condition=entry.condition,
            digest=item.digest,
            columns=dict(entry.columns),
        )
        for entry, item in zip(entries, corpus.loaded, strict=True)
    )
    return StoredSplit(**dict(split), recordings=recordings)
