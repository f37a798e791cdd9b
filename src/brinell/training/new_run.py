"""`train`: from labelled recordings to a run folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from brinell._support.files import PathLike
from brinell._support.memory import warm_up_memory
from brinell._support.progress import say
from brinell.datasets import Data, Holdout, SplitName, Unlabelled
from brinell.errors import BrinellError, option
from brinell.frontends import Inputs
from brinell.inference import Limits
from brinell.io import Reading, reads_files
from brinell.models import ModelLike, Network, name_of
from brinell.models.registry import register_model as register_model
from brinell.recording import Kind
from brinell.training import run_folder
from brinell.training.adaptation import Method
from brinell.training.checkpoint import History
from brinell.training.devices import best_device, placed
from brinell.training.feed import Feed
from brinell.training.fitting import Fitting, logits_of
from brinell.training.inheriting import inherit
from brinell.training.planning import plan
from brinell.training.request import Adapting, Request, lasting_name, with_epochs
from brinell.training.run import SAMPLES, Run
from brinell.training.run_config import RunConfig, StoredSplit
from brinell.training.samples import save_samples
from brinell.training.score import Score
from brinell.training.scoring import calibrate, caveat_of, score


@reads_files
def train(
    data: Data,
    output: PathLike,
    *,
    model: ModelLike | None = None,
    parent: PathLike | Run | None = None,
    adapt_to: Unlabelled | None = None,
    adaptation: Method | None = None,
    split: SplitName | None = None,
    test_groups: Sequence[str] = (),
    epochs: int | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    sensors: Sequence[Kind] = (),
    states: Sequence[str] = (),
    meanings: Mapping[str, str] | None = None,
    catalogue: PathLike | None = None,
    overwrite: bool = False,
    **reading: Unpack[Reading],
) -> Score:
    """Trains `model` on `data` into the folder `output`, and scores it on the test part.

    The same call resumes a run that was cut off.

    Parameters
    ----------
    data
        A manifest, a folder with a subfolder for each label, a public data set, or pairs of an
        array and its label.
    output
        The run folder to write.
    model
        A name from docs/models.md, or a PyTorch module of yours: its class, its registered name
        or `"package.module:Class"`. By default it is the best for what the data offers.
    parent
        A finished run to go on from, also with other labels.
    adapt_to
        Unlabelled recordings of the machine that the model is meant for.
    adaptation
        How to adapt to them: `dann`, which is the default, `coral` or `adabn`.
    split
        `bearing`, `condition`, `time` or `random`. By default it is the strictest possible.
    test_groups
        The bearings to test on, or with a split by condition the conditions. By default the seed
        chooses them.
    epochs
        In place of the recipe's number.
    seed
        Seeds everything that is random.
    options
        Changes to the model's config or recipe, by name.
    sensors
        The kinds of channel to use, such as `["vibration", "current"]`.
    states
        Use only these labels, bearings or files.
    meanings
        The state of each label whose words do not tell, such as `{"K003": "normal"}`.
    catalogue
        Your own table of bearings, for a manifest's `bearing` column.
    overwrite
        Replace a finished run, once the new one is finished.
    **reading
    """
    changes = with_epochs(options, epochs)
    if adaptation and adapt_to is None:
        raise BrinellError(f"{option('adaptation')} needs recordings in {option('adapt_to')}.")
    name = None if model is None else name_of(model)
    request = Request(data, name, split, seed, changes, sensors, states, reading)
    request = replace(request, meanings=meanings or {}, catalogue=lasting_name(catalogue))
    request = replace(request, holdout=Holdout(tuple(test_groups)))
    if parent is not None:
        request = replace(request, parent=Run.open(parent))
    if adapt_to is not None:
        request = replace(request, adapting=Adapting(adapt_to, adaptation or "dann", reading))
    return train_as(request, Path(output), overwrite=overwrite)


def train_as(request: Request, folder: Path, *, overwrite: bool = False) -> Score:
    request.check()
    if request.parent and request.parent.folder.resolve() == folder.resolve():
        raise BrinellError(
            f"{folder}: is the run to go on from. Choose another name for the output."
        )
    run_folder.check_target(folder, overwrite=overwrite)
    ready = plan(request, request.read())
    network = ready.config.build()
    warm_up_memory()
    with run_folder.claimed(folder, overwrite=overwrite) as place:
        config, split = run_folder.begin(place, ready.config, ready.split, overwrite=overwrite)
        network = placed(network if config == ready.config else config.build())
        if request.parent:
            inherit(network, config.labels, request.parent)
        say(f"Training {config.model} on {_inputs_in_words(config.inputs)}; split by {split.name}")
        if config.inputs.measures != "levels":
            say(_meanings_in_words(config.states))
        feed = Feed(ready.corpus, network.hilbert)
        fitting = Fitting(network, feed, split, config.recipe, config.seed, target=ready.target)
        history = fitting.run(run_folder.checkpoint(place))
        limits = calibrate(network, feed, split, config.recipe, ready.target)
        fitting.adapt_norms()
        return conclude(folder, place, config, network, feed, split, history, limits)


def _inputs_in_words(inputs: Inputs) -> str:
    if inputs.measures:
        return f"the {inputs.measures} of whole stretches"
    streams = ", ".join(f"{stream.count} {stream.kind}" for stream in inputs.streams)
    return f"{best_device()}: {streams}; windows of {inputs.window} samples at {inputs.rate:g} Hz"


def _meanings_in_words(states: Mapping[str, str | None]) -> str:
    known = ", ".join(f"{label!r} as {state}" for label, state in states.items() if state)
    unknown = ", ".join(repr(label) for label, state in states.items() if not state)
    advice = (
        f" A diagnosis will report these as findings: {unknown}. "
        f"If one means a sound bearing, say so with {option('meanings', flag='--meaning')}."
    )
    return (f"Taking {known}." if known else "No label names a state.") + (
        advice if unknown else ""
    )


def conclude(
    folder: Path,
    place: Path,
    config: RunConfig,
    network: Network[Any],
    feed: Feed,
    split: StoredSplit,
    history: History,
    limits: Limits,
) -> Score:
    """Scores a calibrated network on the test part, and stores the run.

    It is written to `place`, from where it becomes the run in `folder`.
    """
    windows = feed.corpus.windows_of(split.test)
    result = score(
        logits_of(network, feed, windows),
        network,
        feed.corpus,
        windows,
        folder=folder,
        config=config,
        limits=limits,
        split=split.name,
        caveat=caveat_of(config, split),
        simulated=config.data.simulated,
    )
    save_samples(place / SAMPLES, feed, split, config.recipe)
    run_folder.finish(place, config, network, limits, history, result)
    return result
