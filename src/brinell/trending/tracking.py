"""Baselines, persistence and hysteresis. A tracker sees only the past, and is plain data."""

import math
import statistics
from typing import Any, Literal

from pydantic import BaseModel, Field

from brinell.bearing import UNCERTAIN
from brinell.diagnosis.physics.judgement import SUSPECT
from brinell.settings import Settings
from brinell.trending.measuring import Measurement, Snapshot
from brinell.trending.remaining_life import remaining_life

BASELINE_SNAPSHOTS = 12
# An alarm takes this many signs among the last so many snapshots, and a long calm to clear.
_SIGNS, _AMONG, _CALM = 3, 4, 12
# ISO 20816's zones lie 1.6 times apart, so twice the level is more than one zone's change.
_RAISING_RISE, _CLEARING_RISE = 2.0, 1.4
_DEVIATIONS = 5.0
_STOPPED_RISE, _STOPPED_RPM = 0.15, 1.0
_SPEED_RANGE = 1.1
# Twice the amplitude: a sensor that much louder than an alarmed one has a source of its own.
_OWN_LOUDNESS = 4.0
_MOST_RISES = 200
LEVEL = "level"


class Event(Settings):
    """`verdict` is `uncertain` for a level that rises with no clear fault line."""

    event: Literal["alarm", "cleared", "stopped"]
    file: str
    time: float
    channel: str | None
    verdict: str
    reason: str

    def to_dict(self) -> dict[str, Any]:
        return dict(self)


class Baseline(BaseModel):
    """The first levels at speeds near `rpm`."""

    rpm: float | None
    levels: list[float] = Field(default_factory=list)

    def serves(self, rpm: float | None) -> bool:
        if rpm is None or self.rpm is None:
            return rpm == self.rpm
        return abs(math.log(rpm / self.rpm)) <= math.log(_SPEED_RANGE)

    @property
    def limit(self) -> float:
        """The rise that counts. It is higher for a machine whose healthy level wanders."""
        logs = [math.log(level) for level in self.levels]
        middle = statistics.median(logs)
        deviation = 1.48 * statistics.median(abs(value - middle) for value in logs)
        return max(_RAISING_RISE, math.exp(_DEVIATIONS * deviation))


class Watch(BaseModel):
    """One sensor. `alarms` holds, for each fault or `level`, how long it has been calm."""

    baselines: list[Baseline] = Field(default_factory=list)
    signs: list[list[str]] = Field(default_factory=list)
    alarms: dict[str, int] = Field(default_factory=dict)
    rise: float | None = None
    rises: list[tuple[float, float]] = Field(default_factory=list)
    heard_from: str | None = None

    @property
    def life(self) -> tuple[float, float] | None:
        return remaining_life(self.rises) if self.alarms else None

    def baseline(self, rpm: float | None) -> Baseline | None:
        """The finished baseline for this speed."""
        fitting = (b for b in self.baselines if b.serves(rpm))
        return next((b for b in fitting if len(b.levels) >= BASELINE_SNAPSHOTS), None)

    def rise_of(self, level: float, rpm: float | None) -> float | None:
        baseline = self.baseline(rpm)
        return level / statistics.median(baseline.levels) if baseline else None

    def learn(self, level: float, rpm: float | None) -> None:
        own = next((b for b in self.baselines if b.serves(rpm)), None)
        if own is None:
            self.baselines.append(own := Baseline(rpm=rpm))
        # Snapshots of a machine that had not yet started are no baseline for a running one.
        levels = sorted([*own.levels, level])
        own.levels = [kept for kept in levels if kept > _STOPPED_RISE * levels[-2:][0]]


