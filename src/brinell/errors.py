"""The one root exception, and the one kind of warning."""

import difflib
import warnings
from collections.abc import Iterable


class BrinellError(Exception):
    """Bad input. The message is one line: the file, the cause and the way out."""


class BrinellWarning(UserWarning):
    """Something was left out or assumed, and the work goes on."""


def warn(message: str) -> None:
    warnings.warn(message, BrinellWarning, stacklevel=2)


def one_line(error: BaseException) -> str:
    """A library's error as a phrase that fits into one of ours."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return " ".join(text.split())[:200] or type(error).__name__


def unknown(what: str, name: object, known: Iterable[str]) -> BrinellError:
    """The error for a name that is not among the `known` ones."""
    choices = list(known)
    close = difflib.get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return BrinellError(f"There is no {what} {name!r}.{hint} Choose from: {', '.join(choices)}.")
