"""Which everyday fault a sensor's tones look like, by the signatures that analysts know."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from brinell.diagnosis.condition.limits import LIMITS
from brinell.diagnosis.condition.tones import Kind, Place, Tones
from brinell.machine import Machine, Shaft
from brinell.machine.machine import called

# Shares of a shaft's highest line: its second or third harmonic in misalignment, and each of the
# many harmonics and half orders of looseness.
_MISALIGNED, _LOOSE, _MANY = 0.55, 0.15, 4
# Sidebands whose amplitudes add up to more than the mesh's own are no longer mere runout.
_WORN_SIDEBANDS = 1.2


@dataclass(frozen=True)
class Signature:
    """A group of tones with this RMS `velocity`, which is a `fault` from a `share` of the limit.

    `rivals` look alike, and the `check` tells them apart. `places` are its tones.
    """

    fault: str
    component: str
    shaft: str
    velocity: float
    share: float
    seen: str
    places: tuple[Place, ...]
    rivals: tuple[str, ...] = ()
    check: str | None = None


def signatures_in(tones: Tones, machine: Machine, *, is_axial: bool | None) -> Iterator[Signature]:
    """`is_axial` says whether the shaft shakes as much lengthwise as across, if that is known."""
    sizes = {place: tone.velocity for place, tone in tones.items() if tone.is_clear}
    for shaft in machine.shafts:
        found = (
            _of_shaft(sizes, shaft, machine, is_axial=is_axial),
            _of_belt(sizes, shaft),
            _of_vanes(sizes, shaft),
            _of_gears(sizes, shaft, machine),
        )
        yield from (signature for signature in found if signature and signature.velocity)
    for place in _of(sizes, "supply", machine.shafts[0].name):
        yield Signature(
            "stator",
            "the motor",
            place.shaft,
            sizes[place],
            LIMITS.electrical,
            "a line at twice the supply frequency",
            (place,),
            ("a soft foot", "an uneven air gap", "an unbalanced supply"),
            "Cut the power: an electrical line vanishes at once. Then compare the three currents.",
        )


def _of(sizes: Mapping[Place, float], kind: Kind, shaft: str) -> tuple[Place, ...]:
    return tuple(place for place in sizes if place[:2] == (kind, shaft))


def _together(sizes: Mapping[Place, float], places: Iterable[Place]) -> float:
    return math.hypot(*(sizes[place] for place in places))


def _of_shaft(
    sizes: Mapping[Place, float], shaft: Shaft, machine: Machine, *, is_axial: bool | None
) -> Signature | None:
    harmonics, halves = _of(sizes, "shaft", shaft.name), _of(sizes, "half", shaft.name)
    if not harmonics:
        return None
    name, top = f"the {called(shaft.name)}", max(sizes[place] for place in harmonics)
    first, second, third = (sizes.get(Place("shaft", shaft.name, n), 0.0) for n in (1, 2, 3))
    higher = [p for p in harmonics if p.number > 2 and sizes[p] >= _LOOSE * top]
    split = [place for place in halves if sizes[place] >= _LOOSE * top]

    low = tuple(place for place in harmonics if place.number <= 3)
    rivals: tuple[str, ...]
    if len(higher) >= _MANY or len(split) >= 2:
        fault, places = "looseness", (*harmonics, *halves)
        telling, share = _together(sizes, [*higher, *split]), LIMITS.looseness
        seen, rivals = f"{'half orders and ' * bool(split)}many harmonics of the shaft", ("a rub",)
        check = "Compare the phase across each bolted joint, and lift the shaft to feel for play."
    elif max(second, third) >= _MISALIGNED * first:
        fault, places = "misalignment", low
        telling, share = math.hypot(second, third), LIMITS.misalignment
        seen, rivals = "a strong second or third harmonic of the shaft", ("looseness",)
        check = "Compare the phase across the coupling: it is opposite in misalignment."
        if shaft is machine.shafts[0] and machine.poles in (None, 2) and second > third:
            rivals += ("stator",)
            check += " An electrical line vanishes as soon as the power is cut."
    elif is_axial:
        fault, places, telling, share = "misalignment", low, first, LIMITS.unbalance
        seen = "the shaft's line, which is strong along the shaft too"
        rivals = ("a bent shaft", "unbalance of an overhung rotor")
        check = (
            "Compare the axial phase: it is opposite across the coupling in misalignment, and "
            "across the rotor for a bent shaft."
        )
    else:
        fault, places, telling, share = "unbalance", low[:1], first, LIMITS.unbalance
        seen = "a line at the shaft's speed that dominates"
        rivals = ("an eccentric pulley" if shaft.pulleys else "a resonance",)
        rivals += ("belt",) * _meets_a_belt(shaft, machine)
        check = "In unbalance the horizontal and vertical phases lie 90° apart, and hold still."
        if is_axial is None:
            rivals, check = ("misalignment", "a bent shaft", *rivals), f"Measure axially. {check}"
    # The limit is on the telling tones, but all of them together may reach unbalance's too.
    velocity = _together(sizes, places)
    share = min(share * velocity / max(telling, 1e-30), LIMITS.unbalance)
    return Signature(fault, name, shaft.name, velocity, share, seen, places, rivals, check)


def _meets_a_belt(shaft: Shaft, machine: Machine) -> bool:
    ratios = (machine.ratios[shaft.name] / k.order for k in machine.known_lines if k.kind == "belt")
    return any(ratio < 4.1 and abs(ratio / max(round(ratio), 1) - 1) < 0.03 for ratio in ratios)


def _of_belt(sizes: Mapping[Place, float], shaft: Shaft) -> Signature:
    places = _of(sizes, "belt", shaft.name)
    component, seen = f"the belt to the {called(shaft.name)}", "harmonics of the belt's laps"
    return Signature(
        "belt", component, shaft.name, _together(sizes, places), LIMITS.belt, seen, places
    )


def _of_vanes(sizes: Mapping[Place, float], shaft: Shaft) -> Signature:
    places = _of(sizes, "vanes", shaft.name)
    return Signature(
        "flow",
        f"the vanes on the {called(shaft.name)}",
        shaft.name,
        _together(sizes, places),
        LIMITS.vanes,
        "a strong line at the passing of the vanes",
        places,
        ("a resonance",),
        "Change the flow: this line follows it, where a resonance follows the speed.",
    )


def _of_gears(sizes: Mapping[Place, float], shaft: Shaft, machine: Machine) -> Signature | None:
    """The gear whose shaft spaces the stronger sidebands is the worn one."""
    mesh = _of(sizes, "mesh", shaft.name)
    if not (mesh and shaft.driven_by):
        return None
    pair = machine.shafts.index(shaft)
    sides = {
        name: tuple(p for p in _of(sizes, "sideband", name) if round(p.number / 10) == pair)
        for name in (shaft.name, shaft.driven_by)
    }
    worse, better = sorted(sides, key=lambda name: -_together(sizes, sides[name]))
    places = (*mesh, *sides[worse], *sides[better])
    ratio = sum(sizes[place] for place in sides[worse]) / max(sizes[place] for place in mesh)
    is_modulated = ratio >= _WORN_SIDEBANDS and len(sides[worse]) >= _MANY
    is_placed = _together(sizes, sides[worse]) > 2 * _together(sizes, sides[better])
    gears = f"the gears on the {called(shaft.driven_by)} and the {called(shaft.name)}"
    return Signature(
        "gear",
        f"the gear on the {called(worse)}" if is_modulated and is_placed else gears,
        worse if is_modulated and is_placed else shaft.name,
        _together(sizes, places),
        LIMITS.mesh / (3 if is_modulated else 1),
        "many strong sidebands around the gear mesh" if is_modulated else "a strong gear mesh",
        places,
        () if is_modulated else ("a heavy load",),
        None if is_modulated else "Measure again at a lighter load, and look for metal in the oil.",
    )
