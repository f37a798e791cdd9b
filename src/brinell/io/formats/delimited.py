"""Delimited text of any length, read block by block."""

import codecs
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, AnyStr, TextIO

import numpy as np
import polars as pl

from brinell._support.arrays import FloatArray
from brinell._support.files import open_text
from brinell._support.progress import track
from brinell._support.workers import one_ahead
from brinell.errors import option
from brinell.io.columns import contents_of_columns, may_be_time
from brinell.io.contents import Contents
from brinell.io.failures import FormatError
from brinell.io.options import Reading
from brinell.io.spool import Spool
from brinell.io.text_layout import MINUS_SIGN, Layout, cells, layout_of

_BLOCK_CHARACTERS = 16 << 20
_HEAD_CHARACTERS = 1 << 18
_SECONDS_A_DAY = 86_400


def read_file(path: Path, options: Reading) -> Contents:
    size = path.stat().st_size
    with open_text(path, options.get("encoding")) as file:
        layout, _ = _head(file)
        newlines = file.newlines if isinstance(file.newlines, tuple) else (file.newlines,)
    if options.get("encoding") or "\r" in newlines:
        with open_text(path, options.get("encoding")) as file:
            return read_text(file, options, name=path.name, size=size)
    # Polars takes UTF-8 as it is, so decoding it first would only cost time.
    with path.open("rb") as binary:
        binary.seek(len(codecs.BOM_UTF8) * binary.read(3).startswith(codecs.BOM_UTF8))
        for _ in range(layout.skipped):
            binary.readline()
        return _read_blocks(_blocks(binary), layout, options, name=path.name, size=size)


def read_text(file: TextIO, options: Reading, *, name: str, size: int) -> Contents:
    layout, first_rows = _head(file)
    blocks = map(str.encode, itertools.chain([first_rows], _blocks(file)))
    return _read_blocks(blocks, layout, options, name=name, size=size)


def _head(file: TextIO) -> tuple[Layout, str]:
    """The layout, and the rows of data that were read to find it."""
    head = file.read(_HEAD_CHARACTERS) + _rest_of_line(file)
    if "\0" in head:
        raise FormatError(
            f"is neither text nor a known format. For UTF-16, pass {option('encoding')}."
        )
    lines = head.removeprefix("\ufeff").split("\n")
    layout = layout_of(lines)
    return layout, "\n".join(lines[layout.skipped :])


def _rest_of_line(file: IO[AnyStr]) -> AnyStr:
    rest = file.readline(_HEAD_CHARACTERS)
    if len(rest) == _HEAD_CHARACTERS:
        raise FormatError("has a very long line. Save the samples one below the other.")
    return rest


def _blocks(file: IO[AnyStr]) -> Iterator[AnyStr]:
    while block := file.read(_BLOCK_CHARACTERS):
        yield block + _rest_of_line(file)


