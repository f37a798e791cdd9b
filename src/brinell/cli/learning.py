"""The commands that need PyTorch."""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

import brinell
from brinell._support.progress import say
from brinell.cli import options as shared
from brinell.cli.output import show, show_each


def demo(
    output: Annotated[Path | None, Option("--output", "-o", help="A new folder.")] = None,
    as_json: shared.Json = False,
) -> None:
    """Simulate, train, prune, export and diagnose."""
    result = brinell.demo(output)
    show(
        result,
        [result.trained, result.pruned, result.exported, *result.diagnoses.values()],
        as_json,
    )


@shared.reads_files
def train(
    data: shared.Data,
    output: shared.Output,
    model: Annotated[
        str | None,
        Option(help="compact, mge-resnet, ... or package.module:Class. [default: by the data]"),
    ] = None,
    parent: Annotated[
        Path | None, Option("--from", metavar="RUN", help="Go on from this run's weights.")
    ] = None,
    adapt_to: Annotated[
        Path | None, Option(metavar="DATA", help="Unlabelled recordings of the target machine.")
    ] = None,
    adaptation: Annotated[str | None, Option(help="dann, coral or adabn. [default: dann]")] = None,
    split: Annotated[
        str | None, Option(help="bearing, condition, time or random. [default: the strictest]")
    ] = None,
    test_groups: shared.TestGroups = "",
    epochs: shared.Epochs = None,
    seed: shared.Seed = 0,
    changes: shared.Changes = None,
    sensors: shared.Sensors = "",
    states: shared.States = "",
    meanings: shared.Meanings = None,
    catalogue: shared.Catalogue = None,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Train a model on labelled or healthy recordings, or resume."""
    try:
        score = brinell.train(
            data,
            output,
            model=model,
            parent=parent,
            adapt_to=adapt_to,
            adaptation=cast(Any, adaptation and adaptation.casefold()),
            split=cast(Any, split),
            test_groups=shared.listed(test_groups),
            epochs=epochs,
            seed=seed,
            options=shared.changes_of(changes),
            sensors=cast(Any, shared.listed(sensors)),
            states=shared.listed(states),
            meanings=shared.pairs_of(meanings, "--meaning"),
            catalogue=catalogue,
            overwrite=overwrite,
            **reading,
        )
    except KeyboardInterrupt:
        say("Interrupted. The same command resumes from the last checkpoint.")
        raise
    show_each([score], as_json)


@shared.reads_files
def evaluate(
    run: shared.RunFolder,
    data: Annotated[Path | None, Argument(help=f"{shared.DATA} [default: the test part]")] = None,
    snr: Annotated[float | None, Option(metavar="DB", help="Add noise at this ratio.")] = None,
    noise: shared.Noise = "white",
    model_file: Annotated[Path | None, Option(help="Score this export of the run.")] = None,
    table: Annotated[
        Path | None, Option(metavar="OUT.csv", help="Write each window's prediction and embedding.")
    ] = None,
    states: shared.States = "",
    meanings: shared.Meanings = None,
    catalogue: shared.Catalogue = None,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Score a run on its test part or on other data."""
    score = brinell.evaluate(
        run,
        data,
        snr=snr,
        noise=cast(Any, noise),
        model_file=model_file,
        table=table,
        meanings=shared.pairs_of(meanings, "--meaning"),
        overwrite=overwrite,
        states=shared.listed(states),
        catalogue=catalogue,
        **reading,
    )
    show_each([score], as_json)


def prune(
    run: shared.RunFolder,
    output: shared.Output,
    ratio: Annotated[
        float | None, Option(help="Share of channels to remove, up to 0.7. [default: 0.6]")
    ] = None,
    max_drop: Annotated[
        float | None, Option(metavar="POINTS", help="Find the ratio that costs at most this.")
    ] = None,
    recovery: Annotated[str, Option(help="distil, or paper for MTFL-Net's recipe.")] = "distil",
    ranking: Annotated[str, Option(help="layer, or global for MTFL-Net's threshold.")] = "layer",
    epochs: shared.Epochs = None,
    changes: shared.Changes = None,
    data: shared.MovedData = None,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Remove channels from a run, and recover its accuracy."""
    score = brinell.prune(
        run,
        output,
        ratio=ratio,
        max_drop=max_drop,
        recovery=cast(Any, recovery),
        ranking=cast(Any, ranking),
        epochs=epochs,
        options=shared.changes_of(changes),
        data=data,
        overwrite=overwrite,
    )
    show_each([score], as_json)


def export(
    run: shared.RunFolder,
    output: shared.Output,
    int8: Annotated[bool, Option("--int8", help="Quantise the network.")] = False,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Write a run as one ONNX file that needs no PyTorch."""
    exported = brinell.export(run, output, int8=int8, overwrite=overwrite)
    show_each([exported], as_json)
