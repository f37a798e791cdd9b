"""Baselines, persistence and hysteresis. A tracker sees only the past, and is plain data."""

import math
import statistics
from typing import Any, Literal

from pydantic import BaseModel, Field

from brinell._support.settings import Settings
from brinell.diagnosis.result import CONDITIONS, Condition
from brinell.diagnosis.signal_checks import STOPPED_RPM
from brinell.machine import FAULTS, UNCERTAIN
from brinell.monitoring.tracking.remaining_life import remaining_life
from brinell.monitoring.tracking.snapshot import DISPUTED, Measurement, Sign, Snapshot

BASELINE_SNAPSHOTS = 12
# An alarm takes this many signs among the last so many snapshots, and a long calm to clear.
_SIGNS, _AMONG, _CALM = 3, 4, 12
# ISO 20816's zones lie 1.6 times apart, so twice the level is more than one zone's change.
_RAISING_RISE, _CLEARING_RISE = 2.0, 1.4
_DEVIATIONS = 5.0
_STOPPED_RISE = 0.15
_SPEED_RANGE = 1.1
# Twice the amplitude: a sensor that much louder than an alarmed one has a source of its own.
_OWN_LOUDNESS = 4.0
_MOST_RISES = 200
# The lines of a sound bearing seldom reach this strength.
_NOTABLE = 0.25
LEVEL = "level"
_OF_LEVEL = Sign(fault=UNCERTAIN, is_vague=True)


class Event(Settings):
    """`verdict` is `uncertain` for a level that rises, or for damage whose part is in doubt."""

    event: Literal["alarm", "cleared", "stopped"]
    file: str
    time: float
    channel: str | None
    verdict: str
    reason: str
    component: str | None = None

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
    """One sensor. `alarms` holds, for each fault or `level`, how long it has been calm.

    `meanings` holds what the name of each of its signs stands for.
    """

    baselines: list[Baseline] = Field(default_factory=list)
    signs: list[list[str]] = Field(default_factory=list)
    alarms: dict[str, int] = Field(default_factory=dict)
    rise: float | None = None
    rises: list[tuple[float, float]] = Field(default_factory=list)
    heard_from: str | None = None
    meanings: dict[str, Sign] = Field(default_factory=dict)
    zone: str | None = None
    condition: Condition = "unknown"

    @property
    def life(self) -> tuple[float, float] | None:
        return remaining_life(self.rises) if self.alarms else None

    def meaning(self, cause: str) -> Sign:
        return _OF_LEVEL if cause == LEVEL else self.meanings.get(cause) or Sign(fault=cause)

    def is_persistent(self, cause: str) -> bool:
        """Snapshots that name a part bear out a vague sign of damage too."""
        if cause != LEVEL and self.meaning(cause).is_vague:
            return sum(bool({*signs} - {LEVEL}) for signs in self.signs) >= _SIGNS
        return sum(cause in signs for signs in self.signs) >= _SIGNS

    def adds_nothing(self, cause: str) -> bool:
        """Whether one of its alarms says as much already."""
        sign, alarmed = self.meaning(cause), [self.meaning(other) for other in self.alarms]
        is_label_beside_part = sign.fault not in FAULTS and any(a.fault in FAULTS for a in alarmed)
        return cause in self.alarms or (sign.is_vague and bool(alarmed)) or is_label_beside_part

    def baseline(self, rpm: float | None) -> Baseline | None:
        """The finished baseline for this speed."""
        fitting = (b for b in self.baselines if b.serves(rpm))
        return next((b for b in fitting if len(b.levels) >= BASELINE_SNAPSHOTS), None)

    def rise_of(self, level: float, rpm: float | None) -> float | None:
        baseline = self.baseline(rpm)
        return level / statistics.median(baseline.levels) if baseline else None

    def learn(self, level: float, rpm: float | None) -> None:
        baseline = next((b for b in self.baselines if b.serves(rpm)), None)
        if baseline is None:
            self.baselines.append(baseline := Baseline(rpm=rpm))
        # Snapshots of a machine that had not yet started are no baseline for a running one.
        levels = sorted([*baseline.levels, level])
        baseline.levels = [kept for kept in levels if kept > _STOPPED_RISE * levels[-2:][0]]


