"""`trend`: a folder of one machine's snapshots to its events."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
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
from brinell.errors import BrinellError, prefixed
from brinell.io import Reading, read_with, reads_files
from brinell.machine import Machine
from brinell.monitoring.measuring import measure
from brinell.monitoring.repairs import RepairLike, repairs_of
from brinell.monitoring.sources.sensor_files import SensorFiles, with_sensor
from brinell.monitoring.sources.series import in_time_order
from brinell.monitoring.status import Status, status_of
from brinell.monitoring.tracking import Event, Snapshot, Tracker
from brinell.monitoring.tracking.rules import DateOrder, watching_of
from brinell.route.outputs import check_report
from brinell.route.setup import Bearings, References, set_up

if TYPE_CHECKING:
    from brinell.inference import Classifier

# When this many of the first files all ask for an option, the others will too.
_HOPELESS = 3


@dataclass(frozen=True)
class Trend(Plotted):
    """A machine followed through its snapshots.

    Attributes
    ----------
    events
        Its alarms and their course, its stops, and when it could not be seen.
    failures
        The files that could not be read.
    is_dated
        Whether times are seconds since 1970. Otherwise they are the snapshots' numbers.
    last
        Its condition and state after the last snapshot, with their reasons.
    snapshots
        What was measured in each file.
    """

    view = "trend"

    events: list[Event]
    failures: list[BrinellError]
    is_dated: bool
    last: Status
    snapshots: list[Snapshot] = field(repr=False)

    @property
    def condition(self) -> Condition:
        return self.last.condition

    @property
    def status(self) -> list[str]:
        """Its last state, in words."""
        return self.last.lines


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
    repaired: RepairLike | Sequence[RepairLike] = (),
    date_order: DateOrder | None = None,
    report: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    **reading: Unpack[Reading],
) -> Trend:
    """Follows a machine through its snapshots, and raises one alarm for each fault.

    Parameters
    ----------
    folder
        The snapshots. They are taken in the order of the times or numbers in their names.
    machine, bearing, orders, catalogue, model, reference
        As in `diagnose`. Without a speed or a model, only the levels are followed.
    repaired
        Each repair, as "WHEN", "WHEN,NAME" or "WHEN,NAME,NOTE", or as a dict with `when`, `by` and
        `note`. WHEN is a date, or the name or number of the first snapshot after it.
    date_order
        `dmy`, `mdy` or `ymd`, where the names leave it open. With `none` they hold no dates.
    report
        An HTML file to write the trends to.
    overwrite
        Replace an earlier report.
    jobs
        How many processes share out the files. By default there is one for each core.
    cluster
        A Dask scheduler's address, whose workers then do that. They must see the same folders.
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
    with prefixed(str(machine)):
        watching = watching_of(setup.installation)
    watching = watching.changed({"date_order": date_order or watching.date_order})
    files, is_dated = in_time_order(Path(folder), watching.date_order)
    repairs = deque(repairs_of(repaired, files, is_dated=is_dated))
    if report:
        inputs = [*setup.installation.files, *(file for _, file in files)]
        check_report(report, inputs, overwrite=overwrite)
    sensors = SensorFiles()
    for when, file in files if is_dated else ():
        sensors.add(file.name, when)
    diagnoser, options = setup.diagnoser(setup.installation), setup.installation.reading
    work = partial(_measured, diagnoser, options, sensors)
    outcomes = each(work, files, jobs=setup.jobs(jobs), cluster=cluster)
    measured = _pooled(outcomes, work, files, [repair.time for repair in repairs])
    tracker, events = Tracker(is_dated=is_dated), list[Event]()
    snapshots, failures = list[Snapshot](), list[BrinellError]()
    for (when, file), outcome in zip(
        files, track(measured, "Snapshots", total=len(files)), strict=True
    ):
        while repairs and repairs[0].time <= when:
            events.append(tracker.repair(repairs.popleft()))
        if isinstance(outcome, BrinellError):
            failures.append(outcome)
            is_hopeless = sum("Pass " in str(failure) for failure in failures) >= _HOPELESS
            if not snapshots and (is_hopeless or len(failures) == len(files)):
                raise failures[0]
            events += tracker.refuse(str(file), when, str(outcome))
        else:
            snapshots.append(outcome)
            events += tracker.listen(watching, when) if tracker.interval(watching) else []
            events += tracker.update(outcome, watching)
    events += map(tracker.repair, repairs)
    # An archive is judged as of its end, unless its machine is expected to go on sending.
    events += tracker.listen(watching, time.time()) if watching.interval else []
    result = Trend(events, failures, is_dated, status_of(tracker, watching, time.time()), snapshots)
    if report:
        from brinell.views.trend import write_trend

        write_trend(result, Path(report), title=f"Trend of {Path(folder).absolute().name}")
        say(f"The report is in {report}")
    return result


def _pooled(
    outcomes: Generator[Snapshot | BrinellError],
    work: Callable[..., Snapshot | BrinellError],
    files: list[tuple[float, Path]],
    repairs: list[float],
) -> Iterator[Snapshot | BrinellError]:
    """Short moves are judged with those before them, which only one process can do."""
    done = 0
    with closing(outcomes):
        for outcome in outcomes:
            if isinstance(outcome, Snapshot) and outcome.is_short:
                break
            yield outcome
            done += 1
    pools = [Pool() for _ in range(len(repairs) + 1)]
    for dated in files[done:]:
        yield work(dated, pools[sum(repair <= dated[0] for repair in repairs)])


def _measured(
    diagnoser: Diagnoser,
    reading: Reading,
    sensors: SensorFiles,
    dated: tuple[float, Path],
    pool: Pool | None = None,
) -> Snapshot | BrinellError:
    when, file = dated
    try:
        with quietly():
            recording = with_sensor(read_with(file, reading), sensors.sensor(file.name))
            # A speed that was typed holds for every file, so it does not say that the machine ran.
            is_typed = "rpm" in reading and not recording.of_kind("speed", "tacho")
            return measure(
                recording,
                diagnoser,
                name=str(file),
                time=when,
                is_driven=False if is_typed else None,
                pool=pool,
            ).snapshot
    except BrinellError as error:
        return error
