"""Sets aside the lines that the machine's description accounts for."""

from dataclasses import dataclass

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray
from brinell.diagnosis.analysis import ShaftSpectra
from brinell.diagnosis.envelope_bank import EnvelopeBank
from brinell.diagnosis.lines.heights import Heights
from brinell.diagnosis.lines.shaft import ShaftLines
from brinell.diagnosis.peaks import between
from brinell.diagnosis.speed.result import NAMEPLATE_ERROR
from brinell.machine import FAULTS, KnownLine, Machine

_MULTIPLES = np.arange(1, 9)
# A line that stands this far over chance in `Heights.highest` is there.
_PRESENT = 0.7
# An induction motor's field runs up to this much faster than its shaft.
_MOTOR_SLIP = 0.05


@dataclass(frozen=True)
class KnownFamily:
    """A known line's harmonics, found at `order`."""

    line: KnownLine
    order: float
    lines: BoolArray


def known_families(
    spectra: ShaftSpectra, shaft: ShaftLines, machine: Machine, ratio: float
) -> list[KnownFamily]:
    """Those that show in the envelopes of the shaft that turns `ratio` times as fast as the first.

    That shaft's own harmonics are not among them, since the network weighs those itself.
    """
    lines = [k for k in machine.known_lines if not (k.kind == "shaft" and k.order == ratio)]
    if not lines and not spectra.current:
        return []
    bank, highest, found = spectra.bank, Heights(spectra.bank).highest, []
    faults = _fault_orders(machine, ratio)
    speed, doubt = (shaft.ratio, 0.001) if shaft.is_confirmed else (1.0, NAMEPLATE_ERROR)
    searches = [
        (line, line.order / ratio * speed, doubt) for line in lines if line.kind != "supply"
    ]
    if supply := _twice_the_supply(spectra, shaft, machine, ratio):
        searches.append(
            (KnownLine("twice the supply frequency", supply * ratio, "supply"), supply, 0.001)
        )
    for line, order, reach in searches:
        # A wide search could take a bearing's line for this one.
        if reach > 0.01 and any(abs(order / fault - 1) < 2 * reach for fault in faults):
            continue
        if fitted := _fitted(highest, order * bank.lines_per_order, reach):
            found.append(_family(bank, line, fitted))
    return found


def _fault_orders(machine: Machine, ratio: float) -> list[float]:
    """Of all its bearings, in orders of the shaft that turns `ratio` times as fast as the first."""
    return [
        orders.of(fault) * mount.ratio / ratio
        for mount in machine.mounts
        for orders in mount.bearing.variants
        for fault in FAULTS
    ]


def _twice_the_supply(
    spectra: ShaftSpectra, shaft: ShaftLines, machine: Machine, ratio: float
) -> float | None:
    """From the motor's current; else a tone in the signal where the poles and some slip put it."""
    if spectra.current:
        return 2 * spectra.current.supply_order
    if not (machine.poles and shaft.is_confirmed):
        return None
    per_order, synchronous = spectra.bank.lines_per_order, machine.poles / ratio * shaft.ratio
    lines = np.arange(synchronous * per_order, synchronous * (1 + _MOTOR_SLIP) * per_order, 0.25)
    bearings = [order * shaft.ratio for order in _fault_orders(machine, ratio)]
    heights = between(shaft.spectrum, lines)
    order = float(lines[heights.argmax()] / per_order)
    # A bearing's line shows in the signal's own spectrum too.
    is_bearings = any(abs(order / fault - 1) < 0.01 for fault in bearings)
    return order if heights.max() > 2.5 and not is_bearings else None


def _fitted(highest: FloatArray, line: float, reach: float) -> float | None:
    """The family's first line, if that is there and so can account for its harmonics."""
    if line < 3:
        return None
    trials = line * (1 + np.linspace(-reach, reach, int(30 * reach * line) + 3))
    heights = between(highest, trials[:, None] * _MULTIPLES)
    best = int((np.sqrt(heights).sum(axis=1) * (heights[:, 0] > _PRESENT)).argmax())
    return float(trials[best]) if heights[best, 0] > _PRESENT else None


def _family(bank: EnvelopeBank, line: KnownLine, first: float) -> KnownFamily:
    every = np.arange(len(bank.orders))
    distance = np.abs(every - first * np.rint(every / first).clip(1))
    near = distance <= np.minimum(1.8 + 0.0015 * every, first / 3)
    return KnownFamily(line, first / bank.lines_per_order, near)
