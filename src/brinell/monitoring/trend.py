"""`trend`: a folder of one machine's snapshots to its events."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from brinell._support.files import PathLike
from brinell._support.progress import quietly, say, track
from brinell._support.shown import Plotted
from brinell._support.workers import each
from brinell.diagnosis import Diagnoser
from brinell.diagnosis.pooling import Pool
from brinell.diagnosis.result import Condition
from brinell.errors import BrinellError
from brinell.io import Reading, read_with, reads_files
from brinell.machine import Machine
from brinell.monitoring.sources.file_times import in_time_order
from brinell.monitoring.tracking import Event, Snapshot, Tracker, snapshot_of
from brinell.route.setup import Bearings, References, check_report, set_up
from brinell.views.status import status_lines

if TYPE_CHECKING:
    from brinell.inference import Classifier

# When this many of the first files all fail, an option is wrong and not a file.
_HOPELESS = 3


@dataclass(frozen=True)
class Trend(Plotted):
    """A machine followed through its snapshots.

    Attributes
    ----------
    events
        Its alarms, and when it stopped or an alarm cleared.
    condition
        The machine's, by its last running snapshot and its alarms.
    status
        Its last state, in words.
    failures
        The files that could not be read.
    is_dated
        Whether times are seconds since 1970. Otherwise they are the snapshots' numbers.
    snapshots
        What was measured in each file.
    lives
        After each snapshot, the shortest and longest life left at each alarmed sensor.
    """

    view = "trend"

    events: list[Event]
    status: list[str]
    failures: list[BrinellError]
    is_dated: bool
    snapshots: list[Snapshot] = field(repr=False)
    lives: list[dict[str, tuple[float, float] | None]] = field(repr=False)
    condition: Condition = "unknown"


@reads_files
def trend(
    folder: PathLike,
    *,
    machine: Machine | PathLike | None = None,
    bearing: Bearings | None = None,
    orders: Bearings | None = None,
    catalogue: PathLike | None = None,
    model: "PathLike | Classifier | None" = None,
    reference: References | None = None,
    report: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    **reading: Unpack[Reading],
) -> Trend:
    """Follows a machine through its snapshots, and raises one alarm for each fault.

    Parameters
    ----------
    folder
        The snapshots. They are taken in the order of the times or numbers in their names.
    machine, bearing, orders, catalogue, model, reference
        As in `diagnose`. Without any of them, only the level is followed.
    report
        An HTML file to write the trends to.
    overwrite
        Replace an earlier report.
    jobs
        How many processes share out the files. By default there is one for each core.
    **reading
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
    files, is_dated = in_time_order(Path(folder))
    if report:
        inputs = [*setup.installation.files, *(file for _, file in files)]
        check_report(report, inputs, overwrite=overwrite)
    measure = partial(_measured, setup.diagnoser(setup.installation), setup.installation.reading)
    result, tracker = Trend([], [], [], is_dated, [], []), Tracker()
    measured = _pooled(measure, files, jobs=setup.jobs(jobs))
    for snapshot in track(measured, "Snapshots", total=len(files)):
        if isinstance(snapshot, BrinellError):
            result.failures.append(snapshot)
            if not result.snapshots and len(result.failures) >= min(_HOPELESS, len(files)):
                raise result.failures[0]
            continue
        result.snapshots.append(snapshot)
        result.events.extend(tracker.update(snapshot))
        result.lives.append({name: w.life for name, w in tracker.watches.items() if w.alarms})
    result.status.extend(status_lines(tracker, is_dated=is_dated))
    result = replace(result, condition=tracker.condition)
    if report:
        from brinell.views.trend import write_trend

        write_trend(result, Path(report), title=f"Trend of {Path(folder).absolute().name}")
        say(f"The report is in {report}")
    return result


def _pooled(
    measure: Callable[..., Snapshot | BrinellError],
    files: list[tuple[float, Path]],
    *,
    jobs: int | None,
) -> Iterator[Snapshot | BrinellError]:
    """Short moves are judged with those before them, which only one process can do."""
    pool = Pool()
    for dated, snapshot in zip(files, each(measure, files, jobs=jobs), strict=True):
        is_short = isinstance(snapshot, Snapshot) and snapshot.is_short
        yield measure(dated, pool) if is_short else snapshot


def _measured(
    diagnoser: Diagnoser, reading: Reading, dated: tuple[float, Path], pool: Pool | None = None
) -> Snapshot | BrinellError:
    time, file = dated
    try:
        with quietly():
            recording = read_with(file, reading)
            return snapshot_of(recording, diagnoser, name=str(file), time=time, pool=pool)
    except BrinellError as error:
        return error
