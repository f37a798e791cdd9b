"""One bearing's lines, sought at the speed of its own shaft."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brinell._support.arrays import BoolArray
from brinell.diagnosis.analysis import ShaftSpectra
from brinell.diagnosis.evidence import Evidence, View
from brinell.diagnosis.lines import faults
from brinell.diagnosis.lines.combs import Comb, Pattern, claimed_by, find_comb
from brinell.diagnosis.lines.rules import BEYOND_DOUBT, SUSPECT, Clues, Ruling, rule, weight
from brinell.diagnosis.motor_current import IN_CURRENT
from brinell.diagnosis.speed import CLEAR, Speed, around, foreign_lines, multiples
from brinell.machine import FAULTS, SLIP, Fault, Machine, Mount


@dataclass(frozen=True)
class BearingSearch:
    """Without a `mount`, the first shaft's spectra are only searched for strong families."""

    spectra: ShaftSpectra
    speed: Speed
    machine: Machine
    mount: Mount | None

    @cached_property
    def foreign(self) -> BoolArray:
        bank, rotation, current = self.spectra.bank, self.spectra.rotation, self.spectra.current
        scale = self.speed.ratio / (self.mount.ratio if self.mount else 1)
        known = [line.order * scale for line in self.machine.known_lines]
        steady_rpm = None if rotation.varies else rotation.rpm
        foreign = foreign_lines(bank, self.speed, known, steady_rpm=steady_rpm)
        if current:
            # Magnetic forces pulse at twice the supply frequency.
            foreign |= multiples(bank, 2 * current.supply_order, spread=0.002)
        return foreign

    @cached_property
    def combs(self) -> dict[Fault, Comb]:
        if self.mount is None:
            return {}
        return faults.fault_combs(self.spectra.bank, self.mount.bearing, self.speed, self.foreign)

    @cached_property
    def suspects(self) -> list[Comb]:
        return [comb for comb in self.combs.values() if weight(comb) >= SUSPECT]

    @cached_property
    def others(self) -> list[Comb]:
        if self.suspects:
            return []
        bank = self.spectra.bank
        claims = [claimed_by(bank, comb, spacing=0, sidebands=0) for comb in self.combs.values()]
        return faults.strongest_families(bank, np.logical_or.reduce([self.foreign, *claims]))

    @cached_property
    def ruling(self) -> Ruling:
        bank, combs = self.spectra.bank, self.combs
        in_current = {f for f in FAULTS if (self._in_current(f, combs.get(f)) or 0) > IN_CURRENT}
        meets_shaft = False
        if cage := combs.get("cage"):
            line = np.array([abs(self.speed.ratio - cage.order) * bank.lines_per_order])
            least = max(CLEAR, cage.lines[0].prominence / 10)
            meets_shaft = bool(around(bank.highest, line)[0] > least)
        hidden, doubts = self._hidden(), self.spectra.doubts
        return rule(Clues(combs, self.others, in_current, hidden, meets_shaft, doubts))

    def _in_current(self, fault: Fault, comb: Comb | None) -> float | None:
        current = self.spectra.current
        if current is None or self.mount is None:
            return None
        if comb:
            return current.at(comb.order, tolerance=0.002)
        return current.at(self.mount.bearing.orders.of(fault) * self.speed.ratio, tolerance=0.01)

    def _hidden(self) -> tuple[Fault, float] | None:
        """A fault whose order is among the lines that were set aside, if those are strong."""
        bank = self.spectra.bank
        for fault in FAULTS if self.mount else ():
            assert self.mount is not None
            order = self.mount.bearing.orders.of(fault) * self.speed.ratio
            pattern = Pattern(order * (1 - SLIP / 2), order * (1 + SLIP / 2))
            low, high = np.searchsorted(bank.orders, [pattern.lowest, pattern.highest])
            if self.foreign[low : high + 1].any():
                comb = find_comb(bank, pattern, np.zeros_like(self.foreign))
                if comb and weight(comb) >= BEYOND_DOUBT:
                    return fault, comb.strength
        return None

    def evidence(self, fault: Fault | None, comb: Comb) -> Evidence:
        row, ratio = self.spectra.bank.rows[comb.row], self.speed.ratio
        return Evidence(
            fault=fault,
            component=self.mount.component if self.mount and fault else None,
            order=comb.order / ratio,
            hertz=comb.order * self.spectra.rotation.rpm / 60,
            strength=comb.strength,
            depth=comb.depth,
            is_suspect=weight(comb) >= SUSPECT,
            channel=row.channel,
            band=row.band,
            lines=tuple(line._replace(order=line.order / ratio) for line in comb.lines),
            current_prominence=self._in_current(fault, comb) if fault else None,
        )

    def view(self) -> View:
        """Of the band that the leading family is strongest in; without one, the kurtogram's."""
        comb = next(iter([*self.suspects, *self.others, *self.combs.values()]), None)
        bank, ratio, mount = self.spectra.bank, self.speed.ratio, self.mount
        spectra = bank.spectra
        row = comb.row if comb else int(np.argmax(spectra.kurtosis * np.sqrt(spectra.share)))
        of_channel = np.array([other.channel == bank.rows[row].channel for other in bank.rows])
        lines = np.flatnonzero(spectra.power[row]).max(initial=1) + 1
        cursors = {
            fault: (
                self.combs[fault].order / ratio
                if fault in self.combs
                else bearing.orders.of(fault),
                bearing.sideband_order(fault, bearing.orders),
            )
            for bearing in ([mount.bearing] if mount else [])
            for fault in FAULTS
        }
        return View(
            shown=bank.rows[row],
            rpm=self.spectra.rotation.rpm * ratio,
            component=mount.component if mount else None,
            orders=bank.orders[:lines] / ratio,
            depths=np.sqrt(spectra.power[row, :lines]),
            noise_limit=np.sqrt(CLEAR * spectra.floor[row, :lines]),
            rows=tuple(other for other in bank.rows if other.channel == bank.rows[row].channel),
            kurtosis=spectra.kurtosis[of_channel],
            strength=comb.by_band[of_channel] if comb else np.zeros(of_channel.sum()),
            cursors=cursors,
        )
