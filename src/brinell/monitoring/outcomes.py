"""The part of taking a recording in that can run in any process: reading it and measuring it."""

import hashlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from brinell._support.durations import DAY
from brinell._support.files import valid_text
from brinell._support.progress import quietly
from brinell.diagnosis import Diagnoser
from brinell.diagnosis.pooling import Pool
from brinell.errors import BrinellError, one_line, speaking
from brinell.monitoring.measuring import Measured, measure
from brinell.monitoring.sources.drives import DriveLog
from brinell.monitoring.tracking import Snapshot
from brinell.recording import Recording


@dataclass(frozen=True)
class Task:
    """What another process needs of an arrival."""

    machine: str
    name: str
    read: Callable[[], tuple[float, Recording]]
    written: float | None
    time: float | None
    drive: DriveLog


@dataclass(frozen=True)
class Outcome:
    """A snapshot, or why there is none. Its `key` is the same for every repeat of it.

    `measured` stays in the process that made it.
    """

    time: float
    snapshot: Snapshot | None = None
    key: str = ""
    refusal: str = ""
    measured: Measured | None = field(default=None, repr=False)


def outcome_of(
    task: Task,
    diagnosers: Mapping[str, Diagnoser],
    pool: Pool | None = None,
    is_stored: Callable[[float, str], bool] = lambda when, key: False,
) -> Outcome:
    """One that `is_stored` already is not measured, lest a pool count it twice."""
    when = task.time or task.written or time.time()
    try:
        with quietly(), speaking("plant file"):
            when, recording = task.read()
            if not 0 < when < time.time() + DAY:
                when = time.time()
                raise BrinellError("Its time is in the future, or before 1970. Set its clock.")
            is_undated = task.written is not None and task.time is None
            key = _key(recording, PurePosixPath(task.name).name if is_undated else f"{when:.6f}")
            if is_stored(when, key):
                return Outcome(when, key=key)
            recording, is_driven = task.drive.applied(recording, task.written or when)
            measured = measure(
                recording,
                diagnosers[task.machine],
                name=valid_text(task.name),
                time=when,
                is_driven=is_driven,
                pool=pool,
            )
    except Exception as error:  # No input, however odd, may end the watch over a plant.
        text = str(error) if isinstance(error, BrinellError) else one_line(error)
        return Outcome(when, refusal=valid_text(text))
    return Outcome(when, measured.snapshot, key, measured=measured)


def outcome_to_send(diagnosers: Mapping[str, Diagnoser], task: Task) -> Outcome:
    return replace(outcome_of(task, diagnosers), measured=None)


def _key(recording: Recording, identity: str) -> str:
    digest = hashlib.sha256(valid_text(identity).encode())
    for channel in recording.channels:
        digest.update(valid_text(channel.name).encode())
        for block in channel.blocks():
            digest.update(block.tobytes())
    return digest.hexdigest()[:32]
