"""Makes one verdict of several judges' findings."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from brinell.diagnosis.finding import Finding, Judgement, joined_faults, worst_first
from brinell.diagnosis.speed import Speed
from brinell.machine import FAULTS

_ALL = "the judges"


def combine(
    judgements: Sequence[Judgement], *, doubts: Sequence[str] = (), faults: Sequence[Finding] = ()
) -> Judgement:
    """A fault stands unless a judge contradicts it. `normal` needs every judge, and no doubt.

    `doubts` say why the signal might hide a fault, and `faults` are those of its sensors.
    """
    findings = worst_first([*_merged([f for j in judgements for f in j.findings]), *faults])
    if dispute := disagreement(judgements):
        disputed = tuple(replace(finding, is_confirmed=False) for finding in findings)
        return Judgement(judge=_ALL, findings=disputed, reason=dispute)
    together = Judgement(judge=_ALL, findings=findings)
    if together.named:
        verdict = joined_faults(together.named)
        labels = (j.label for j in judgements if j.label and joined_faults(j.named) == verdict)
        label = next(labels, None)
        return replace(together, confidence=min(f.confidence for f in together.named), label=label)
    if reason := next(filter(None, [*(j.reason for j in judgements), *doubts]), None):
        return replace(together, reason=reason)
    label = next((judgement.label for judgement in judgements if judgement.label), None)
    return replace(together, confidence=min(j.confidence for j in judgements), label=label)


def at_speed[Judged: Judgement | None](judgement: Judged, speed: Speed) -> Judged:
    """A judgement is no surer than the speed that it rests on."""
    if judgement is None or (speed.doubt is None and speed.probability == 1):
        return judgement
    is_likely = speed.is_likely
    findings = tuple(
        replace(
            finding,
            confidence=min(finding.confidence, speed.probability),
            is_confirmed=finding.is_confirmed and is_likely,
        )
        for finding in judgement.findings
    )
    if speed.doubt is None or (judgement.named and is_likely):
        confidence = min(judgement.confidence, speed.probability)
        return replace(judgement, findings=findings, confidence=confidence)
    # A reason of its own comes first only where the judge could not look at all.
    reason = speed.doubt if speed.is_known else judgement.reason or speed.doubt
    return replace(judgement, findings=findings, confidence=0.0, reason=reason, label=None)


def beside_noise(judgement: Judgement, of_machine: Sequence[Finding]) -> Judgement:
    """A bearing that may be rough is not `normal`, although it has no fault's lines."""
    is_rough = any("roughness" in (finding.fault, *finding.rivals) for finding in of_machine)
    if not is_rough or judgement.reason or judgement.named:
        return judgement
    reason = (
        "No fault repeats, but there is loud noise, which may be a bearing's or could hide one."
    )
    return replace(judgement, confidence=0.0, reason=reason, label=None)


def disagreement(judgements: Sequence[Judgement]) -> str | None:
    """In words, if one judge contradicts another."""
    for first, second in itertools.combinations(judgements, 2):
        if _contradicts(first, second) or _contradicts(second, first):
            same_fault = joined_faults(_claims(first)) == joined_faults(_claims(second))
            says = (f"{j.judge} says {_spoken(j, with_place=same_fault)}" for j in (first, second))
            return f"The judges disagree: {', and '.join(says)}. Inspect the bearing."
    return None


def _claims(judgement: Judgement) -> list[Finding]:
    """What it holds to be damaged. Plain damage counts even if its part is in doubt."""
    return list(judgement.named) or [f for f in judgement.findings if f.severity > 1]


def _contradicts(judgement: Judgement, other: Judgement) -> bool:
    if not (judgement.is_understood and other.is_understood and other.named):
        return False
    if not (claims := _claims(judgement)):
        return judgement.reason is None and not other.sees_beyond_lines
    parts, other_parts = ([f for f in side if f.fault in FAULTS] for side in (claims, other.named))
    shares_one = any(part.is_same_as(theirs) for part in parts for theirs in other_parts)
    return bool(parts and other_parts) and not shares_one


def _spoken(judgement: Judgement, *, with_place: bool) -> str:
    claims = _claims(judgement)
    what = judgement.verdict if judgement.reason is None else joined_faults(claims)
    what = what if judgement.reason is None else what.replace("+", " or ")
    return f"{what} in {claims[0].component}" if with_place else what


def _merged(findings: Sequence[Finding]) -> list[Finding]:
    """One finding for what several judges found, in the words of the one with the evidence."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: not finding.evidence):
        twins = [i for i, kept in enumerate(merged) if kept.is_same_as(finding)]
        if not twins:
            merged.append(finding)
            continue
        kept = merged[twins[0]]
        worse = max(kept, finding, key=lambda one: one.severity)
        merged[twins[0]] = replace(
            kept,
            severity=worse.severity,
            action=worse.action,
            confidence=max(kept.confidence, finding.confidence),
            is_confirmed=kept.is_confirmed or finding.is_confirmed,
            judges=tuple(dict.fromkeys([*kept.judges, *finding.judges])),
        )
    return merged
