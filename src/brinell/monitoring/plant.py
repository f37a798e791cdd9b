"""Takes each recording through the tracker and into the history, exactly once."""

import sqlite3
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import prometheus_client as prometheus

from brinell.alignment import with_speed_decoded
from brinell.bearing import Orders, orders_of
from brinell.diagnosis import Diagnoser
from brinell.diagnosis.learned import load_model
from brinell.errors import BrinellError, one_line
from brinell.io import ReadOptions
from brinell.monitoring import payload
from brinell.monitoring.config import Bearing, Machine, PlantConfig
from brinell.monitoring.history import History
from brinell.progress import quietly, say
from brinell.recording import Recording
from brinell.trending import Gauge, Snapshot

# A clock this far ahead would make every later recording look late.
_CLOCK_AHEAD_SECONDS = 86_400
_RETRY_SECONDS = 1.0


class Plant:
    """`troubles` holds what is wrong with the service just now, by part."""

    def __init__(self, config: PlantConfig, path: Path) -> None:
        self.config, self.folder = config, path.parent
        self.machines = {machine.name: machine for machine in config.machines}
        self._model = cache(lambda file: load_model(self.folder / file))
        self.gauges = {
            m.name: self._gauge(m, f"{path}: machines.{i}") for i, m in enumerate(config.machines)
        }
        self.history = History(self.folder / config.history)
        self.stopping = threading.Event()
        self.troubles: dict[str, str] = {}
        self.lags: dict[str, float] = {}
        self.registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=self.registry)
        self._taken = prometheus.Counter(
            "brinell_snapshots", "Snapshots stored", ["machine"], registry=self.registry
        )

    def _gauge(self, machine: Machine, key: str) -> Gauge:
        def orders(bearing: Bearing | None) -> tuple[Orders, ...]:
            return () if bearing is None else orders_of(bearing)

        part = "bearing"
        try:
            usual, part = orders(machine.bearing), "sensors.bearing"
            own, part = {s.name: orders(s.bearing) or usual for s in machine.sensors}, "unit"
            _, part = Diagnoser(unit=machine.unit), "model"
            return Gauge(usual, own, self._model(machine.model) if machine.model else None)
        except BrinellError as error:
            raise BrinellError(f"{key}.{part}: {error}") from None

    def reading(self, name: str) -> ReadOptions:
        machine = self.machines[name]
        given = machine.model_dump(
            include={"rate", "rpm", "sensitivity", "pulses_per_rev", "encoding"}
        )
        return ReadOptions(channels=tuple(sensor.name for sensor in machine.sensors), **given)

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
            when, recording = read()
            with quietly():
                measured = (
                    self.gauges[machine].measure(recording, name=source, time=when),
                    recording,
                )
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
        waveform = (
            payload.encoded(with_speed_decoded(recording), snapshot.time) if has_alarm else None
        )
        kept = [(event, waveform if event.event == "alarm" else None) for event in events]
        self.history.add(machine, snapshot, tracker, kept)
        self._taken.labels(machine).inc()
        self.lags[machine] = max(time.time() - snapshot.time, 0.0)
        for event in events:
            say(f"{machine}: {event.event}. {event.reason!r}")
        return None

    def report(self, part: str, trouble: str | None) -> None:
        if trouble and trouble != self.troubles.get(part):
            say(f"warning: {trouble}")
        self.troubles = {
            key: text for key, text in (self.troubles | {part: trouble}).items() if text
        }
