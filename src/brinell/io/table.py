"""Small tables of text, such as manifests and catalogues, as spreadsheets save them."""

import csv
import io
import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from brinell._support.files import open_text
from brinell.errors import BrinellError
from brinell.io.failures import as_errors_of
from brinell.io.options import OPTIONS
from brinell.io.reading import READERS

_TITLE_LINES = 50
_LONGEST_LINE = 1 << 16


@dataclass(frozen=True)
class Row:
    """The filled cells of one row by column name. `place` names it in messages."""

    place: str
    cells: dict[str, str]

    def number(self, column: str, *, may_be_thousands: bool = True) -> float | None:
        text = self.cells.get(column)
        if text is None:
            return None
        if may_be_thousands and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
            raise self.error(
                f"{column} {text!r} could be thousands or a decimal. Write it without a "
                "thousands separator, and with other than three decimals"
            )
        plain = re.sub(r"[\s']", "", text)
        if "," in plain and "." in plain:  # Whichever comes first groups the thousands.
            plain = plain.replace(min(",.", key=plain.index), "")
        try:
            return float(plain.replace(",", "."))
        except ValueError:
            raise self.error(f"{column} {text!r} is not a number") from None

    def designation(self, column: str) -> str:
        """A spreadsheet may have taken 6305 for a number, and saved it as 6305.0."""
        return re.sub(r"^(\d{3,})[.,]0+$", r"\1", self.cells[column])

    def error(self, message: str) -> BrinellError:
        return BrinellError(f"{self.place}: {message.rstrip('.')}.")


def is_manifest(path: Path, *, encoding: str | None = None) -> bool:
    """A title line of a recording may begin with `Path` too, and does not make it one."""
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        return False
    try:
        with as_errors_of(str(path)):
            found = _header(path, "path", encoding)
    except BrinellError:
        return False  # Reading it as a recording says what is wrong with it.
    telling = {*OPTIONS, "label", "bearing", "bpfo", "machine", "reference", "recording"}
    return found is not None and (len(found[2]) == 1 or bool(telling & {*found[2]}))


def read_table(path: Path, *, key: str, encoding: str | None = None) -> list[Row]:
    """The rows below the header, which is the first line that names the column `key`."""
    with as_errors_of(str(path)):
        found = _header(path, key, encoding)
        if found is None:
            raise BrinellError(f"{path}: has no header line with a column named {key!r}.")
        skipped, separator, names = found
        with _opened(path, key, encoding) as file:
            reader = csv.reader(
                itertools.islice(file, skipped + 1, None),
                delimiter=separator,
                skipinitialspace=True,
            )
            lines = [
                (skipped + 1 + reader.line_num, [c.strip("\0").strip() for c in row])
                for row in reader
            ]
    if twice := {name for name in names if name and names.count(name) > 1}:
        raise BrinellError(f"{path}: has two columns named {min(twice)!r}. Remove one.")
    rows = []
    for number, cells in lines:
        filled = {name: cell for name, cell in zip(names, cells, strict=False) if name and cell}
        row = Row(f"{path}, line {number}", filled)
        if any(cells[len(names) :]):
            raise row.error("has more cells than the header")
        if filled:
            rows.append(row)
    return rows


def _opened(path: Path, key: str, encoding: str | None) -> TextIO:
    """The text; of a workbook, that of the first sheet with a cell that reads `key`."""
    if path.suffix.lower() not in READERS["workbook"][0]:
        return open_text(path, encoding)
    from brinell.io.formats import workbook

    cell = re.compile(rf"(^|\t) *{key} *(\t|$)", re.IGNORECASE | re.MULTILINE)
    texts = workbook.sheet_texts(path).values()
    return io.StringIO(next((text for text in texts if cell.search(text[:_LONGEST_LINE])), ""))


def _header(path: Path, key: str, encoding: str | None) -> tuple[int, str, list[str]] | None:
    with _opened(path, key, encoding) as file:
        for number in range(_TITLE_LINES):
            line = file.readline(_LONGEST_LINE).removeprefix("\ufeff")
            for separator in ",;\t|" if key in line.casefold() else "":
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                names = [re.sub(r"[\s-]+", "_", cell.strip().casefold()) for cell in cells]
                if key in names:
                    return number, separator, names
    return None
