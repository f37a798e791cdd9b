"""A simulated machine: an inverter-fed motor with a gear, and one bearing that may be damaged."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.errors import unknown
from brinell.machine import FAULTS, Fault, Machine, Orders, Shaft

Severity = Literal[1, 2, 3]
SEVERITIES: tuple[Severity, ...] = (1, 2, 3)
POLE_PAIRS = 2
TROUBLES = (
    *("unbalance", "misalignment", "looseness", "gear", "tooth", "belt", "vanes", "cavitation"),
    *("roughness", "rotor-bar", "stator"),
)
WHEEL_TEETH, PULLEYS, BELT_LENGTH = 67, (150.0, 265.0), 2100.0
LOWEST_RPM, HIGHEST_RPM = 680.0, 2460.0


@dataclass(frozen=True)
class Mode:
    """A resonance of the structure between the source and the sensor."""

    hertz: float
    damping: float
    gain: float


@dataclass(frozen=True)
class Rig:
    """`gear_teeth` is 0 without a gear. Levels are root mean squares over the background's."""

    orders: Orders
    faults: tuple[Fault, ...]
    severity: Severity
    path: tuple[Mode, ...]
    knock_path: tuple[Mode, ...]
    # The cage lags its kinematic speed by this share, and each impact wanders by `jitter`.
    slip: float
    jitter: float
    # Stribeck's load distribution factor: 0.5 loads half the bearing, and 1 all of it.
    load_zone: float
    background_g: float
    unbalance: float
    gear_teeth: int
    gear_level: float
    knocks_a_second: float
    switching_hertz: float
    inverter_level: float
    amperes: float
    motor_slip: float
    # Scales the severity's impacts, for damage that grows.
    growth: float = 1.0
    # Everyday faults, and the parts that only some machines have.
    troubles: tuple[str, ...] = ()
    vanes: int = 0
    has_belt: bool = False

    @property
    def machine(self) -> Machine:
        """As its owner would describe it."""
        shafts = [Shaft("motor", [self.orders], vanes=self.vanes or None)]
        if self.gear_teeth:
            shafts.append(Shaft("wheel", driven_by="motor", teeth=(self.gear_teeth, WHEEL_TEETH)))
        if self.has_belt:
            shafts.append(Shaft("fan", driven_by="motor", pulleys=PULLEYS, belt_length=BELT_LENGTH))
        return Machine(shafts, poles=2 * POLE_PAIRS)

    def order_of(self, fault: Fault) -> float:
        """The fault's true order. A lagging cage passes the inner race more often."""
        if fault == "inner":
            return self.orders.bpfi + self.slip * self.orders.bpfo
        return self.orders.of(fault) * (1 - self.slip)


@dataclass(frozen=True)
class Motion:
    """The shaft at each sample: its speed in rpm, and its angle in revolutions."""

    rate: float
    rpm: FloatArray
    turned: FloatArray

    @property
    def times(self) -> FloatArray:
        return np.arange(len(self.rpm)) / self.rate

    def supply_angle(self, rig: Rig) -> FloatArray:
        return 2 * np.pi * POLE_PAIRS / (1 - rig.motor_slip) * self.turned


def states_in(label: str) -> tuple[str, ...]:
    """`normal` has none, and `inner+unbalance` two."""
    names = [] if label == "normal" else label.split("+")
    for name in names:
        if name not in (*FAULTS, *TROUBLES):
            raise unknown("fault", name, ("normal", *FAULTS, *TROUBLES))
    return tuple(name for name in (*FAULTS, *TROUBLES) if name in names)


def random_rig(
    rng: np.random.Generator, *, orders: Orders, label: str = "normal", severity: Severity = 2
) -> Rig:
    """A machine of its own build. Only its damage, and a part that it needs, depend on `label`."""

    def modes(count: int, low: float, high: float) -> tuple[Mode, ...]:
        return tuple(
            Mode(rng.uniform(low, high), rng.uniform(0.02, 0.06), rng.uniform(0.4, 1.0))
            for _ in range(count)
        )

    states = states_in(label)
    rig = Rig(
        orders=orders,
        faults=tuple(fault for fault in FAULTS if fault in states),
        severity=severity,
        path=modes(3, 1500, 5500),
        knock_path=modes(2, 400, 5500),
        slip=rng.uniform(0, 0.01),
        jitter=rng.uniform(0.003, 0.01),
        load_zone=rng.uniform(0.5, 0.9),
        background_g=0.01 * rng.lognormal(0, 0.3),
        unbalance=rng.uniform(0.3, 1.5),
        gear_teeth=int(rng.integers(17, 42)) if rng.random() < 0.7 else 0,
        gear_level=rng.uniform(0.3, 1.5),
        knocks_a_second=rng.uniform(0, 1.5),
        switching_hertz=float(rng.choice([2000, 2500, 3000, 4000])),
        inverter_level=rng.uniform(0.1, 0.8),
        amperes=rng.uniform(8, 12),
        motor_slip=rng.uniform(0.01, 0.04),
    )
    troubles = tuple(state for state in states if state in TROUBLES)
    return replace(
        rig,
        troubles=troubles,
        gear_teeth=rig.gear_teeth or 23 * ("gear" in troubles or "tooth" in troubles),
        vanes=7 * ("vanes" in troubles or "cavitation" in troubles),
        has_belt="belt" in troubles,
    )


def crane_duty(rng: np.random.Generator, seconds: float) -> tuple[FloatArray, FloatArray]:
    """Corner times and rpm of a hoist's duty: holds at changing speeds, with ramps between."""
    times, speeds = [-rng.uniform(0, 6)], [rng.uniform(LOWEST_RPM, HIGHEST_RPM)]
    while times[-1] < seconds:
        target, held = rng.uniform(LOWEST_RPM, HIGHEST_RPM), times[-1] + rng.uniform(1, 3)
        times += [held, held + abs(target - speeds[-1]) / rng.uniform(400, 800)]
        speeds += [speeds[-1], target]
    return np.array(times), np.array(speeds)
