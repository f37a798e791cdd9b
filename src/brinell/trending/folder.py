"""`trend`: a folder of one machine's snapshots to its events."""

from functools import partial
from pathlib import Path
from typing import Unpack

from brinell.errors import BrinellError
from brinell.files import PathLike
from brinell.inspection import DiagnoseOptions
from brinell.inspection.options import bearings_in, jobs_in, model_in, reading_in, report_in
from brinell.io import ReadOptions, read_with
from brinell.parallel import each
from brinell.progress import quietly, track
from brinell.trending.measuring import Gauge, Snapshot
from brinell.trending.naming import in_time_order
from brinell.trending.result import Trend
from brinell.trending.tracking import Tracker
from brinell.trending.words import status_lines

# When this many of the first files all fail, an option is wrong and not a file.
_HOPELESS = 3


def trend(folder: PathLike, **options: Unpack[DiagnoseOptions]) -> Trend:
    """Follows a machine through its snapshots, in the order of the times or numbers in their names.

    It takes the options of `diagnose`. Without a bearing or a model, only the level is tracked.
    """
    reading, report = reading_in(options), report_in(options)
    gauge, tracker = Gauge(bearings_in(options), model=model_in(options)), Tracker()
    files, is_dated = in_time_order(Path(folder))
    result = Trend([], [], [], is_dated, [], [])
    measured = each(partial(_measured, gauge, reading), files, jobs=jobs_in(options, gauge.model))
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
    if report:
        result.write_report(report, title=f"Trend of {Path(folder).absolute().name}")
    return result


def _measured(
    gauge: Gauge, reading: ReadOptions, dated: tuple[float, Path]
) -> Snapshot | BrinellError:
    time, file = dated
    try:
        with quietly():
            return gauge.measure(read_with(file, reading), name=str(file), time=time)
    except BrinellError as error:
        return error
