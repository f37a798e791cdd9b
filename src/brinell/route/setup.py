"""The options that `diagnose` and `trend` share, made into a machine, a model and a report."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from brinell._support.files import PathLike, refuse_existing_file, refuse_landing_on
from brinell.diagnosis import Diagnoser
from brinell.errors import BrinellError, option
from brinell.io import EXTENSIONS, Reading
from brinell.io.catalogue import read_catalogue
from brinell.io.machine_file import Installation, installation_of
from brinell.machine import BearingLike, Listing, Machine, bearings_of

if TYPE_CHECKING:
    from brinell.inference import Classifier

Bearings = BearingLike | Sequence[BearingLike]


def load_model(path: PathLike) -> "Classifier":
    """Opens a trained model once, so that many calls of `diagnose` can share it.

    Parameters
    ----------
    path
        A model file, or a run folder. Only the second needs PyTorch.
    """
    if Path(path).is_dir():
        from brinell.training import Run

        return Run.open(path).classifier
    if not Path(path).exists():
        raise BrinellError(f"{path}: no such run folder or model file.")
    from brinell.inference.model_file import ModelFile

    return ModelFile(Path(path))


@dataclass(frozen=True)
class Setup:
    """`installation` and `model` hold for every recording that has none of its own."""

    installation: Installation = field(default_factory=Installation)
    catalogue: Sequence[Listing] = ()
    model: "Classifier | None" = None
    _models: "dict[Path, Classifier]" = field(default_factory=dict, repr=False)

    def diagnoser(self, installation: Installation) -> Diagnoser:
        path = installation.model
        if path is not None and path not in self._models:
            self._models[path] = load_model(path)
        return Diagnoser(installation.machine, self._models[path] if path else self.model)

    def jobs(self, wanted: int | None) -> int | None:
        """A GPU is best fed by one process."""
        model = self.diagnoser(self.installation).model
        return 1 if wanted is None and model is not None and model.is_on_gpu else wanted


def set_up(
    *,
    machine: Machine | PathLike | None,
    bearing: Bearings | None,
    orders: Bearings | None,
    catalogue: PathLike | None,
    model: "PathLike | Classifier | None",
    reading: Reading,
) -> Setup:
    """The other options win over the keys of a machine file."""
    if bearing is not None and orders is not None:
        raise BrinellError(f"Pass {option('bearing')} or {option('orders')}, not both.")
    listings = read_catalogue(catalogue, encoding=reading.get("encoding"))
    found = installation_of(machine, catalogue=listings)
    if (given := orders if bearing is None else bearing) is not None:
        bearings = bearings_of(given, catalogue=found.machine.catalogue)
        found = replace(found, machine=found.machine.with_bearings(bearings))
    paths = [Path(path) for path in (catalogue, model) if isinstance(path, str | os.PathLike)]
    found = replace(
        found,
        reading=found.reading | reading,
        model=found.model if model is None else None,
        files=(*found.files, *paths),
    )
    return Setup(
        found, listings, load_model(model) if isinstance(model, str | os.PathLike) else model
    )


def check_report(report: PathLike, inputs: Iterable[PathLike], *, overwrite: bool) -> None:
    """Called before the work, so that none is lost to a name that cannot be used."""
    path = Path(report)
    refuse_landing_on(path, inputs)
    # `--report *.wav` makes the first recording the report, and so no input.
    if path.suffix.lower() in (*EXTENSIONS, ".toml", ".onnx"):
        raise BrinellError(f"{path}: a report is an HTML page. Give it a name that ends in .html.")
    refuse_existing_file(path, overwrite=overwrite)