class Tracker(BaseModel):
    """One machine."""

    watches: dict[str, Watch] = Field(default_factory=dict)
    is_stopped: bool = False

    @property
    def condition(self) -> Condition:
        """The worst of its sensors' in their last running snapshots. An alarm calls for a plan."""
        called_for: list[Condition] = [watch.condition for watch in self.watches.values()]
        called_for += ["plan" for watch in self.watches.values() if watch.alarms]
        return max(called_for, key=CONDITIONS.index, default="unknown")

    @property
    def state(self) -> str:
        watches = self.watches.values()
        if any(watch.alarms for watch in watches):
            return "alarm"
        if self.is_stopped:
            return "stopped"
        if any((w.signs and w.signs[-1]) or w.zone in ("C", "D") for w in watches):
            return "watch"
        return "normal" if any(watch.rise for watch in watches) else "learning"

    def update(self, snapshot: Snapshot) -> list[Event]:
        for name in snapshot.sensors:
            self.watches.setdefault(name, Watch())
        running = {n: m for n, m in snapshot.sensors.items() if self._runs(n, m, snapshot.rpm)}
        was_stopped, self.is_stopped = self.is_stopped, not running
        if self.is_stopped:
            reason = "The machine is stopped, so it is neither healthy nor faulty."
            return [] if was_stopped else [_event("stopped", snapshot, None, _OF_LEVEL, reason)]
        for name, measured in running.items():
            self._observe(self.watches[name], measured, snapshot)
        # The loudest sensor is judged first, so that the others can be put down to it.
        ranked = sorted(running, key=lambda name: (-self._loudness(name, running[name]), name))
        return [event for name in ranked for event in self._judge(name, running, snapshot)]

    def _runs(self, name: str, measured: Measurement, rpm: float | None) -> bool:
        if measured.is_still or (rpm is not None and rpm < STOPPED_RPM):
            return False
        return (self.watches[name].rise_of(measured.level, rpm) or 1) > _STOPPED_RISE

    def _observe(self, watch: Watch, measured: Measurement, snapshot: Snapshot) -> None:
        watch.rise, signs = watch.rise_of(measured.level, snapshot.rpm), list(measured.faults)
        watch.meanings, watch.zone = watch.meanings | measured.signs, measured.zone
        watch.condition = measured.condition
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
        return power * min(strength, 1) if strength >= _NOTABLE else max(power - 1, 0) / 4

    def _judge(self, name: str, running: dict[str, Measurement], snapshot: Snapshot) -> list[Event]:
        watch, events = self.watches[name], self._clear(name, running[name], snapshot)
        watch.heard_from = None
        for cause in filter(watch.is_persistent, watch.signs[-1]):
            if watch.adds_nothing(cause):
                continue
            if source := self._source_of(cause, name, running):
                watch.heard_from = source
                continue
            vague = [other for other in watch.alarms if watch.meaning(other).is_vague]
            watch.alarms[cause] = 0
            if vague:
                del watch.alarms[vague[0]]  # The same damage, which now has a name.
            else:
                reason = _why(cause, watch)
                events.append(_event("alarm", snapshot, name, watch.meaning(cause), reason))
        return events

    def _source_of(self, cause: str, name: str, running: dict[str, Measurement]) -> str | None:
        """A neighbour whose alarm explains this sign, unless this sensor is far the louder."""
        for other in running:
            neighbour = self.watches[other]
            signs = [self.watches[name].meaning(cause), *map(neighbour.meaning, neighbour.alarms)]
            may_be_one = cause in neighbour.alarms or any(sign.is_vague for sign in signs)
            if other != name and neighbour.alarms and may_be_one:
                here, there = (self._loudness(n, running[n]) for n in (name, other))
                if here <= _OWN_LOUDNESS * there:
                    return other
        return None

    def _clear(self, name: str, measured: Measurement, snapshot: Snapshot) -> list[Event]:
        watch, events = self.watches[name], []
        for cause in list(watch.alarms):
            if cause == LEVEL and watch.rise is None:
                continue  # At a speed with no baseline, the level says nothing.
            is_calm = (
                cause not in watch.signs[-1]
                and measured.strengths.get(cause, 0) < _NOTABLE
                and (watch.rise or 1) < _CLEARING_RISE
            )
            watch.alarms[cause] = watch.alarms[cause] + 1 if is_calm else 0
            if watch.alarms[cause] >= _CALM:
                del watch.alarms[cause]
                reason = f"No sign of it in {_CALM} snapshots."
                events.append(_event("cleared", snapshot, name, watch.meaning(cause), reason))
        return events


def _why(cause: str, watch: Watch) -> str:
    if cause == LEVEL:
        return f"The level is {watch.rise:.1f} times its baseline, with no clear fault line."
    what = "Damage whose part is in doubt" if cause == DISPUTED else cause
    return f"{what} was found in {_SIGNS} of the last {_AMONG} snapshots."


def _event(
    kind: Literal["alarm", "cleared", "stopped"],
    snapshot: Snapshot,
    channel: str | None,
    sign: Sign,
    reason: str,
) -> Event:
    where = {"file": snapshot.name, "time": snapshot.time, "channel": channel}
    return Event.model_validate(
        {
            "event": kind,
            "verdict": sign.fault,
            "component": sign.component,
            "reason": reason,
            **where,
        }
    )
