"""The commands that need PyTorch."""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

import brinell
from brinell.cli import options as shared
from brinell.cli.output import json_line, line, show_diagnosis, show_export, show_score
from brinell.progress import say

_DATA = "A manifest, a folder with a subfolder for each label, or a public data set."


def demo(
    output: Annotated[Path | None, Option("--output", "-o", help="A new folder.")] = None,
    as_json: shared.Json = False,
) -> None:
    """Simulate, train, prune, export and diagnose."""
    result = brinell.demo(output)
    if as_json:
        for item in (result.trained, result.pruned, result.exported):
            json_line(item.to_dict())
        for diagnosis in result.diagnoses.values():
            json_line(diagnosis.to_dict())
        return
    show_score(result.trained)
    show_score(result.pruned)
    show_export(result.exported)
    for state, diagnosis in result.diagnoses.items():
        line()
        line(f"A simulated machine whose true state is {state}:")
        show_diagnosis(diagnosis)
    line()
    line(f"The evidence: {result.report}")


def train(
    data: Annotated[Path, Argument(help=_DATA, show_default=False)],
    output: shared.Output,
    model: Annotated[str, Option(help="mge-resnet, mtfl-net or compact.")] = "mge-resnet",
    split: Annotated[
        str | None, Option(help="bearing, condition, time or random. [default: the strictest]")
    ] = None,
    epochs: shared.Epochs = None,
    seed: shared.Seed = 0,
    changes: shared.Changes = None,
    sensors: Annotated[str, Option(help="Kinds to use, as vibration,current,speed.")] = "",
    states: shared.States = "",
    rate: shared.Rate = None,
    rpm: shared.Rpm = None,
    channel: shared.Channels = None,
    encoding: shared.Encoding = None,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Train a model on labelled recordings, or resume."""
    try:
        score = brinell.train(
            data,
            output,
            model=model.casefold(),
            split=cast(Any, split),
            epochs=epochs,
            seed=seed,
            options=shared.changes_of(changes),
            sensors=cast(Any, shared.listed(sensors)),
            states=shared.listed(states),
            rate=rate,
            rpm=rpm,
            channel=channel or (),
            encoding=encoding,
            overwrite=overwrite,
        )
    except KeyboardInterrupt:
        say("Interrupted. The same command resumes from the last checkpoint.")
        raise
    json_line(score.to_dict()) if as_json else show_score(score)


def evaluate(
    run: shared.RunFolder,
    data: Annotated[Path | None, Argument(help=f"{_DATA} [default: the test part]")] = None,
    snr: Annotated[float | None, Option(metavar="DB", help="Add noise at this ratio.")] = None,
    noise: Annotated[str, Option(help="white, impulsive or mains.")] = "white",
    model_file: Annotated[Path | None, Option(help="Score this export of the run.")] = None,
    states: shared.States = "",
    rate: shared.Rate = None,
    rpm: shared.Rpm = None,
    channel: shared.Channels = None,
    encoding: shared.Encoding = None,
    as_json: shared.Json = False,
) -> None:
    """Score a run on its test part or on other data."""
    score = brinell.evaluate(
        run,
        data,
        snr=snr,
        noise=cast(Any, noise),
        model_file=model_file,
        states=shared.listed(states),
        rate=rate,
        rpm=rpm,
        channel=channel or (),
        encoding=encoding,
    )
    json_line(score.to_dict()) if as_json else show_score(score, confusion=True)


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
    epochs: shared.Epochs = None,
    changes: shared.Changes = None,
    data: Annotated[Path | None, Option(help="The run's data, if it has moved.")] = None,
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
        epochs=epochs,
        options=shared.changes_of(changes),
        data=data,
        overwrite=overwrite,
    )
    json_line(score.to_dict()) if as_json else show_score(score)


def export(
    run: shared.RunFolder,
    output: shared.Output,
    int8: Annotated[bool, Option("--int8", help="Quantise the network.")] = False,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Write a run as one ONNX file that needs no PyTorch."""
    exported = brinell.export(run, output, int8=int8, overwrite=overwrite)
    json_line(exported.to_dict()) if as_json else show_export(exported)
