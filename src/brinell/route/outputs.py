"""Checks the names of a report and a work list."""

from collections.abc import Iterable
from pathlib import Path

from brinell._support.files import PathLike, refuse_existing_file, refuse_landing_on
from brinell.errors import BrinellError
from brinell.io.folders import is_worklist


def check_report(report: PathLike, inputs: Iterable[PathLike], *, overwrite: bool) -> None:
    """Called before the work, so that none is lost to a name that cannot be used."""
    path = Path(report)
    refuse_landing_on(path, inputs)
    # This also guards a recording, which `--report *.wav` would make the report.
    if path.suffix.lower() not in (".html", ".htm", ""):
        raise BrinellError(
            f"{path}: a report is an HTML page. Give it a name that ends in .html. For a PDF, "
            "print that page from a browser."
        )
    refuse_existing_file(path, overwrite=overwrite)


def check_worklist(worklist: PathLike, inputs: Iterable[PathLike], *, overwrite: bool) -> None:
    path = Path(worklist)
    refuse_landing_on(path, inputs)
    if path.suffix.lower() != ".csv":
        raise BrinellError(f"{path}: a work list is a CSV file. Give it a name that ends in .csv.")
    refuse_existing_file(path, overwrite=overwrite)
    # `--worklist *.csv` makes the first recording the work list, and so no input.
    if path.exists() and not is_worklist(path):
        raise BrinellError(f"{path}: is no earlier work list, so it is kept. Choose another name.")
