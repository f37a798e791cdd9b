"""All that a sensor hears besides the bearing. Much of it repeats, as damage does."""

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.machine import Orders
from brinell.machine.geometry import kinematic_orders
from brinell.simulation.hostile.damage import Part, damage, running
from brinell.simulation.hostile.scene import Scene


def add_surroundings(scene: Scene, near: FloatArray, *, has_neighbours: bool) -> None:
    """`near` is the bearing's own path, which other sources may share."""
    rng = scene.rng
    mains = float(rng.choice([50, 60])) * (1 + rng.normal(0, 5e-4))

    def path() -> FloatArray:
        return scene.gains(near, scatter=0.5) if scene.chance(0.3) else scene.gains()

    _shaft_tones(scene)
    if scene.chance(0.6):
        scene.add_noise(scene.noise(), scene.gains(), rng.uniform(-15, 10))
    if scene.chance(0.3):
        scene.add(_locked_to(scene, scene.turned), path(), rng.uniform(-15, 12))
    if scene.chance(0.12):
        scene.add(_coupling_or_vanes(scene), path(), rng.uniform(-15, 8))
        # What pulses so often a turn also shakes the shaft at its own speed.
        scene.add(scene.tones(scene.turned, rng.lognormal(0, 1, 6)), None, rng.uniform(-25, 5))
    if scene.chance(0.4):
        _gearbox(scene)
    if scene.chance(0.2):
        # A cracked tooth, a rub or a belt's joint, on another shaft.
        ratio = scene.between(0.08, 1) if scene.chance(0.85) else scene.between(1, 4)
        scene.add(_locked_to(scene, ratio * scene.turned), path(), rng.uniform(-12, 18))
    if has_neighbours and scene.chance(0.1):
        _neighbour(scene, path())
    if scene.chance(0.5):
        _motor(scene, mains)
    if scene.chance(0.22):
        _interference(scene, mains)
    if scene.chance(0.1 if scene.is_steady else 0.35):
        scene.add(_knocks(scene), path(), rng.uniform(-15, 5))


def random_orders(scene: Scene) -> Orders:
    """Small ball bearings are the commonest, and eight balls put every line beside a shaft's."""
    rng = scene.rng
    if scene.chance(0.55):
        elements, fill = int(rng.choice([7, 8, 8, 8, 9, 9, 9, 10])), rng.uniform(0.54, 0.66)
    else:
        elements, fill = int(scene.between(9, 31)), rng.uniform(0.52, 0.9)
    angle = rng.uniform(8, 40) if elements > 10 and scene.chance(0.4) else 0.0
    return kinematic_orders(elements, float(np.sin(np.pi * fill / elements)), 1.0, angle)


def _shaft_tones(scene: Scene) -> None:
    rng = scene.rng
    if scene.chance(0.8):
        count = int(scene.between(1, 30))
        sizes = rng.lognormal(0, 1, count) / np.arange(1, count + 1) ** rng.uniform(-0.5, 2)
        scene.add(scene.tones(scene.turned, sizes), None, rng.uniform(-45, 15))
    for _ in range(rng.poisson(1.5)):
        # Other machines' shafts, which may turn at nearly the same speed.
        order = scene.between(0.3, 9) if scene.chance(0.85) else rng.uniform(0.85, 1.15)
        scene.add(
            scene.tones(order * scene.turned, np.array([1, rng.random() ** 3])),
            None,
            rng.uniform(-40, 0),
        )


def _locked_to(scene: Scene, turns: FloatArray) -> FloatArray:
    """Knocks or a rub at the same places of every turn."""
    rng = scene.rng
    if scene.chance(0.35):
        return scene.swell(turns, sharpness=scene.between(1, 60)) * scene.noise()
    places = rng.random(rng.choice([1, 1, 1, 2, 3, 5]))
    cycles = (np.arange(int(turns[-1]) + 2)[:, None] + places).ravel()
    cycles += scene.scatter(1e-4, 5e-3) * rng.standard_normal(len(cycles))
    forces = np.resize(rng.lognormal(0, 0.6, len(places)), len(cycles))
    forces *= rng.lognormal(0, scene.scatter(0.03, 0.6), len(cycles))
    return scene.strikes(np.interp(cycles, turns, scene.turned, right=-1), forces)


