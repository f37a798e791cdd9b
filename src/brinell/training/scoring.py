"""Calibrates a network on the validation part, and scores it on given windows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray
from brinell.datasets import Corpus, Split, Windows
from brinell.datasets.corpus import by_recording
from brinell.diagnosis.learned.healthy import doubt_of
from brinell.diagnosis.learned.tuned import answer_of
from brinell.errors import option, warn
from brinell.inference import Limits, Signature, fit_limits, is_decided
from brinell.inference.limits import prototypes_of
from brinell.models import Network, OnMeasures, Recipe, gflops, parameter_count
from brinell.training.adaptation import Target
from brinell.training.feed import AddedNoise, Feed
from brinell.training.fitting import logits_of
from brinell.training.metrics import classification
from brinell.training.run_config import RunConfig
from brinell.training.score import RecordingScore, Score

# The measures are means over a whole stretch, so they scatter far less than a window's spectrum.
_SAME_MACHINE_DB = 3.0


def calibrate(
    network: Network[Any], feed: Feed, split: Split, recipe: Recipe, target: Target | None = None
) -> Limits:
    """A model that was adapted to a `target` knows its spectra and speeds too, if it is alike."""
    if isinstance(network, OnMeasures):
        return _limits_on_measures(network)
    corpus, train, validation = feed.corpus, split.train.array, split.validation.array
    signature = Signature()
    known, speeds = _signatures(signature, corpus, train), corpus.rpm(np.r_[train, validation])
    fit = partial(
        fit_limits,
        signature,
        validation=_signatures(signature, corpus, validation),
        logits=logits_of(network, feed, validation),
        targets=corpus.targets(validation),
    )
    limits = fit(train=known, train_recordings=train[:, 0], train_rpm=speeds)
    if target and not network.carries_over:
        windows = target.part.array
        theirs = _signatures(signature, target.feed.corpus, windows)
        if limits.is_alike_but_for_gain(theirs):
            limits = fit(
                train=np.r_[known, theirs],
                train_recordings=np.r_[train[:, 0], -1 - windows[:, 0]],
                train_rpm=np.r_[speeds, target.feed.corpus.rpm(windows)],
            )
        else:
            warn(
                "The recordings to adapt to are of another kind of machine, where adaptation "
                "seldom helps. A diagnosis of them will be uncertain. Label a few, and go on "
                f"from this run with {option('parent', flag='--from')}."
            )
    if network.carries_over:
        return limits.changed({"radius": None, "rpm": None})
    return (
        limits.changed({"lowest_snr": max(recipe.lowest_snr, -60)})
        if recipe.noisy_share
        else limits
    )


def _limits_on_measures(network: OnMeasures[Any]) -> Limits:
    """It has calibrated itself."""
    speeds = network.examples.measures[:, -1].tolist() if network.inputs.stream("speed") else None
    return Limits(
        signature=Signature(),
        temperature=1,
        prototypes=prototypes_of(network.spectra.astype(float)).tolist(),
        radius=_SAME_MACHINE_DB,
        rpm=(min(speeds), max(speeds)) if speeds else None,
    )


def caveat_of(config: RunConfig, split: Split) -> str:
    """What the score on the test part cannot show."""
    said = [split.caveat]
    if config.inputs.measures == "levels":
        aim = config.network["false_alarms"]
        said.append(
            f"It is set to call at most {100 * float(str(aim)):g}% of healthy ones changed."
        )
    if config.adaptation:
        said.append(
            "This score is of the labelled data, and not of the data that it was adapted to."
        )
    if config.parent:
        said.append("It went on from another run, which may have been trained on these bearings.")
    return " ".join(said)


def score(
    logits: FloatArray,
    network: Network[Any],
    corpus: Corpus,
    windows: Windows,
    *,
    folder: Path,
    config: RunConfig,
    limits: Limits,
    split: str,
    caveat: str,
    simulated: bool,
    noise: AddedNoise | None = None,
) -> Score:
    """Of the `logits` for these `windows`. `split` is `other` for other data than the run's."""
    probabilities = limits.probabilities(logits)
    targets = corpus.targets(windows)
    is_answered, is_right = _answers(logits, corpus, windows, config, limits, noise)
    return Score(
        run=str(folder),
        model=config.model,
        split=split,
        caveat=caveat,
        simulated=simulated,
        uncertain=1 - is_answered.mean(),
        wrong=np.mean(is_answered & ~is_right),
        is_by_stretch=config.inputs.measures is not None,
        parameters=parameter_count(network),
        gflops=gflops(network),
        snr=noise.snr if noise else None,
        noise=noise.kind if noise else None,
        trained_with_noise=config.recipe.noisy_share > 0,
        ratio=config.pruning.ratio if config.pruning else None,
        kept=config.pruning.kept if config.pruning else None,
        recordings=tuple(_by_recording(probabilities, corpus, windows)),
        **classification(probabilities, targets, config.labels),
    )


def _answers(
    logits: FloatArray,
    corpus: Corpus,
    windows: Windows,
    config: RunConfig,
    limits: Limits,
    noise: AddedNoise | None,
) -> tuple[BoolArray, BoolArray]:
    """For each window, whether a diagnosis would give the model's answer, and if that is right."""
    targets = corpus.targets(windows)
    is_right = logits.argmax(axis=1) == targets
    if not config.inputs.measures:
        distances = limits.distances(_signatures(limits.signature, corpus, windows, noise))
        is_known = limits.is_near(distances) & limits.speed_is_known(corpus.rpm(windows))
        return is_known & is_decided(limits.probabilities(logits)), is_right
    rows = [
        {kind: values[row : row + 1] for kind, values in batch.items()}
        for batch in Feed(corpus, hilbert=None).fixed(windows, noise)
        for row in range(len(batch["vibration"]))
    ]
    pairs = list(zip(rows, logits, strict=True))
    if config.inputs.measures == "levels":
        doubts = [doubt_of(row, own, limits) for row, own in pairs]
        return np.array([doubt is None for doubt in doubts]), is_right
    said = [answer_of(r["vibration"][0, 0], own, config.states, limits).state for r, own in pairs]
    truths = [config.states[config.labels[target]] for target in targets]
    return np.array([state is not None for state in said]), np.array(said) == np.array(truths)


def _by_recording(
    probabilities: FloatArray, corpus: Corpus, windows: Windows
) -> Iterator[RecordingScore]:
    for number, rows in by_recording(windows):
        entry, support = corpus.loaded[number].entry, probabilities[rows].mean(axis=0)
        calls = np.bincount(probabilities[rows].argmax(axis=1), minlength=len(support))
        yield RecordingScore(
            name=entry.name,
            label=corpus.labels[corpus.classes[number]],
            bearing_id=entry.bearing_id,
            called=corpus.labels[support.argmax()],
            calls=tuple(calls.tolist()),
            support=np.nan_to_num(support).astype(float).round(6).tolist(),
        )


def _signatures(
    signature: Signature, corpus: Corpus, windows: Windows, noise: AddedNoise | None = None
) -> FloatArray:
    raw = Feed(corpus, hilbert=None).fixed(windows, noise)
    return np.concatenate([signature.of(batch, corpus.inputs) for batch in raw])
