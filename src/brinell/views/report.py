"""Collects diagnoses one by one, keeping only what the page shows of each."""

import heapq
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from brinell.diagnosis import Diagnosis
from brinell.diagnosis.worklist import Worklist
from brinell.errors import BrinellError
from brinell.machine import PARTS
from brinell.views import diagnosis as words
from brinell.views import velocity
from brinell.views import worklist as worklist_words
from brinell.views.pages import render, write_page

# Each recording's plots take about 80 kB. Past this many, only the table and the words are kept.
MOST_PLOTTED = 200


@dataclass
class Section:
    """`number` is its recording's place on the route, and `title` names it when it is closed."""

    number: int
    urgency: tuple[float, ...]
    title: Markup
    row: Markup
    text: Markup
    plots: Markup | None


def section_of(
    diagnosis: Diagnosis, *, number: int = 0, is_headed: bool = True, is_drawn: bool = True
) -> Section:
    """It `is_headed` by its own condition, unless the page has a heading of more weight."""
    shown = {"d": diagnosis, "number": number, "parts": PARTS, "words": words, "velocity": velocity}
    title, row, text = (
        render(name, **shown, is_headed=is_headed) for name in ("title", "row", "finding")
    )
    figures = {name: draw() for name, draw in diagnosis.plots().items()} if is_drawn else {}
    plots = render("plots", **shown, figures=figures) if figures else None
    return Section(number, diagnosis.urgency, title, row, text, plots)


@dataclass
class Report:
    """`sections` are by their number."""

    sections: dict[int, Section] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def add(self, outcome: Section | BrinellError | None) -> None:
        if isinstance(outcome, BrinellError):
            self.failures.append(str(outcome))
        elif outcome:
            self.sections[outcome.number] = outcome

    @property
    def most_urgent(self) -> list[int]:
        """Those that get plots. Of equally urgent ones, the earlier do."""
        return heapq.nlargest(MOST_PLOTTED, self.sections, key=lambda n: self.sections[n].urgency)

    def write(self, path: Path, worklist: Worklist) -> None:
        """Machines are worst first, and so are the points of each."""
        by_number, jobs = self.sections, worklist.jobs
        points = [
            [by_number[v.number] for v in job.visits if v.number in by_number] for job in jobs
        ]
        write_page(
            path,
            "diagnoses",
            title="Work list" if worklist.recordings > 1 else "Machine diagnosis",
            machines=list(zip(jobs, points, strict=True)),
            worklist=worklist,
            failures=self.failures,
            words=worklist_words,
        )
