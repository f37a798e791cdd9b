"""`prune`: a run to a smaller run, with its accuracy recovered."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

from brinell._support.files import PathLike
from brinell._support.memory import warm_up_memory
from brinell._support.progress import say
from brinell.datasets import Data
from brinell.errors import BrinellError, option, unknown
from brinell.models import Network, OnMeasures, Recipe
from brinell.training import Run, Score, run_folder
from brinell.training.checkpoint import History
from brinell.training.compression.channels import (
    MOST_PRUNED,
    Ranking,
    kept_shares,
    strongest_channels,
    with_channels,
)
from brinell.training.devices import placed
from brinell.training.feed import Feed
from brinell.training.fitting import Fitting, validation_accuracy
from brinell.training.new_run import conclude
from brinell.training.request import with_epochs
from brinell.training.run_config import Pruning
from brinell.training.run_data import corpus_of
from brinell.training.scoring import calibrate

Recovery = Literal["distil", "paper"]
DEFAULT_RATIO = 0.6
_SEARCHED_RATIOS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, MOST_PRUNED)
_RECOVERY_EPOCHS = 20
_LEARNING_RATE = {"paper": 1e-5, "distil": 1e-3}


@dataclass(frozen=True)
class _Trial:
    ratio: float
    kept: dict[str, float]
    network: Network[Any]
    history: History
    accuracy: float


def prune(
    run: PathLike | Run,
    output: PathLike,
    *,
    ratio: float | None = None,
    max_drop: float | None = None,
    recovery: Recovery = "distil",
    ranking: Ranking = "layer",
    epochs: int | None = None,
    options: Mapping[str, Any] | None = None,
    data: Data | None = None,
    overwrite: bool = False,
) -> Score:
    """Removes channels from a run's network, recovers its accuracy, and scores it.

    Parameters
    ----------
    run
        A finished run.
    output
        The run folder to write.
    ratio
        The share of the prunable channels to remove, up to 0.7. By default it is 0.6.
    max_drop
        In place of `ratio`: take the highest tenth that costs at most this many points of accuracy
        on the validation part.
    recovery
        `distil` learns from the unpruned network, and `paper` follows MTFL-Net's recipe.
    ranking
        `layer` takes the same share from each layer. `global` is MTFL-Net's one threshold for all.
    epochs, options
        Changes to the recovery's recipe.
    data
        The run's data, if it has moved.
    overwrite
        Replace a finished run, once the new one is finished.
    """
    parent, folder = Run.open(run), Path(output)
    _check_request(parent, folder, ratio, max_drop, recovery)
    if ranking not in get_args(Ranking):
        raise unknown("ranking", ranking, get_args(Ranking))
    changes = with_epochs(options, epochs)
    recipe = _recovery_recipe(parent.config.recipe, recovery).changed(changes)
    run_folder.check_target(folder, overwrite=overwrite)
    feed, split = Feed(corpus_of(parent, data), parent.network.hilbert), parent.split
    warm_up_memory()
    request = Pruning(
        parent=parent.weights_digest,
        recovery=recovery,
        ranking=ranking,
        max_drop=max_drop,
        ratio=(ratio or DEFAULT_RATIO) if max_drop is None else None,
    )
    config = parent.config.changed({"recipe": recipe, "pruning": request})

    def attempt(place: Path, ratio: float) -> _Trial:
        if isinstance(parent.network, OnMeasures):
            return _with_fewer_examples(parent, ratio, feed)
        say(f"Pruning {ratio:.0%} of the channels")
        kept = strongest_channels(parent.network, ratio, ranking)
        network = placed(with_channels(parent.network, kept))
        teacher = parent.network if recovery == "distil" else None
        fitting = Fitting(network, feed, split, recipe, config.seed, teacher)
        history = fitting.run(run_folder.checkpoint(place, f"-{ratio:g}"))
        accuracy = validation_accuracy(network, feed, split)
        return _Trial(ratio, kept_shares(parent.network, kept), network, history, accuracy)

    with run_folder.claimed(folder, overwrite=overwrite) as place:
        run_folder.begin(place, config, split, overwrite=overwrite)
        if max_drop is None:
            best: _Trial | None = attempt(place, ratio or DEFAULT_RATIO)
        else:
            least = _accuracy_of(parent, feed) - max_drop / 100
            best = _highest(partial(attempt, place), least)
        if best is None:
            run_folder.clear(place)
            raise BrinellError(
                f"{parent.folder}: even pruning {_SEARCHED_RATIOS[0]:.0%} costs more than "
                f"{max_drop:g} points on the validation part. Allow a larger {option('max_drop')}."
            )
        outcome = request.changed({"ratio": best.ratio, "kept": best.kept})
        narrow = best.network.config.model_dump(mode="json")
        config = config.changed({"network": narrow, "pruning": outcome})
        limits = calibrate(best.network, feed, split, recipe)
        return conclude(folder, place, config, best.network, feed, split, best.history, limits)


def _accuracy_of(run: Run, feed: Feed) -> float:
    """A model on measures remembers its validation part, so it counts each example left out."""
    if isinstance(run.network, OnMeasures):
        return float(run.history[-1]["validation_accuracy"])
    return validation_accuracy(run.network, feed, run.split)


def _with_fewer_examples(parent: Run, ratio: float, feed: Feed) -> _Trial:
    """A model on measures has no channels. Its size is that of the examples that it remembers."""
    network = copy.deepcopy(parent.network)
    assert isinstance(network, OnMeasures)
    say(f"Pruning {ratio:.0%} of the examples")
    count = len(network.remembered)
    accuracy = network.learn(network.examples.thinned(1 - ratio), parent.config.states)
    kept = {"examples": len(network.remembered) / count}
    history: History = [{"epoch": 1, "validation_accuracy": accuracy}]
    return _Trial(ratio, kept, network, history, accuracy)


def _highest(attempt: Callable[[float], _Trial], least_accuracy: float) -> _Trial | None:
    """Bisects the ratios, starting with the highest, which often passes."""
    best, low, high = None, 0, len(_SEARCHED_RATIOS) - 1
    index = high
    while low <= high:
        trial = attempt(_SEARCHED_RATIOS[index])
        say(f"Validation accuracy {trial.accuracy:.1%}, where {least_accuracy:.1%} is needed")
        if trial.accuracy >= least_accuracy - 1e-9:
            best, low = trial, index + 1
        else:
            high = index - 1
        index = (low + high + 1) // 2
    return best


def _recovery_recipe(trained_by: Recipe, recovery: Recovery) -> Recipe:
    is_paper = recovery == "paper"
    rate = _LEARNING_RATE[recovery]
    if not is_paper and trained_by.optimizer == "adamw":
        rate = max(rate, trained_by.learning_rate)
    return trained_by.changed(
        {
            "optimizer": "adamw",
            "learning_rate": rate,
            "epochs": _RECOVERY_EPOCHS if is_paper else min(_RECOVERY_EPOCHS, trained_by.epochs),
            "warm_up": 0.0 if is_paper else 0.1,
        }
    )


def _check_request(
    parent: Run, folder: Path, ratio: float | None, max_drop: float | None, recovery: str
) -> None:
    if ratio is not None and max_drop is not None:
        raise BrinellError(f"Pass {option('ratio')} or {option('max_drop')}, not both.")
    if ratio is not None and not 0 < ratio <= MOST_PRUNED:
        raise BrinellError(
            f"{option('ratio')} is {ratio:g}, but must be above 0 and at most {MOST_PRUNED}."
        )
    if max_drop is not None and not 0 <= max_drop <= 100:
        raise BrinellError(f"{option('max_drop')} is {max_drop:g}, but must be 0 to 100 points.")
    if recovery not in get_args(Recovery):
        raise unknown("recovery", recovery, get_args(Recovery))
    if parent.config.adaptation:
        raise BrinellError(
            f"{parent.folder}: is adapted, which its recovery would undo. Prune first, and then "
            f"adapt the pruned run with {option('parent', flag='--from')}."
        )
    if not (parent.network.channel_groups() or isinstance(parent.network, OnMeasures)):
        raise BrinellError(f"{parent.folder}: {parent.config.model} has no channels to prune.")
    if parent.config.pruning:
        raise BrinellError(f"{parent.folder}: is pruned already. Prune the run that it came from.")
    if folder.resolve() == parent.folder.resolve():
        raise BrinellError(
            f"{folder}: is the run to be pruned. Choose another name for the output."
        )
