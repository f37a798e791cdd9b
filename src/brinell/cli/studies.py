"""The commands that compare models, and report on them."""

from pathlib import Path
from typing import Annotated, Any, Literal, cast

from typer import Argument, Option

import brinell
from brinell._support.shown import printable
from brinell.cli import options as shared
from brinell.cli.output import show, write
from brinell.errors import BrinellError

MaxMinutes = Annotated[float | None, Option(help="Leave out cells that would take longer.")]
LearningRates = Annotated[str, Option(help="A grid to choose from, as 0.01,0.001.")]
DataSet = Annotated[Path | None, Option(help="This data set's folder or manifest.")]


@shared.reads_files
def compare(
    data: shared.Data,
    output: shared.Output,
    models: Annotated[str, Option(help="'physics' is no training.")] = "compact,wdcnn,svm",
    seeds: Annotated[int, Option(help="How many.")] = 3,
    splits: Annotated[str, Option(help="As time,bearing. [default: the strictest]")] = "",
    folds: Annotated[
        str, Option(metavar="N|each", help="Test every bearing or condition once, in N folds.")
    ] = "",
    test_groups: shared.TestGroups = "",
    sensors: shared.Sensors = "",
    snr: Annotated[str, Option(metavar="DB", help="Noise levels besides clean, as 10,0.")] = "",
    noise: shared.Noise = "white",
    test_on: Annotated[Path | None, Option(metavar="DATA", help="Also score on this rig.")] = None,
    adaptations: Annotated[str, Option(help="Adapt to that rig, as adabn,coral,dann.")] = "",
    shots: Annotated[str, Option(help="Go on with so many of its windows a class, as 1,5.")] = "",
    learning_rates: LearningRates = "",
    epochs: shared.Epochs = None,
    changes: shared.Changes = None,
    states: shared.States = "",
    meanings: shared.Meanings = None,
    catalogue: shared.Catalogue = None,
    max_minutes: MaxMinutes = None,
    cluster: shared.Cluster = None,
    jobs: shared.Jobs = None,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Compare models over seeds, splits and noise, or resume."""
    results = brinell.compare(
        data,
        output,
        models=shared.listed(models),
        seeds=seeds,
        splits=cast(Any, shared.listed(splits)),
        folds=_folds(folds),
        test_groups=shared.listed(test_groups),
        sensors=cast(Any, shared.listed(sensors)),
        snrs=_numbers(snr, "--snr"),
        noise=cast(Any, noise),
        test_on=test_on,
        adaptations=cast(Any, shared.listed(adaptations.casefold())),
        shots=cast(Any, _numbers(shots, "--shots")),
        learning_rates=_numbers(learning_rates, "--learning-rates"),
        epochs=epochs,
        options=shared.changes_of(changes),
        states=shared.listed(states),
        meanings=shared.pairs_of(meanings, "--meaning"),
        catalogue=catalogue,
        max_minutes=max_minutes,
        cluster=cluster,
        jobs=jobs,
        **reading,
    )
    show(results, results.rows, as_json)


def reproduce(
    table: Annotated[str, Argument(help="mge-2, mge-3, mtfl-2, mtfl-3 or mtfl-4.")],
    output: shared.Output = Path("reproduction"),
    cwru: DataSet = None,
    seu: DataSet = None,
    paderborn: DataSet = None,
    kaist: DataSet = None,
    seeds: Annotated[int | None, Option(help="[default: 10 on a GPU, else 1]")] = None,
    only: Annotated[str, Option(help="Run only these rows, as svm,ticnn.")] = "",
    learning_rates: LearningRates = "",
    epochs: shared.Epochs = None,
    changes: shared.Changes = None,
    max_minutes: MaxMinutes = None,
    cluster: shared.Cluster = None,
    jobs: shared.Jobs = None,
    as_json: shared.Json = False,
) -> None:
    """Run one of the papers' tables, and set its figures beside ours."""
    results = brinell.reproduce(
        table.casefold(),
        output,
        cwru=cwru,
        seu=seu,
        paderborn=paderborn,
        kaist=kaist,
        seeds=seeds,
        only=shared.listed(only),
        learning_rates=_numbers(learning_rates, "--learning-rates"),
        epochs=epochs,
        options=shared.changes_of(changes),
        max_minutes=max_minutes,
        cluster=cluster,
        jobs=jobs,
    )
    show(results, results.rows, as_json)


def report(
    run: shared.RunFolder,
    output: shared.Output,
    data: shared.MovedData = None,
    overwrite: shared.Overwrite = False,
) -> None:
    """Write a run's curves, confusion matrix and t-SNE as HTML."""
    write(printable(brinell.report_run(run, output, data=data, overwrite=overwrite)))


def _folds(text: str) -> int | Literal["each"] | None:
    if text.casefold() == "each":
        return "each"
    if text and not text.isdecimal():
        raise BrinellError(f"--folds {text} is neither a number nor 'each'.")
    return int(text) if text else None


def _numbers(text: str, option: str) -> list[float]:
    try:
        return [float(item) for item in shared.listed(text)]
    except ValueError:
        raise BrinellError(f"{option} {text} is not a list of numbers, such as 10,0.") from None
