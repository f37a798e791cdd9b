"""A page of remarks, one sortable table and figures, for runs and comparisons."""

from collections.abc import Sequence
from pathlib import Path

from brinell.charts import Panel
from brinell.display import Table
from brinell.report.rendering import write_page


def write_study(
    path: Path, *, title: str, remarks: Sequence[str], table: Table, panels: Sequence[Panel]
) -> None:
    write_page(path, "study", title=title, remarks=remarks, table=table, panels=panels)
