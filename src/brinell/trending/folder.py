"""`trend`: a folder of one machine's snapshots to its events."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from brinell.errors import BrinellError
from brinell.files import PathLike, refuse_existing_file
from brinell.inspection import DiagnoseOptions, bearings_in, model_in, reading_in
from brinell.io import read_with
from brinell.progress import quietly, track
from brinell.report import Table, write_study
from brinell.trending.measuring import Gauge, Snapshot
from brinell.trending.naming import in_time_order
from brinell.trending.panels import status_lines, trend_panels, when
from brinell.trending.tracking import Event, Tracker

# When this many of the first files all fail, an option is wrong and not a file.
_HOPELESS = 3


@dataclass(frozen=True)
class Trend:
    """`status` is the last state in words. `failures` are the files that could not be read.

    `lives` holds, after each snapshot, the shortest and longest life left at each alarmed sensor.
    Times are seconds if `is_dated`, and else the snapshots' numbers.
    """

    events: list[Event]
    status: list[str]
    failures: list[BrinellError]
    is_dated: bool
    snapshots: list[Snapshot] = field(repr=False)
    lives: list[dict[str, tuple[float, float] | None]] = field(repr=False)


def trend(folder: PathLike, **options: Unpack[DiagnoseOptions]) -> Trend:
    """Follows a machine through its snapshots, in the order of the times or numbers in their names.

    It takes the options of `diagnose`. Without a bearing or a model, only the level is tracked.
    """
    reading, report = reading_in(options), options.get("report")
    if report:
        refuse_existing_file(Path(report), overwrite=options.get("overwrite", False))
    gauge, tracker = Gauge(bearings_in(options), model=model_in(options)), Tracker()
    files, is_dated = in_time_order(Path(folder))
    result = Trend([], [], [], is_dated, [], [])
    for time, file in track(files, "Snapshots", total=len(files)):
        try:
            with quietly():
                snapshot = gauge.measure(read_with(file, reading), name=str(file), time=time)
        except BrinellError as error:
            result.failures.append(error)
            if not result.snapshots and len(result.failures) >= min(_HOPELESS, len(files)):
                raise result.failures[0] from None
            continue
        result.snapshots.append(snapshot)
        result.events.extend(tracker.update(snapshot))
        result.lives.append({name: w.life for name, w in tracker.watches.items() if w.alarms})
    result.status.extend(status_lines(tracker, is_dated=is_dated))
    if report:
        _write_report(result, Path(report), title=f"Trend of {Path(folder).absolute().name}")
    return result


def _write_report(result: Trend, path: Path, *, title: str) -> None:
    rows = [
        [
            (text, None)
            for text in (
                when(e.time, is_dated=result.is_dated),
                e.event,
                e.channel or "",
                e.verdict,
                e.reason,
            )
        ]
        for e in result.events
    ]
    write_study(
        path,
        title=title,
        remarks=[*result.status, *map(str, result.failures)],
        table=Table(("When", "Event", "Sensor", "Verdict", "Reason"), rows),
        panels=trend_panels(result.snapshots, result.events, is_dated=result.is_dated),
    )
