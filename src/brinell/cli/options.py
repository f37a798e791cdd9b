"""Options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from brinell.errors import BrinellError

Command = TypeVar("Command", bound=Callable[..., None])
DATA = "A manifest, a folder with a subfolder for each label, or a public data set."
Data = Annotated[Path, Argument(help=DATA, show_default=False)]
MovedData = Annotated[Path | None, Option("--data", help="The run's data, if it has moved.")]
Noise = Annotated[str, Option(help="white, impulsive or mains.")]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run folder.", show_default=False)]
Output = Annotated[Path, Option("--output", "-o", help="Where to write.", show_default=False)]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]
Json = Annotated[bool, Option("--json", help="Print JSON Lines and nothing else.")]
Bearing = Annotated[
    str | None, Option(help="As 6205-2RS, or as balls=9,ball=7.94,pitch=39.04,angle=0.")
]
Orders = Annotated[str | None, Option(help="As bpfo=3.58,bpfi=5.42,bsf=2.36,ftf=0.40.")]
Catalogue = Annotated[Path | None, Option(help="Your own table of bearings.")]
Model = Annotated[Path | None, Option(metavar="RUN_OR_FILE", help="A trained model.")]
Report = Annotated[Path | None, Option(metavar="OUT.html", help="Write the evidence.")]
Jobs = Annotated[int | None, Option(help="Processes at a time. [default: one a core]")]
Epochs = Annotated[int | None, Option(help="In place of the recipe's number.")]
Seed = Annotated[int, Option(help="Seeds everything that is random.")]
States = Annotated[
    str,
    Option(help="Only these labels or bearings, as KA03,K003. 'mtfl-net' is its paper's eight."),
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a model or recipe option; repeatable."),
]


_READING: dict[str, Any] = {
    "rate": (float | None, Option(metavar="HZ", help="Sample rate, if a file has none.")),
    "rpm": (float | None, Option("--rpm", metavar="RPM", help="Shaft speed.")),
    "channel": (list[str] | None, Option(metavar="NAME", help="Use this channel; repeatable.")),
    "sheet": (str | None, Option(metavar="NAME", help="Of a workbook that has several.")),
    "sensitivity": (str | None, Option(help="Of samples in volts: 100 (mV/g), 0.1V/g, 50g/FS.")),
    "pulses_per_rev": (float | None, Option(help="Of a tachometer channel.")),
    "encoding": (str | None, Option(help="Of text that is not UTF-8, such as cp1252.")),
    "ignore_time": (bool, Option("--ignore-time", help="Take rows as evenly spaced at --rate.")),
}


def reads_files(command: Command) -> Command:
    """Gives a command's `**reading` the options that say how files are read."""
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if kind is bool else None,
            annotation=Annotated[kind, option],
        )
        for name, (kind, option) in _READING.items()
    ]
    command.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    return command


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def changes_of(pairs: list[str] | None) -> dict[str, str | None]:
    changes: dict[str, str | None] = {}
    for pair in pairs or []:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise BrinellError(f"--set {pair} has no value. Write it as KEY=VALUE.")
        changes[key] = None if value.casefold() == "none" else value
    return changes
