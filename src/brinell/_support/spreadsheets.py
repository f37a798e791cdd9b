"""Rows as a CSV file that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence


def as_csv(
    columns: Sequence[str], rows: Iterable[Mapping[str, object]], *, encoding: str = "utf-8-sig"
) -> bytes:
    """By default with a byte-order mark, by which Excel knows UTF-8."""
    writer = csv.DictWriter(text := io.StringIO(newline=""), columns)
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    return text.getvalue().encode(encoding, "replace")


def _cell(value: object) -> object:
    """A spreadsheet would run a text that begins like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
