"""A run folder: what is stored in it, and how it is opened. docs/formats.md describes it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
import pydantic
import torch

from brinell.alignment import Batch, Inputs
from brinell.card import Limits, ModelCard, parse_stored
from brinell.card.model_card import Stored
from brinell.datasets import Split
from brinell.errors import BrinellError, one_line
from brinell.files import PARTIAL_SUFFIX, PathLike, write_text
from brinell.io import ReadOptions
from brinell.io.contents import blaming
from brinell.models import Network, Recipe, model_named
from brinell.settings import Settings
from brinell.training.checkpoint import History, load_weights, save_weights
from brinell.training.metrics import Score
from brinell.training.running import TorchClassifier, placed
from brinell.training.samples import PartName, load_samples

RUN_VERSION = 1
CONFIG, SPLIT, LIMITS = "config.json", "split.json", "limits.json"
WEIGHTS, HISTORY, METRICS = "weights.safetensors", "history.json", "metrics.json"
SAMPLES, _CHECKPOINTS, _LOCK = "samples.safetensors", "checkpoint*.safetensors", ".lock"


class DataOrigin(Settings):
    """How to read the data again. `path` is None for arrays."""

    path: str | None
    options: ReadOptions
    states: tuple[str, ...]
    simulated: bool


class Pruning(Settings):
    """`parent` is a digest of the weights that were pruned. The last two come with the result."""

    parent: str
    recovery: str
    max_drop: float | None
    ratio: float | None
    kept: dict[str, float] | None = None


class RunConfig(Settings):
    format_version: int = RUN_VERSION
    model: str
    network: dict[str, pydantic.JsonValue]
    labels: tuple[str, ...]
    inputs: Inputs
    recipe: Recipe
    seed: int
    data: DataOrigin
    pruning: Pruning | None = None

    def build(self) -> Network[Any]:
        """The network with its seed's initial weights."""
        torch.manual_seed(self.seed)
        model = model_named(self.model)
        return model.build(self.network, inputs=self.inputs, classes=len(self.labels))


class StoredRecording(Settings):
    name: str
    label: str
    bearing_id: str | None
    condition: str | None
    digest: str
    columns: dict[str, str]


class StoredSplit(Split):
    """The split's recording numbers are positions in `recordings`."""

    recordings: tuple[StoredRecording, ...]


@dataclass(frozen=True)
class Run:
    """A finished run, read on demand."""

    folder: Path

    @classmethod
    def open(cls, path: "PathLike | Run") -> "Run":
        run = path if isinstance(path, Run) else cls(Path(path))
        if not (run.folder / CONFIG).is_file():
            raise BrinellError(f"{run.folder}: is not a run folder: it has no {CONFIG}.")
        if run.config and not (run.folder / METRICS).is_file():
            raise BrinellError(
                f"{run.folder}: its training has not finished. Repeat its command to resume it."
            )
        return run

    @cached_property
    def config(self) -> RunConfig:
        return self._read(CONFIG, RunConfig, newest=RUN_VERSION)

    @cached_property
    def split(self) -> StoredSplit:
        return self._read(SPLIT, StoredSplit)

    @cached_property
    def score(self) -> Score:
        return self._read(METRICS, Score)

    @cached_property
    def history(self) -> History:
        path = self.folder / HISTORY
        with blaming(str(path)):
            history: History = json.loads(path.read_bytes())
        return history

    @cached_property
    def network(self) -> Network[Any]:
        network = self.config.build()
        load_weights(self.folder / WEIGHTS, network)
        return placed(network).eval()

    @cached_property
    def classifier(self) -> TorchClassifier:
        config = self.config
        card = ModelCard(
            model=config.model,
            labels=config.labels,
            inputs=config.inputs,
            hilbert=self.network.hilbert,
            limits=self._read(LIMITS, Limits),
            network=config.network,
            simulated=config.data.simulated,
        )
        return TorchClassifier(card, self.network)

    def samples(self, part: PartName) -> Batch:
        return load_samples(self.folder / SAMPLES, part, self.config.inputs)

    def _read(self, name: str, kind: type[Stored], newest: int | None = None) -> Stored:
        path = self.folder / name
        try:
            return parse_stored(path.read_bytes(), kind, path=path, newest=newest)
        except OSError as error:
            raise BrinellError(f"{path}: cannot be read ({one_line(error)}).") from None


