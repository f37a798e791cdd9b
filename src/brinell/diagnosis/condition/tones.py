"""The tones that a machine's parts can make, and how large each is at a sensor."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from brinell.diagnosis.condition.spectrum import OrderSpectrum
from brinell.machine import Machine

Kind = Literal["shaft", "half", "mesh", "sideband", "belt", "vanes", "supply"]
HARMONICS, SIDEBANDS = 10, 3
# How far a line may lie from its order: through gears, through a belt, and for a motor's slip.
_GEARED, _BELTED, _SLIP = 0.002, 0.02, 0.025
_COUNTS = {"mesh": 3, "belt": 4, "vanes": 2, "supply": 1}


class Place(NamedTuple):
    """The `number`-th line of its kind. `shaft` is the one that it belongs to."""

    kind: Kind
    shaft: str
    number: int


class Tone(NamedTuple):
    """`velocity` is the RMS in mm/s, if the unit is known."""

    order: float
    velocity: float
    is_clear: bool


Tones = dict[Place, Tone]


def tones_in(spectrum: OrderSpectrum, machine: Machine, *, supply_order: float | None) -> Tones:
    """Each peak goes to the first part that can make it, so none counts twice."""
    tones: Tones = {}
    for place, order, reach in _places(machine, supply_order):
        tone = Tone(*spectrum.tone(order, within=reach))
        apart = (abs(tone.order - other.order) for other in tones.values() if other.is_clear)
        is_taken = min(apart, default=1e9) * spectrum.per_order < spectrum.width * 0.75
        is_shafts = place.kind == "supply" and _is_harmonic(tone.order, spectrum)
        tones[place] = Tone(order, 0.0, False) if is_taken or is_shafts else tone
    return tones


def _is_harmonic(order: float, spectrum: OrderSpectrum) -> bool:
    return abs(order - round(order)) * spectrum.per_order < 0.75


def _places(machine: Machine, supply_order: float | None) -> Iterator[tuple[Place, float, float]]:
    """With its order, and the share by which that may be off. The most particular come first."""
    reaches: dict[str, float] = {}
    for shaft in machine.shafts:
        is_exact = shaft.driven_by is None or shaft.teeth is not None
        reaches[shaft.name] = reaches.get(shaft.driven_by or "", _GEARED) if is_exact else _BELTED
    ratios, first = machine.ratios, machine.shafts[0].name
    for name, ratio in ratios.items():
        yield Place("shaft", name, 1), ratio, reaches[name]
    if supply_order:
        yield Place("supply", first, 1), 2 * supply_order, _GEARED
    for line in machine.known_lines:
        if line.kind == "supply" and not supply_order:
            yield Place("supply", first, 1), line.order * (1 + _SLIP), _SLIP
        elif line.kind not in ("shaft", "supply") and line.shaft:
            reach = _BELTED if line.kind == "belt" else reaches[line.shaft]
            for number in range(1, _COUNTS[line.kind] + 1):
                yield Place(line.kind, line.shaft, number), number * line.order, reach
    for number in range(2, HARMONICS + 1):
        for name, ratio in ratios.items():
            yield Place("shaft", name, number), number * ratio, reaches[name]
    for number in range(1, 5):
        for name, ratio in ratios.items():
            yield Place("half", name, number), (number - 0.5) * ratio, reaches[name]
    for shaft in (shaft for shaft in machine.shafts if shaft.teeth and shaft.driven_by):
        assert shaft.teeth and shaft.driven_by
        mesh = ratios[shaft.name] * shaft.teeth[1]
        for name in (shaft.name, shaft.driven_by):
            for step in (step for step in range(-SIDEBANDS, SIDEBANDS + 1) if step):
                # A middle shaft has two gears, whose sidebands are told apart by their numbers.
                number = step + 10 * machine.shafts.index(shaft)
                yield Place("sideband", name, number), mesh + step * ratios[name], reaches[name] / 4
