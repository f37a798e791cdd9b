"""Reads, diagnoses and reports on each source, on every core if there are many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack, overload

from brinell.diagnosis import Diagnoser, Diagnoses, Diagnosis
from brinell.errors import BrinellError
from brinell.inspection.options import (
    DiagnoseOptions,
    bearings_in,
    jobs_in,
    model_in,
    reading_in,
    report_in,
)
from brinell.inspection.sources import Reader, is_path, readers_of
from brinell.io import Source
from brinell.parallel import each
from brinell.progress import track

if TYPE_CHECKING:
    from brinell.report import Section


@overload
def diagnose(source: Source, **options: Unpack[DiagnoseOptions]) -> Diagnosis: ...
@overload
def diagnose(source: list[Any], **options: Unpack[DiagnoseOptions]) -> Diagnoses: ...
def diagnose(
    source: Source | list[Any], **options: Unpack[DiagnoseOptions]
) -> Diagnosis | Diagnoses:
    """Says which part of the bearing is damaged in a file, an array or a `Recording`.

    `rate` (Hz) and `rpm` are needed where the source has none. `bearing` is a designation, from
    Brinell's or your `catalogue`, or a `Geometry`; or give its `orders`. `model` is a run folder
    or a model file. `report` names an HTML file to write. With the vibration's `unit` and the
    `machine` class, the overall level gets its ISO 20816 zone.

    A list of sources, a folder or a manifest gives a list of diagnoses. Many files are shared out
    among `jobs` processes, by default one for each core.

    >>> diagnose("pump.wav", rpm=1480, bearing="6205").verdict  # doctest: +SKIP
    'outer'
    """
    is_list = isinstance(source, list) and not any(isinstance(s, int | float) for s in source[:1])
    diagnoses = Diagnoses()
    for outcome in diagnose_each(
        source if isinstance(source, list) and is_list else [source], **options
    ):
        if isinstance(outcome, BrinellError):
            raise outcome
        diagnoses.append(outcome)
    # A folder or a manifest gives diagnoses of other files than itself.
    is_many = is_list or (is_path(source) and diagnoses[0].file != str(source))
    return diagnoses if is_many else diagnoses[0]


def diagnose_each(
    sources: Sequence[Any], **options: Unpack[DiagnoseOptions]
) -> Iterator[Diagnosis | BrinellError]:
    """Like `diagnose`, but one by one, and a bad source gives its error in place of raising it."""
    reading, path, model = reading_in(options), report_in(options), model_in(options)
    diagnoser = Diagnoser(bearings_in(options), model, options.get("unit"), options.get("machine"))
    readers = [reader for source in sources for reader in readers_of(source, reading)]
    are_files = all(map(is_path, sources))
    work = _Work(
        diagnoser, makes_sections=path is not None, keeps_samples=not are_files or len(readers) == 1
    )
    done = each(work, list(enumerate(readers)), jobs=jobs_in(options, model) if are_files else 1)
    outcomes = track(done, "Diagnosing", total=len(readers))
    if path is None:
        yield from (outcome for outcome, _ in outcomes)
        return
    from brinell.report import Report

    report = Report()
    for outcome, section in outcomes:
        assert section is not None
        report.add(section)
        yield outcome
    if report.sections:
        report.write(path)


@dataclass(frozen=True)
class _Work:
    diagnoser: Diagnoser
    makes_sections: bool
    keeps_samples: bool

    def __call__(
        self, job: tuple[int, Reader]
    ) -> "tuple[Diagnosis | BrinellError, Section | BrinellError | None]":
        (number, read), section = job, None
        try:
            diagnosis = self.diagnoser(read())
            if self.makes_sections:
                from brinell.report import section_of

                section = section_of(diagnosis, number=number)
            return diagnosis if self.keeps_samples else diagnosis.with_samples_from(read), section
        except BrinellError as error:
            return error, error
