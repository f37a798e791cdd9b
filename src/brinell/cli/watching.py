"""The commands that follow machines over time."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import brinell
from brinell.cli import options as shared
from brinell.cli.output import complain, json_line, line


@shared.reads_files
def trend(
    folder: Annotated[Path, Argument(help="One machine's snapshots.", show_default=False)],
    bearing: shared.Bearing = None,
    orders: shared.Orders = None,
    catalogue: shared.Catalogue = None,
    model: shared.Model = None,
    report: shared.Report = None,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Follow a machine's snapshots, and raise one alarm a fault."""
    result = brinell.trend(
        folder,
        bearing=bearing,
        orders=orders,
        catalogue=catalogue,
        model=model,
        report=report,
        overwrite=overwrite,
        **reading,
    )
    for event in result.events:
        where = f" on {event.channel}: {event.verdict}" if event.channel else ""
        json_line(dict(event)) if as_json else line(
            f"{event.file}: {event.event}{where}. {event.reason}"
        )
    for text in () if as_json else result.status:
        line(text)
    for failure in result.failures:
        complain(failure)
    if result.failures:
        raise Exit(2)


def monitor(
    config: Annotated[Path | None, Argument(metavar="CONFIG.toml", show_default=False)] = None,
    demo: Annotated[bool, Option("--demo", help="Watch a simulated fleet of cranes.")] = False,
    port: Annotated[int | None, Option(help="Of the dashboard. [default: 8350]")] = None,
) -> None:
    """Watch a plant as a service, with a dashboard."""
    brinell.monitor(config, demo=demo, port=port)
