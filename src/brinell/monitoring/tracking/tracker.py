"""One machine through time: whether it runs, whether it can be seen, and its alarms.

A tracker sees only the past, and is plain data.
"""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field

from brinell._support.durations import DAY, TIME_ZONES, span_in_words
from brinell.diagnosis.finding import SENSOR
from brinell.diagnosis.result import CONDITIONS, Condition
from brinell.monitoring.tracking.alarms import Ruling
from brinell.monitoring.tracking.checking import IF_MEANT, Check
from brinell.monitoring.tracking.events import Event, Repair
from brinell.monitoring.tracking.levels import Levels
from brinell.monitoring.tracking.rules import Watching
from brinell.monitoring.tracking.snapshot import Snapshot, Turning
from brinell.monitoring.tracking.watch import Watch

State = Literal["alarm", "unknown", "watch", "stopped", "learning", "normal"]
# A machine is silent after this many intervals. One that was learned is at least a minute.
_MISSED_INTERVALS, _SHORTEST_SILENCE, _UNTIL_LEARNED = 3, 60.0, 7 * DAY
# So many inputs in a row that cannot be read are no mishap.
_UNREADABLE = 3
_KEPT_RISES = 60


class Tracker(BaseModel):
    """Times are in seconds since 1970 if it `is_dated`, and else the snapshots' numbers.

    Attributes
    ----------
    time, heard
        Of its newest snapshot, and when it last showed that it is alive.
    repaired
        The time of the last snapshot before a repair. The repair's own is by another clock.
    relearn_at
        The repair's own time. A backlog from before it must not stay in the new baselines.
    silence, unreadable
        Why nothing, or nothing of use, arrives. Each is set once an event has said so.
    refusals
        How many inputs in a row could not be read.
    is_stopped, is_surely_stopped
        The second needs a speed of 0, and sensors that agree.
    course
        The highest rise in each of its last running snapshots.
    """

    watches: dict[str, Watch] = Field(default_factory=dict)
    is_dated: bool = True
    time: float | None = None
    heard: float | None = None
    repaired: float | None = None
    relearn_at: float | None = None
    silence: str | None = None
    unreadable: str | None = None
    refusals: int = 0
    is_stopped: bool = False
    is_surely_stopped: bool = False
    course: list[float] = Field(default_factory=list)

    @property
    def has_alarm(self) -> bool:
        return any(watch.alarms for watch in self.watches.values())

    @property
    def blindness(self) -> list[str]:
        """Why the machine, or a part of it, cannot be seen."""
        troubles = (watch.sight.trouble for watch in self.watches.values())
        return [reason for reason in (self.silence, self.unreadable, *troubles) if reason]

    @property
    def sensor_conditions(self) -> dict[str, Condition]:
        """A sensor that nothing can judge does not spoil the verdict of the others."""
        is_frequent = self.is_dated and not self._is_rare(Watching())
        conditions = {n: w.condition(is_frequent=is_frequent) for n, w in self.watches.items()}
        is_judged = any(watch.has_judge for watch in self.watches.values())
        return {
            name: condition
            for name, condition in conditions.items()
            if condition != "unknown" or self.watches[name].has_judge or not is_judged
        }

    @property
    def is_unseen(self) -> bool:
        """As a whole. It may also lack only some of its sensors."""
        may_be_cut_off = self.is_stopped and not self.is_surely_stopped
        return bool(self.silence or self.unreadable or may_be_cut_off)

    @property
    def condition(self) -> Condition:
        """The worst of its sensors'. What was bad stays so while it is blind or stopped."""
        called_for: list[Condition] = [*self.sensor_conditions.values()] or ["unknown"]
        called_for.append("unknown" if self.is_unseen or self.blindness else "good")
        return max(called_for, key=CONDITIONS.index)

    @property
    def state(self) -> State:
        if self.has_alarm:
            return "alarm"
        if self.is_stopped and not self.blindness:
            return "stopped"
        if self.blindness or self.condition == "unknown":
            return "unknown"
        if self.condition != "good":
            return "watch"
        baselines = (b for watch in self.watches.values() for b in watch.levels.baselines)
        return "normal" if any(baseline.is_usable for baseline in baselines) else "learning"

    def interval(self, watching: Watching) -> float | None:
        """As it was set, or else that of the sensor that sends most often."""
        learned = (watch.sight.interval for watch in self.watches.values())
        return (self.is_dated and watching.interval) or min(filter(None, learned), default=None)

    def _is_rare(self, watching: Watching) -> bool:
        """Whether snapshots come about a day apart or more."""
        return self.is_dated and (self.interval(watching) or self._longest_gap) >= 0.8 * DAY

    @property
    def _longest_gap(self) -> float:
        return max((gap for watch in self.watches.values() for gap in watch.sight.gaps), default=0)

    def overdue(self, watching: Watching, now: float) -> str | None:
        """In words, if it has sent nothing for too long."""
        interval = self.interval(watching)
        if not self.is_dated or self.heard is None or self.time is None:
            return None
        if now - self.heard <= self._longest_silence(interval, watching):
            return None
        usual = f" One is expected every {span_in_words(interval)}." if interval else ""
        return f"No new snapshot has come for {span_in_words(now - self.time)}.{usual}"

    def _longest_silence(self, interval: float | None, watching: Watching) -> float:
        if not self.is_dated:
            return _MISSED_INTERVALS * (interval or 1)
        if interval is None:
            return max(_UNTIL_LEARNED, _MISSED_INTERVALS * self._longest_gap)
        return max(_MISSED_INTERVALS * interval, 0 if watching.interval else _SHORTEST_SILENCE)

    def listen(self, watching: Watching, now: float) -> list[Event]:
        """Says once that it is overdue."""
        reason = None if self.silence else self.overdue(watching, now)
        return self.fall_silent(reason, now) if reason else []

    def fall_silent(self, reason: str, time: float) -> list[Event]:
        self.silence = reason
        action = "Check the logger, its power and its network."
        return [Event(event="silent", time=time, reason=reason, action=action)]

    def refuse(self, name: str, time: float, reason: str) -> list[Event]:
        """Of an input that could not be read. An old one says nothing of the present."""
        self.refusals += self.time is None or time >= self.time
        if self.refusals < _UNREADABLE or self.unreadable:
            return []
        self.unreadable = f"The newest inputs cannot be read. {reason}"
        return [_of_sensor(name, time, None, self.unreadable)]

    def repair(self, repair: Repair) -> Event:
        """Closes every alarm, and starts new baselines for the sensors that send from now on."""
        closed = sum(len(watch.alarms) for watch in self.watches.values())
        self.watches = {
            name: Watch.model_validate({"sight": {"times": watch.sight.times}})
            for name, watch in self.watches.items()
            if not watch.sight.trouble
        }
        self.repaired, self.relearn_at = min(repair.time, self.time or 0), repair.time
        self.course = []
        by, note = f" by {repair.by}" * bool(repair.by), f" Note: {repair.note}" * bool(repair.note)
        reason = f"Repaired{by}. Alarms closed: {closed}. A new baseline starts.{note}"
        signed = {"by": repair.by or None, "note": repair.note or None}
        return Event.model_validate(
            {"event": "repaired", "time": repair.time, "reason": reason, **signed}
        )

    def update(
        self, snapshot: Snapshot, watching: Watching, *, now: float | None = None
    ) -> list[Event]:
        """`now` is when it arrived, if that is not its own time."""
        now, among = snapshot.time if now is None else now, max(watching.alarms.among, 2)
        sights = (self.watches.get(name, Watch()).sight for name in snapshot.sensors)
        is_late = all(sight.is_late(snapshot.time, now=now, among=among) for sight in sights)
        if is_late and not self._may_be_news(snapshot, watching):
            return []
        events = list(self._hear(snapshot, watching, now))
        if self.repaired and snapshot.time < self.repaired:
            return events
        if self.relearn_at and snapshot.time >= self.relearn_at:
            self.relearn_at = None
            for watch in self.watches.values():
                watch.levels = Levels()
        (check := Check(self.watches, snapshot)).note()
        troubles = {name: check.trouble(name) for name in snapshot.sensors}
        events += self._miss(snapshot, watching)
        events += self._stop_or_run(check, is_blind=all(troubles.values()))
        running = [
            name
            for name in snapshot.sensors
            if not troubles[name] and not self.watches[name].sight.is_quiet
        ]
        for name in running:
            events += self._observe(name, snapshot, watching)
        ruling = Ruling(self.watches, snapshot, watching.alarms, self._is_rare(watching))
        events += ruling.events(running)
        for name in running:
            troubles[name] = check.lasting_doubt(name)
        for name, trouble in troubles.items():
            if trouble or name in running:
                events += self._see(name, trouble, snapshot)
        if rises := [rise for name in running if (rise := self.watches[name].levels.rise)]:
            self.course = [*self.course, round(max(rises), 2)][-_KEPT_RISES:]
        return events

    def _may_be_news(self, snapshot: Snapshot, watching: Watching) -> bool:
        """A clock may have been set back, so damage counts even in a snapshot that seems late."""
        rises = (
            max(baseline.rises(measured).values(), default=0)
            for name, measured in snapshot.sensors.items()
            if (baseline := self.watches[name].levels.baseline(snapshot.rpm))
        )
        has_sign = any(measured.signs for measured in snapshot.sensors.values())
        is_recent = (self.time or 0) - snapshot.time < TIME_ZONES
        return is_recent and (has_sign or any(rise >= watching.alarms.rise for rise in rises))

    def _hear(self, snapshot: Snapshot, watching: Watching, now: float) -> Iterator[Event]:
        newest = min(snapshot.time, now)
        heard = now if now - newest <= TIME_ZONES else newest
        self.time, self.heard = max(newest, self.time or newest), max(heard, self.heard or heard)
        was_blind = self.silence or self.unreadable
        self.refusals, self.unreadable = 0, None
        if self.silence and not self.overdue(watching, now):
            self.silence = None
            # Its sensors come back one by one.
            for watch in self.watches.values():
                watch.sight.missed_since = None
        if was_blind and not self.silence:
            yield _running(snapshot, None, "Snapshots arrive again.")

    def _miss(self, snapshot: Snapshot, watching: Watching) -> Iterator[Event]:
        """Of the sensors that stay away while others send."""
        sent = {name.casefold() for name in self.watches}
        listed = {name.casefold(): name for name in watching.sensors}
        for key in listed.keys() - sent if listed.keys() & sent else ():
            self.watches[listed[key]] = Watch(has_judge=False)
        for name, watch in self.watches.items():
            sight = watch.sight
            if name in snapshot.sensors or snapshot.time <= max(sight.times, default=0):
                continue
            since = sight.missed_since = sight.missed_since or snapshot.time
            interval = max(sight.interval or 0, self.interval(watching) or 0) or None
            # It was first missed one interval after it had last sent.
            longest = self._longest_silence(interval, watching) - (interval or 0)
            if snapshot.time - since >= longest and not sight.trouble:
                trouble = f"Sensor {name} is missing from the snapshots. {IF_MEANT}"
                yield from self._see(name, trouble, snapshot)

    def _stop_or_run(self, check: Check, *, is_blind: bool) -> Iterator[Event]:
        snapshot, was_stopped = check.snapshot, self.is_stopped
        self.is_stopped = (check.speed_is_zero or check.is_quiet) and not is_blind
        self.is_surely_stopped = check.is_surely_stopped
        if self.is_stopped and not was_stopped:
            reason = "The machine is stopped, so it is neither healthy nor faulty."
            yield Event(event="stopped", file=snapshot.name, time=snapshot.time, reason=reason)
        elif was_stopped and not self.is_stopped and not is_blind:
            yield _running(snapshot, None, "The machine runs again.")

    def _observe(self, name: str, snapshot: Snapshot, watching: Watching) -> Iterator[Event]:
        watch, measured, rpm = self.watches[name], snapshot.sensors[name], snapshot.rpm
        turning = max(measured.turning, Turning.JUDGED if snapshot.is_driven else Turning.UNKNOWN)
        if watch.levels.forget_standstill(measured, rpm, turning):
            reason = f"The level at {name} has jumped as at a start, so a new baseline begins."
            yield _running(snapshot, name, reason)
        if not self.has_alarm and not any(watch.signs) and not measured.signs:
            watch.levels.forget_damage()
        of_levels = watch.levels.compare(measured, rpm, watching.alarms)
        watch.observe(measured, of_levels, watching.alarms)
        watch.levels.learn(measured, rpm, turning, is_healthy=not (watch.latest or self.has_alarm))

    def _see(self, name: str, trouble: str | None, snapshot: Snapshot) -> Iterator[Event]:
        sight = self.watches[name].sight
        was_blind, sight.trouble = sight.trouble, trouble
        if trouble and not was_blind:
            yield _of_sensor(snapshot.name, snapshot.time, name, trouble)
        elif was_blind and not trouble:
            yield _running(snapshot, name, f"Sensor {name} can be judged again.")


def _running(snapshot: Snapshot, sensor: str | None, reason: str) -> Event:
    where = {"file": snapshot.name, "time": snapshot.time, "channel": sensor}
    return Event.model_validate({"event": "running", "reason": reason, **where})


def _of_sensor(file: str, time: float, sensor: str | None, reason: str) -> Event:
    return Event(
        event="sensor", file=file, time=time, channel=sensor, verdict=SENSOR, reason=reason
    )
