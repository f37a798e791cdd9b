"""The commands that follow machines over time."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

import brinell
from brinell.cli import options as shared
from brinell.cli.output import show, show_each

if TYPE_CHECKING:
    from brinell.monitoring.tracking.rules import DateOrder


@shared.reads_files
def trend(
    folder: Annotated[Path, Argument(help="One machine's snapshots.", show_default=False)],
    machine: shared.Machine = None,
    bearing: shared.Bearing = None,
    orders: shared.Orders = None,
    catalogue: shared.Catalogue = None,
    model: shared.Model = None,
    reference: shared.Reference = None,
    repaired: Annotated[
        list[str] | None,
        Option(
            metavar="WHEN[,NAME[,NOTE]]", help="A repair: its date, or the first file after it."
        ),
    ] = None,
    date_order: Annotated[
        str | None, Option(metavar="ORDER", help="Of dates in the names: dmy, mdy, ymd or none.")
    ] = None,
    report: shared.Report = None,
    overwrite: shared.Overwrite = False,
    jobs: shared.Jobs = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Follow a machine's snapshots, and raise one alarm a fault."""
    result = brinell.trend(
        folder,
        machine=machine,
        bearing=bearing,
        orders=orders,
        catalogue=catalogue,
        model=model,
        reference=reference or None,
        repaired=repaired or (),
        date_order=cast("DateOrder | None", date_order),
        report=report,
        overwrite=overwrite,
        jobs=jobs,
        cluster=cluster,
        **reading,
    )
    show(result, result.events, as_json)
    show_each(result.failures, as_json)


def monitor(
    config: Annotated[Path | None, Argument(metavar="CONFIG.toml", show_default=False)] = None,
    demo: Annotated[bool, Option("--demo", help="Watch a simulated fleet of cranes.")] = False,
    port: Annotated[int | None, Option(help="Of the dashboard. [default: 8350]")] = None,
    jobs: shared.Jobs = None,
    send_test: Annotated[
        bool, Option("--send-test", help="Send a test to every [[notify]] entry, and end.")
    ] = False,
) -> None:
    """Watch a plant as a service, with a dashboard."""
    brinell.monitor(config, demo=demo, port=port, jobs=jobs, send_test=send_test)
