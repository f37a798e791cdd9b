"""From families of lines to one verdict. docs/diagnosis.md gives the reason for each limit."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from brinell.diagnosis.lines.combs import Comb
from brinell.machine import FAULTS, PARTS, Fault

# Strengths. Every ball that passes the load zone modulates a sound bearing a little, so lines
# at fault orders prove nothing by being there.
SUSPECT, DAMAGED, BEYOND_DOUBT = 0.25, 0.3, 0.5
# From here on, the impacts hold more power than the whole steady background.
DOMINANT = 1.0
# Only separate impacts modulate a band this deeply, however little of the power it holds.
_IMPULSIVE_DEPTH = 1.2
# Several harmonics, the first 20 dB over the floor, are too plain to be passed as normal.
_UNMISTAKABLE = 100.0
_RIVAL_SHARE = 0.6
_FEWEST_LINES = 3


@dataclass(frozen=True)
class Ruling:
    """The damaged parts; or a `reason` why none can be named, perhaps with `suspects`."""

    faults: tuple[Fault, ...]
    confidence: float
    reason: str | None = None
    suspects: tuple[Fault, ...] = ()


@dataclass(frozen=True)
class Clues:
    """`combs` come strongest first, and the cage's last.

    `others` are families that match no fault. `in_current` holds the faults whose sidebands the
    motor current has. `hidden` is a fault whose order is that of strong shaft or mains lines,
    with their strength.
    `cage_meets_shaft` is a line at the cage's speed relative to the shaft.
    """

    combs: Mapping[Fault, Comb]
    others: Sequence[Comb]
    in_current: Set[Fault]
    hidden: tuple[Fault, float] | None
    cage_meets_shaft: bool
    doubts: Sequence[str]


def uncertain(reason: str, *suspects: Fault) -> Ruling:
    return Ruling((), 0.0, reason, suspects)


def weight(comb: Comb) -> float:
    """The strength, raised for a family that is deep or very clear, however small it is."""
    if comb.depth >= _IMPULSIVE_DEPTH:
        return max(comb.strength, DAMAGED)
    is_clear = comb.harmonics >= _FEWEST_LINES and comb.lines[0].prominence >= _UNMISTAKABLE
    return max(comb.strength, SUSPECT if is_clear else 0)


def rule(clues: Clues) -> Ruling:
    combs = clues.combs
    suspects = [fault for fault, comb in combs.items() if weight(comb) >= SUSPECT]
    if not suspects:
        return _without_suspects(clues)
    first = suspects[0]
    strength = weight(combs[first])
    rivals = [
        fault
        for fault, comb in combs.items()
        if fault not in (first, "cage") and weight(comb) >= _RIVAL_SHARE * strength
    ]
    if rivals and strength < BEYOND_DOUBT:
        return uncertain(
            f"Weak lines point to both {PARTS[first]} and {PARTS[rivals[0]]}. Measure again in a "
            "week or two, as near to the load zone as you can, and see which grows.",
            first,
            rivals[0],
        )
    if (
        clues.hidden
        and clues.hidden[0] != first
        and (first == "cage" or clues.hidden[1] > 2 * strength)
    ):
        return _masked(clues.hidden[0])
    is_dwarfed = (
        "cage" in combs and combs["cage"].strength > 2 * strength and strength < BEYOND_DOUBT
    )
    if is_dwarfed or (first == "cage" and not _is_plainly_the_cage(clues)):
        return uncertain(
            "The vibration pulses with the cage, as it does for a damaged rolling element and for "
            "a damaged cage alike. Inspect the bearing, or measure again at another load.",
            "cage",
        )
    if clues.doubts and strength < BEYOND_DOUBT:
        return uncertain(clues.doubts[0])
    if not _is_convincing(first, clues):
        return uncertain(
            f"There are early signs of damage to {PARTS[first]}, too weak or too few to be sure. "
            "Measure again in a week or two, for longer and as near to the load zone as you can.",
            first,
        )
    named = {first} | {
        f for f in rivals if weight(combs[f]) >= BEYOND_DOUBT and _is_convincing(f, clues)
    }
    weakest = min(weight(combs[fault]) for fault in named)
    doubt = SUSPECT**2 / (weakest**2 + SUSPECT**2) / (2 if named <= clues.in_current else 1)
    return Ruling(tuple(f for f in FAULTS if f in named), min(1 - doubt, 0.99))


def _is_convincing(fault: Fault, clues: Clues) -> bool:
    comb, in_current = clues.combs[fault], fault in clues.in_current
    # A moving fault passes in and out of the load zone, so a weak one must show sidebands.
    lacks_sidebands = fault in ("inner", "ball") and not comb.sidebands
    least = (
        BEYOND_DOUBT
        if lacks_sidebands or comb.harmonics < 2
        else SUSPECT
        if in_current
        else DAMAGED
    )
    return weight(comb) >= least and len(comb.lines) + in_current >= _FEWEST_LINES


def _is_plainly_the_cage(clues: Clues) -> bool:
    """A damaged ball pulses with the cage too, but also as it meets the turning load."""
    lines = clues.combs["cage"].lines
    leads = lines[0].prominence >= 0.5 * max(line.prominence for line in lines)
    return (
        leads and not clues.cage_meets_shaft and weight(clues.combs["cage"]) >= 0.8 * BEYOND_DOUBT
    )


def _without_suspects(clues: Clues) -> Ruling:
    if clues.doubts:
        return uncertain(clues.doubts[0])
    if clues.hidden:
        return _masked(clues.hidden[0])
    if clues.others and weight(clues.others[0]) >= SUSPECT:
        return uncertain(
            f"There are impacts at {clues.others[0].order:.2f} times the given speed, which match "
            "no fault of this bearing. Check the speed and the bearing's number, then look at "
            "other bearings and at electrical interference."
        )
    if clues.in_current:
        return uncertain(
            f"The motor current has the sidebands of {PARTS[min(clues.in_current)]}, but the "
            "vibration shows nothing. Measure vibration at the motor's other bearing."
        )
    trace = max((comb.strength for comb in clues.combs.values()), default=0.0)
    return Ruling((), 0.9 - 0.35 * trace / SUSPECT)


def _masked(fault: Fault) -> Ruling:
    return uncertain(
        f"There are impacts at the rate of {PARTS[fault]}, but a shaft or mains harmonic falls "
        "there too. Measure at another speed, with a tachometer, and for longer."
    )
