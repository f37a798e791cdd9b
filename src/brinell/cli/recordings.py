"""The commands of the base install."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import brinell
from brinell._support.shown import printable
from brinell.cli import options as shared
from brinell.cli.output import json_line, show_each, write
from brinell.errors import BrinellError
from brinell.io.options import checked_reading


@shared.reads_files
def info(
    files: Annotated[list[Path], Argument(metavar="FILE", show_default=False)],
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Show a file's channels, and where their rate came from."""

    def described(file: Path) -> "brinell.Info | BrinellError":
        try:
            return brinell.info(file, **reading)
        except BrinellError as error:
            return error

    show_each(map(described, files), as_json)


@shared.reads_files
def diagnose(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE", help="Recordings, folders of them, or manifests.", show_default=False
        ),
    ],
    machine: shared.Machine = None,
    bearing: shared.Bearing = None,
    orders: shared.Orders = None,
    catalogue: shared.Catalogue = None,
    model: shared.Model = None,
    reference: shared.Reference = None,
    explain: Annotated[bool, Option("--explain", help="Say what drove the model.")] = False,
    report: shared.Report = None,
    worklist: Annotated[
        Path | None, Option(metavar="OUT.csv", help="Write a row for each machine.")
    ] = None,
    overwrite: shared.Overwrite = False,
    jobs: shared.Jobs = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Say what is wrong with a machine, and how surely."""
    from brinell.diagnosis.worklist import Worklist
    from brinell.route.diagnosing import diagnose_each
    from brinell.route.setup import set_up

    setup = set_up(
        machine=machine,
        bearing=bearing,
        orders=orders,
        catalogue=catalogue,
        model=model,
        reference=reference or None,
        reading=checked_reading(reading),
    )
    summary = Worklist()
    outputs = {"report": report, "worklist": worklist}
    outcomes = diagnose_each(
        files,
        setup,
        **outputs,
        explain=explain,
        overwrite=overwrite,
        jobs=jobs,
        cluster=cluster,
        summary=summary,
    )
    try:
        show_each(outcomes, as_json)
    finally:
        if summary.recordings > 1 and not as_json:
            write(f"\n{summary}")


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
    if as_json:
        json_line({"manifest": str(manifest)})
    else:
        write(printable(f"{manifest}: simulated recordings"))
