"""Excel workbooks. A sheet is turned into delimited text, and then read as such."""

import io
import re
import zipfile
from pathlib import Path

import polars as pl

from brinell._support.extras import require_extra
from brinell.errors import option
from brinell.io.contents import Contents
from brinell.io.failures import FormatError
from brinell.io.formats import delimited
from brinell.io.limits import require_unpackable
from brinell.io.options import Reading

# A sheet is held as a full rectangle, however few of its cells are filled.
MAX_CELLS = 20_000_000
_FEWEST_ROWS_OF_DATA = 16


def read_file(path: Path, options: Reading) -> Contents:
    sheets = sheet_texts(path, options.get("sheet"))
    full = [
        name
        for name, text in sheets.items()
        if len(re.findall(r"\d.*\n", text[: 1 << 16])) >= _FEWEST_ROWS_OF_DATA
    ]
    if len(full) > 1:
        raise FormatError(
            f"has data on several sheets ({', '.join(full)}). Pick one with {option('sheet')}."
        )
    text = sheets[full[0]] if full else next(iter(sheets.values()), "")
    return delimited.read_text(io.StringIO(text), options, name=path.name, size=len(text))


def sheet_texts(path: Path, only: str | None = None) -> dict[str, str]:
    """Each sheet as tab-separated text, with its rows where they are in the workbook."""
    require_extra("formats", "fastexcel", task=f"{path}: an Excel file")
    import fastexcel

    if zipfile.is_zipfile(path):
        _require_small(path)
    book = fastexcel.read_excel(path.read_bytes())
    names = [n for n in book.sheet_names if only is None or n.casefold() == only.casefold()]
    if not names:
        raise FormatError(f"has no sheet {only!r}. It has: {', '.join(book.sheet_names)}.")
    texts = {}
    for name in names:
        words = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
        numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
        cells = pl.DataFrame([_as_text(*pair) for pair in zip(words, numbers, strict=True)])
        texts[name] = cells.write_csv(separator="\t", include_header=False) if cells.width else ""
    return texts


def _as_text(words: pl.Series, numbers: pl.Series) -> pl.Series:
    """A number's own text has only nine decimals, so its digits come from the number itself."""
    is_number = (words.cast(pl.Float64, strict=False) - numbers).abs().is_between(1e-300, 1e-9)
    exact = numbers.cast(pl.String).zip_with(is_number.fill_null(False), words)
    return exact.str.replace_all(r"[\t\r\n]", " ")


def _require_small(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        require_unpackable(2 * sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if "worksheets/" not in name:
                continue
            widest, rows, tail = 0, 0, b""
            with archive.open(name) as sheet:
                while block := sheet.read(1 << 22):
                    text, tail = tail + block, block[-32:]
                    for letters in set(re.findall(rb' r="([A-Z]{1,3})\d', text)):
                        column = sum((code - 64) * 26**n for n, code in enumerate(letters[::-1]))
                        widest = max(widest, column)
                    rows = max([rows, *map(int, re.findall(rb'row r="(\d+)', text))])
            if widest * rows > MAX_CELLS:
                raise FormatError(
                    f"has a sheet of {rows} rows by {widest} columns, and the limit is "
                    f"{MAX_CELLS:,} cells. Save it as CSV."
                )
