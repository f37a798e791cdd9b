"""How a result shows itself: as text in a terminal, as HTML in a notebook, and as plots."""

import html
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from brinell.errors import unknown

if TYPE_CHECKING:
    import plotly.graph_objects

    from brinell.charts import Figure


class Number(NamedTuple):
    """A table's cell that is aligned right, and sorted by its `value`."""

    text: str
    value: float

    def __str__(self) -> str:
        return self.text


def number(value: float | None, style: str = "g") -> Number:
    return Number("", -1.0) if value is None else Number(format(value, style), value)


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Number]]

    @property
    def are_words(self) -> list[bool]:
        """For each column, whether it holds text and not numbers."""
        return [isinstance(cell, str) for cell in (self.rows or [self.header])[0]]

    def lines(self) -> Iterator[str]:
        cells = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        aligners = [str.ljust if is_words else str.rjust for is_words in self.are_words]
        for row in cells:
            columns = zip(aligners, row, widths, strict=True)
            yield "  ".join(align(cell, width) for align, cell, width in columns).rstrip()

    def html(self) -> str:
        sides = ["left" if is_words else "right" for is_words in self.are_words]

        def row(cells: Sequence[object], tag: str) -> str:
            return "".join(
                f'<{tag} style="text-align: {side}">{_escaped(cell)}</{tag}>'
                for side, cell in zip(sides, cells, strict=True)
            )

        body = "".join(f"<tr>{row(cells, 'td')}</tr>" for cells in self.rows)
        return (
            f"<table><thead><tr>{row(self.header, 'th')}</tr></thead><tbody>{body}</tbody></table>"
        )


Blocks = Iterator[str | Table]
Plots = Mapping[str, Callable[[], "Figure"]]


class Shown:
    """A result that `print` and a notebook show in words and tables."""

    def blocks(self) -> Blocks:
        """A heading, then lines and tables."""
        raise NotImplementedError

    def __str__(self) -> str:
        heading, *rest = self.blocks()
        lines = [
            line
            for block in rest
            for line in (block.lines() if isinstance(block, Table) else [printable(block)])
        ]
        return "\n  ".join([printable(heading), *lines])

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self)}

    def _repr_html_(self) -> str:
        heading, *rest = self.blocks()
        parts = (b.html() if isinstance(b, Table) else f"<div>{_escaped(b)}</div>" for b in rest)
        # A notebook would otherwise typeset what stands between two dollar signs.
        plain = 'class="tex2jax_ignore mathjax_ignore"'
        return f"<div {plain}><strong>{_escaped(heading)}</strong>{''.join(parts)}</div>"


class Plotted(Shown):
    def plots(self) -> Plots:
        """What `plot` can draw, by name. The first is the usual one."""
        raise NotImplementedError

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


def _escaped(text: object) -> str:
    return html.escape(printable(text))
