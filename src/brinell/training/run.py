"""A finished run, opened from its folder."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from brinell.alignment import Batch
from brinell.arrays import FloatArray
from brinell.card import Limits, ModelCard
from brinell.errors import BrinellError, one_line
from brinell.files import PathLike
from brinell.frontends import prepared
from brinell.io.failures import blaming
from brinell.models import Network
from brinell.settings import Stored, parse_stored
from brinell.training.checkpoint import History, load_weights
from brinell.training.run_config import RUN_VERSION, RunConfig, StoredSplit
from brinell.training.running import placed, predict
from brinell.training.samples import PartName, load_samples
from brinell.training.score import Score

CONFIG, SPLIT, LIMITS = "config.json", "split.json", "limits.json"
WEIGHTS, HISTORY, METRICS = "weights.safetensors", "history.json", "metrics.json"
SAMPLES = "samples.safetensors"


@dataclass(frozen=True)
class TorchClassifier:
    card: ModelCard
    network: Network[Any]
    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process opens the run for itself."""
        return getattr, (Run(self.folder), "classifier")

    @property
    def is_on_gpu(self) -> bool:
        return next(self.network.parameters()).is_cuda

    def logits(self, batch: Batch) -> FloatArray:
        return predict(self.network, prepared(batch, self.card.hilbert))


@dataclass(frozen=True)
class Run:
    """A finished run, read on demand."""

    folder: Path

    @classmethod
    def open(cls, path: "PathLike | Run") -> "Run":
        run = path if isinstance(path, Run) else cls(Path(path))
        if not (run.folder / CONFIG).is_file():
            raise BrinellError(f"{run.folder}: is not a run folder: it has no {CONFIG}.")
        if run.config and not run.is_finished:
            raise BrinellError(
                f"{run.folder}: its training has not finished. Repeat its command to resume it."
            )
        return run

    @property
    def is_finished(self) -> bool:
        return (self.folder / METRICS).is_file()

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
        return TorchClassifier(card, self.network, self.folder.absolute())

    def samples(self, part: PartName) -> Batch:
        return load_samples(self.folder / SAMPLES, part, self.config.inputs)

    def _read(self, name: str, kind: type[Stored], newest: int | None = None) -> Stored:
        path = self.folder / name
        try:
            return parse_stored(path.read_bytes(), kind, path=path, newest=newest)
        except OSError as error:
            raise BrinellError(f"{path}: cannot be read ({one_line(error)}).") from None