class Tracker(BaseModel):
    """One machine."""

    watches: dict[str, Watch] = Field(default_factory=dict)
    is_stopped: bool = False

    @property
    def state(self) -> str:
        watches = self.watches.values()
        if any(watch.alarms for watch in watches):
            return "alarm"
        if self.is_stopped:
            return "stopped"
        if any(watch.signs and watch.signs[-1] for watch in watches):
            return "watch"
        return "normal" if any(watch.rise for watch in watches) else "learning"

    def update(self, snapshot: Snapshot) -> list[Event]:
        for name in snapshot.sensors:
            self.watches.setdefault(name, Watch())
        running = {n: m for n, m in snapshot.sensors.items() if self._runs(n, m, snapshot.rpm)}
        was_stopped, self.is_stopped = self.is_stopped, not running
        if self.is_stopped:
            reason = "The machine is stopped, so it is neither healthy nor faulty."
            return [] if was_stopped else [_event("stopped", snapshot, None, UNCERTAIN, reason)]
        for name, measured in running.items():
            self._observe(self.watches[name], measured, snapshot)
        # The loudest sensor is judged first, so that the others can be put down to it.
        ranked = sorted(running, key=lambda name: (-self._loudness(name, running[name]), name))
        return [event for name in ranked for event in self._judge(name, running, snapshot)]

    def _runs(self, name: str, measured: Measurement, rpm: float | None) -> bool:
        if measured.is_still or (rpm is not None and rpm < _STOPPED_RPM):
            return False
        return (self.watches[name].rise_of(measured.level, rpm) or 1) > _STOPPED_RISE

    def _observe(self, watch: Watch, measured: Measurement, snapshot: Snapshot) -> None:
        watch.rise, signs = watch.rise_of(measured.level, snapshot.rpm), list(measured.faults)
        if baseline := watch.baseline(snapshot.rpm):
            signs += [LEVEL] if (watch.rise or 0) >= baseline.limit else []
        elif not signs and not any(other.alarms for other in self.watches.values()):
            watch.learn(measured.level, snapshot.rpm)
        watch.signs = [*watch.signs, signs][-_AMONG:]
        if watch.rise and (watch.alarms or watch.rise >= _CLEARING_RISE or any(watch.signs)):
            thinned = watch.rises[::2] if len(watch.rises) >= _MOST_RISES else watch.rises
            watch.rises = [*thinned, (snapshot.time, watch.rise)]
        elif not watch.alarms:
            watch.rises = []

    def _loudness(self, name: str, measured: Measurement) -> float:
        """The power of a fault's impacts, or of all that is new, over the healthy power."""
        power = (self.watches[name].rise or 1) ** 2
        strength = max(measured.strengths.values(), default=0)
        return power * min(strength, 1) if strength >= SUSPECT else max(power - 1, 0) / 4

    def _judge(self, name: str, running: dict[str, Measurement], snapshot: Snapshot) -> list[Event]:
        watch, events = self.watches[name], self._clear(name, running[name], snapshot)
        persistent = [c for c in watch.signs[-1] if sum(c in s for s in watch.signs) >= _SIGNS]
        watch.heard_from = None
        for cause in persistent:
            if cause in watch.alarms or (cause == LEVEL and watch.alarms):
                continue
            if source := self._source_of(cause, name, running):
                watch.heard_from = source
            elif watch.alarms.pop(LEVEL, None) is not None:
                watch.alarms[cause] = 0  # The same damage, which now has a name.
            else:
                watch.alarms[cause] = 0
                reason = (
                    f"The level is {watch.rise:.1f} times its baseline, with no clear fault line."
                    if cause == LEVEL
                    else f"{cause} was found in {_SIGNS} of the last {_AMONG} snapshots."
                )
                events.append(_event("alarm", snapshot, name, verdict_of(cause), reason))
        return events

    def _source_of(self, cause: str, name: str, running: dict[str, Measurement]) -> str | None:
        """A neighbour whose alarm explains this sign, unless this sensor is far the louder."""
        for other in running:
            alarms = self.watches[other].alarms
            if other != name and (
                cause in alarms or LEVEL in alarms or (cause == LEVEL and alarms)
            ):
                own, theirs = (self._loudness(n, running[n]) for n in (name, other))
                if own <= _OWN_LOUDNESS * theirs:
                    return other
        return None

    def _clear(self, name: str, measured: Measurement, snapshot: Snapshot) -> list[Event]:
        watch, events = self.watches[name], []
        for cause in list(watch.alarms):
            if cause == LEVEL and watch.rise is None:
                continue  # At a speed with no baseline, the level says nothing.
            is_calm = (
                cause not in watch.signs[-1]
                and measured.strengths.get(cause, 0) < SUSPECT
                and (watch.rise or 1) < _CLEARING_RISE
            )
            watch.alarms[cause] = watch.alarms[cause] + 1 if is_calm else 0
            if watch.alarms[cause] >= _CALM:
                del watch.alarms[cause]
                reason = f"No sign of it in {_CALM} snapshots."
                events.append(_event("cleared", snapshot, name, verdict_of(cause), reason))
        return events


def verdict_of(cause: str) -> str:
    return UNCERTAIN if cause == LEVEL else cause


def _event(
    kind: Literal["alarm", "cleared", "stopped"],
    snapshot: Snapshot,
    channel: str | None,
    verdict: str,
    reason: str,
) -> Event:
    where = {"file": snapshot.name, "time": snapshot.time, "channel": channel}
    return Event.model_validate({"event": kind, "verdict": verdict, "reason": reason, **where})
