"""One bearing's families of lines, with the odds that each is damage and the evidence for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brinell._support.arrays import BoolArray, FloatArray
from brinell.diagnosis.analysis import HARMONICS
from brinell.diagnosis.envelope_bank import CLEAR
from brinell.diagnosis.evidence import Evidence, Line, View
from brinell.diagnosis.lines.features import features_of
from brinell.diagnosis.lines.network import Odds, odds_of
from brinell.diagnosis.lines.survey import Survey
from brinell.diagnosis.peaks import around, peak_lines
from brinell.diagnosis.significance import significance
from brinell.diagnosis.thresholds import THRESHOLDS
from brinell.machine import FAULTS, Fault, Mount

# Noise reaches this prominence at one line in 3,000.
_LISTED = 8.0
_MOST_OTHERS = 5
_NEAR, _MOST_SLIP = 0.03, 0.06
# With the speed proven, a part's lines lie this near to their order.
_CLOSE = 0.015


@dataclass(frozen=True)
class BearingSearch:
    """`mount` is None where no bearing is known, so that only the pattern can tell."""

    survey: Survey
    mount: Mount | None
    component: str

    @cached_property
    def odds(self) -> Odds:
        return odds_of(features_of(self.survey))

    @cached_property
    def by_fault(self) -> dict[Fault, FloatArray]:
        """For each part, the probability that each family is its damage."""
        fixed, turning, ball, cage = self.odds.parts.T
        is_sheave = self.mount is not None and self.mount.bearing.rotating == "outer"
        inner, outer = (fixed, turning) if is_sheave else (turning, fixed)
        return {"inner": inner, "outer": outer, "ball": ball, "cage": cage}

    @cached_property
    def probabilities(self) -> dict[Fault, float]:
        """Of damage to each part, likeliest first."""
        best = {fault: float(odds.max()) for fault, odds in self.by_fault.items()}
        return dict(sorted(best.items(), key=lambda item: -item[1]))

    def family_of(self, fault: Fault) -> int:
        return int(self.by_fault[fault].argmax())

    def speed_of(self, family: int | None) -> float:
        """The true speed over the given one: by the shaft's own lines, or by clear sidebands."""
        survey = self.survey
        if survey.shaft.is_confirmed:
            return survey.shaft.ratio
        if family is None or survey.spectra.rotation.is_measured:
            return 1.0
        speed = float(survey.speeds[family])
        sidebands = survey.families.lines[family] + np.array([-1, 1]) * speed * survey.per_order
        return speed if around(survey.families.heights[family], sidebands).min() > 2 else 1.0

    @cached_property
    def at_faults(self) -> dict[Fault, int]:
        """The family that stands for each part, if it is suspect or is clear and near its order."""
        return {
            fault: family
            for fault, probability in self.probabilities.items()
            for family in [self.family_of(fault)]
            if probability >= THRESHOLDS.suspected or self.is_near[fault][family]
        }

    @cached_property
    def is_near(self) -> dict[Fault, BoolArray]:
        """For each part, which families are clear and near its order."""
        orders = self.survey.orders[:, None] / self.speed_of(None)
        variants = self.mount.bearing.variants if self.mount else ()
        return {
            fault: self._is_clear
            & (np.abs(orders / [v.of(fault) for v in variants] - 1) < _NEAR).any(axis=1)
            for fault in FAULTS
        }

    def heights(self, speed: float) -> dict[Fault, float]:
        """Each part's mean over four harmonics, at the slip where that is highest."""
        if self.mount is None:
            return {}
        survey, reach = self.survey, _CLOSE if self.survey.shaft.is_confirmed else _NEAR
        orders = np.array([self.mount.bearing.orders.of(fault) for fault in FAULTS])
        slips = 1 + np.arange(-reach, 1.01 * reach, _CLOSE / 12)
        lines = np.multiply.outer(np.outer(orders, slips), [1, 2, 3, 4]) * speed * survey.per_order
        best = around(survey.heights.highest, lines).mean(axis=-1).max(axis=-1)
        return dict(zip(FAULTS, best.tolist(), strict=True))

    def is_misplaced(self, fault: Fault) -> bool:
        """Whether a race's family is further off than slip allows, at the given and true speed."""
        shaft = self.survey.shaft
        if self.mount is None or fault in ("ball", "cage") or not shaft.is_confirmed:
            return False
        expected = np.outer([1, shaft.ratio], [v.of(fault) for v in self.mount.bearing.variants])
        errors = self.survey.orders[self.family_of(fault)] / expected - 1
        return bool(np.abs(errors).min() > _MOST_SLIP)

    @cached_property
    def _is_clear(self) -> BoolArray:
        families, heights = self.survey.families, self.survey.heights
        prominence = around(heights.prominence[families.rows], families.lines)
        return significance(prominence, heights.bank.averages) > CLEAR

    @cached_property
    def others(self) -> list[int]:
        """The strongest families that are no part's, and no harmonic or sideband of another."""
        survey = self.survey
        lines = survey.families.lines.tolist()
        explained = [
            self.speed_of(None) * survey.per_order,
            *(lines[f] for f in self.at_faults.values()),
        ]
        for fault, family in self.at_faults.items():
            if self.probabilities[fault] >= THRESHOLDS.suspected:
                step = self._spacing(fault, family) * survey.per_order
                explained += [
                    lines[family] + n * step
                    for n in (-2, -1, 1, 2)
                    if lines[family] > -n * step + 3
                ]
        others = []
        for family in np.argsort(-survey.strengths.max(axis=0)).tolist():
            if self._is_clear[family] and not any(
                _is_harmonic(lines[family], of) for of in explained
            ):
                others.append(family)
                explained.append(lines[family])
        return others[:_MOST_OTHERS]

    def _spacing(self, fault: Fault | None, family: int) -> float:
        """The order of its sidebands. Those of the shaft may stand beside any family."""
        return float((self.survey.cages if fault == "ball" else self.survey.speeds)[family])

    def evidence(self, fault: Fault | None, family: int, *, speed: float) -> Evidence:
        """Each line stands where its peak was measured."""
        survey, bank = self.survey, self.survey.spectra.bank
        row, first = int(survey.families.rows[family]), float(survey.families.lines[family])
        steps = (
            (0, -1, 1, -2, 2)
            if fault not in (None, "cage")
            and first > 2.2 * self._spacing(fault, family) * survey.per_order
            else (0,)
        )
        places = [(harmonic, step) for step in steps for harmonic in range(1, HARMONICS + 1)]
        expected = np.array(places) @ [first, self._spacing(fault, family) * survey.per_order]
        peaks = peak_lines(bank.spectra.power[row], expected)
        prominence = significance(around(survey.heights.prominence[row], peaks), bank.averages)
        hertz = peaks / survey.per_order * survey.spectra.rotation.rpm / 60
        lines: list[Line] = []
        for index, place in enumerate(places):
            is_there = prominence[index] > _LISTED and abs(peaks[index] - expected[index]) < 1.2
            order = float(peaks[index] / survey.per_order / speed)
            if is_there and all(abs(line.order - order) * survey.per_order > 0.5 for line in lines):
                lines.append(Line(*place, order, float(hertz[index]), float(prominence[index])))
        is_first_seen = bool(lines) and lines[0][:2] == (1, 0)
        order = lines[0].order if is_first_seen else first / survey.per_order / speed
        current = survey.spectra.current
        return Evidence(
            fault=fault,
            component=self.component if fault else None,
            probability=float(self.by_fault[fault][family]) if fault else None,
            order=order,
            hertz=order * speed * survey.spectra.rotation.rpm / 60,
            strength=float(survey.strengths[:, family].max()),
            depth=float(survey.total_depths[row, family]),
            channel=bank.rows[row].channel,
            band=bank.rows[row].band,
            lines=tuple(lines),
            current_prominence=current.at(order * speed, tolerance=0.002)
            if current and fault
            else None,
        )

    def view(self, family: int | None, evidence: Sequence[Evidence], *, speed: float) -> View:
        """Of the band that this family is clearest in; without one, the kurtogram's choice."""
        survey, bank = self.survey, self.survey.spectra.bank
        spectra = bank.spectra
        by_kurtosis = np.argmax(spectra.kurtosis * np.sqrt(spectra.share) * (spectra.share > 1e-3))
        row = int(by_kurtosis if family is None else survey.families.rows[family])
        of_channel = np.array([other.channel == bank.rows[row].channel for other in bank.rows])
        lines = np.flatnonzero(spectra.power[row]).max(initial=1) + 1
        strengths = np.zeros(len(bank.rows)) if family is None else survey.strengths[:, family]
        return View(
            shown=bank.rows[row],
            rpm=survey.spectra.rotation.rpm * speed,
            component=self.component,
            orders=bank.orders[:lines] / speed,
            depths=np.sqrt(spectra.power[row, :lines]),
            noise_limit=np.sqrt(_clear_prominence(bank.averages) * spectra.floor[row, :lines]),
            rows=tuple(other for other in bank.rows if other.channel == bank.rows[row].channel),
            kurtosis=spectra.kurtosis[of_channel],
            strength=strengths[of_channel],
            cursors=self._cursors(evidence, speed),
        )

    def _cursors(
        self, evidence: Sequence[Evidence], speed: float
    ) -> dict[Fault, tuple[float, float | None]]:
        """At the measured order where a part has a family, and else at the calculated one."""
        cursors: dict[Fault, tuple[float, float | None]] = {
            fault: (self.mount.bearing.orders.of(fault), None) for fault in FAULTS if self.mount
        }
        for (fault, family), item in zip(self.at_faults.items(), evidence, strict=True):
            # A damaged ball may show only at its spin or with the cage, away from its cursor.
            if fault != "ball" or not self.mount or item.order > 0.75 * cursors[fault][0]:
                spacing = self._spacing(fault, family) / speed
                cursors[fault] = (item.order, spacing if item.sidebands else None)
        return cursors


def _is_harmonic(line: float, first: float) -> bool:
    multiple = max(round(line / first), 1)
    return abs(line - multiple * first) < 1 + 0.1 * multiple


def _clear_prominence(averages: float) -> float:
    trials = np.linspace(1, CLEAR, 200)
    return float(np.interp(CLEAR, significance(trials, averages), trials))
