"""The one root exception, the one kind of warning, and how messages name an option."""

import difflib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Interface = Literal["python", "command", "plant file"]
current_interface: ContextVar[Interface] = ContextVar("interface", default="python")


class BrinellError(Exception):
    """Bad input. The message is one line: the file, the cause and the way out."""


class BrinellWarning(UserWarning):
    """Something was left out or assumed, and the work goes on."""


def warn(message: str) -> None:
    warnings.warn(message, BrinellWarning, stacklevel=2)


@contextmanager
def speaking(interface: Interface) -> Iterator[None]:
    """Makes messages name options as the user of this interface types them."""
    token = current_interface.set(interface)
    try:
        yield
    finally:
        current_interface.reset(token)


def option(keyword: str, *, flag: str | None = None) -> str:
    """The option whose Python name is `keyword`. `flag` is the command's, if that differs."""
    return {
        "python": f"{keyword}=",
        "command": flag or f"--{keyword.replace('_', '-')}",
        "plant file": f"`{keyword}` in the plant file",
    }[current_interface.get()]


@contextmanager
def prefixed(place: str) -> Iterator[None]:
    """Puts the file, line or key that is being read before any error's message."""
    try:
        yield
    except BrinellError as error:
        raise BrinellError(f"{place}: {error}") from None


class _KeyedError(BrinellError):
    """Its message begins with the key of a setting."""


@contextmanager
def under_key(key: str) -> Iterator[None]:
    """Like `prefixed`, but nested keys are joined as in `shafts.0.bearings`."""
    try:
        yield
    except BrinellError as error:
        raise _KeyedError(
            f"{key}{'.' if isinstance(error, _KeyedError) else ': '}{error}"
        ) from None


def require_known_keys(given: Iterable[str], known: Sequence[str]) -> None:
    for key in given:
        if key not in known:
            with under_key(key):
                raise unknown("key", key, known)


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
