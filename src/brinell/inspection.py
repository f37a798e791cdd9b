"""`diagnose`: files, manifests or arrays to diagnoses, and perhaps a report."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from brinell.bearing import BearingLike, Orders, orders_of
from brinell.diagnosis import Diagnoser, Diagnosis
from brinell.diagnosis.overall import MachineClass
from brinell.errors import BrinellError
from brinell.files import PathLike, refuse_existing_file
from brinell.io import Reading, ReadOptions, Source, read_with
from brinell.progress import track
from brinell.recording import Recording

if TYPE_CHECKING:
    from brinell.card import Classifier

_TABLES = (".csv", ".tsv", ".xlsx")


class DiagnoseOptions(Reading, total=False):
    bearing: BearingLike | None
    orders: BearingLike | None
    catalogue: PathLike | None
    model: "PathLike | Classifier | None"
    report: PathLike | None
    overwrite: bool
    unit: str | None
    machine: MachineClass | None


@overload
def diagnose(source: Source, **options: Unpack[DiagnoseOptions]) -> Diagnosis: ...
@overload
def diagnose(source: list[Any], **options: Unpack[DiagnoseOptions]) -> list[Diagnosis]: ...
def diagnose(
    source: Source | list[Any], **options: Unpack[DiagnoseOptions]
) -> Diagnosis | list[Diagnosis]:
    """Says which part of the bearing is damaged in a file, an array or a `Recording`.

    `rate` (Hz) and `rpm` are needed where the source has none. `bearing` is a designation, from
    Brinell's or your `catalogue`, or a `Geometry`; or give its `orders`. `model` is a run folder
    or a model file. `report` names an HTML file to write. With the vibration's `unit` and the
    `machine` class, the overall level gets its ISO 20816 zone.

    A list of sources, which may include manifests, gives a list of diagnoses.

    >>> diagnose("pump.wav", rpm=1480, bearing="6205").verdict  # doctest: +SKIP
    'outer'
    """
    is_many = isinstance(source, list) and not any(isinstance(s, int | float) for s in source[:1])
    sources = source if isinstance(source, list) and is_many else [source]
    diagnoses = []
    for outcome in diagnose_each(sources, **options):
        if isinstance(outcome, BrinellError):
            raise outcome
        diagnoses.append(outcome)
    return diagnoses if is_many or len(diagnoses) != 1 else diagnoses[0]


def diagnose_each(
    sources: Sequence[Any], **options: Unpack[DiagnoseOptions]
) -> Iterator[Diagnosis | BrinellError]:
    """Like `diagnose`, but one by one, and a bad source gives its error in place of raising it."""
    reading = reading_in(options)
    report = None
    if path := options.get("report"):
        from brinell.report import Report

        refuse_existing_file(Path(path), overwrite=options.get("overwrite", False))
        report = Report()
    diagnoser = Diagnoser(
        bearings_in(options), model_in(options), options.get("unit"), options.get("machine")
    )
    jobs = [job for source in sources for job in _jobs(source, reading)]
    for read in track(jobs, "Diagnosing", total=len(jobs)):
        outcome: Diagnosis | BrinellError
        try:
            outcome = diagnoser(read())
        except BrinellError as error:
            outcome = error
        if report:
            report.add(outcome)
        yield outcome
    if report and path and report.sections:
        report.write(Path(path))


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


def _jobs(source: Any, reading: ReadOptions) -> list[Callable[[], Recording]]:
    """How to read each entry of a manifest, or any other source."""
    if not _is_manifest(source, reading):
        return [partial(read_with, source, reading)]
    from brinell.datasets import manifest

    entries = manifest.entries(Path(source), reading, labelled=False)
    return [entry.read for entry in entries]


def _is_manifest(source: Any, reading: ReadOptions) -> bool:
    if not isinstance(source, str | os.PathLike) or Path(source).suffix.lower() not in _TABLES:
        return False
    from brinell.io.table import is_listing

    return is_listing(Path(source), encoding=reading.encoding)
