"""Delimited text of any length, read block by block."""

import codecs
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, TextIO

import numpy as np
import polars as pl

from brinell._support.files import open_text
from brinell._support.progress import track
from brinell._support.workers import one_ahead
from brinell.errors import option
from brinell.io.clock import Clock
from brinell.io.columns import contents_of_columns, may_be_time
from brinell.io.contents import Contents
from brinell.io.failures import FormatError
from brinell.io.options import Reading
from brinell.io.spool import Spool
from brinell.io.text_layout import MINUS_SIGN, Layout, cells, layout_of
from brinell.io.time_columns import roundest

_BLOCK_CHARACTERS = 16 << 20
_HEAD_CHARACTERS = 1 << 18
_MOST_CLOSING_LINES = 30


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
    if "\0" in (head := head.rstrip("\0")):
        raise FormatError(
            f"has zero bytes amid its text. If it is UTF-16, pass {option('encoding')}."
        )
    lines = head.removeprefix("\ufeff").split("\n")
    layout = layout_of(lines)
    return layout, "\n".join(lines[layout.skipped :])


def _rest_of_line[Text: (str, bytes)](file: IO[Text]) -> Text:
    rest = file.readline(_HEAD_CHARACTERS)
    if len(rest) == _HEAD_CHARACTERS:
        raise FormatError("has a very long line. Save the samples one below the other.")
    return rest


def _blocks[Text: (str, bytes)](file: IO[Text]) -> Iterator[Text]:
    while block := file.read(_BLOCK_CHARACTERS):
        yield block + _rest_of_line(file)


def _read_blocks(
    blocks: Iterator[bytes], layout: Layout, options: Reading, *, name: str, size: int
) -> Contents:
    columns = layout.columns
    wanted = [i for i, column in enumerate(columns) if column.holds in ("number", "timestamp")]
    spools = {i: Spool(np.float64 if may_be_time(columns, i) else np.float32) for i in wanted}
    clocks = {i: Clock() for i in wanted if columns[i].holds == "timestamp"}
    first_line, notes = layout.skipped + 1, list[str]()
    blocks = _without_extra_cells(blocks, layout, notes)
    parsed = one_ahead(lambda block: (block, _clean_frame(block, layout, wanted)), blocks)
    closing: tuple[int, str] | None = None
    for block, frame in track(parsed, f"Reading {name}", total=1 + size // _BLOCK_CHARACTERS):
        if frame is None:
            text, words = _closed(block.decode().replace("\r", ""), layout)
            frame = _clean_frame(text.encode(), layout, wanted) if words and text else None
            frame = _untidy_frame(text, layout, wanted, first_line) if frame is None else frame
            ending = (first_line + text.count("\n"), words) if words else None
            first_line += block.count(b"\n")
        else:
            first_line, ending = first_line + frame.height, None
        if closing and frame.height:
            raise FormatError(f"line {closing[0]} has {closing[1]!r} amid the data. Remove it.")
        closing = closing or ending
        for index, spool in spools.items():
            column = frame[str(index)]
            spool.append(clocks[index].seconds(column) if index in clocks else column.to_numpy())
    notes += [f"its closing text, {closing[1]!r}, is left out"] if closing else []
    found = contents_of_columns(columns, {i: s.samples() for i, s in spools.items()}, options)
    if layout.step:
        signals = [replace(s, rate=roundest(1 / layout.step, doubt=1e-6)) for s in found.signals]
        found = replace(found, signals=signals, rate_source="header's Increment")
    return replace(found, notes=[*found.notes, *notes])


def _without_extra_cells(
    blocks: Iterator[bytes], layout: Layout, notes: list[str]
) -> Iterator[bytes]:
    """Some loggers put their settings at the end of the first row."""
    for number, block in enumerate(blocks):
        line = block[: max(block.find(b"\n"), 0)] if number == 0 else b""
        row, width = cells(line.decode(), layout.separator), len(layout.columns)
        if len(row) > width and not any(layout.separator in cell for cell in row):
            notes.append(f"the {len(row) - width} extra cells of its first row are left out")
            block = layout.separator.join(row[:width]).encode() + block[len(line) :]
        yield block


def _closed(text: str, layout: Layout) -> tuple[str, str]:
    """The rows, and the first words of the few lines of text that may follow them."""
    lines, words = text.rstrip("\0").rsplit("\n", _MOST_CLOSING_LINES), ""
    while lines and "\n" not in lines[-1] and layout.is_closing_line(lines[-1]):
        words = lines.pop().strip(f' "{layout.separator}')[:40] or words
    return "".join(f"{line}\n" for line in lines), words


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
