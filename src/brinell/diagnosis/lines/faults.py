"""Each fault's family of lines, with the lines that it shares with another left out."""

import numpy as np

from brinell._support.arrays import BoolArray
from brinell.diagnosis.envelope_bank import EnvelopeBank
from brinell.diagnosis.lines.combs import (
    LOWEST_ORDER,
    Comb,
    Pattern,
    claimed_by,
    find_comb,
    usable_lines,
)
from brinell.diagnosis.speed import CLEAR, NAMEPLATE_ERROR, Speed
from brinell.machine import FAULTS, SLIP, Bearing, Fault

_MOST_OTHERS = 5
_SAME_FAMILY = 0.015


def patterns(fault: Fault, bearing: Bearing, speed: Speed) -> list[Pattern]:
    tolerance = SLIP if speed.is_confirmed else SLIP / 2 + NAMEPLATE_ERROR
    found = []
    for orders in bearing.variants:
        order, spacing = orders.of(fault), bearing.sideband_order(fault, orders)
        low, high = (order * speed.ratio * (1 + side * tolerance) for side in (-1, 1))
        found.append(Pattern(low, high, spacing and spacing / order))
    return found


def fault_combs(
    bank: EnvelopeBank, bearing: Bearing, speed: Speed, foreign: BoolArray
) -> dict[Fault, Comb]:
    """The faults that have lines of their own, strongest first. The cage comes last."""

    def search(fault: Fault, excluded: BoolArray) -> Comb | None:
        combs = (find_comb(bank, pattern, excluded) for pattern in patterns(fault, bearing, speed))
        return max(filter(None, combs), key=lambda comb: comb.strength, default=None)

    first_look = {fault: comb for fault in FAULTS if (comb := search(fault, foreign))}
    ranked = sorted(first_look, key=lambda fault: (fault == "cage", -first_look[fault].strength))
    if ranked[:2] == ["ball", "inner"] and _is_a_sideband(first_look["ball"], first_look["inner"]):
        ranked[:2] = ["inner", "ball"]
    found: dict[Fault, Comb] = {}
    excluded = foreign
    for fault in ranked:
        if comb := search(fault, excluded) if found else first_look[fault]:
            found[fault] = comb
            # An unbalanced load gives even an outer-race fault sidebands at the shaft speed.
            spacing = speed.ratio * (bearing.sideband_order(fault, bearing.orders) or 1.0)
            excluded = excluded | claimed_by(bank, comb, spacing=spacing, sidebands=4)
    if rivals := [found[fault] for fault in list(found)[1:] if fault != "cage"]:
        shared = np.any(
            [claimed_by(bank, rival, spacing=0, sidebands=0) for rival in rivals], axis=0
        )
        found[ranked[0]] = search(ranked[0], foreign | shared) or found[ranked[0]]
    return dict(sorted(found.items(), key=lambda item: (item[0] == "cage", -item[1].strength)))


def _is_a_sideband(comb: Comb, of: Comb) -> bool:
    """In many bearings twice the ball spin is all but BPFI less the shaft speed."""
    sidebands = [line.order for line in of.lines if line.sideband]
    is_there = any(abs(order / comb.order - 1) < 0.003 for order in sidebands)
    return is_there and of.strength > comb.strength / 2


def strongest_families(bank: EnvelopeBank, excluded: BoolArray) -> list[Comb]:
    """Families of lines at any order that is not `excluded`, strongest first."""
    weight = (bank.spectra.power * bank.spectra.share[:, None]).max(
        axis=0, where=bank.prominence > CLEAR, initial=0
    )
    excluded = excluded | (bank.orders < LOWEST_ORDER)
    weight[usable_lines(bank, excluded) == 0] = 0
    combs = []
    for _ in range(_MOST_OTHERS):
        if not weight.any():
            break
        line = int(weight.argmax())
        weight[max(line - 3, 0) : line + 4] = 0
        # The highest line may be the second or third harmonic of its family.
        for part in (1, 2, 3):
            low, high = ((line + side) / part / bank.lines_per_order for side in (-1, 1))
            if comb := find_comb(bank, Pattern(low, high), excluded):
                combs.append(comb)
                # A slightly uneven speed gives a strong line companions on both sides.
                excluded = excluded | claimed_by(bank, comb, spacing=0, sidebands=0)
                excluded |= np.abs(bank.orders - comb.order) < _SAME_FAMILY * comb.order
                weight[excluded] = 0
                break
    return sorted(combs, key=lambda comb: -comb.strength)
