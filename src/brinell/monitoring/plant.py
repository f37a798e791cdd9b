"""Takes each recording through the tracker and into the history, exactly once."""

import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import prometheus_client as prometheus

from brinell._support.progress import logger, quietly, say
from brinell.diagnosis import Diagnoser
from brinell.diagnosis.analysis import analysis_of
from brinell.diagnosis.pooling import Pool
from brinell.errors import one_line, prefixed, speaking, under_key
from brinell.io.machine_file import Installation
from brinell.monitoring.history import History
from brinell.monitoring.plant_file import PlantConfig, installations_in
from brinell.monitoring.sources import payload
from brinell.monitoring.tracking import Snapshot, snapshot_of
from brinell.recording import Recording
from brinell.recording.speed import with_speed_decoded
from brinell.route.setup import Setup

# A clock this far ahead would make every later recording look late.
_CLOCK_AHEAD_SECONDS = 86_400
_RETRY_SECONDS = 1.0


class Plant:
    """`troubles` holds what is wrong with the service just now, by part."""

    def __init__(self, config: PlantConfig, path: Path) -> None:
        self.config, self.folder = config, path.parent
        with prefixed(str(path)), speaking("plant file"):
            self.machines = installations_in(config, self.folder)
            self.diagnosers = _diagnosers(self.machines)
        self.history = History(self.folder / config.history)
        self._pools = {name: Pool() for name in self.machines}
        self.stopping = threading.Event()
        self.troubles: dict[str, str] = {}
        self.lags: dict[str, float] = {}
        self.registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=self.registry)
        self._taken = prometheus.Counter(
            "brinell_snapshots", "Snapshots stored", ["machine"], registry=self.registry
        )

    def take(
        self,
        machine: str,
        read: Callable[[], tuple[float, Recording]],
        *,
        source: str,
        content: bytes = b"",
        note: Callable[[bool], None] = lambda is_stored: None,
    ) -> bool:
        """Stores the recording, or sets it aside, and calls `note` in that same transaction.

        While the history cannot be written it waits. It returns False if the service stops first.
        """
        measured: tuple[Snapshot, Recording] | str
        try:
            with quietly(), speaking("plant file"):
                when, recording = read()
                diagnoser, pool = self.diagnosers[machine], self._pools[machine]
                snapshot = snapshot_of(recording, diagnoser, name=source, time=when, pool=pool)
            measured = snapshot, recording
        except Exception as error:  # No input, however odd, may end the watch over a plant.
            measured = one_line(error)
        while True:
            try:
                with self.history.transaction():
                    refusal = (
                        measured if isinstance(measured, str) else self._store(machine, *measured)
                    )
                    if refusal:
                        self.history.set_aside(source, refusal, content)
                    note(not refusal)
            except sqlite3.Error as error:
                self.report("history", f"The history cannot be written ({one_line(error)}).")
                if self.stopping.wait(_RETRY_SECONDS):
                    return False
            else:
                self.report("history", None)
                return True

    def _store(self, machine: str, snapshot: Snapshot, recording: Recording) -> str | None:
        """Why it is refused, if it is. One that is stored already is no fault: senders repeat."""
        latest, tracker = self.history.latest(machine)
        if self.history.has_snapshot(machine, snapshot.time):
            return None
        if latest is not None and snapshot.time <= latest:
            return "It is older than a snapshot that has been taken in."
        if not 0 < snapshot.time < time.time() + _CLOCK_AHEAD_SECONDS:
            return "Its time is in the future, or before 1970. Set the sender's clock."
        events = tracker.update(snapshot)
        has_alarm = any(event.event == "alarm" for event in events)
        waveform = None
        if has_alarm:
            judged = analysis_of(recording, self.machines[machine].machine).recording
            judged = with_speed_decoded(judged) if judged.of_kind("tacho") else judged
            waveform = payload.encoded(judged, snapshot.time)
        kept = [(event, waveform if event.event == "alarm" else None) for event in events]
        self.history.add(machine, snapshot, tracker, kept)
        self._taken.labels(machine).inc()
        self.lags[machine] = max(time.time() - snapshot.time, 0.0)
        for event in events:
            say(f"{machine}: {event.event}. {event.reason!r}")
        return None

    def report(self, part: str, trouble: str | None) -> None:
        if trouble and trouble != self.troubles.get(part):
            logger.warning(trouble)
        self.troubles = {
            key: text for key, text in (self.troubles | {part: trouble}).items() if text
        }


def _diagnosers(machines: Mapping[str, Installation]) -> dict[str, Diagnoser]:
    """Machines that name the same model share it."""
    setup, diagnosers = Setup(), {}
    for index, (name, installation) in enumerate(machines.items()):
        with under_key(f"machines.{index}.{'model' if installation.model else 'reference'}"):
            diagnosers[name] = setup.diagnoser(installation)
    return diagnosers
