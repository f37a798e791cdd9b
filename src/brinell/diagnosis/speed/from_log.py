"""The speed from a log or a tachometer, with its lag and scale fitted against the vibration."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.signal_checks import STOPPED_RPM
from brinell.diagnosis.speed import duty
from brinell.diagnosis.speed.course import frames_of
from brinell.diagnosis.speed.focusing import is_sharper, sharpness
from brinell.diagnosis.speed.from_vibration import lost
from brinell.diagnosis.speed.landmarks import Landmarks
from brinell.diagnosis.speed.result import MEASURED_ERROR, Speed
from brinell.diagnosis.speed.scale import (
    ANY_RPM,
    AROUND_NOMINAL,
    at_nominal_speed,
    choose,
    choose_mean,
    near,
)
from brinell.diagnosis.speed.sharpening import sharpened
from brinell.diagnosis.speed.vibration import Vibration
from brinell.machine import Machine
from brinell.recording import Channel
from brinell.recording.speed import SpeedLog, interpolate

# In seconds: how late or early a log is looked for, and the steps of the search.
_LONGEST_LAG, _LAG_STEPS = 1.5, (0.05, 0.015, 0.005)
# Without lines, a lag is believed if the level then follows the speed this much better.
_LEVEL_GAIN, _LEVEL_FIT = 0.03, 0.8
# A level that follows it this well leaves no need to search the spectrogram.
_LEVEL_SURE = 0.95
# A log is believed if the vibration shows a running machine for this share of its moves.
_RUNS_AS_LOGGED = 0.6
_STEADY = 1.003
_SCALE_REACH, _SCALE_SURE = 1.15, 0.9


def from_log(
    log: SpeedLog, vibration: Vibration, machine: Machine, expected: tuple[float, float] | None
) -> Speed:
    """`expected` is the range of rpm that the user gave, which scales a log in another unit."""
    rotation = _delayed(log.channel, vibration.times, 0.0)
    speed = Speed(
        rotation=rotation,
        source="tachometer" if log.is_from_pulses else "log",
        uncertainty=MEASURED_ERROR,
        notes=log.notes,
    )
    is_steady = rotation.speeds.max() <= _STEADY * rotation.speeds.min()
    may_be_supply = log.unit == "hz" and (machine.poles or 2) > 2
    is_plain = (is_steady and not may_be_supply) or rotation.limits[1] < STOPPED_RPM
    if not rotation.spans or (log.is_in_rpm and is_plain):
        return speed
    if log.is_in_rpm:
        vibration = replace(vibration, highest_rpm=rotation.limits[1])
    if not vibration.is_readable:
        return speed if log.is_in_rpm else lost(vibration)
    probe = vibration.liveliest(rotation)
    lag = 0.0 if is_steady else _lag(log.channel, vibration, probe)
    rotation = _delayed(log.channel, vibration.times, lag)
    rotation = replace(rotation, is_used=duty.without_brakes(rotation.is_used, vibration.power))
    rotation, landmarks = sharpened(rotation, vibration, probe, within=1.02)
    speed = replace(speed, rotation=rotation, lag=lag, notes=(*log.notes, *_of_lag(lag)))
    if not rotation.spans:
        return lost(vibration)
    if duty.running(vibration.power)[rotation.is_used].mean() < _RUNS_AS_LOGGED:
        doubt = (
            "The machine is quiet while its recorded speed is high. Check both recorders' clocks."
        )
        speed = replace(speed, doubt=doubt)
    if log.is_in_rpm:
        return _rescaled(speed, landmarks, machine, may_be_supply=may_be_supply)
    return _in_rpm(speed, log, landmarks, machine, expected)


def _delayed(log: Channel, times: FloatArray, lag: float) -> Rotation:
    speeds = np.abs(interpolate(log, times + lag))
    is_logged = (times + lag >= log.start) & (times + lag <= log.start + log.duration)
    return Rotation(times, speeds, duty.turning(speeds) & (is_logged | (lag == 0)), True)


def _lag(log: Channel, vibration: Vibration, probe: slice) -> float:
    """First from the level or the spectrogram, and then as the one with the sharpest lines."""
    times, traces = vibration.times[probe], vibration.traces(probe)
    steps = int(min(_LONGEST_LAG, traces.seconds / 3) / _LAG_STEPS[0])
    lags = _LAG_STEPS[0] * np.arange(-steps, steps + 1)
    level = np.sqrt(duty.background(vibration.power[probe]))
    by_level = np.array([_likeness(level, np.abs(interpolate(log, times + lag))) for lag in lags])
    of_level = float(lags[by_level.argmax()])
    guesses, rotation = [0.0, of_level], _delayed(log, times, 0.0)
    limits = (vibration.highest_rpm / 4, vibration.highest_rpm)
    if by_level.max() < _LEVEL_SURE and (frames := frames_of(traces, rotation, rpm=limits)):
        courses = (np.abs(interpolate(log, frames.times + lag)) for lag in lags)
        guesses.append(lags[np.argmax([frames.agreement(c, duty.turning(c)) for c in courses])])
    known: dict[float, float] = {}

    def sharpness_at(lag: float) -> float:
        if lag not in known:
            known[lag] = sharpness(traces, _delayed(log, times, lag))
        return known[lag]

    best = max(guesses, key=sharpness_at)
    for step in _LAG_STEPS:
        best = _climbed(sharpness_at, best, step)
    if is_sharper(sharpness_at(best), sharpness_at(0.0)):
        return best
    if by_level.max() < max(_LEVEL_FIT, by_level[steps] + _LEVEL_GAIN):
        return 0.0
    return best if abs(best - of_level) < 3 * _LAG_STEPS[0] else of_level


def _climbed(score: Callable[[float], float], start: float, step: float) -> float:
    for _ in range(3):
        start = max((round(start + side * step, 3) for side in (0, -1, 1)), key=score)
    return float(start)


def _likeness(first: FloatArray, second: FloatArray) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-30))


def _of_lag(lag: float) -> Iterator[str]:
    if lag:
        when = "late" if lag > 0 else "early"
        yield f"By the vibration, the recorded speed is {abs(lag):.2g} s {when}. It was moved."


def _rescaled(
    speed: Speed, landmarks: Landmarks, machine: Machine, *, may_be_supply: bool
) -> Speed:
    """A small error of scale is left to the judge, which measures it better."""
    rpm, pole_pairs = landmarks.rpm, (machine.poles or 2) / 2 if may_be_supply else 1
    as_logged, as_supply = near(rpm, log_odds=3), near(rpm / pole_pairs, log_odds=3 * may_be_supply)
    limits = (rpm / _SCALE_REACH / pole_pairs, rpm * _SCALE_REACH)
    choice = choose(landmarks, machine, limits, lambda s: np.maximum(as_logged(s), as_supply(s)))
    scale = choice.rpm / rpm
    # A few revolutions place the shaft's line less well than a log does.
    is_resolved = abs(scale - 1) > max(0.02, 60 * landmarks.line_hertz / rpm)
    if not is_resolved or choice.probability < _SCALE_SURE or not choice.shows_harmonics:
        return speed
    return replace(speed, rotation=speed.rotation.geared(scale), scale=scale)


def _in_rpm(
    speed: Speed,
    log: SpeedLog,
    landmarks: Landmarks,
    machine: Machine,
    expected: tuple[float, float] | None,
) -> Speed:
    """Of a log that gives only the speed's course, such as one in m/min."""
    limits, prior = expected or ANY_RPM, None
    if limits[0] == limits[1]:
        prior = at_nominal_speed(speed.rotation, limits[0])
        limits = (AROUND_NOMINAL[0] * limits[0], AROUND_NOMINAL[1] * limits[0])
    choice = choose_mean(speed.rotation, landmarks, machine, limits, prior)
    factor = choice.rpm / speed.rotation.rpm
    found = f"By the vibration, 1 {log.channel.unit} of {log.channel.name} is {factor:.4g} rpm."
    return replace(
        speed,
        rotation=speed.rotation.geared(factor),
        uncertainty=choice.uncertainty,
        probability=choice.probability,
        notes=(*speed.notes, found, *choice.remarks()),
    )
