"""Takes each recording through its machine's tracker and into the history, exactly once."""

import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from brinell._support.durations import DAY, span_in_words
from brinell._support.files import valid_text
from brinell._support.progress import logger, say
from brinell.diagnosis import Diagnoser
from brinell.diagnosis.pooling import Pool
from brinell.errors import one_line, prefixed, speaking, under_key
from brinell.io.machine_file import Installation
from brinell.monitoring.evidence import frozen
from brinell.monitoring.history import History, StoredEvent
from brinell.monitoring.outcomes import Outcome, Task, outcome_of
from brinell.monitoring.plant_file import PlantConfig, installations_in
from brinell.monitoring.sources.drives import DriveLog
from brinell.monitoring.sources.source import Arrival
from brinell.monitoring.status import Status, status_of
from brinell.monitoring.tracking import Event, Repair, Tracker, Watching
from brinell.monitoring.tracking.rules import watching_of
from brinell.route.setup import Setup

_RETRY_SECONDS = 1.0
# A machine is not called silent this soon after a start or an input, as more may be on its way.
_GRACE_SECONDS = 5.0
# Nor, without an `interval`, this soon if it has never sent anything.
_FIRST_SECONDS = 60.0
_ORPHAN = (
    "The plant file no longer lists this machine. If it was renamed, give its old name as "
    "`formerly`. Else mark it as repaired."
)
Evidence = tuple[bytes | None, bytes | None]


