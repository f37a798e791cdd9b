"""A page of remarks, one sortable table and figures, for runs and comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from brinell.charts import Figure
from brinell.report.rendering import write_page


@dataclass(frozen=True)
class Table:
    """Each cell is its text and, for a number, the value to sort by."""

    header: Sequence[str]
    rows: Sequence[Sequence[tuple[str, float | None]]]


@dataclass(frozen=True)
class Panel:
    title: str
    note: str
    figure: Figure
    height: int = 300


def write_study(
    path: Path, *, title: str, remarks: Sequence[str], table: Table, panels: Sequence[Panel]
) -> None:
    write_page(path, "study", title=title, remarks=remarks, table=table, panels=panels)
