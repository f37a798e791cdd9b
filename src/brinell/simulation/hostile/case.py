"""One hostile machine: its recording, what its owner says of it, and the truth."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import fft

from brinell._support.arrays import FloatArray
from brinell.machine import Bearing, Machine, Orders, Shaft
from brinell.machine.estimates import orders_around
from brinell.machine.geometry import Fault, kinematic_orders
from brinell.recording import Channel, Recording
from brinell.simulation.hostile.damage import (
    Part,
    Running,
    damage,
    passing_tones,
    rattle,
    rolling_noise,
    running,
    waviness,
)
from brinell.simulation.hostile.scene import Scene, log_uniform
from brinell.simulation.hostile.surroundings import add_surroundings, random_orders

_RATES = np.array([2560, 5120, 6400, 10_000, 12_000, 12_800, 20_000, 25_600, 48_000, 64_000])
_RATE_SHARES = np.array([0.3, 1, 1, 1.5, 2, 2, 2, 3, 2, 1])
_DAMAGE: dict[tuple[Part, ...], float] = {
    (): 0.45,
    ("fixed",): 0.19,
    ("turning",): 0.19,
    ("ball",): 0.12,
    ("cage",): 0.015,
    ("fixed", "turning"): 0.025,
    ("fixed", "ball"): 0.005,
    ("turning", "ball"): 0.005,
}
_MARKED: dict[Part, float] = {"fixed": 0.7, "turning": 0.6, "ball": 0.12, "cage": 0.25}
# The lowest, commonest and highest level. The marks of a sound bearing overlap with early damage.
_MARKS, _DAMAGED = (-22.0, -11.0, -5.0), (-8.0, -1.0, 32.0)
# Both follow the other noise by this share of its dB, so that it hides only some of them.
_IN_NOISE = 0.8
# Below this speed, impacts of one size hold the less power the rarer they are.
_SLOW_RPM = 150.0
_SPEED_RATE = 100.0


@dataclass(frozen=True)
class Case:
    """`machine` is as its owner describes it, which may be vague or wrong.

    `hertz` holds, for each damaged part, the true frequencies of the families that it makes, and
    `rpm` is the true mean speed.
    """

    recording: Recording
    machine: Machine
    hertz: dict[Part, tuple[float, ...]]
    faults: tuple[Fault, ...]
    rpm: float


def hostile_case(seed: int | list[int], *, is_sound: bool | None = None) -> Case:
    """A random machine, with a sound or a damaged bearing if `is_sound` says which."""
    rng = np.random.default_rng(seed)
    scene, rpm = _scene(rng)
    case = case_in(scene, is_sound=is_sound)
    return replace(case, recording=_with_speed(scene, case.recording, rpm))


def case_in(scene: Scene, *, is_sound: bool | None) -> Case:
    """A machine that moves as `scene` says. Its recording holds no speed."""
    orders, turns_outside = _orders_that_fit(scene), scene.chance(0.07)
    if turns_outside:
        orders = replace(orders, ftf=1 - orders.ftf)
    bearing, parts = running(scene, orders), _parts(scene.rng, is_sound)
    described = _as_described(scene, orders, turns_outside)
    # Where no bearing is named, a neighbour's damage is as true a finding as this one's.
    _add_sources(scene, bearing, parts, has_neighbours=bool(described))
    recording = Recording(_recorded(scene), "simulated machine")
    hertz = {
        part: tuple(o * scene.shaft_hertz for o in _orders_of(bearing, part)) for part in parts
    }
    races: dict[Part, Fault] = (
        {"fixed": "inner", "turning": "outer"}
        if turns_outside
        else {"fixed": "outer", "turning": "inner"}
    )
    names: dict[Part, Fault] = {**races, "ball": "ball", "cage": "cage"}
    machine, faults = Machine([Shaft(bearings=described)]), tuple(names[p] for p in parts)
    return Case(recording, machine, hertz, faults, 60 * scene.shaft_hertz)


def _orders_of(bearing: Running, part: Part) -> tuple[float, ...]:
    """A damaged ball also shows at its spin, and as it passes the load zone with the cage."""
    order = bearing.order_of(part)
    return (order, bearing.spin, bearing.cage) if part == "ball" else (order,)


def _parts(rng: np.random.Generator, is_sound: bool | None) -> tuple[Part, ...]:
    options = [parts for parts in _DAMAGE if is_sound in (None, not parts)]
    shares = np.array([_DAMAGE[parts] for parts in options])
    return options[rng.choice(len(options), p=shares / shares.sum())]


def _scene(rng: np.random.Generator) -> tuple[Scene, FloatArray]:
    """And the speed at each sample."""
    between = partial(log_uniform, rng)
    kind = rng.random()
    rpm = (
        between(30, 400)
        if kind < 0.08
        else between(400, 3700)
        if kind < 0.96
        else between(3700, 9000)
    )
    if rng.random() < 0.25:
        # A motor on the mains turns a little slower than its field, close to their lines.
        rpm = rng.choice([1000, 1200, 1500, 1500, 1800, 1800, 3000, 3600]) * (
            1 - between(0.001, 0.05)
        )
    rate = float(rng.choice(_RATES, p=_RATE_SHARES / _RATE_SHARES.sum()))
    most, is_steady = 280_000 if rng.random() < 0.06 else 62_000, rng.random() < 0.4
    revolutions = between(30 if is_steady else 12, 500)
    # Samples are dear, so some long records give up rate for their revolutions.
    fewest = min(revolutions, 200) if rng.random() < 0.4 else 10
    while rate > 2 * _RATES[0] and fewest * rate * 60 / rpm > most:
        rate /= 2
    while 10 * rate * 60 / rpm > most:
        rate /= 2
    samples = fft.next_fast_len(int(min(revolutions * rate * 60 / rpm, most)), real=True)
    time = np.arange(samples) / samples
    knots = rng.standard_normal(rng.integers(3, 20))
    course = np.interp(time, np.linspace(0, 1, len(knots)), knots)
    swing = rng.uniform(0.03, 0.15) if rng.random() < 0.12 else between(5e-5, 5e-3)
    swing = between(1e-5, 4e-4) if is_steady else swing
    speeds = rpm * np.exp(swing * course)
    channels = int(rng.choice([1, 1, 1, 1, 1, 1, 1, 2, 3]))
    turned = np.cumsum(speeds) / (60 * rate)
    return Scene(rng, turned=turned, rate=rate, channels=channels, is_steady=is_steady), speeds


def _orders_that_fit(scene: Scene) -> Orders:
    """Few people record so slowly that not even the first lines fit in."""
    tries = [random_orders(scene) for _ in range(4)]
    return next((o for o in tries if 8 * o.bpfi * scene.shaft_hertz < scene.rate), tries[0])


def _add_sources(
    scene: Scene, bearing: Running, parts: tuple[Part, ...], *, has_neighbours: bool
) -> None:
    rng, path = scene.rng, scene.gains()
    scene.add_noise(rolling_noise(scene, bearing), path, 0)
    # The sensor's own noise, which is high in a MEMS one.
    floor = rng.uniform(-8, 10) if scene.chance(0.25) else rng.uniform(-35, -8)
    scene.add_noise(scene.noise(), None, floor)
    add_surroundings(scene, path, has_neighbours=has_neighbours)
    if scene.chance(0.5):
        scene.add(waviness(scene, bearing), scene.gains(path, scatter=0.5), rng.uniform(-12, 12))
    if scene.chance(0.5):
        scene.add(passing_tones(scene, bearing), None, rng.uniform(-40, 0))
    if scene.chance(0.12):
        # A heavy unbalance, which makes some bearings rattle.
        unbalance = scene.tones(scene.turned, np.array([1, 0.2, 0.1]))
        scene.add(unbalance, None, rng.uniform(5, 28))
        if scene.chance(0.5):
            scene.add(rattle(scene, bearing), scene.gains(path, scatter=0.5), rng.uniform(-12, 3))
    base = _IN_NOISE * scene.background - scene.distances()
    base += 10 * np.log10(min(60 * scene.shaft_hertz / _SLOW_RPM, 1))
    if scene.chance(0.6):
        # A damaged ball marks the races that it runs on.
        marked = base + 2 * ("ball" in parts)
        for part in (part for part, share in _MARKED.items() if scene.chance(share)):
            force = damage(scene, bearing, part, is_faint=True)
            gains = scene.gains(path, scatter=rng.uniform(0.2, 1.8))
            scene.add(force, gains, marked + rng.triangular(*_MARKS))
    # Sound cages rattle too, so only a loud one is damaged.
    level = rng.triangular(*_DAMAGED) + 5 * ("cage" in parts)
    for part in parts:
        gains = scene.gains(path, scatter=rng.uniform(0.2, 1.8))
        scene.add(damage(scene, bearing, part), gains, base + level)
        level = max(level + rng.uniform(-8, 4), _DAMAGED[1] - 1)


def _recorded(scene: Scene) -> tuple[Channel, ...]:
    """Through a sensor of limited range, and a converter."""
    rng = scene.rng
    spectrum = scene.spectrum
    if scene.chance(0.25):
        corner = np.float32(rng.uniform(0.12, 0.45) * scene.rate)
        spectrum = spectrum / (1 + (scene.hertz / corner) ** int(rng.choice([2, 4, 12])))
    signals = fft.irfft(spectrum, scene.samples)
    signals /= signals.std(axis=1, keepdims=True)
    if scene.chance(0.15):
        load = scene.drift(scene.turned, length=scene.between(3, 50))
        signals *= np.exp(rng.uniform(0.05, 0.4) * load).astype(np.float32)
    if scene.chance(0.04):
        limit = scene.between(1.5, 6)
        signals = signals.clip(-limit, limit)
    if scene.chance(0.05):
        step = np.float32(scene.between(0.02, 0.3))
        signals = np.round(signals / step) * step
    return tuple(Channel(f"ch{i + 1}", signal, scene.rate) for i, signal in enumerate(signals))


def _with_speed(scene: Scene, recording: Recording, rpm: FloatArray) -> Recording:
    """As the owner knows it: measured, from the nameplate, or plainly wrong."""
    rng = scene.rng
    if np.ptp(rpm) > 0.04 * rpm.mean() or scene.chance(0.05):
        logged = rpm[:: max(round(scene.rate / _SPEED_RATE), 1)]
        scale = 1 + (rng.uniform(0, 0.03) if scene.chance(0.15) else rng.normal(0, 5e-4))
        rate = scene.rate / max(round(scene.rate / _SPEED_RATE), 1)
        speed = Channel("speed", (scale * logged).astype(np.float32), rate, "speed", "rpm")
        return replace(recording, channels=(*recording.channels, speed))
    errors = (
        rng.normal(0, 0.002),
        rng.uniform(-0.01, 0.04),
        rng.uniform(-0.045, 0.045),
        rng.uniform(-0.13, 0.13),
        scene.between(0.5, 2) - 1,
    )
    error = errors[rng.choice(len(errors), p=(0.4, 0.28, 0.24, 0.065, 0.015))]
    return replace(recording, rpm=60 * scene.shaft_hertz * (1 + error))


def _as_described(scene: Scene, orders: Orders, turns_outside: bool) -> tuple[Bearing, ...]:
    """By its maker's numbers, by an estimate from its outer size, wrongly, or not at all."""
    rng, kind = scene.rng, scene.rng.random()
    if kind < 0.19 and not turns_outside:
        return ()
    elements = round(orders.bpfo + orders.bpfi)
    is_estimated = kind < 0.40
    if is_estimated:
        size = orders.ratio * (1 + rng.normal(0, 0.07))
        variants = orders_around(elements * (1 + rng.normal(0, 0.055)), size, 0.0)
    elif kind < 0.408:
        variants = (random_orders(scene),)
    else:
        spin = orders.bsf * (1 + rng.normal(0, 0.004))
        variants = (
            replace(
                kinematic_orders(elements, orders.ratio * (1 + rng.normal(0, 0.012)), 1), bsf=spin
            ),
        )
    bearing = Bearing(None, variants, is_estimated=is_estimated)
    return (bearing.with_outer_ring_turning() if turns_outside else bearing,)
