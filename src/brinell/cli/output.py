"""Results as JSON Lines or for a terminal. Names from users' files are shown as plain text."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol

from typer import Exit

from brinell._support.progress import logger
from brinell._support.shown import printable
from brinell.errors import BrinellError


class Result(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def write(shown: object) -> None:
    """A result's own text is printable already. A console may lack some of its letters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(str(shown).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def complain(message: object, *, kind: str = "error") -> None:
    print(f"{kind}: {printable(message)}", file=sys.stderr, flush=True)


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            complain(record.getMessage(), kind="warning")
        else:
            print(printable(record.getMessage()), file=sys.stderr, flush=True)


@contextmanager
def logging_to_terminal() -> Iterator[None]:
    handler, level = _Terminal(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def json_line(values: Mapping[str, Any]) -> None:
    print(json.dumps(values, allow_nan=False), flush=True)


def show(whole: object, lines: Iterable[Result], as_json: bool) -> None:
    """A result in words, or its parts as JSON Lines."""
    if not as_json:
        write(whole)
    for part in lines if as_json else ():
        json_line(part.to_dict())


def show_each(outcomes: Iterable[Result | BrinellError], as_json: bool) -> None:
    """A bad file does not stop the others, but sets the exit code."""
    has_failed = False
    for outcome in outcomes:
        if isinstance(outcome, BrinellError):
            complain(outcome)
            has_failed = True
        else:
            show(outcome, [outcome], as_json)
    if has_failed:
        raise Exit(2)
