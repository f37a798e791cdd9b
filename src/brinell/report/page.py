"""Collects diagnoses one by one, keeping only what the page shows of each."""

from dataclasses import dataclass, field
from datetime import datetime
from importlib import metadata, resources
from pathlib import Path

import jinja2
from markupsafe import Markup

from brinell.diagnosis import Diagnosis
from brinell.diagnosis.physics.judgement import NORMAL, PARTS, UNCERTAIN
from brinell.errors import BrinellError
from brinell.files import write_text

# Each recording's plots take about 80 kB. Past this many, only the table and the words are kept.
MOST_PLOTTED = 200
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("brinell.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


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
        row, text = (_render(name, **shown, urgency=urgency) for name in ("row", "finding"))
        plots = _render("plots", **shown, figures=outcome.figures()) if has_room else None
        self.sections.append(_Section(urgency, row, text, plots))

    def write(self, path: Path) -> None:
        plotly = resources.files("plotly") / "package_data" / "plotly.min.js"
        page = _render(
            "page",
            sections=sorted(self.sections, key=lambda section: section.urgency, reverse=True),
            failures=self.failures,
            plotly=Markup(plotly.read_text(encoding="utf-8")),
            version=metadata.version("brinell"),
            made=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        )
        # A file name that is not valid text would make the page unwritable.
        write_text(path, page.encode("utf-8", "replace").decode())


def _state(diagnosis: Diagnosis) -> str:
    if diagnosis.verdict == UNCERTAIN or diagnosis.disagreement:
        return "uncertain"
    return "normal" if diagnosis.states == {NORMAL} else "fault"


def _render(name: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(f"{name}.html").render(values))
