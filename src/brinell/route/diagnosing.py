"""Reads, diagnoses and reports on each source, on every core if there are many."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from numpy.typing import NDArray

from brinell._support.files import PathLike
from brinell._support.progress import say, track
from brinell._support.workers import each
from brinell.diagnosis import Diagnoses, Diagnosis
from brinell.diagnosis.worklist import Worklist
from brinell.errors import BrinellError, BrinellWarning
from brinell.io import Reading, Source, reads_files
from brinell.machine import Machine
from brinell.recording import Recording
from brinell.route.outputs import check_report, check_worklist
from brinell.route.setup import Bearings, References, Setup, set_up
from brinell.route.sources import Point, is_collection, is_path, listed, points_of

if TYPE_CHECKING:
    from brinell.inference import Classifier
    from brinell.views.report import Section


@overload
def diagnose(
    source: Recording | NDArray[Any],
    *,
    machine: Machine | PathLike | None = None,
    bearing: Bearings | None = None,
    orders: Bearings | None = None,
    catalogue: PathLike | None = None,
    model: "PathLike | Classifier | None" = None,
    reference: References | None = None,
    explain: bool = False,
    report: PathLike | None = None,
    worklist: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    **reading: Unpack[Reading],
) -> Diagnosis: ...
@overload
def diagnose(
    source: list[Any] | tuple[Source, ...] | Iterator[Source],
    *,
    machine: Machine | PathLike | None = None,
    bearing: Bearings | None = None,
    orders: Bearings | None = None,
    catalogue: PathLike | None = None,
    model: "PathLike | Classifier | None" = None,
    reference: References | None = None,
    explain: bool = False,
    report: PathLike | None = None,
    worklist: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    **reading: Unpack[Reading],
) -> Diagnoses: ...
@overload
def diagnose(
    source: PathLike,
    *,
    machine: Machine | PathLike | None = None,
    bearing: Bearings | None = None,
    orders: Bearings | None = None,
    catalogue: PathLike | None = None,
    model: "PathLike | Classifier | None" = None,
    reference: References | None = None,
    explain: bool = False,
    report: PathLike | None = None,
    worklist: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    **reading: Unpack[Reading],
) -> Diagnosis | Diagnoses: ...
@reads_files
def diagnose(
    source: Source | Iterable[Source],
    *,
    machine: Machine | PathLike | None = None,
    bearing: Bearings | None = None,
    orders: Bearings | None = None,
    catalogue: PathLike | None = None,
    model: "PathLike | Classifier | None" = None,
    reference: References | None = None,
    explain: bool = False,
    report: PathLike | None = None,
    worklist: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    **reading: Unpack[Reading],
) -> Diagnosis | Diagnoses:
    """Says what is wrong with a machine, how surely, and on what evidence.

    Parameters
    ----------
    source
        A file, an array or a `Recording`; or a folder, a manifest or a list of any of these.
        What a manifest's row says wins over the options below, which fill in its empty cells.
    machine
        A `Machine`, a machine file, or only an ISO 20816-3 class such as `"medium-rigid"`.
    bearing, orders
        The bearing of a machine with one shaft, or a list of them. Each is a designation, a
        `Geometry`, `Orders`, or text such as `"bpfo=3.58,bpfi=5.42"`.
    catalogue
        Your own table of bearings.
    model
        A run folder, a model file, or what `load_model` gives. It judges beside the spectra.
    reference
        Healthy recordings of this machine or its twins, given like `source`.
    explain
        Find the frequencies and orders that drove the model's verdict, as a report always does.
    report
        An HTML file to write the evidence to.
    worklist
        A CSV file to write a row for each machine to, worst first.
    overwrite
        Replace an earlier report or work list.
    jobs
        How many processes share out many files. By default there is one for each core.
    cluster
        A Dask scheduler's address, whose workers then do that. They must see the same folders.
    **reading

    Returns
    -------
    Diagnosis
        For one recording.
    Diagnoses
        For a folder, a manifest or a list, however many recordings it holds.

    Examples
    --------
    >>> diagnose("pump.wav", rpm=1480, bearing="6205").verdict  # doctest: +SKIP
    'outer'
    """
    setup = set_up(
        machine=machine,
        bearing=bearing,
        orders=orders,
        catalogue=catalogue,
        model=model,
        reference=reference,
        reading=reading,
    )
    sources = listed(source)
    diagnoses = Diagnoses()
    for outcome in diagnose_each(
        [source] if sources is None else sources,
        setup,
        explain=explain,
        report=report,
        worklist=worklist,
        overwrite=overwrite,
        jobs=jobs,
        cluster=cluster,
    ):
        if isinstance(outcome, BrinellError):
            raise outcome
        diagnoses.append(outcome)
    return (
        diagnoses[0]
        if sources is None and not is_collection(source, setup.installation)
        else diagnoses
    )


def diagnose_each(
    sources: Sequence[Any],
    setup: Setup,
    *,
    explain: bool = False,
    report: PathLike | None = None,
    worklist: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    summary: Worklist | None = None,
) -> Iterator[Diagnosis | BrinellError]:
    """Like `diagnose`, but one by one, and a bad source gives its error in place of raising it.

    Each outcome is also added to `summary`.
    """
    points = [
        p for source in sources for p in points_of(source, setup.installation, setup.catalogue)
    ]
    inputs = {file for point in points for file in point.files} | {*setup.installation.files}
    page, summary = None, summary or Worklist()
    if worklist:
        check_worklist(worklist, inputs, overwrite=overwrite)
    if report:
        from brinell.views.report import MOST_PLOTTED, Report

        check_report(report, inputs, overwrite=overwrite)
        page = Report()
    are_files = all(map(is_path, sources))
    share = partial(each, jobs=setup.jobs(jobs) if are_files else 1, cluster=cluster)
    # Of a long route, only the most urgent are drawn, and it takes all to know which those are.
    draws = page is not None and len(points) <= MOST_PLOTTED
    work = _Work(setup, bool(report), draws, explain, not are_files or len(points) == 1)
    done = share(work, list(enumerate(points)))
    outcomes = track(done, "Diagnosing", total=len(points))
    for point, (outcome, section) in zip(points, outcomes, strict=True):
        if isinstance(outcome, BrinellError):
            name = str(next(iter(point.files), "array"))
            summary.add_failure(name, point.installation.machine.name, str(outcome))
        else:
            summary.add(outcome)
        if page:
            page.add(section)
        yield outcome
    if worklist and points:
        from brinell.views.worklist import write_csv

        write_csv(summary, Path(worklist))
        say(f"The work list is in {worklist}")
    if report and page and page.sections:
        urgent = [] if draws else [(number, points[number]) for number in page.most_urgent]
        with warnings.catch_warnings(action="ignore", category=BrinellWarning):
            drawn = share(replace(work, draws=True), urgent) if urgent else ()
            for _, section in track(drawn, "Drawing", total=len(urgent)):
                page.add(section)
        page.write(Path(report), summary)
        say(f"The report is in {report}")


@dataclass(frozen=True)
class _Work:
    setup: Setup
    makes_sections: bool
    draws: bool
    explains: bool
    keeps_samples: bool

    def __call__(
        self, job: tuple[int, Point]
    ) -> "tuple[Diagnosis | BrinellError, Section | BrinellError | None]":
        (number, point), section = job, None
        try:
            diagnoser = replace(
                self.setup.diagnoser(point.installation), explains=self.explains or self.draws
            )
            diagnosis = diagnoser(point.read())
            if self.makes_sections:
                from brinell.views.report import section_of

                section = section_of(diagnosis, number=number, is_drawn=self.draws)
            kept = diagnosis if self.keeps_samples else diagnosis.with_samples_from(point.read)
            return kept, section
        except BrinellError as error:
            return error, error
