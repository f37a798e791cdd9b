"""Follows the speed's course through the vibration alone, up to a factor."""

from dataclasses import dataclass

import numpy as np

from brinell import dsp
from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.speed import duty
from brinell.diagnosis.speed.course import frames_of
from brinell.diagnosis.speed.focusing import focused, is_sharper, sharpness
from brinell.diagnosis.speed.landmarks import Landmarks
from brinell.diagnosis.speed.traces import Traces
from brinell.diagnosis.speed.vibration import Vibration

# A smaller swing blurs no line much, and may be the cage's and not the shaft's.
_LEAST_SWING = 1.015
# Up to this swing, focusing needs no rough course to start from.
_WIDEST_WANDER = 1.15
# A frame is followed if it matches the others by this many standard deviations of chance, and
# nearly as well as the clear frames do. A gap of a few frames is bridged, and a longer one if the
# speed is about the same on both sides.
_FOLLOWS, _SHARE_OF_CLEAR, _BRIDGED_FRAMES, _HELD = 2.0, 0.6, 2, 0.04
# Frames of noise, laid along their best path, do not match this well.
_BEYOND_CHANCE = 3.0


@dataclass(frozen=True)
class Course:
    """`running` is the share of the time that the machine runs, and `landmarks` are its lines."""

    rotation: Rotation
    landmarks: Landmarks
    running: float

    @property
    def swings(self) -> bool:
        return _swings(self.rotation)

    @property
    def followed(self) -> float:
        """The share of the running time."""
        return float(self.rotation.is_used.mean()) / self.running


def follow(vibration: Vibration, *, rpm: tuple[float, float], usual: float) -> Course:
    """A speed within `rpm`. Its mean is put at the `usual` one."""
    is_running = duty.without_brakes(duty.running(vibration.power), vibration.power)
    steady = Rotation(vibration.times, np.full(len(is_running), usual), is_running, False)
    found = vibration.followed(
        steady, lambda traces, part: _sharpest(traces, part, rpm), within=rpm[1] / rpm[0]
    )
    return Course(*found, float(is_running.mean()))


def _sharpest(traces: Traces, steady: Rotation, rpm: tuple[float, float]) -> Rotation:
    """Of a steady speed, one that wanders a little, and one that changes freely."""
    best, at_rest = steady, sharpness(traces, steady)
    to_beat, (rough, match) = at_rest, _rough(traces, steady, rpm)
    if rough.spans and _swings(moving := focused(traces, rough)):
        found = sharpness(traces, moving)
        if is_sharper(found, at_rest) or (
            match > _BEYOND_CHANCE and _are_new(traces, moving, found, at_rest)
        ):
            best, to_beat = moving, max(found, at_rest)
    if best.limits[1] < _WIDEST_WANDER * best.limits[0] or to_beat < 1.5 * at_rest:
        wandering = focused(traces, steady, is_far=True)
        found = sharpness(traces, wandering) if _swings(wandering) else 0.0
        # It leaves nothing out, so it need not be quite as sharp as the free one.
        if is_sharper(found, 1.1 * at_rest) and found > 0.8 * to_beat:
            return wandering
    return best


def _are_new(traces: Traces, moving: Rotation, found: float, at_rest: float) -> bool:
    """Lines that no steady tone accounts for prove a change, also where the mains are louder."""
    if found < 0.1 * at_rest + 4:
        return False
    return sharpness(traces.without_steady_tones(), moving) > 0.45 * found


def _rough(traces: Traces, steady: Rotation, rpm: tuple[float, float]) -> tuple[Rotation, float]:
    """And how well its frames match. It is used nowhere if nothing could be followed."""
    nowhere = Rotation(steady.times, steady.speeds, np.zeros_like(steady.is_used), False)
    frames = frames_of(traces, steady, rpm=rpm)
    if frames is None:
        return nowhere, 0.0
    is_moving = np.interp(frames.times, steady.times, steady.is_used) > 0.5
    course, matches = frames.course(is_moving)
    clear = float(np.quantile(matches[is_moving], 0.8))
    follows = is_moving & (matches > max(_FOLLOWS, _SHARE_OF_CLEAR * clear))
    if follows.sum() < 4:
        return nowhere, 0.0
    course = np.interp(frames.times, frames.times[follows], np.log(course[follows]))
    for first, stop in dsp.runs(~follows):
        is_between = first > 0 and stop < len(course) and is_moving[first:stop].all()
        is_held = is_between and abs(course[stop] - course[first - 1]) < _HELD
        is_brief = stop - first <= _BRIDGED_FRAMES * (4 if is_held else 1)
        follows[first:stop] = is_moving[first:stop] & is_brief
    speeds = np.exp(np.interp(steady.times, frames.times, course))
    is_used = steady.is_used & (np.interp(steady.times, frames.times, follows) > 0.5)
    rough = Rotation(steady.times, speeds, is_used, False)
    return rough.geared(steady.rpm / (rough.rpm or 1)), float(matches[is_moving].mean())


def _swings(rotation: Rotation) -> bool:
    return rotation.limits[1] > _LEAST_SWING * rotation.limits[0]
