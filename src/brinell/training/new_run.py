"""`train`: from labelled recordings to a run folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from brinell.datasets import Data, SplitName
from brinell.files import PathLike
from brinell.io import Reading, ReadOptions
from brinell.models import Network
from brinell.progress import say
from brinell.recording import Kind
from brinell.training import run_folder
from brinell.training.checkpoint import History
from brinell.training.feed import Feed
from brinell.training.fitting import Fitting, logits_of
from brinell.training.planning import Request, plan, with_epochs
from brinell.training.run import SAMPLES
from brinell.training.run_config import RunConfig, StoredSplit
from brinell.training.running import best_device, placed
from brinell.training.samples import save_samples
from brinell.training.score import Score
from brinell.training.scoring import calibrate, score


def train(
    data: Data,
    output: PathLike,
    *,
    model: str | None = None,
    split: SplitName | None = None,
    epochs: int | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    sensors: Sequence[Kind] = (),
    states: Sequence[str] = (),
    overwrite: bool = False,
    **reading: Unpack[Reading],
) -> Score:
    """Trains `model` on `data` into the folder `output`, and scores it on the test part.

    `data` is a manifest, a folder of label folders, a public data set, or (array, label) pairs.
    `model` is by default the best for what the data offers, and `split` the strictest that it
    allows. `options` change the model's config or recipe. `reading` options, such as `rate`,
    apply where `data` does not give them. The same call resumes a run that was cut off.
    """
    changes = with_epochs(options, epochs)
    request = Request(data, model, split, seed, changes, sensors, states, ReadOptions.of(**reading))
    return train_as(request, Path(output), overwrite=overwrite)


def train_as(request: Request, folder: Path, *, overwrite: bool = False) -> Score:
    request.check()
    run_folder.check_target(folder, overwrite=overwrite)
    ready = plan(request, request.read())
    config, split, inputs = ready.config, ready.split, ready.config.inputs
    network = placed(config.build())
    with run_folder.claimed(folder, overwrite=overwrite):
        run_folder.begin(folder, config, split, overwrite=overwrite)
        streams = ", ".join(f"{stream.count} {stream.kind}" for stream in inputs.streams)
        say(
            f"Training {config.model} on {best_device()}: {streams}; windows of {inputs.window} "
            f"samples at {inputs.rate:g} Hz; split by {split.name}"
        )
        feed = Feed(ready.corpus, network.hilbert)
        fitting = Fitting(network, feed, split, config.recipe, config.seed)
        history = fitting.run(run_folder.checkpoint(folder))
        return conclude(folder, config, network, feed, split, history)


def conclude(
    folder: Path,
    config: RunConfig,
    network: Network[Any],
    feed: Feed,
    split: StoredSplit,
    history: History,
) -> Score:
    """Calibrates a fitted network, scores it on the test part, and stores the run."""
    limits = calibrate(network, feed, split, config.recipe)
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
    save_samples(folder / SAMPLES, feed, split, config.recipe)
    run_folder.finish(folder, config, network, limits, history, result)
    return result
