"""A hostile machine on a crane's duty, with its motor's current and its exact speed."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import fft

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.recording import Channel
from brinell.simulation.hostile.case import Case, case_in
from brinell.simulation.hostile.scene import Scene, log_uniform

_SPEED_RATE, _CURRENT_RATE = 200.0, 2000.0
_MOST_SAMPLES = 90_000


@dataclass(frozen=True)
class Duty:
    """The ranges from which a crane's moves are drawn. Times are in seconds."""

    top_rpm: float = 1480.0
    seconds: float = 20.0
    hold: tuple[float, float] = (1.0, 4.0)
    ramp: tuple[float, float] = (1.0, 3.0)
    pause: tuple[float, float] = (0.5, 2.5)
    rate: float = 12_800.0


HOISTING = Duty()
INCHING = Duty(top_rpm=900, hold=(0.3, 1.0), ramp=(0.3, 0.8), pause=(0.4, 1.2))
SLOW_DRUM = Duty(top_rpm=20, seconds=180, hold=(6, 16), ramp=(1, 3), pause=(1, 4), rate=6400)


def random_duty(rng: np.random.Generator) -> Duty:
    """From a drum that hardly completes a turn to a fast hoist, in few samples."""
    between = partial(log_uniform, rng)
    rpm = between(12, 300) if rng.random() < 0.3 else between(300, 2500)
    move = between(max(1.5, 0.4 * rpm / 60), 10 + rpm / 25)
    hold = 60 * move / rpm
    ramp, seconds = hold * between(0.15, 1), hold * min(between(4, 30), 250 / move)
    most = _MOST_SAMPLES * (4 if rpm < 150 and rng.random() < 0.3 else 1)
    rate = min(float(rng.choice([6400, 10_000, 12_800, 25_600])), most / seconds)
    holds, ramps = (0.5 * hold, 1.5 * hold), (0.6 * ramp, 1.4 * ramp)
    return Duty(rpm, seconds, holds, ramps, (0.3, 0.3 + 0.2 * hold), rate)


def crane_case(
    seed: int | list[int], duty: Duty | None = None, *, is_sound: bool | None = None
) -> Case:
    """It starts, changes speed, stops with a knock of the brake, and often reverses.

    The recording holds vibration, the three currents of an inverter's motor, and the signed speed.
    Without a `duty`, a random one is drawn.
    """
    rng = np.random.default_rng(seed)
    duty = duty or random_duty(rng)
    corners = _moves(rng, duty)
    times = np.arange(fft.next_fast_len(int(duty.seconds * duty.rate), real=True)) / duty.rate
    rpm = np.abs(np.interp(times, *corners))
    # The angle must rise, to be turned back into time.
    turned = dsp.revolutions(rpm + 1e-6 * duty.top_rpm, rate=duty.rate)
    scene = Scene(rng, turned=turned, rate=duty.rate, channels=1, is_steady=False)
    case, poles = case_in(scene, is_sound=is_sound), int(rng.choice([4, 4, 6, 8]))
    housing = case.recording.channels[0]
    samples = housing.samples * (rpm / duty.top_rpm) ** rng.uniform(0.5, 1.5)
    samples += _standing_noise(scene) + _brake(scene, *corners)
    speed = np.interp(np.arange(int(times[-1] * _SPEED_RATE)) / _SPEED_RATE, *corners)
    channels = (
        replace(housing, data=samples.astype(np.float32)),
        *_currents(rng, corners, duty, poles),
        Channel("speed", speed.astype(np.float32), _SPEED_RATE, "speed", "rpm"),
    )
    machine = replace(case.machine, rpm=(duty.top_rpm / 5, 1.05 * duty.top_rpm), poles=poles)
    return replace(case, recording=replace(case.recording, channels=channels), machine=machine)


def _moves(rng: np.random.Generator, duty: Duty) -> tuple[FloatArray, FloatArray]:
    """The corners of the speed's course: their times, and their signed speeds."""
    times, speeds = [-rng.uniform(0, duty.hold[1])], [0.0]
    while times[-1] < duty.seconds:
        ramp, direction = rng.uniform(*duty.ramp), rng.choice([-1, 1])
        for level in [*rng.uniform(0.4, 1, rng.choice([1, 1, 2])), 0]:
            speed = direction * level * duty.top_rpm
            reached = times[-1] + ramp * abs(speed - speeds[-1]) / duty.top_rpm
            times += [reached, reached + rng.uniform(*(duty.hold if level else duty.pause))]
            speeds += [speed, speed]
    return np.array(times), np.array(speeds)


def _standing_noise(scene: Scene) -> FloatArray:
    """What is left when the shaft stands: the sensor's noise, and a hum."""
    hum = scene.tones(scene.steady_turns(50), scene.rng.lognormal(0, 1, 6))
    noise: FloatArray = scene.between(0.01, 0.2) * scene.noise() + scene.between(0.001, 0.05) * hum
    return noise


def _brake(scene: Scene, times: FloatArray, speeds: FloatArray) -> FloatArray:
    """It opens as a move begins, and closes shortly before the move has ended."""
    rng, knocks = scene.rng, np.zeros(scene.samples, np.float32)
    ringing = np.arange(int(0.2 * scene.rate)) / scene.rate
    decay, size = scene.between(0.005, 0.04), scene.between(3, 40)
    for time in times[speeds == 0] + rng.uniform(-0.15, 0.05, np.count_nonzero(speeds == 0)):
        part = knocks[max(int(time * scene.rate), 0) :][: len(ringing) * (time > 0)]
        part += (size * np.exp(-ringing / decay) * rng.standard_normal(len(ringing)))[: len(part)]
    return knocks


def _currents(
    rng: np.random.Generator, corners: tuple[FloatArray, FloatArray], duty: Duty, poles: int
) -> list[Channel]:
    """The load makes the shaft lag the field on the way up, and lead it on the way down."""
    times = np.arange(int(duty.seconds * _CURRENT_RATE)) / _CURRENT_RATE
    rpm = np.interp(times, *corners)
    is_on, slip = rpm != 0, rng.uniform(0.003, 0.025) * duty.top_rpm
    angle = 2 * np.pi * poles / 2 * dsp.revolutions((rpm + slip) * is_on, rate=_CURRENT_RATE)
    shaft = 2 * np.pi * dsp.revolutions(rpm, rate=_CURRENT_RATE)
    # No rotor sits exactly in the middle.
    size = is_on * (1 + rng.uniform(0, 0.01) * np.cos(shaft))
    phases = []
    for index, name in enumerate("rst"):
        own = angle - 2 * np.pi * index / 3
        wave = size * (np.cos(own) + 0.03 * np.cos(5 * own) + 0.02 * np.cos(7 * own))
        noisy = 14 * (rng.normal(1, 0.01) * wave + 0.005 * rng.standard_normal(len(times)))
        phases.append(
            Channel(f"current_{name}", noisy.astype(np.float32), _CURRENT_RATE, "current", "A")
        )
    return phases
