"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import brinell
from brinell.errors import BrinellError
from brinell.io.options import OPTIONS, with_keywords

DATA = "A manifest, a folder with a subfolder for each label, or a public data set."
Data = Annotated[Path, Argument(help=DATA, show_default=False)]
MovedData = Annotated[Path | None, Option("--data", help="The run's data, if it has moved.")]
Noise = Annotated[str, Option(help="white, impulsive or mains.")]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run folder.", show_default=False)]
Output = Annotated[Path, Option("--output", "-o", help="Where to write.", show_default=False)]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]
Json = Annotated[bool, Option("--json", help="Print JSON Lines and nothing else.")]
Machine = Annotated[
    str | None,
    Option(metavar="FILE_OR_CLASS", help="A machine file, or an ISO class such as medium-rigid."),
]
Bearing = Annotated[
    list[str] | None,
    Option(help="As 6205-2RS, or as balls=9,ball=7.94,pitch=39.04,angle=0; repeatable."),
]
Orders = Annotated[
    list[str] | None, Option(help="As bpfo=3.58,bpfi=5.42, perhaps with bsf and ftf; repeatable.")
]
Meanings = Annotated[
    list[str] | None,
    Option(
        "--meaning", metavar="LABEL=STATE", help="What a label means, as K003=normal; repeatable."
    ),
]
Catalogue = Annotated[Path | None, Option(help="Your own table of bearings.")]
Model = Annotated[Path | None, Option(metavar="RUN_OR_FILE", help="A trained model.")]
Reference = Annotated[
    list[Path] | None,
    Option(metavar="FILE_OR_FOLDER", help="Healthy recordings to compare with; repeatable."),
]
Report = Annotated[Path | None, Option(metavar="OUT.html", help="Write the evidence.")]
Jobs = Annotated[int | None, Option(help="Processes at a time. [default: one a core]")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Epochs = Annotated[int | None, Option(help="In place of the recipe's number.")]
Seed = Annotated[int, Option(help="Seeds everything that is random.")]
TestGroups = Annotated[
    str, Option(metavar="NAMES", help="The bearings or conditions to test on, as K001,KA04.")
]
Sensors = Annotated[str, Option(help="Kinds to use, as vibration,current,speed.")]
States = Annotated[
    str,
    Option(help="Only these labels or bearings, as KA03,K003. 'mtfl-net' is its paper's eight."),
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a model or recipe option; repeatable."),
]


def reads_files[Command: Callable[..., None]](command: Command) -> Command:
    """Gives a command's `**reading` the options that say how files are read."""
    keywords = []
    for name, about in OPTIONS.items():
        is_flag, is_list = about.written_as is bool, about.written_as is list
        kind: Any = bool if is_flag else (list[str] if is_list else about.written_as) | None
        text = about.help + (" Repeatable." if is_list else "")
        option = Option(f"--{name.replace('_', '-')}", metavar=about.metavar, help=text)
        keywords.append(
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if is_flag else None,
                annotation=Annotated[kind, option],
            )
        )
    with_keywords(command, keywords)
    return command


def takes_plugins(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command `--plugin`, whose modules are imported before it runs."""

    @functools.wraps(command)
    def loading(*, plugin: list[str] | None, **options: Any) -> None:
        for module in plugin or ():
            brinell.load_plugin(module)
        command(**options)

    option = Option(metavar="MODULE", help="Import your own models or readers; repeatable.")
    kind = Annotated[list[str] | None, option]
    keyword = inspect.Parameter.KEYWORD_ONLY
    with_keywords(loading, [inspect.Parameter("plugin", keyword, default=None, annotation=kind)])
    return loading


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def pairs_of(typed: list[str] | None, flag: str) -> dict[str, str]:
    pairs = {}
    for pair in typed or []:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise BrinellError(f"{flag} {pair} has no value. Write it as KEY=VALUE.")
        pairs[key] = value
    return pairs


def changes_of(typed: list[str] | None) -> dict[str, str | None]:
    pairs = pairs_of(typed, "--set")
    return {key: None if value.casefold() == "none" else value for key, value in pairs.items()}
