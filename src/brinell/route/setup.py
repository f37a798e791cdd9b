"""The options that `diagnose` and `trend` share, made into a machine and a model."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brinell._support.files import PathLike
from brinell.diagnosis import Diagnoser
from brinell.diagnosis.condition.reference import Reference
from brinell.errors import BrinellError, option
from brinell.io import Reading, Source
from brinell.io.catalogue import read_catalogue
from brinell.io.machine_file import Installation, installation_of
from brinell.machine import BearingLike, Listing, Machine, bearings_of
from brinell.route.sources import listed, points_of

if TYPE_CHECKING:
    from brinell.inference import Classifier

Bearings = BearingLike | Sequence[BearingLike]
References = Source | Iterable[Source]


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
    """`installation`, `model` and `references` hold for every recording with none of its own."""

    installation: Installation = field(default_factory=Installation)
    catalogue: Sequence[Listing] = ()
    model: "Classifier | None" = None
    references: Sequence[Source] = ()
    _models: "dict[Path, Classifier]" = field(default_factory=dict, repr=False)
    _measured: dict[str, Reference | None] = field(default_factory=dict, repr=False)

    def diagnoser(self, installation: Installation) -> Diagnoser:
        diagnoser = Diagnoser(installation.machine, self._model_of(installation))
        sources = [installation.reference] if installation.reference else self.references
        if not sources:
            return diagnoser
        # Machines that are alike, and read alike, share what was measured.
        key = repr(
            (installation.reference, replace(installation.machine, name=None), installation.reading)
        )
        if key not in self._measured:
            points = (
                p for source in sources for p in points_of(source, installation, self.catalogue)
            )
            self._measured[key] = diagnoser.with_reference(p.read() for p in points).reference
        return replace(diagnoser, reference=self._measured[key])

    def _model_of(self, installation: Installation) -> "Classifier | None":
        path = installation.model
        if path is not None and path not in self._models:
            self._models[path] = load_model(path)
        return self._models[path] if path else self.model

    def jobs(self, wanted: int | None) -> int | None:
        """A GPU is best fed by one process."""
        model = self._model_of(self.installation)
        return 1 if wanted is None and model is not None and model.is_on_gpu else wanted


def set_up(
    *,
    machine: Machine | PathLike | None,
    bearing: Bearings | None,
    orders: Bearings | None,
    catalogue: PathLike | None,
    model: "PathLike | Classifier | None",
    reference: References | None,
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
    references: list[Any] | None = [] if reference is None else listed(reference)
    references = [reference] if references is None else references
    if reference is not None and not references:
        raise BrinellError(f"{option('reference')} is an empty list. Give a healthy recording.")
    paths = [Path(p) for p in (catalogue, model, *references) if isinstance(p, str | os.PathLike)]
    found = replace(
        found,
        reading=found.reading | reading,
        model=found.model if model is None else None,
        reference=None if references else found.reference,
        files=(*found.files, *paths),
    )
    opened = load_model(model) if isinstance(model, str | os.PathLike) else model
    return Setup(found, listings, opened, references)
