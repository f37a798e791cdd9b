"""A page of remarks, one sortable table and figures, for runs and comparisons."""

from collections.abc import Sequence
from pathlib import Path

from brinell.views.charts import Panel
from brinell.views.pages import write_page
from brinell.views.tables import Table


def write_study(
    path: Path, *, title: str, remarks: Sequence[str], table: Table, panels: Sequence[Panel]
) -> None:
    write_page(path, "study", title=title, remarks=remarks, table=table, panels=panels)
