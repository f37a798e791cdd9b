"""From one bearing's odds to its findings, and to the reason if it cannot be called sound."""

from collections.abc import Iterator

import numpy as np

from brinell.diagnosis.finding import Finding, Severity, bearing_action
from brinell.diagnosis.lines.bearing_search import BearingSearch
from brinell.diagnosis.lines.judgement import JUDGE
from brinell.diagnosis.motor_current import IN_CURRENT
from brinell.diagnosis.thresholds import THRESHOLDS
from brinell.errors import option
from brinell.machine import FAULTS, PARTS, Fault

_RACES: tuple[Fault, ...] = ("inner", "outer")
_ELSEWHERE = "Find the bearing whose orders fit these lines."


def findings_of(search: BearingSearch) -> list[Finding]:
    """The parts that are named; or else those that are suspected."""
    probabilities = _probabilities(search)
    named = _named(search, probabilities)
    # Damage can be plain while its part is not, as when a ball pulses with the cage.
    is_sure = search.odds.sound < THRESHOLDS.hardly_sound or _is_thrust_damaged(search)
    least = THRESHOLDS.suspected_if_plain if is_sure else THRESHOLDS.suspected
    suspects = named or [fault for fault, p in probabilities.items() if p >= least]
    is_plain = bool(named) or is_sure
    findings = []
    for fault in suspects:
        family = search.family_of(
            _likelier_race(search) if _is_either_race(search, fault) else fault
        )
        evidence = search.evidence(fault, family, speed=search.speed_of(family))
        severity: Severity = (
            1 if not is_plain else 3 if evidence.strength >= THRESHOLDS.dominant else 2
        )
        findings.append(
            Finding(
                fault=fault,
                component=search.component,
                shaft=search.mount.shaft if search.mount else None,
                severity=severity,
                confidence=min(probabilities[fault], THRESHOLDS.surest),
                action=_ELSEWHERE if search.is_misplaced(fault) else bearing_action(severity),
                is_confirmed=bool(named),
                judges=(JUDGE,),
                evidence=(evidence,),
            )
        )
    return findings


def _is_either_race(search: BearingSearch, fault: Fault) -> bool:
    """A thrust bearing's races are passed at the same rate, and loaded all round."""
    return fault in _RACES and search.mount is not None and search.mount.bearing.orders.is_thrust


def _likelier_race(search: BearingSearch) -> Fault:
    return max(_RACES, key=lambda race: search.probabilities[race])


def _probabilities(search: BearingSearch) -> dict[Fault, float]:
    found = search.probabilities
    shared = min(sum(found[race] for race in _RACES), 1) / 2
    return {f: shared if _is_either_race(search, f) else p for f, p in found.items()}


def _is_thrust_damaged(search: BearingSearch) -> bool:
    on_either = sum(search.probabilities[race] for race in _RACES)
    return _is_either_race(search, "outer") and on_either >= THRESHOLDS.named


def _named(search: BearingSearch, probabilities: dict[Fault, float]) -> list[Fault]:
    def passes(fault: Fault, least: float) -> bool:
        strength = search.survey.strengths[:, search.family_of(fault)].max()
        needed = THRESHOLDS.named_if_faint if strength < THRESHOLDS.faint else least
        if strength >= THRESHOLDS.dominant and fault == first and fault in _RACES:
            needed = min(needed, THRESHOLDS.named_if_dominant)
            needed = (
                THRESHOLDS.named_if_overwhelming if strength >= THRESHOLDS.overwhelming else needed
            )
        return probabilities[fault] >= needed and not search.is_misplaced(fault)

    first, *others = (fault for fault in probabilities if search.mount or fault in _RACES)
    least = THRESHOLDS.named if search.mount else THRESHOLDS.named_by_pattern
    if not passes(first, THRESHOLDS.named_cage if first == "cage" else least):
        return []
    # Pulsing with the cage comes with damage to any other part.
    also = [fault for fault in others if fault != "cage" and passes(fault, THRESHOLDS.named)]
    return [first, *(f for f in also if search.family_of(f) != search.family_of(first))]


def doubts_of(search: BearingSearch, findings: list[Finding]) -> Iterator[str]:
    """Why a bearing without a named fault is not `normal`, most telling first."""
    parts = " or ".join(PARTS[fault] for fault in FAULTS if fault in {f.fault for f in findings})
    if findings and search.is_misplaced(first := next(iter(search.probabilities))):
        yield (
            f"Lines at {findings[0].evidence[0].order:.2f} times the shaft's speed look like "
            f"damage to {PARTS[first]}, but not of this bearing. Check its number and the others."
        )
    if findings and findings[0].severity > 1:
        yield f"There is damage, perhaps to {parts}. Its place is not sure, so inspect the bearing."
    if search.mount is None:
        yield (
            "Without the bearing's geometry, only a plain fault of a race can be named, and none "
            f"is. Pass {option('bearing')} or {option('orders')}."
        )
    yield from search.survey.spectra.doubts
    if findings:
        yield (
            f"There are signs of damage to {parts}, too weak or too few to be sure. Measure again "
            "in a week or two, for longer and as near to the load zone as you can."
        )
    yield from unexplained_impacts(search)
    yield from _faint_lines_that_count(search)
    if search.odds.sound < THRESHOLDS.sound:
        yield (
            "No fault shows plainly, but the signal is not that of a clearly sound bearing either. "
            "Check the speed and the bearing's number, and measure again for longer."
        )


def unexplained_impacts(search: BearingSearch) -> Iterator[str]:
    survey, speed = search.survey, search.speed_of(None)
    strengths, bank = survey.strengths.max(axis=0), survey.spectra.bank
    for family in search.others[:1]:
        if strengths[family] >= THRESHOLDS.unexplained:
            yield (
                f"There are strong impacts at {survey.orders[family] / speed:.2f} times the "
                "shaft's speed, which match no fault of this bearing. Check the speed and the "
                "bearing's number, then look at gears, other bearings and electrical interference."
            )
    for fault in FAULTS:
        if strengths[search.is_near[fault]].max(initial=0) >= THRESHOLDS.unexplained:
            yield (
                f"There are strong impacts near the order of {PARTS[fault]}, although they may be "
                "the shaft's or another source's. Measure for longer, or with a tachometer."
            )
    if strengths.max() >= THRESHOLDS.with_the_shaft:
        yield (
            "There are strong impacts in step with the shaft. Looseness or a rub makes those, but "
            "so can a fault whose order lies beside a shaft harmonic. Measure for longer."
        )
    if bank.spectra.roughness[bank.levels == 0].max() >= THRESHOLDS.rough:
        yield (
            "The signal is strongly impulsive, and no repeating source accounts for that. A "
            "damaged rolling element or dirt can do so. Inspect the bearing and its lubricant."
        )


def _faint_lines_that_count(search: BearingSearch) -> Iterator[str]:
    if search.mount is None:
        return
    orders, current = search.mount.bearing.orders, search.survey.spectra.current
    near = " and ".join(PARTS[fault] for fault in FAULTS if search.is_near[fault].any())
    if orders.is_geared and near:
        yield (
            f"There are faint lines of {near}. By its orders this bearing lies behind gears, which "
            "pass on little of its damage. Follow it with a trend."
        )
    speed = search.speed_of(None)
    if current is None:
        return
    in_current = [current.family(orders.of(fault) * speed) for fault in FAULTS]
    if max(in_current) > IN_CURRENT:
        part = PARTS[FAULTS[int(np.argmax(in_current))]]
        yield (
            f"The motor current has the sidebands of {part}, but the "
            "vibration shows nothing. Measure vibration at the motor's other bearing."
        )
