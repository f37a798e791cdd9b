"""The forces of a bearing: sound, faintly marked, or damaged."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.machine import Orders
from brinell.simulation.hostile.scene import Scene

# The races are named by what they do, so that these hold whichever ring turns.
Part = Literal["fixed", "turning", "ball", "cage"]


@dataclass(frozen=True)
class Running:
    """A bearing as it really runs: its cage's and its elements' orders, with slip.

    `wander` is how much the cage's speed varies, and `ratio` its shaft's speed in the scene.
    """

    elements: int
    cage: float
    spin: float
    wander: float
    ratio: float = 1.0

    def order_of(self, part: Part) -> float:
        orders = {
            "fixed": self.elements * self.cage,
            "turning": self.elements * (1 - self.cage),
            "ball": 2 * self.spin,
            "cage": self.cage,
        }
        return self.ratio * orders[part]


def running(scene: Scene, orders: Orders, *, ratio: float = 1.0) -> Running:
    """Lightly loaded cages lag by up to 5%, and an axial load speeds them a little."""
    rng = scene.rng
    slip = rng.uniform(0, 0.05) if scene.chance(0.12) else rng.normal(0.001, 0.005)
    spin = orders.bsf * (1 - slip + rng.normal(-0.002, 0.005))
    elements = round(orders.bpfo + orders.bpfi)
    return Running(elements, orders.ftf * (1 - slip), spin, scene.scatter(1e-4, 6e-3), ratio)


def damage(scene: Scene, bearing: Running, part: Part, *, is_faint: bool = False) -> FloatArray:
    if part == "cage":
        return _cage(scene, bearing)
    if part == "ball":
        return _ball(scene, bearing, is_faint=is_faint)
    return _race(scene, bearing, part)


def _passes(scene: Scene, order: float, *, wander: float) -> FloatArray:
    """The shaft's angle at each pass. The pace wanders slowly, and each element has its play."""
    count = np.arange(int(scene.revolutions * order * 1.1) + 3.0)
    pace = 1 + wander * scene.drift(count, length=order * scene.between(2, 30))
    steps = pace + scene.scatter(3e-4, 0.015) * scene.rng.standard_normal(len(count))
    play = scene.scatter(5e-4, 0.025) * scene.rng.standard_normal(len(count))
    angles: FloatArray = (np.cumsum(steps) + play - 1 - scene.rng.random()) / order
    return angles


def _load(scene: Scene, turns: FloatArray, *, zone: float, least: float) -> FloatArray:
    """Stribeck's distribution. A `zone` of 0.5 loads half the bearing, and 1 all of it."""
    cosine = np.cos(2 * np.pi * (turns + scene.rng.random()))
    load: FloatArray = least + (1 - (1 - cosine) / (2 * zone)).clip(0) ** 1.5
    return load


def _race(scene: Scene, bearing: Running, part: Part) -> FloatArray:
    rng, order = scene.rng, bearing.order_of(part)
    angles = _passes(scene, order, wander=bearing.wander)
    forces = rng.lognormal(0, scene.scatter(0.05, 0.7), len(angles))
    # No two elements are alike, which shows at the cage's speed. The largest may strike alone.
    unlike = rng.uniform(0.5, 1.4) if scene.chance(0.15) else scene.between(0.03, 0.5)
    forces *= np.resize(rng.lognormal(0, unlike, bearing.elements), len(angles))
    if scene.chance(0.05):
        # The shaft bounces, so that every other element lands harder.
        forces[::2] *= rng.uniform(0.1, 0.7)
    shaft = angles * bearing.ratio
    if part == "turning":
        # An axial load or a preload reaches all the way round.
        zone = scene.between(0.15, 1.0) if scene.chance(0.65) else scene.between(1, 12)
        forces *= _load(scene, shaft, zone=zone, least=scene.between(0.01, 0.3))
    elif scene.chance(0.4):
        # Unbalance or a loose fit makes the load turn with the shaft.
        forces *= _load(scene, shaft, zone=scene.between(0.15, 6), least=scene.between(0.01, 0.5))
    if scene.chance(0.22 if part == "turning" else 0.08):
        # A tilted or oval ring is loaded on two sides.
        once = forces / forces.mean() if scene.chance(0.5) else 1.0
        forces = once * rng.lognormal(0, scene.scatter(0.05, 0.5), len(angles))
        forces *= _load(
            scene, 2 * shaft, zone=scene.between(0.2, 2), least=scene.between(0.02, 0.3)
        )
    if scene.chance(0.2) and not scene.is_steady:
        forces *= np.exp(rng.uniform(0.3, 1) * scene.drift(angles, length=scene.between(2, 20)))
    return _struck(scene, angles, forces, period=1 / order)


