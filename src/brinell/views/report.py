"""Collects diagnoses one by one, keeping only what the page shows of each."""

import heapq
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from brinell.diagnosis import Diagnosis
from brinell.errors import BrinellError
from brinell.machine import PARTS
from brinell.views import diagnosis as words
from brinell.views.pages import render, write_page

# Each recording's plots take about 80 kB. Past this many, only the table and the words are kept.
MOST_PLOTTED = 200


@dataclass
class Section:
    urgency: tuple[int, int, float]
    row: Markup
    text: Markup
    plots: Markup | None


def section_of(diagnosis: Diagnosis, *, number: int = 0) -> Section:
    """`number` tells it from the page's other sections."""
    shown = {"d": diagnosis, "number": number, "parts": PARTS, "words": words}
    figures = {name: draw() for name, draw in diagnosis.plots().items()}
    parts = (render(name, **shown, figures=figures) for name in ("row", "finding", "plots"))
    return Section(diagnosis.urgency, *parts)


@dataclass
class Report:
    sections: list[Section] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    _plotted: list[tuple[tuple[int, int, float], int]] = field(default_factory=list)

    def add(self, outcome: Section | BrinellError) -> None:
        if isinstance(outcome, BrinellError):
            self.failures.append(str(outcome))
            return
        # Of equally urgent ones, the later loses its plots first.
        heapq.heappush(self._plotted, (outcome.urgency, -len(self.sections)))
        self.sections.append(outcome)
        if len(self._plotted) > MOST_PLOTTED:
            self.sections[-heapq.heappop(self._plotted)[1]].plots = None

    def write(self, path: Path) -> None:
        sections = sorted(self.sections, key=lambda section: section.urgency, reverse=True)
        values = {"sections": sections, "failures": self.failures}
        write_page(path, "diagnoses", title="Bearing diagnosis", **values)
