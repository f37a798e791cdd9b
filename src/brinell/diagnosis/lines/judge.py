"""Searches each of a machine's bearings, and gathers their findings into one judgement."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brinell.diagnosis.analysis import Analysis, ShaftSpectra
from brinell.diagnosis.evidence import Evidence, MachineLine
from brinell.diagnosis.finding import Finding, worst_first
from brinell.diagnosis.lines.attribution import is_echo, without_echoes
from brinell.diagnosis.lines.bearing_search import BearingSearch
from brinell.diagnosis.lines.heights import Heights
from brinell.diagnosis.lines.judgement import LineJudgement
from brinell.diagnosis.lines.known import KnownFamily, known_families
from brinell.diagnosis.lines.ruling import doubts_of, findings_of, unexplained_impacts
from brinell.diagnosis.lines.shaft import ShaftLines, shaft_lines
from brinell.diagnosis.lines.survey import Survey
from brinell.diagnosis.speed.result import NAMEPLATE_ERROR, Speed
from brinell.diagnosis.thresholds import THRESHOLDS
from brinell.machine import Machine, Mount

_BELT_SLIP = 0.02


@dataclass(frozen=True)
class _Ruling:
    """Of one bearing. `known` are the machine's own families in its shaft's spectra."""

    search: BearingSearch
    known: list[KnownFamily]
    findings: list[Finding]

    @property
    def is_named(self) -> bool:
        return any(finding.is_confirmed for finding in self.findings)

    @cached_property
    def leading_family(self) -> int | None:
        search = self.search
        return next(iter([*search.at_faults.values(), *search.others]), None)

    @cached_property
    def speed(self) -> float:
        return self.search.speed_of(self.leading_family if self.is_named else None)

    @cached_property
    def evidence(self) -> list[Evidence]:
        found = self.search.at_faults.items()
        return [self.search.evidence(fault, family, speed=self.speed) for fault, family in found]


def judge_lines(analysis: Analysis) -> LineJudgement:
    machine, rotation = analysis.machine, analysis.rotation
    mounts: Sequence[Mount | None] = machine.mounts or [None]
    obstacles = [analysis.obstacle(_ratio_of(mount)) for mount in mounts]
    if all(obstacles):
        return LineJudgement(reason=obstacles[0], given_rpm=analysis.speed.rpm)
    visible = [mount for mount, obstacle in zip(mounts, obstacles, strict=True) if not obstacle]
    shafts = _shafts(analysis, dict.fromkeys(map(_ratio_of, visible)))
    rulings = [_ruling(machine, mount, *shafts[_ratio_of(mount)]) for mount in visible]
    rulings.sort(key=lambda r: (r.is_named, max(r.search.probabilities.values())), reverse=True)
    findings = without_echoes([f for ruling in rulings for f in ruling.findings], machine)
    named, first = [finding for finding in findings if finding.is_confirmed], rulings[0]
    unseen = [
        f"Of {m.component}: {why}" for m, why in zip(mounts, obstacles, strict=True) if m and why
    ]
    reason = None if named else next(_reasons(rulings, findings, unseen), None)
    sound = min(THRESHOLDS.surest, *(ruling.search.odds.sound for ruling in rulings))
    # The speed is best known from a shaft whose own lines show.
    clearest = max(rulings, key=lambda ruling: ruling.search.survey.shaft.proof)
    rpm = (
        clearest.search.survey.spectra.rotation.rpm
        * clearest.speed
        / _ratio_of(clearest.search.mount)
    )
    notes = [
        *(d for r in rulings for d in r.search.survey.spectra.doubts),
        *analysis.notes,
        *unseen,
    ]
    if not (named or machine.mounts):
        # The reason is then the missing geometry, which a reference can make up for.
        notes += itertools.islice(unexplained_impacts(first.search), 1)
    notes += _remarks(machine, analysis.speed, rpm)
    return LineJudgement(
        findings=worst_first(findings),
        confidence=0.0 if reason else min((f.confidence for f in named), default=sound),
        reason=reason,
        sound=sound,
        probabilities={
            f: max(r.search.probabilities[f] for r in rulings) for f in first.search.probabilities
        },
        heights=first.search.heights(first.speed),
        notes=tuple(note for note in dict.fromkeys(notes) if note != reason),
        rpm=rpm,
        given_rpm=rotation.rpm,
        speed_confirmed=clearest.search.survey.shaft.is_confirmed or clearest.speed != 1,
        order_tracked=rotation.varies,
        evidence=tuple(
            item
            for ruling in rulings
            for item in ruling.evidence
            if not any(is_echo(item, finding.evidence[0]) for finding in named)
        ),
        other_orders=tuple(
            first.search.evidence(None, f, speed=first.speed) for f in first.search.others
        ),
        machine_lines=tuple(_machine_lines(machine, first, rpm)),
        view=first.search.view(first.leading_family, first.evidence, speed=first.speed),
    )


def _ratio_of(mount: Mount | None) -> float:
    return mount.ratio if mount else 1.0


def _shafts(
    analysis: Analysis, ratios: Iterable[float]
) -> dict[float, tuple[ShaftSpectra, ShaftLines]]:
    """A shaft whose own lines prove its speed proves that of the others too."""
    shafts = {r: (analysis.spectra(r), shaft_lines(analysis.spectra(r).bank)) for r in ratios}
    proof = max((lines for _, lines in shafts.values()), key=lambda lines: lines.proof)
    for ratio, (spectra, lines) in shafts.items():
        if proof.is_confirmed and lines is not proof:
            corrected = spectra.at_true_speed(proof.ratio)
            shafts[ratio] = corrected, shaft_lines(corrected.bank, reach=_BELT_SLIP)
    return shafts


def _ruling(
    machine: Machine, mount: Mount | None, spectra: ShaftSpectra, shaft: ShaftLines
) -> _Ruling:
    known = known_families(spectra, shaft, machine, _ratio_of(mount))
    component = mount.component if mount else f"a bearing on the {machine.known_lines[0].name}"

    def searched(masked: list[KnownFamily]) -> BearingSearch:
        lines = np.logical_or.reduce([family.lines for family in masked]) if masked else None
        survey = Survey(
            spectra, Heights(spectra.bank, lines), shaft, mount.bearing if mount else None
        )
        return BearingSearch(survey, mount, component)

    search = searched(known)
    findings = findings_of(search)
    if known and not findings:
        # The machine's own lines are no evidence, but they may cover a fault's.
        covered = (f for f in findings_of(searched([])) if f.is_confirmed)
        action = "Its lines fall on the machine's own. Measure for longer, or with a tachometer."
        findings = [replace(f, is_confirmed=False, severity=1, action=action) for f in covered]
    return _Ruling(search, known, findings)


def _reasons(
    rulings: Sequence[_Ruling], findings: Sequence[Finding], unseen: Sequence[str]
) -> Iterator[str]:
    plain = [finding for finding in findings if finding.severity > 1]
    if len({finding.component for finding in plain}) > 1:
        places = " or ".join(f"{finding.fault} in {finding.component}" for finding in plain)
        yield f"There is damage, but its lines fit {places} alike. Inspect them."
    for ruling in rulings:
        yield from doubts_of(ruling.search, ruling.findings)
    yield from unseen


def _machine_lines(machine: Machine, ruling: _Ruling, rpm: float) -> Iterator[MachineLine]:
    """Where they were measured, or else where they should lie."""
    shaft_hertz = ruling.search.survey.spectra.rotation.rpm / 60
    measured = {family.line.name: family.order * shaft_hertz for family in ruling.known}
    for line in machine.known_lines:
        yield MachineLine(line.name, measured.get(line.name, line.order * rpm / 60))


def _remarks(machine: Machine, speed: Speed, rpm: float) -> Iterator[str]:
    given_rpm = speed.rotation.rpm
    if speed.source == "given" and abs(rpm / given_rpm - 1) > 1.5 * NAMEPLATE_ERROR:
        yield f"The shaft seems to turn at {rpm:.0f} rpm, not {given_rpm:.0f}. Check the speed."
    for bearing in (mount.bearing for mount in machine.mounts if mount.bearing.is_estimated):
        counts = [round(orders.bpfo + orders.bpfi) for orders in bearing.variants]
        yield (
            f"The geometry of {bearing.name} is estimated from its outer size, with {min(counts)} "
            f"to {max(counts)} rolling elements. Its maker's orders would make the verdict surer."
        )