def _struck(scene: Scene, angles: FloatArray, forces: FloatArray, *, period: float) -> FloatArray:
    rng = scene.rng
    for _ in range(rng.choice(3, p=(0.6, 0.3, 0.1))):
        # The far edge of the spall, or another spall.
        delay = rng.uniform(0.03, 0.2 if scene.chance(0.6) else 0.97) * period
        angles, forces = (
            np.r_[angles, angles + delay],
            np.r_[forces, forces * rng.uniform(-0.9, 0.9)],
        )
    train = scene.strikes(angles, forces)
    if scene.chance(0.1 if scene.is_steady else 0.35):
        return scene.bursts(train, revolutions=scene.between(0.03, 0.55) * period)
    return train


def _ball(scene: Scene, bearing: Running, *, is_faint: bool) -> FloatArray:
    """A ball turns its damage towards the races and away again, and some seldom hit at all."""
    rng, order = scene.rng, bearing.order_of("ball")
    is_regular = is_faint or scene.chance(0.87)
    wander = bearing.wander * scene.between(0.5, 5) if is_regular else rng.uniform(0.05, 0.3)
    angles = np.sort(_passes(scene, order, wander=wander))
    forces = rng.lognormal(0, scene.scatter(0.1, 0.9), len(angles))
    forces[::2] *= min(rng.uniform(0.15, 1.5), 1)  # The strikes on the far race have further to go.
    zone = scene.between(0.15, 2) if scene.chance(0.6) else scene.between(2, 20)
    forces *= _load(
        scene, angles * bearing.order_of("cage"), zone=zone, least=scene.between(0.01, 0.3)
    )
    if scene.chance(0.3):
        # It also passes through a load that turns with the shaft.
        overtaking = angles * (bearing.ratio - bearing.order_of("cage"))
        forces *= _load(scene, overtaking, zone=scene.between(0.5, 4), least=0.1)
    if scene.chance(0.45):
        course = scene.drift(angles, length=scene.between(1.5, 25))
        forces *= 0.03 + (course > np.quantile(course, rng.uniform(0.2, 0.85)))
    return _struck(scene, angles, forces, period=1 / order)


def _cage(scene: Scene, bearing: Running) -> FloatArray:
    order = bearing.order_of("cage")
    angles = _passes(scene, order, wander=bearing.wander)
    knocks = scene.strikes(angles, scene.rng.lognormal(0, scene.between(0.05, 0.5), len(angles)))
    rubbing = scene.swell(order * scene.turned, sharpness=scene.between(1, 15)) * scene.noise()
    share = scene.rng.random()
    mixed: FloatArray = (
        share * knocks / (knocks.std() + 1e-12) + (1 - share) * rubbing / rubbing.std()
    )
    return mixed


def rattle(scene: Scene, bearing: Running) -> FloatArray:
    """Unbalance throws a sound bearing across its clearance, on to whichever element is there."""
    passing = scene.swell(bearing.order_of("fixed") * scene.turned, sharpness=scene.between(1, 12))
    thrown = scene.swell(scene.turned, sharpness=scene.between(2, 12))
    return (scene.between(0.05, 1) + passing) * thrown * scene.noise()


def passing_tones(scene: Scene, bearing: Running) -> FloatArray:
    """The shaft rises and falls as elements pass, also in a sound bearing."""
    total = np.zeros(scene.samples, np.float32)
    for part in ("fixed", "turning"):
        sizes = scene.rng.lognormal(0, 1, 3) / np.arange(1, 4)
        tones = scene.tones(bearing.order_of(part) * scene.turned, sizes)
        total += tones * (1 + scene.between(0.05, 3) * scene.swell(scene.turned, sharpness=1))
    return total


def rolling_noise(scene: Scene, bearing: Running) -> FloatArray:
    """Elements that pass the load zone modulate it a little, as does the shaft."""
    depth = np.ones(scene.samples, np.float32)
    for order, share, deepest in (
        (bearing.ratio, 0.7, 0.9),
        (2 * bearing.ratio, 0.3, 0.5),
        (bearing.order_of("fixed"), 0.4, 0.3),
        (bearing.order_of("turning"), 0.15, 0.15),
        (bearing.order_of("cage"), 0.25, 0.3),
    ):
        if scene.chance(share):
            swell = scene.swell(order * scene.turned, sharpness=scene.between(1, 4))
            depth *= 1 + np.float32(scene.between(0.03, deepest)) * swell
    return depth * scene.noise()


def waviness(scene: Scene, bearing: Running) -> FloatArray:
    """The same surfaces meet again and again: a forest of tones at shaft and cage orders."""
    rng, cage = scene.rng, bearing.order_of("cage")
    total = np.zeros(scene.samples, np.float32)
    orders = (
        1.0,
        cage,
        1 - cage,
        bearing.order_of("fixed"),
        bearing.order_of("turning"),
        2 * bearing.spin,
    )
    for order in rng.choice(orders, rng.integers(1, 4), replace=False):
        count = min(int(scene.between(20, 400) / order) + 2, 2000)
        tones = scene.tones(order * scene.turned, rng.lognormal(0, rng.uniform(0.3, 1.5), count))
        if scene.chance(0.5):
            tones *= 1 + rng.uniform(0, 1) * scene.swell(scene.turned, sharpness=1)
        total += tones / (tones.std() + 1e-12) * scene.between(0.3, 1)
    return total
