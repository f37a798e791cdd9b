"""The commands of the base install."""

from typing import Annotated, Any, cast

from typer import Exit, Option

import brinell
from brinell.cli import options as shared
from brinell.cli.output import complain, json_line, line, show_diagnosis, show_info
from brinell.errors import BrinellError


@shared.reads_files
def info(
    files: shared.Files,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Show a file's channels, and where their rate came from."""
    has_failed = False
    for file in files:
        try:
            found = brinell.info(file, **reading)
        except BrinellError as error:
            complain(error)
            has_failed = True
        else:
            json_line(found.to_dict()) if as_json else show_info(found)
    if has_failed:
        raise Exit(2)


@shared.reads_files
def diagnose(
    files: shared.Files,
    bearing: shared.Bearing = None,
    orders: shared.Orders = None,
    catalogue: shared.Catalogue = None,
    model: shared.Model = None,
    report: shared.Report = None,
    overwrite: shared.Overwrite = False,
    unit: Annotated[str | None, Option(help="Of the vibration: g, m/s2, mm/s, ...")] = None,
    machine: Annotated[
        str | None,
        Option(help="ISO 20816-3 class: medium-rigid, medium-flexible, large-rigid, ..."),
    ] = None,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Say which part of the bearing is damaged, and how surely."""
    from brinell.inspection import diagnose_each

    has_failed = False
    for outcome in diagnose_each(
        files,
        bearing=bearing,
        orders=orders,
        catalogue=catalogue,
        model=model,
        report=report,
        overwrite=overwrite,
        unit=unit,
        machine=cast(Any, machine and machine.casefold()),
        **reading,
    ):
        if isinstance(outcome, BrinellError):
            complain(outcome)
            has_failed = True
        else:
            json_line(outcome.to_dict()) if as_json else show_diagnosis(outcome)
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
