"""Diagnosis without training: the steps that an analyst takes, in their order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brinell.alignment import common_span, on_grid, with_speed_decoded
from brinell.arrays import BoolArray
from brinell.bearing import FAULTS, Fault, Orders
from brinell.diagnosis.physics import condition, faults
from brinell.diagnosis.physics.envelope_bank import EnvelopeBank, envelope_bank
from brinell.diagnosis.physics.evidence import HARMONICS, Comb, Pattern, claimed_by, find_comb
from brinell.diagnosis.physics.finding import Evidence, PhysicalFinding, View
from brinell.diagnosis.physics.judgement import (
    BEYOND_DOUBT,
    SUSPECT,
    Clues,
    Judgement,
    judge,
    uncertain,
    weight,
)
from brinell.diagnosis.physics.motor_current import IN_CURRENT, CurrentSpectrum, current_spectrum
from brinell.diagnosis.physics.rotation import Rotation, rotation_of
from brinell.diagnosis.physics.shaft import (
    CLEAR,
    Shaft,
    around,
    find_shaft,
    foreign_lines,
    multiples,
)
from brinell.recording import Channel, Recording, names_of

# Without a geometry, the bands and the order axis are laid out for a bearing of this BPFI.
_USUAL_BPFI = 6.0
_STOPPED_RPM = 1.0
_FEWEST_SAMPLES = 256
_FEWEST_SAMPLES_A_REVOLUTION = 8
_NO_GEOMETRY = (
    "Without the bearing's geometry, no line can be put down to one of its parts. "
    "Pass --bearing or --orders."
)


def vibration_channels(recording: Recording) -> tuple[Channel, ...]:
    channels = recording.of_kind("vibration") or recording.of_kind("sound")
    if not channels:
        raise recording.error(
            f"has no vibration channel, only {names_of(recording.channels)}. Record vibration too."
        )
    return channels


def analyse(recording: Recording, bearings: Sequence[Orders]) -> PhysicalFinding:
    """`bearings` are the orders that the bearing may have; with none, lines are only listed."""
    recording = with_speed_decoded(recording)
    recorded, phases = vibration_channels(recording), recording.of_kind("current")
    for channel in (*recorded, *phases):
        recording.require_finite(channel)
    start, stop = common_span(recording, [*recorded, *recording.of_kind("speed")])
    rotation = rotation_of(recording, start, stop)
    alive = [channel for channel in recorded if not channel.levels.is_flat]
    dead = [condition.dead_sensor(channel) for channel in recorded if channel.levels.is_flat]
    rate = min(channel.rate for channel in alive or recorded)
    obstacle = dead[0] if not alive else _obstacle(rotation, rate, (stop - start) * rate)
    if obstacle:
        return PhysicalFinding(**vars(uncertain(obstacle)), given_rpm=rotation.rpm)
    # By name, so that not even a tie depends on the order of the channels in the file.
    alive.sort(key=lambda channel: channel.name)
    channels = [on_grid(channel, rate=rate, start=start, stop=stop) for channel in alive]
    order = max((max(map(orders.of, FAULTS)) for orders in bearings), default=_USUAL_BPFI)
    bank = envelope_bank(
        channels, rotation, fault_order=order, top_order=1.06 * HARMONICS * order + 2
    )
    doubts = list(condition.doubts(alive, rotation, bank, fault_order=order))
    covering = [
        phase
        for phase in phases
        if not phase.levels.is_flat
        and min(phase.start + phase.duration, stop) - max(phase.start, start) > (stop - start) / 2
    ]
    unused = [
        f"Current {p.name} is flat or recorded at another time."
        for p in phases
        if p not in covering
    ]
    current = current_spectrum(covering, rotation) if covering else None
    return _Analysis(bank, rotation, find_shaft(bank), bearings, current).finding(
        doubts, dead + unused
    )


def _obstacle(rotation: Rotation, rate: float, samples: float) -> str | None:
    if rotation.rpm < _STOPPED_RPM:
        return "The machine is stopped. Record it while it runs."
    if rotation.revolutions < condition.FEWEST_REVOLUTIONS:
        return condition.too_few_revolutions(rotation)
    if samples < max(_FEWEST_SAMPLES, _FEWEST_SAMPLES_A_REVOLUTION * rotation.revolutions):
        return f"The sample rate, {rate:g} Hz, is too low for this speed. Check both."
    return None


@dataclass(frozen=True)
class _Analysis:
    bank: EnvelopeBank
    rotation: Rotation
    shaft: Shaft
    bearings: Sequence[Orders]
    current: CurrentSpectrum | None

    @cached_property
    def foreign(self) -> BoolArray:
        steady_rpm = None if self.rotation.varies else self.rotation.rpm
        foreign = foreign_lines(self.bank, self.shaft, steady_rpm=steady_rpm)
        if self.current:
            # Magnetic forces pulse at twice the supply frequency.
            foreign |= multiples(self.bank, 2 * self.current.supply_order, spread=0.002)
        return foreign

    def finding(self, doubts: list[str], notes: list[str]) -> PhysicalFinding:
        combs = faults.fault_combs(self.bank, self.bearings, self.shaft, self.foreign)
        suspects = [comb for comb in combs.values() if weight(comb) >= SUSPECT]
        others = [] if suspects else faults.strongest_families(self.bank, self._explained(combs))
        judgement = self._judgement(combs, others, doubts)
        shown = next(iter([*suspects, *others, *combs.values()]), None)
        return PhysicalFinding(
            **vars(judgement),
            notes=tuple(note for note in (*doubts, *notes) if note != judgement.reason),
            rpm=self.rotation.rpm * self.shaft.ratio,
            given_rpm=self.rotation.rpm,
            speed_confirmed=self.shaft.is_confirmed,
            order_tracked=self.rotation.varies,
            evidence=tuple(self._evidence(fault, comb) for fault, comb in combs.items()),
            other_orders=tuple(self._evidence(None, comb) for comb in others),
            view=self._view(shown, combs),
        )

    def _explained(self, combs: dict[Fault, Comb]) -> BoolArray:
        claims = [claimed_by(self.bank, comb, spacing=0, sidebands=0) for comb in combs.values()]
        explained: BoolArray = np.logical_or.reduce([self.foreign, *claims])
        return explained

    def _judgement(
        self, combs: dict[Fault, Comb], others: list[Comb], doubts: list[str]
    ) -> Judgement:
        if not self.bearings:
            return uncertain(_NO_GEOMETRY)
        in_current = {f for f in FAULTS if (self._in_current(f, combs.get(f)) or 0) > IN_CURRENT}
        meets_shaft = False
        if cage := combs.get("cage"):
            line = np.array([(self.shaft.ratio - cage.order) * self.bank.lines_per_order])
            meets_shaft = bool(
                around(self.bank.highest, line)[0] > max(CLEAR, cage.lines[0].prominence / 10)
            )
        return judge(Clues(combs, others, in_current, self._hidden(), meets_shaft, doubts))

    def _in_current(self, fault: Fault, comb: Comb | None) -> float | None:
        if self.current is None:
            return None
        if comb:
            return self.current.at(comb.order, tolerance=0.002)
        return self.current.at(self.bearings[0].of(fault) * self.shaft.ratio, tolerance=0.01)

    def _hidden(self) -> tuple[Fault, float] | None:
        """A fault whose order is among the lines that were set aside, if those are strong."""
        for fault in FAULTS:
            order = self.bearings[0].of(fault) * self.shaft.ratio
            pattern = Pattern(order * (1 - faults.SLIP / 2), order * (1 + faults.SLIP / 2))
            low, high = np.searchsorted(self.bank.orders, [pattern.lowest, pattern.highest])
            if self.foreign[low : high + 1].any():
                comb = find_comb(self.bank, pattern, np.zeros_like(self.foreign))
                if comb and weight(comb) >= BEYOND_DOUBT:
                    return fault, comb.strength
        return None

    def _evidence(self, fault: Fault | None, comb: Comb) -> Evidence:
        row, ratio = self.bank.rows[comb.row], self.shaft.ratio
        return Evidence(
            fault=fault,
            order=comb.order / ratio,
            hertz=comb.order * self.rotation.rpm / 60,
            strength=comb.strength,
            depth=comb.depth,
            is_suspect=weight(comb) >= SUSPECT,
            channel=row.channel,
            band=row.band,
            lines=tuple(line._replace(order=line.order / ratio) for line in comb.lines),
            current_prominence=self._in_current(fault, comb) if fault else None,
        )

    def _view(self, comb: Comb | None, combs: dict[Fault, Comb]) -> View:
        """Of the band that `comb` is strongest in; without one, the kurtogram's choice."""
        bank, spectra, ratio = self.bank, self.bank.spectra, self.shaft.ratio
        row = comb.row if comb else int(np.argmax(spectra.kurtosis * np.sqrt(spectra.share)))
        own = np.array([other.channel == bank.rows[row].channel for other in bank.rows])
        lines = np.flatnonzero(spectra.power[row]).max(initial=1) + 1
        cursors = {
            fault: (
                combs[fault].order / ratio if fault in combs else orders.of(fault),
                faults.sideband_order(fault, orders),
            )
            for orders in self.bearings[:1]
            for fault in FAULTS
        }
        return View(
            shown=bank.rows[row],
            orders=bank.orders[:lines] / ratio,
            depths=np.sqrt(spectra.power[row, :lines]),
            noise_limit=np.sqrt(CLEAR * spectra.floor[row, :lines]),
            rows=tuple(other for other, is_own in zip(bank.rows, own, strict=True) if is_own),
            kurtosis=spectra.kurtosis[own],
            strength=comb.by_band[own] if comb else np.zeros(own.sum()),
            cursors=cursors,
        )
