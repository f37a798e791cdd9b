"""The options that `diagnose` and `trend` share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brinell.bearing import BearingLike, Orders, orders_of
from brinell.diagnosis.overall import MachineClass
from brinell.errors import BrinellError
from brinell.files import PathLike, refuse_existing_file
from brinell.io import Reading, ReadOptions

if TYPE_CHECKING:
    from brinell.card import Classifier


class DiagnoseOptions(Reading, total=False):
    bearing: BearingLike | None
    orders: BearingLike | None
    catalogue: PathLike | None
    model: "PathLike | Classifier | None"
    report: PathLike | None
    overwrite: bool
    unit: str | None
    machine: MachineClass | None
    jobs: int | None


def reading_in(options: DiagnoseOptions) -> ReadOptions:
    if stray := options.keys() - DiagnoseOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(stray)!r}")
    given: Any = {key: v for key, v in options.items() if key in Reading.__annotations__}
    return ReadOptions.of(**given)


def bearings_in(options: DiagnoseOptions) -> tuple[Orders, ...]:
    given = [item for item in (options.get("bearing"), options.get("orders")) if item is not None]
    if len(given) > 1:
        raise BrinellError("Pass --bearing or --orders, not both.")
    own = []
    if catalogue := options.get("catalogue"):
        from brinell.io.catalogue import read_catalogue

        own = read_catalogue(Path(catalogue), encoding=options.get("encoding"))
    return orders_of(given[0], own=own) if given else ()


def model_in(options: DiagnoseOptions) -> "Classifier | None":
    model = options.get("model")
    if isinstance(model, str | os.PathLike):
        from brinell.diagnosis.learned import load_model

        return load_model(model)
    return model


def report_in(options: DiagnoseOptions) -> Path | None:
    """Checked now, so that no work is lost to a file that is there already."""
    if not (report := options.get("report")):
        return None
    refuse_existing_file(Path(report), overwrite=options.get("overwrite", False))
    return Path(report)


def jobs_in(options: DiagnoseOptions, model: "Classifier | None") -> int | None:
    """A GPU is best fed by one process."""
    jobs = options.get("jobs")
    return 1 if jobs is None and model is not None and model.is_on_gpu else jobs
