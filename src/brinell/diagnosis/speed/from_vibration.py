"""The speed from the vibration alone: near a nominal speed, within a range, or anywhere."""

from dataclasses import replace

import numpy as np

from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.speed.following import Course, follow
from brinell.diagnosis.speed.result import NAMEPLATE_ERROR, Speed
from brinell.diagnosis.speed.scale import AROUND_NOMINAL, Prior, at_nominal_speed, choose_mean
from brinell.diagnosis.speed.steadiness import is_plainly_steady
from brinell.diagnosis.speed.vibration import Vibration
from brinell.errors import option
from brinell.machine import Machine

# Less of the running time than this is too little to call a bearing sound.
_ENOUGH_FOLLOWED = 0.5


def at_nominal(vibration: Vibration, machine: Machine, rpm: float) -> Speed:
    """As given, unless the vibration shows that the speed changes."""
    steady = Rotation.steady(rpm, vibration.start, vibration.stop)
    given = Speed(rotation=steady, source="given", uncertainty=NAMEPLATE_ERROR)
    if not rpm or not vibration.is_readable or is_plainly_steady(vibration, rpm):
        return given
    limits = (AROUND_NOMINAL[0] * rpm, AROUND_NOMINAL[1] * rpm)
    course = follow(vibration, rpm=limits, usual=rpm)
    if not course.swings and course.running == 1:
        return given
    return _speed(course, vibration, machine, limits, at_nominal_speed(course.rotation, rpm))


def within_range(vibration: Vibration, machine: Machine, rpm: tuple[float, float]) -> Speed:
    if not vibration.is_readable:
        return lost(vibration)
    course = follow(vibration, rpm=rpm, usual=float(np.sqrt(rpm[0] * rpm[1])))
    return _speed(course, vibration, machine, rpm)


def lost(vibration: Vibration) -> Speed:
    times = np.array([vibration.start, vibration.stop])
    nothing = Rotation(times, np.zeros(2), np.zeros(2, bool), False)
    doubt = f"The speed cannot be followed in this signal. {_way_out()}"
    return Speed(rotation=nothing, source="vibration", uncertainty=1, probability=0, doubt=doubt)


def _speed(
    course: Course,
    vibration: Vibration,
    machine: Machine,
    rpm: tuple[float, float],
    prior: Prior | None = None,
) -> Speed:
    if not course.rotation.spans:
        return lost(vibration)
    choice, doubt = choose_mean(course.rotation, course.landmarks, machine, rpm, prior), None
    if course.followed < _ENOUGH_FOLLOWED:
        doubt = f"The speed could be followed for only {course.followed:.0%} of the time."
    elif course.running < 1 and not (course.swings or choice.shows_harmonics):
        doubt = "The machine starts or stops, and no line shows how its speed changes."
    rotation = course.rotation.geared(choice.rpm / course.rotation.rpm)
    return Speed(
        rotation=replace(rotation, is_measured=choice.shows_harmonics),
        source="vibration",
        uncertainty=choice.uncertainty,
        probability=choice.probability,
        notes=tuple(choice.remarks()),
        doubt=doubt and f"{doubt} {_way_out()}",
    )


def _way_out() -> str:
    return f"Record a speed or the motor's current too, or pass a narrower {option('rpm')}."
