"""A finished run, opened from its folder."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from brinell._support.arrays import FloatArray
from brinell._support.files import PathLike, refuse_existing_file, refuse_landing_on
from brinell._support.settings import Settings, parse_stored
from brinell.errors import BrinellError, one_line, prefixed
from brinell.frontends import Batch, prepared
from brinell.inference import Limits, ModelCard
from brinell.inference.migrations import migrated_limits
from brinell.io.failures import as_errors_of
from brinell.io.folders import MANIFEST_NAMES
from brinell.models import Network
from brinell.training.checkpoint import History, load_weights
from brinell.training.devices import placed, predict
from brinell.training.migrations import migrated_config
from brinell.training.run_config import RUN_VERSION, RunConfig, StoredSplit
from brinell.training.samples import PartName, load_samples
from brinell.training.score import Score

CONFIG, SPLIT, LIMITS = "config.json", "split.json", "limits.json"
WEIGHTS, HISTORY, METRICS = "weights.safetensors", "history.json", "metrics.json"
SAMPLES = "samples.safetensors"
# The first marks a run as finished.
FILES = (METRICS, WEIGHTS, LIMITS, HISTORY, SAMPLES, SPLIT, CONFIG)
# The subfolder in which a run is trained that is to replace a finished one.
REPLACEMENT = "replacement"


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
        return self.graph_logits(prepared(batch, self.card.hilbert))

    def graph_logits(self, ready: Batch) -> FloatArray:
        return predict(self.network, ready)


@dataclass(frozen=True)
class Run:
    """A finished run, read on demand."""

    folder: Path

    @classmethod
    def open(cls, path: "PathLike | Run") -> "Run":
        """Opens the finished run in this folder."""
        run = path if isinstance(path, Run) else cls(Path(path))
        if not run.is_finished and Run(run.folder / REPLACEMENT).is_finished:
            run = cls(run.folder / REPLACEMENT)  # It was cut off while it took the old one's place.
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
        return self._read(CONFIG, RunConfig, newest=RUN_VERSION, migrate=migrated_config)

    @cached_property
    def split(self) -> StoredSplit:
        return self._read(SPLIT, StoredSplit)

    @cached_property
    def score(self) -> Score:
        return self._read(METRICS, Score)

    @cached_property
    def history(self) -> History:
        path = self.folder / HISTORY
        with as_errors_of(str(path)):
            history: History = json.loads(path.read_bytes())
        return history

    @cached_property
    def network(self) -> Network[Any]:
        with prefixed(str(self.folder)):
            network = self.config.build()
        load_weights(self.folder / WEIGHTS, network)
        return placed(network).eval()

    @property
    def weights_digest(self) -> str:
        with as_errors_of(str(self.folder / WEIGHTS)):
            return hashlib.sha256((self.folder / WEIGHTS).read_bytes()).hexdigest()[:32]

    @cached_property
    def classifier(self) -> TorchClassifier:
        config = self.config
        card = ModelCard(
            model=config.model,
            labels=config.labels,
            states=config.states,
            inputs=config.inputs,
            hilbert=self.network.hilbert,
            limits=self._read(LIMITS, Limits, migrate=migrated_limits),
            network=config.network,
            simulated=config.data.simulated,
        )
        return TorchClassifier(card, self.network, self.folder.absolute())

    def refuse_output(self, path: Path, *, overwrite: bool) -> None:
        """Refuses a file that is there already, or is one of the run's own or of its data."""
        recordings = (recording.name for recording in self.split.recordings)
        origin = self.config.data
        listings = [
            name for name in (origin.path, origin.catalogue) if name and Path(name).is_file()
        ]
        listings += [str(Path(origin.path or "", name)) for name in MANIFEST_NAMES]
        files = (self.folder / name for name in FILES)
        refuse_landing_on(path, [*files, *listings, *recordings])
        refuse_existing_file(path, overwrite=overwrite)

    def samples(self, part: PartName) -> Batch:
        return load_samples(self.folder / SAMPLES, part, self.config.inputs)

    def _read[Stored: Settings](
        self,
        name: str,
        kind: type[Stored],
        newest: int | None = None,
        migrate: Callable[[Any], Any] = lambda stored: stored,
    ) -> Stored:
        path = self.folder / name
        try:
            return parse_stored(path.read_bytes(), kind, path=path, newest=newest, migrate=migrate)
        except OSError as error:
            raise BrinellError(f"{path}: cannot be read ({one_line(error)}).") from None