def _read_blocks(
    blocks: Iterator[bytes], layout: Layout, options: Reading, *, name: str, size: int
) -> Contents:
    columns = layout.columns
    wanted = [i for i, column in enumerate(columns) if column.holds in ("number", "timestamp")]
    spools = {i: Spool(np.float64 if may_be_time(columns, i) else np.float32) for i in wanted}
    clocks = {i: _Clock() for i in wanted if columns[i].holds == "timestamp"}
    first_line = layout.skipped + 1
    parsed = one_ahead(lambda block: (block, _clean_frame(block, layout, wanted)), blocks)
    for block, frame in track(parsed, f"Reading {name}", total=1 + size // _BLOCK_CHARACTERS):
        if frame is None:
            frame = _untidy_frame(block.decode().replace("\r", ""), layout, wanted, first_line)
            first_line += block.count(b"\n")
        else:
            first_line += frame.height
        for index, spool in spools.items():
            column = frame[str(index)]
            spool.append(clocks[index].seconds(column) if index in clocks else column.to_numpy())
    return contents_of_columns(
        columns, {i: spool.samples() for i, spool in spools.items()}, options
    )


def _clean_frame(block: bytes, layout: Layout, wanted: list[int]) -> pl.DataFrame | None:
    """The block, if every row is full and every number plain; this is the fast way."""
    if layout.separator == " ":
        return None
    width = len(layout.columns)
    numeric = {i for i in wanted if layout.columns[i].holds == "number"}
    trailing = block[: block.find(b"\n")].rstrip(b"\r").endswith(layout.separator.encode())
    try:
        frame = pl.read_csv(
            block,
            has_header=False,
            separator=layout.separator,
            decimal_comma=layout.decimal_comma,
            schema={
                str(i): pl.Float64 if i in numeric else pl.String for i in range(width + trailing)
            },
        )
    except pl.exceptions.PolarsError:
        return None
    nulls = frame.null_count().row(0)
    is_clean = not any(nulls[i] for i in wanted) and (not trailing or nulls[-1] == frame.height)
    return frame if is_clean else None


def _untidy_frame(block: str, layout: Layout, wanted: list[int], first_line: int) -> pl.DataFrame:
    """The block without its empty rows and stray blanks. Any other flaw is an error."""
    line = pl.col("line")
    rows = pl.DataFrame({"line": block.split("\n")}).with_row_index("number", first_line)
    rows = rows.filter(line.str.contains(r'[^\s,;|"]'))
    if layout.separator == " ":
        parts = line.str.extract_all(r"\S+")
    else:
        separator = re.escape(layout.separator).replace("\\\t", r"\t")
        cell = rf'\s*"[^"]*"\s*{separator}|[^{separator}]*{separator}'
        parts = (line + layout.separator).str.extract_all(cell)
    padding = f' "\xa0{layout.separator}'
    rows = rows.with_columns(parts=parts.list.eval(pl.element().str.strip_chars(padding)))
    values = {}
    for index in wanted:
        value = pl.col("parts").list.get(index, null_on_oob=True).replace("", None)
        if layout.columns[index].holds == "number":
            value = value.str.replace(MINUS_SIGN, "-", literal=True)
            value = value.str.replace(",", ".") if layout.decimal_comma else value
            value = value.cast(pl.Float64, strict=False)
        values[str(index)] = value
    extra = pl.col("parts").list.slice(len(layout.columns)).list.join("") != ""
    rows = rows.with_columns(**values, extra=extra)
    flawed = rows.filter(pl.any_horizontal(pl.col(list(values)).is_null()) | pl.col("extra"))
    if flawed.height:
        raise _flaw(flawed.row(0, named=True), layout, wanted)
    return rows


def _flaw(row: dict[str, object], layout: Layout, wanted: list[int]) -> FormatError:
    found = cells(str(row["line"]), layout.separator) + [""] * len(layout.columns)
    index = next((i for i in wanted if row[str(i)] is None), None)
    if index is None:
        cause = f"has more than the {len(layout.columns)} cells of the other rows"
    else:
        what = f"{found[index][:40]!r}, not a plain number," if found[index] else "an empty cell"
        cause = f"has {what} in column {layout.columns[index].name or index + 1}"
    return FormatError(f"line {row['number']} {cause}. Correct the line, or cut the file there.")


class _Clock:
    """Seconds from timestamps, block by block. Only the time of day is read.

    So no spelling of the date matters, and none can be misread.
    """

    def __init__(self) -> None:
        self._last: float | None = None

    def seconds(self, stamps: pl.Series) -> FloatArray:
        pattern = r"(?i)(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)\s*([ap]m)?"
        hour, minute, second, half = stamps.str.extract_groups(pattern).struct.unnest()
        if hour.null_count():
            raise FormatError(f"{stamps.filter(hour.is_null())[0][:40]!r} is not a timestamp.")
        hours = hour.cast(pl.Float64).to_numpy()
        afternoon = (half.str.to_lowercase() == "pm").fill_null(False).to_numpy()
        hours = np.where(half.is_null().to_numpy(), hours, hours % 12 + 12 * afternoon)
        rest = minute.cast(pl.Float64) * 60 + second.str.replace(",", ".").cast(pl.Float64)
        of_day: FloatArray = hours * 3600 + rest.to_numpy()
        if not len(of_day):
            return of_day
        before = of_day[0] if self._last is None else self._last
        seconds: FloatArray = np.unwrap(np.r_[before, of_day], period=_SECONDS_A_DAY)[1:]
        self._last = float(seconds[-1])
        return seconds
