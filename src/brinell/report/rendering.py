"""Fills the templates. Everything in them is escaped unless it is `Markup`."""

from datetime import datetime
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from brinell.files import write_text

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("brinell.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(name: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(f"{name}.html").render(values))


def write_page(path: Path, template: str, *, title: str, **values: Any) -> None:
    write_text(path, page_of(template, title=title, **values))


def page_of(template: str, *, title: str, has_plots: bool = True, **values: object) -> str:
    """One page, with Plotly inside, so that it needs no network."""
    plotly = resources.files("plotly") / "package_data" / "plotly.min.js"
    page = render(
        template,
        title=title,
        plotly=Markup(plotly.read_text(encoding="utf-8") if has_plots else ""),
        version=metadata.version("brinell"),
        made=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        **values,
    )
    # A file name that is not valid text would make the page unwritable.
    return page.encode("utf-8", "replace").decode()
