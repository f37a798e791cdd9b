"""The `brinell` command. Each subcommand imports what it needs only when it runs."""

import gc
import sys
import warnings
from typing import Annotated

import typer

from brinell.cli import learning, recordings, studies, watching
from brinell.cli.options import takes_plugins
from brinell.cli.output import complain, logging_to_terminal
from brinell.errors import BrinellError, BrinellWarning, one_line, speaking

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = typer.Typer(
    help="Finds damage in rolling bearings from vibration, motor current and speed.",
    epilog="Start with: brinell diagnose pump.wav --rpm 1480 --bearing 6205",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_WITHOUT_INPUT = (learning.demo, recordings.simulate)
for command in (
    learning.demo,
    recordings.info,
    recordings.diagnose,
    recordings.simulate,
    learning.train,
    learning.evaluate,
    learning.prune,
    learning.export,
    studies.compare,
    studies.reproduce,
    studies.report,
    watching.trend,
    watching.monitor,
):
    app.command()(command if command in _WITHOUT_INPUT else takes_plugins(command))


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        print(f"brinell {metadata.version('brinell')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_show_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    pass


def run() -> None:
    """The command, as a process of its own."""
    # Libraries make many objects that live to the end. Collecting among them while they are
    # imported, and again at exit, takes a fifth of a short command's time. A service runs long.
    if "monitor" not in sys.argv[1:2]:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        main()
    finally:
        # Triton, which PyTorch loads, would report its frozen objects as leaks.
        if "triton" not in sys.modules:
            gc.freeze()


def main(arguments: list[str] | None = None) -> None:
    with warnings.catch_warnings(), speaking("command"), logging_to_terminal():
        warnings.simplefilter("default", BrinellWarning)
        warnings.showwarning = lambda message, *_, **__: complain(message, kind="warning")
        try:
            app(arguments, prog_name="brinell")
        except BrinellError as error:
            complain(error)
            sys.exit(2)
        except OSError as error:
            complain(f"{error.filename or 'A file cannot be used'}: {one_line(error)}.")
            sys.exit(2)
