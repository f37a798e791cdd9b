"""Lets a result show itself. The showing is done by `views`, which is imported only then."""

import importlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from brinell.errors import unknown

if TYPE_CHECKING:
    import plotly.graph_objects


class Shown:
    """A result that `print` and a notebook show in words and tables.

    `view` names the module of `views` whose `blocks(result)` gives those.
    """

    view: ClassVar[str]

    def __str__(self) -> str:
        return str(_view("tables").as_lines(_view(self.view).blocks(self)))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self)}

    def _repr_html_(self) -> str:
        return str(_view("tables").as_html(_view(self.view).blocks(self)))


class Plotted(Shown):
    """A result whose view also has `plots(result)`."""

    def plots(self) -> Mapping[str, Callable[[], dict[str, Any]]]:
        """What `plot` can draw, by name. The first is the usual one."""
        return dict(_view(self.view).plots(self))

    def plot(self, name: str | None = None) -> "plotly.graph_objects.Figure":
        """The usual plot, or another one of `plots()`, as a Plotly figure."""
        import plotly.graph_objects

        plots = self.plots()
        name = next(iter(plots), "") if name is None else name
        if name not in plots:
            raise unknown("plot", name, plots)
        return plotly.graph_objects.Figure(plots[name]())


def printable(text: object) -> str:
    """Control characters in a user's names could move the cursor or recolour the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def _view(name: str) -> Any:
    return importlib.import_module(f"brinell.views.{name}")