class Plant:
    """All that the sources, the sinks and the dashboard share.

    Attributes
    ----------
    troubles
        What is wrong with the service just now, by part.
    trackers
        As they are stored. One is replaced, and never changed, so any thread may read it.
    pooling
        The machines whose last snapshot was short, and so needs those before it.
    drives, cursors, waiting, taken, lags
        What the plant's controls say, how far each sink has got, and the machines' throughput.
    """

    def __init__(self, config: PlantConfig, path: Path) -> None:
        self.config, self.folder = config, path.parent
        with prefixed(str(path)), speaking("plant file"):
            self.machines = installations_in(config, self.folder)
            self.diagnosers = _diagnosers(self.machines)
        self.watching = {name: watching_of(one) for name, one in self.machines.items()}
        self.history = History(self.folder / config.history)
        self._folders = {m["name"]: m.get("folder") and str(m["folder"]) for m in config.machines}
        self._follow_renames()
        self.trackers = {name: Tracker() for name in self.machines} | self.history.trackers()
        self.stopping, self.has_work = threading.Event(), threading.Event()
        self.troubles: dict[str, str] = {}
        self.pooling: set[str] = set()
        self.drives: dict[str, DriveLog] = {}
        self.cursors: dict[str, int] = {}
        self.waiting, self.taken = Counter[str](), Counter[str]()
        self.lags: dict[str, float] = {}
        self._pools = {name: Pool() for name in self.machines}
        self._began, self._last_taken = time.time(), dict[str, float]()
        self._changing, self._reporting = threading.Lock(), threading.Lock()

    def _follow_renames(self) -> None:
        """A new name takes over from an old one that it gives, or that had its folder."""
        stored = self.history.folders()
        gone = {name: folder for name, folder in stored.items() if name not in self.machines}
        for name, folder in self._folders.items():
            same = [old for old in gone if folder and gone[old] == folder and name not in stored]
            for old in {self.watching[name].formerly or next(iter(same), "")} & gone.keys():
                self.history.rename(old, name)
                del gone[old]
                say(f"{name} goes on with the history of {old}.")

    def status(self, machine: str) -> Status:
        tracker, now = self.trackers[machine], time.time()
        if machine not in self.machines:
            return replace(status_of(tracker, Watching(), now), blindness=[_ORPHAN])
        is_live = not self.drives.get(machine, DriveLog()).stands(now)
        return status_of(tracker, self.watching[machine], now, is_live=is_live)

    def fleet(self) -> dict[str, Status]:
        """A machine that has left the plant file stays here until its alarms are closed."""
        shown = (n for n, t in self.trackers.items() if n in self.machines or t.has_alarm)
        return {name: self.status(name) for name in shown}

    def task(self, arrival: Arrival) -> Task:
        drive = self.drives.get(arrival.machine, DriveLog())
        parts = (arrival.machine, arrival.name, arrival.read, arrival.written, arrival.time)
        return Task(*parts, drive)

    def take(self, arrival: Arrival, outcome: Outcome | None = None) -> bool:
        """Stores it or sets it aside. Another process may have worked out its `outcome`.

        While the history cannot be written it waits. It returns False if the service stops first.
        """
        machine = arrival.machine
        if outcome is None or (outcome.snapshot and outcome.snapshot.is_short):
            is_stored = partial(self.history.has_snapshot, machine)
            pool = self._pools.get(machine)
            outcome = outcome_of(self.task(arrival), self.diagnosers, pool, is_stored)
        while not self.stopping.is_set():
            try:
                self._store(arrival, outcome)
            except sqlite3.Error as error:
                self.report("history", f"The history cannot be written ({one_line(error)}).")
                self.stopping.wait(_RETRY_SECONDS)
            except (ArithmeticError, ValueError) as error:
                if outcome.refusal:
                    raise
                # Else a broker would send it again after each crash.
                outcome = Outcome(
                    outcome.time, refusal=f"It cannot be followed ({one_line(error)})."
                )
            else:
                self.report("history", None)
                arrival.done()
                return True
        return False

    def _store(self, arrival: Arrival, outcome: Outcome) -> None:
        """One that is stored already is no fault, since senders repeat."""
        machine, snapshot, now = arrival.machine, outcome.snapshot, time.time()
        if snapshot and self.history.has_snapshot(machine, snapshot.time, outcome.key):
            snapshot = None

        def step(tracker: Tracker) -> list[Event]:
            if snapshot:
                return tracker.update(snapshot, self.watching[machine], now=now)
            if outcome.refusal and arrival.is_data:
                return tracker.refuse(valid_text(arrival.name), outcome.time, outcome.refusal)
            return []

        def write() -> None:
            if arrival.written is not None:
                self.history.take_back(machine, arrival.name)
            if snapshot:
                self.history.add_snapshot(machine, snapshot, outcome.key)
            elif outcome.refusal:
                self.history.set_aside(machine, arrival.name, outcome.refusal, arrival.content)
            arrival.note(not outcome.refusal)

        if machine not in self.machines:
            with self.history.transaction():
                return write()
        self._change(machine, step, write, partial(self._evidence, arrival, outcome))
        if snapshot:
            self.taken[machine] += 1
            self._last_taken[machine], self.lags[machine] = now, max(now - snapshot.time, 0.0)
            (self.pooling.add if snapshot.is_short else self.pooling.discard)(machine)
        return None

    def _evidence(
        self, arrival: Arrival, outcome: Outcome, event: Event, tracker: Tracker
    ) -> Evidence:
        if event.event not in ("alarm", "worse", "sensor") or not outcome.snapshot:
            return None, None
        again = outcome if outcome.measured else outcome_of(self.task(arrival), self.diagnosers)
        # A file may have been rewritten since a worker read it.
        measured = again.measured if again.key == outcome.key else None
        before = self.history.snapshots(arrival.machine, most=300)
        try:
            return frozen(event, [*before, outcome.snapshot], tracker, measured)
        except Exception as error:  # An alarm without its page is better than none.
            logger.warning(f"The evidence of an event cannot be drawn ({one_line(error)}).")
            return None, None

    def _change(
        self,
        machine: str,
        step: Callable[[Tracker], Sequence[Event]],
        write: Callable[[], None] = lambda: None,
        evidence: Callable[[Event, Tracker], Evidence] = lambda event, tracker: (None, None),
    ) -> list[StoredEvent]:
        """Stores a `step` of a tracker, its events and what else is to `write`, or nothing."""
        with self._changing:
            tracker = Tracker.model_validate_json(self.trackers[machine].model_dump_json())
            events = [(event, *evidence(event, tracker)) for event in step(tracker)]
            with self.history.transaction():
                write()
                self.history.save(machine, tracker, self._folders.get(machine))
                stored = [self.history.add_event(machine, *parts) for parts in events]
            self.trackers[machine] = tracker
        for item in stored:
            say(f"{machine}: {item.event.event}. {item.event.reason!r}")
        return stored

    def listen(self) -> None:
        """Raises `silent` for each machine that is overdue, and has nothing waiting."""
        now = time.time()
        for name, watching in self.watching.items():
            tracker, last = self.trackers[name], self._last_taken.get(name, self._began)
            if self.drives.get(name, DriveLog()).stands(now):
                # A logger may well rest while the plant says that its machine stands.
                with self._changing:
                    tracker = self.trackers[name]
                    heard = tracker.heard and now
                    self.trackers[name] = tracker.model_copy(update={"heard": heard})
            elif tracker.silence or self.waiting[name] or now - last < _GRACE_SECONDS:
                continue
            elif reason := tracker.overdue(watching, now) or self._never_heard(name, now):
                self._change(name, partial(Tracker.fall_silent, reason=reason, time=now))

    def _never_heard(self, machine: str, now: float) -> str | None:
        interval, tracker = self.watching[machine].interval, self.trackers[machine]
        longest = 3 * interval if interval else _FIRST_SECONDS
        if tracker.time is not None or tracker.unreadable or now - self._began < longest:
            return None
        reason = f"Nothing has come in the {span_in_words(now - self._began)} since the start."
        if self.machines[machine].folder:
            return f"{reason} Only subfolders that are named by a date are read."
        return f"{reason} A broker may accept a subscription and yet withhold its messages."

    def repair(self, machine: str, repair: Repair) -> StoredEvent:
        write = partial(self.history.acknowledge, machine, by=repair.by)
        (stored,) = self._change(machine, lambda tracker: [tracker.repair(repair)], write)
        self._pools[machine] = Pool()
        return stored

    def tidy(self) -> None:
        """The days of retention are counted back from each machine's newest snapshot."""
        for name, tracker in self.trackers.items():
            if tracker.time:
                self.history.forget_before(name, tracker.time - self.config.retention_days * DAY)

    def report(self, part: str, trouble: str | None, *, is_news: bool = True) -> None:
        """A trouble that lasts is logged once."""
        if trouble == self.troubles.get(part):
            return
        if trouble and is_news:
            logger.warning(trouble)
        with self._reporting:
            merged = self.troubles | {part: trouble}
            self.troubles = {key: valid_text(text) for key, text in merged.items() if text}


def _diagnosers(machines: Mapping[str, Installation]) -> dict[str, Diagnoser]:
    """Machines that name the same model share it."""
    setup, diagnosers = Setup(), {}
    for index, (name, installation) in enumerate(machines.items()):
        with under_key(f"machines.{index}.{'model' if installation.model else 'reference'}"):
            diagnosers[name] = setup.diagnoser(installation)
    return diagnosers
