"""Lines and tables, as text for a terminal, as HTML for a notebook, or as CSV."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from brinell._support.shown import printable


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


# A heading, then lines and tables.
Blocks = Iterator[str | Table]


def as_lines(blocks: Blocks) -> str:
    """A heading, with the lines and tables indented below it."""
    heading, *rest = blocks
    lines = [
        line
        for block in rest
        for line in (block.lines() if isinstance(block, Table) else [printable(block)])
    ]
    return "\n  ".join([printable(heading), *lines])


def as_html(blocks: Blocks) -> str:
    heading, *rest = blocks
    parts = (b.html() if isinstance(b, Table) else f"<div>{_escaped(b)}</div>" for b in rest)
    # A notebook would otherwise typeset what stands between two dollar signs.
    plain = 'class="tex2jax_ignore mathjax_ignore"'
    return f"<div {plain}><strong>{_escaped(heading)}</strong>{''.join(parts)}</div>"


def _escaped(text: object) -> str:
    return html.escape(printable(text))
