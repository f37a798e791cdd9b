"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from brinell.errors import BrinellError

Files = Annotated[list[Path], Argument(metavar="FILE...", show_default=False)]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run folder.", show_default=False)]
Output = Annotated[Path, Option("--output", "-o", help="Where to write.", show_default=False)]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]
Json = Annotated[bool, Option("--json", help="Print JSON Lines and nothing else.")]
Rate = Annotated[float | None, Option(metavar="HZ", help="Sample rate, if a file has none.")]
Rpm = Annotated[float | None, Option("--rpm", metavar="RPM", help="Shaft speed.")]
Channels = Annotated[
    list[str] | None, Option("--channel", metavar="NAME", help="Use this channel; repeatable.")
]
Encoding = Annotated[str | None, Option(help="Of text that is not UTF-8, such as cp1252.")]
IgnoreTime = Annotated[
    bool, Option("--ignore-time", help="Take rows as evenly spaced at --rate, despite their times.")
]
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
