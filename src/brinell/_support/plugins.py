"""The user's own models, readers and data sets.

Code is imported only if the user names its module, or has installed it as an entry point. A name
that comes from a file, such as a run's config, never is.
"""

import importlib
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from brinell.errors import BrinellError, one_line

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Group = Literal["models", "readers", "datasets"]
_registered: dict[tuple[Group, str], Any] = {}
# The modules that the user has named, each with the folder in which that was done.
_named: dict[str, str] = {}


def load_plugin(module: str) -> None:
    """Imports a module of yours, so that runs of its models open and what it registers is known.

    Parameters
    ----------
    module
        As `import` takes it. It may also lie in the working folder.
    """
    name = module.partition(":")[0]
    _import({name: _named.get(name, str(Path.cwd()))})


def _import(modules: dict[str, str]) -> None:
    for module, folder in modules.items():
        # The folder comes last and leaves again, so that no other import is served from it.
        sys.path.append(folder)
        try:
            importlib.import_module(module)
        except Exception as error:  # The user's code may raise anything.
            raise BrinellError(f"{module}: cannot be imported ({one_line(error)}).") from error
        finally:
            sys.path.pop(len(sys.path) - 1 - sys.path[::-1].index(folder))
        _named[module] = folder


def is_named(module: str) -> bool:
    return module in _named


def register(group: Group, name: str, plugin: Any) -> None:
    _registered[group, name] = plugin


def registered(group: Group) -> dict[str, Any]:
    return {name: plugin for (own, name), plugin in _registered.items() if own == group}


def names(group: Group) -> list[str]:
    return list(dict.fromkeys([*registered(group), *_installed(group)]))


def plugin_named(group: Group, name: str) -> Any:
    if (group, name) in _registered:
        return _registered[group, name]
    try:
        return _installed(group)[name].load()
    except Exception as error:
        raise BrinellError(f"The plug-in {name} cannot be loaded ({one_line(error)}).") from error


@cache
def _installed(group: Group) -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=f"brinell.{group}")}


class Carried:
    """Sent to a worker ahead of its work, it gives that process this one's plug-ins."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _adopt, (_Imports(), _registered)


class _Imports:
    def __reduce__(self) -> tuple[Any, ...]:
        return _import, (_named,)


def _adopt(_: None, plugins: dict[tuple[Group, str], Any]) -> Carried:
    _registered.update(plugins)
    return Carried()
