"""Collects diagnoses one by one, keeping only what the page shows of each."""

from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from brinell.bearing import NORMAL, state_of
from brinell.diagnosis import Diagnosis
from brinell.diagnosis.physics.judgement import PARTS, UNCERTAIN
from brinell.errors import BrinellError
from brinell.report.rendering import render, write_page

# Each recording's plots take about 80 kB. Past this many, only the table and the words are kept.
MOST_PLOTTED = 200


@dataclass
class _Section:
    urgency: tuple[int, float]
    row: Markup
    text: Markup
    plots: Markup | None


@dataclass
class Report:
    sections: list[_Section] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add(self, outcome: Diagnosis | BrinellError) -> None:
        if isinstance(outcome, BrinellError):
            self.failures.append(str(outcome))
            return
        state = _state(outcome)
        urgency = (("normal", "uncertain", "fault").index(state), outcome.confidence)
        shown = {"d": outcome, "state": state, "number": len(self.sections), "parts": PARTS}
        plotted = [section for section in self.sections if section.plots]
        has_room = len(plotted) < MOST_PLOTTED
        if not has_room and (least := min(plotted, key=lambda s: s.urgency)).urgency < urgency:
            least.plots, has_room = None, True
        row, text = (render(name, **shown, urgency=urgency) for name in ("row", "finding"))
        plots = render("plots", **shown, figures=outcome.figures()) if has_room else None
        self.sections.append(_Section(urgency, row, text, plots))

    def write(self, path: Path) -> None:
        sections = sorted(self.sections, key=lambda section: section.urgency, reverse=True)
        values = {"sections": sections, "failures": self.failures}
        write_page(path, "diagnoses", title="Bearing diagnosis", **values)


def _state(diagnosis: Diagnosis) -> str:
    if diagnosis.verdict == UNCERTAIN or diagnosis.disagreement:
        return "uncertain"
    return "normal" if state_of(diagnosis.verdict) == NORMAL else "fault"
