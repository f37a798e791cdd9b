"""Searches each of a machine's bearings, and settles which of them a family of lines is from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from brinell.diagnosis.analysis import Analysis
from brinell.diagnosis.evidence import MachineLine
from brinell.diagnosis.finding import Finding, Severity, bearing_action, worst_first
from brinell.diagnosis.lines.bearing_search import BearingSearch
from brinell.diagnosis.lines.judgement import JUDGE, LineJudgement
from brinell.diagnosis.lines.rules import BEYOND_DOUBT, DOMINANT, weight
from brinell.diagnosis.speed import find_speed
from brinell.errors import option
from brinell.machine import Fault

_SAME_LINE = 0.003


def judge_lines(analysis: Analysis) -> LineJudgement:
    machine, rotation = analysis.machine, analysis.rotation
    ratios = list(dict.fromkeys(mount.ratio for mount in machine.mounts)) or [1.0]
    obstacles = {ratio: analysis.obstacle(ratio) for ratio in ratios}
    if all(obstacles.values()):
        return LineJudgement(reason=obstacles[ratios[0]], given_rpm=rotation.rpm)
    speeds = [find_speed(analysis.spectra(r).bank) for r in ratios if not obstacles[r]]
    speed = next((speed for speed in speeds if speed.is_confirmed), speeds[0])
    searches = [
        BearingSearch(analysis.spectra(mount.ratio if mount else 1.0), speed, machine, mount)
        for mount in machine.mounts or [None]
        if not obstacles[mount.ratio if mount else 1.0]
    ]
    searches.sort(key=lambda search: -max(map(weight, search.combs.values()), default=0))
    findings = _without_echoes([finding for s in searches for finding in _findings(s)])
    reasons = [search.ruling.reason for search in searches] if machine.mounts else [_no_bearing()]
    reasons += [
        f"Of {m.component}: {obstacles[m.ratio]}" for m in machine.mounts if obstacles[m.ratio]
    ]
    named = [finding for finding in findings if finding.is_confirmed]
    reason = None if named else next(filter(None, reasons), None)
    if not named and any(finding.severity > 1 for finding in findings):
        reason = reason or _either(findings)
    confidences = [f.confidence for f in named] or [s.ruling.confidence for s in searches]
    doubts = (doubt for search in searches for doubt in search.spectra.doubts)
    rpm, first = rotation.rpm * speed.ratio, searches[0]
    return LineJudgement(
        findings=worst_first(findings),
        confidence=0.0 if reason else min(confidences),
        reason=reason,
        notes=tuple(note for note in dict.fromkeys([*doubts, *analysis.notes]) if note != reason),
        rpm=rpm,
        given_rpm=rotation.rpm,
        speed_confirmed=speed.is_confirmed,
        order_tracked=rotation.varies,
        evidence=tuple(
            s.evidence(fault, comb) for s in searches for fault, comb in s.combs.items()
        ),
        other_orders=tuple(first.evidence(None, comb) for comb in first.others),
        machine_lines=tuple(MachineLine(k.name, k.order * rpm / 60) for k in machine.known_lines),
        view=first.view(),
    )


def _no_bearing() -> str:
    return (
        "Without the bearing's geometry, no line can be put down to one of its parts. "
        f"Pass {option('bearing')} or {option('orders')}."
    )


def _either(findings: Sequence[Finding]) -> str:
    places = " or ".join(f"{f.fault} in {f.component}" for f in findings if f.severity > 1)
    return f"There is damage, but its lines fit {places} alike. Inspect them."


def _findings(search: BearingSearch) -> Iterator[Finding]:
    if (mount := search.mount) is None:
        return
    ruling = search.ruling
    for fault in ruling.faults or ruling.suspects:
        comb = search.combs[fault]
        is_plain = bool(ruling.faults) or weight(comb) >= BEYOND_DOUBT
        severity: Severity = 1 if not is_plain else 3 if comb.strength >= DOMINANT else 2
        # A thrust bearing's races are passed at the same rate.
        is_either_race = mount.bearing.orders.is_thrust and fault in ("inner", "outer")
        names: tuple[Fault, ...] = ("inner", "outer") if is_either_race else (fault,)
        for name in names:
            yield Finding(
                fault=name,
                component=mount.component,
                shaft=mount.shaft,
                severity=severity,
                confidence=ruling.confidence / len(names) if ruling.faults else 0.0,
                action=bearing_action(severity),
                is_confirmed=bool(ruling.faults) and not is_either_race,
                judges=(JUDGE,),
                evidence=(search.evidence(fault, comb),),
            )


def _without_echoes(findings: Sequence[Finding]) -> list[Finding]:
    """One family of lines may fit two bearings. It is that one's which explains more of them."""

    def shares_lines(finding: Finding, other: Finding) -> bool:
        mine, theirs = finding.evidence[0], other.evidence[0]
        lines = (line.order / theirs.order * theirs.hertz for line in theirs.lines)
        is_there = any(abs(hertz / mine.hertz - 1) < _SAME_LINE for hertz in lines)
        return is_there and finding.component != other.component

    kept = []
    for finding in findings:
        rivals = [len(f.evidence[0].lines) for f in findings if shares_lines(finding, f)]
        count = len(finding.evidence[0].lines)
        if count >= max(rivals, default=0):
            kept.append(replace(finding, is_confirmed=False) if count in rivals else finding)
    return kept