def _coupling_or_vanes(scene: Scene) -> FloatArray:
    """A whole number of like events in each turn."""
    count = int(scene.rng.choice([2, 3, 3, 4, 4, 5, 6, 6, 7, 8, 9, 12]))
    events = _locked_to(scene, count * scene.turned) if scene.chance(0.4) else None
    if events is None:
        swell = scene.swell(count * scene.turned, sharpness=scene.between(1, 5))
        events = (scene.between(0.1, 2) + swell) * scene.noise()
    uneven: FloatArray = events * (
        1 + scene.between(0.05, 3) * scene.swell(scene.turned, sharpness=1)
    )
    return uneven


def _gearbox(scene: Scene) -> None:
    rng = scene.rng
    for _ in range(rng.integers(1, 3)):
        own_teeth, other_teeth = rng.integers(13, 60), rng.integers(13, 110)
        driving = scene.turned * (1 if scene.chance(0.7) else scene.between(0.2, 3))
        mesh = scene.tones(own_teeth * driving, rng.lognormal(0, 1, 6) / np.arange(1, 7))
        for turns in (driving, driving * own_teeth / other_teeth):
            mesh *= 1 + scene.between(0.05, 1.5) * scene.swell(
                turns, sharpness=scene.between(1, 30)
            )
        scene.add(mesh, scene.gains() if scene.chance(0.5) else None, rng.uniform(-10, 22))


def _neighbour(scene: Scene, path: FloatArray) -> None:
    """Another bearing's damage, which reaches this sensor weakened."""
    ratio = 1.0 if scene.chance(0.4) else scene.between(0.2, 3)
    part: Part = "fixed" if scene.chance(0.6) else "turning"
    bearing = running(scene, random_orders(scene), ratio=ratio)
    if bearing.order_of(part) * scene.shaft_hertz < scene.rate / 8:
        scene.add(damage(scene, bearing, part), path, scene.rng.uniform(-22, -5))


def _supply(scene: Scene, mains: float) -> FloatArray:
    """The cycles of the motor's supply: the mains', or an inverter's."""
    if scene.chance(0.5):
        return scene.steady_turns(mains)
    slip = 0.0 if scene.chance(0.25) else scene.between(0.002, 0.05)
    turns: FloatArray = scene.turned * int(scene.rng.choice([1, 1, 2, 2, 3, 4])) / (1 - slip)
    return turns


def _motor(scene: Scene, mains: float) -> None:
    """Magnetic forces pulse at twice the supply frequency, and carry slot and switching tones."""
    rng, supply = scene.rng, _supply(scene, mains)
    scene.add(scene.tones(supply, rng.lognormal(0, 1.5, 12)), None, rng.uniform(-35, 5))
    is_switched = scene.chance(0.5)
    carrier = (
        scene.steady_turns(rng.uniform(0.1, 0.45) * scene.rate)
        if is_switched
        else scene.turned * int(rng.integers(24, 60))
    )
    whine = scene.tones(carrier, rng.lognormal(0, 1, 3)) * scene.tones(
        supply, rng.lognormal(0, 1, 7)
    )
    scene.add(whine, scene.gains() if scene.chance(0.5) else None, rng.uniform(-15, 15))
    if scene.chance(0.3):
        buzz = scene.swell(2 * supply, sharpness=scene.between(1, 10)) * scene.noise()
        scene.add(buzz, scene.gains(), rng.uniform(-15, 5))


def _interference(scene: Scene, mains: float) -> None:
    """Spikes from rectifiers and inverters. Most enter by the cable, and so fill every band."""
    rng = scene.rng
    rhythms = [
        _supply(scene, mains) * int(rng.choice([1, 2, 2, 6]))
        if scene.chance(0.7)
        else scene.steady_turns(scene.between(20, 400))
        for _ in range(rng.integers(1, 3))
    ]
    gate = np.ones(scene.samples, np.float32)
    for turns in rhythms:
        gate *= scene.between(0.01, 0.3) + scene.swell(turns, sharpness=scene.between(1, 40))
    is_spike = rng.random(scene.samples, np.float32) < scene.between(0.01, 1)
    scene.add(
        gate * is_spike * scene.noise(),
        None if scene.chance(0.7) else scene.gains(),
        rng.uniform(-18, 8),
    )


def _knocks(scene: Scene) -> FloatArray:
    """Blows from the load, now and then."""
    count = 1 + scene.rng.poisson(scene.between(0.01, 0.25) * scene.revolutions)
    angles = scene.rng.uniform(0, scene.revolutions, count)
    return scene.strikes(angles, scene.rng.lognormal(0, 0.7, count))