def check_target(folder: Path, *, overwrite: bool) -> None:
    """Refuses a folder whose contents a new run would destroy."""
    if folder.exists() and not folder.is_dir():
        raise BrinellError(f"{folder}: already exists and is not a folder. Choose another name.")
    if (folder / CONFIG).is_file():
        if Run(folder).config and (folder / METRICS).exists() and not overwrite:
            raise BrinellError(
                f"{folder}: already holds a finished run. Choose another name, or pass --overwrite."
            )
    elif any(not _is_leftover(path) for path in folder.glob("*")):
        raise BrinellError(
            f"{folder}: already exists and is not a run folder. Choose another name."
        )


@contextmanager
def claimed(folder: Path, *, overwrite: bool) -> Iterator[None]:
    """Holds the folder against a second process."""
    lock = filelock.FileLock(folder / _LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise BrinellError(f"{folder}: another process is training into it.") from None
    except OSError as error:
        raise BrinellError(f"{folder}: cannot be written ({one_line(error)}).") from None
    try:
        check_target(folder, overwrite=overwrite)
        yield
    finally:
        lock.release()
        (folder / _LOCK).unlink(missing_ok=True)


def begin(folder: Path, config: RunConfig, split: StoredSplit, *, overwrite: bool) -> None:
    """Starts the run, or keeps the checkpoint of this very run for resuming."""
    if any(folder.glob(_CHECKPOINTS)) and not (folder / METRICS).exists():
        earlier = Run(folder)
        if _same_run(earlier, config, split):
            return
        if not overwrite:
            raise BrinellError(
                f"{folder}: holds an unfinished run with other settings or data. Repeat its "
                "command to resume it, choose another name, or pass --overwrite."
            )
    clear(folder)
    write_text(folder / CONFIG, config.model_dump_json(indent=2))
    write_text(folder / SPLIT, split.model_dump_json())


def checkpoint(folder: Path, stage: str = "") -> Path:
    return folder / _CHECKPOINTS.replace("*", stage)


def clear(folder: Path) -> None:
    """Removes a run's own files, and no others."""
    for pattern in (METRICS, _CHECKPOINTS, WEIGHTS, LIMITS, HISTORY, SAMPLES, SPLIT, CONFIG):
        for path in folder.glob(pattern):
            path.unlink()


def finish(
    folder: Path,
    config: RunConfig,
    network: Network[Any],
    limits: Limits,
    history: History,
    score: Score,
) -> None:
    """The metrics come last: a folder that has them is whole."""
    save_weights(folder / WEIGHTS, network)
    write_text(folder / LIMITS, limits.model_dump_json())
    write_text(folder / HISTORY, json.dumps(history, indent=1))
    write_text(folder / CONFIG, config.model_dump_json(indent=2))
    write_text(folder / METRICS, score.model_dump_json(indent=2))
    for path in [*folder.glob(_CHECKPOINTS), *folder.glob(f".*{PARTIAL_SUFFIX}")]:
        path.unlink(missing_ok=True)


def _same_run(earlier: Run, config: RunConfig, split: StoredSplit) -> bool:
    """The data may have moved, or be named from another folder; its samples identify it."""

    def essence(config: RunConfig, split: StoredSplit) -> object:
        recordings = [(item.digest, item.label) for item in split.recordings]
        return config.model_dump(exclude={"data"}), split.train, split.test, recordings

    return essence(earlier.config, earlier.split) == essence(config, split)


def _is_leftover(path: Path) -> bool:
    return path.name == _LOCK or (path.name.startswith(".") and path.suffix == PARTIAL_SUFFIX)
