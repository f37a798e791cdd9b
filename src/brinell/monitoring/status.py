"""A machine's present condition and state, with their reasons. Every interface shows this."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from brinell._support.durations import span_in_words
from brinell.diagnosis.result import CONDITIONS, Condition
from brinell.monitoring.tracking import Tracker, Watching
from brinell.monitoring.tracking.tracker import State
from brinell.monitoring.tracking.watch import OF_LEVELS, Alarm, Watch


@dataclass(frozen=True)
class ActiveAlarm:
    """`growth` says in words how the sensor's level has changed."""

    sensor: str
    verdict: str
    component: str | None
    severity: int
    since: float | None
    observed: str | None
    growth: str
    action: str | None

    @property
    def line(self) -> str:
        what = f"{self.sensor}: alarm ({self.verdict}), severity {self.severity} of 4."
        return " ".join(filter(None, (what, self.observed or self.growth, self.action)))


@dataclass(frozen=True)
class SensorStatus:
    """`rises` holds each indicator over its baseline."""

    condition: Condition
    velocity: float | None
    zone: str | None
    rises: dict[str, float]
    heard_from: str | None
    trouble: str | None


@dataclass(frozen=True)
class Status:
    """What is known of a machine now.

    Attributes
    ----------
    condition
        `good`, `watch`, `plan`, `act` or `unknown`.
    state
        `alarm`, `unknown`, `watch`, `stopped`, `learning` or `normal`.
    blindness
        Why it, or one of its sensors, cannot be seen.
    remarks
        Why else it is not `good`.
    time, age, interval
        Of its newest snapshot, how many seconds ago that was, and how often one is expected.
    course
        The highest rise over the baseline in each of its last running snapshots.
    """

    condition: Condition
    state: State
    alarms: list[ActiveAlarm]
    blindness: list[str]
    remarks: list[str]
    time: float | None
    age: float | None
    interval: float | None
    sensors: dict[str, SensorStatus]
    course: list[float] = field(repr=False)

    @property
    def lines(self) -> list[str]:
        """All of it in words."""
        lines = [alarm.line for alarm in self.alarms]
        lines = [*(lines or [f"No alarm. State: {self.state}."]), *self.blindness, *self.remarks]
        for name, sensor in self.sensors.items():
            lines += [f"{name}: hears the fault at {sensor.heard_from}."] * bool(sensor.heard_from)
            lines += [f"{name}: ISO 20816 zone {sensor.zone}."] * bool(sensor.zone)
        if self.age is not None:
            lines.append(f"The newest snapshot is {span_in_words(self.age)} old.")
        return lines

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def status_of(tracker: Tracker, watching: Watching, now: float, *, is_live: bool = False) -> Status:
    """One that `is_live` is unknown as soon as it is overdue, also before any event says so."""
    if (is_live or tracker.silence) and (overdue := tracker.overdue(watching, now)):
        tracker = tracker.model_copy(update={"silence": overdue})
    conditions = tracker.sensor_conditions
    alarms = [
        _active(name, cause, alarm, watch)
        for name, watch in tracker.watches.items()
        for cause, alarm in watch.alarms.items()
    ]
    sensors = {
        name: SensorStatus(
            max(
                conditions.get(name, "unknown"),
                "unknown" if tracker.is_unseen else "good",
                key=CONDITIONS.index,
            ),
            watch.velocity,
            watch.zone,
            {key: round(rise, 2) for key, rise in watch.levels.rises.items()},
            watch.heard_from,
            watch.sight.trouble,
        )
        for name, watch in tracker.watches.items()
    }
    has_clock = tracker.is_dated and tracker.time is not None
    return Status(
        tracker.condition,
        tracker.state,
        sorted(alarms, key=lambda alarm: -alarm.severity),
        tracker.blindness,
        list(dict.fromkeys(_remarks(tracker, conditions))),
        tracker.time,
        max(now - (tracker.time or 0), 0) if has_clock else None,
        tracker.interval(watching) if tracker.is_dated else None,
        sensors,
        tracker.course,
    )


def _active(sensor: str, cause: str, alarm: Alarm, watch: Watch) -> ActiveAlarm:
    sign = alarm.sign
    observed = sign.observed if cause in OF_LEVELS and cause in watch.latest else None
    growth = _growth(alarm, watch)
    return ActiveAlarm(
        sensor,
        sign.fault,
        sign.component,
        alarm.severity,
        alarm.since,
        observed,
        growth,
        alarm.action,
    )


def _growth(alarm: Alarm, watch: Watch) -> str:
    if (rise := watch.levels.rise) is None:
        return "There is no earlier level at this speed to compare with."
    if not watch.levels.is_from_healthy:
        return f"No healthy baseline is known. The level is {rise:.1f} times what it was at first."
    first = alarm.first_rise
    earlier = f", and was {first:.1f} times when the alarm was raised" if first else ""
    return f"The level is {rise:.1f} times its baseline{earlier}."


def _remarks(tracker: Tracker, conditions: dict[str, Condition]) -> Iterator[str]:
    if tracker.time is None and not tracker.blindness:
        yield "No snapshot has come yet."
    if tracker.is_stopped and not tracker.is_surely_stopped:
        yield "It seems to be stopped, but a sensor or a speed that has failed would look the same."
    for name, condition in conditions.items():
        watch = tracker.watches[name]
        if tracker.has_alarm or watch.sight.trouble or condition == "good":
            continue
        if not watch.conditions:
            yield "No running snapshot has come" + (
                " since the repair." if tracker.repaired else " yet."
            )
        for cause, sign in watch.latest.items():
            seen = sign.observed if cause in OF_LEVELS else f"The last snapshot shows {cause}."
            yield f"{name}: {seen}"
        if watch.conditions and not watch.latest:
            yield f"{name}: {watch.doubt or 'The last snapshot shows an early sign of a fault.'}"
