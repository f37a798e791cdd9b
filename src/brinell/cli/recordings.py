"""The commands of the base install."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import brinell
from brinell.cli import options as shared
from brinell.cli.output import complain, json_line, line, show_diagnosis, show_info
from brinell.errors import BrinellError


def info(
    files: shared.Files,
    rate: shared.Rate = None,
    channel: shared.Channels = None,
    encoding: shared.Encoding = None,
    ignore_time: shared.IgnoreTime = False,
    as_json: shared.Json = False,
) -> None:
    """Show a file's channels, and where their rate came from."""
    has_failed = False
    for file in files:
        try:
            found = brinell.info(
                file, rate=rate, channel=channel or (), encoding=encoding, ignore_time=ignore_time
            )
        except BrinellError as error:
            complain(error)
            has_failed = True
        else:
            json_line(found.to_dict()) if as_json else show_info(found)
    if has_failed:
        raise Exit(2)


def diagnose(
    files: shared.Files,
    model: Annotated[Path, Option(metavar="RUN_OR_FILE", help="A run folder or model file.")],
    rate: shared.Rate = None,
    rpm: shared.Rpm = None,
    channel: shared.Channels = None,
    encoding: shared.Encoding = None,
    ignore_time: shared.IgnoreTime = False,
    as_json: shared.Json = False,
) -> None:
    """Say which part of the bearing is damaged, and how sure that is."""
    from brinell.diagnosis import Diagnoser, load_model
    from brinell.io import ReadOptions

    reading = ReadOptions(
        rate, rpm, tuple(channel or ()), encoding=encoding, ignore_time=ignore_time
    )
    has_failed = False
    for result in Diagnoser(reading, load_model(model)).many(files):
        if isinstance(result, BrinellError):
            complain(result)
            has_failed = True
        else:
            json_line(result.to_dict()) if as_json else show_diagnosis(result)
    if has_failed:
        raise Exit(2)


def simulate(
    output: shared.Output,
    labels: Annotated[
        str, Option(help="States to simulate.")
    ] = "normal,inner,outer,ball,cage,inner+outer",
    bearings: Annotated[int, Option(help="Machines for each label.")] = 8,
    seconds: Annotated[float, Option(help="Length of each recording.")] = 4.0,
    rpm: Annotated[float | None, Option(help="A steady speed. [default: a crane's duty]")] = None,
    bearing: Annotated[str, Option(help="A designation or a geometry.")] = "SKF 6205",
    seed: shared.Seed = 0,
    as_json: shared.Json = False,
) -> None:
    """Write simulated recordings and their manifest."""
    manifest = brinell.simulate(
        output,
        labels=shared.listed(labels.casefold()),
        bearings=bearings,
        seconds=seconds,
        rpm=rpm,
        bearing=bearing,
        seed=seed,
    )
    json_line({"manifest": str(manifest)}) if as_json else line(f"{manifest}: simulated recordings")
