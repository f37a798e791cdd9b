"""`evaluate`: a finished run, scored on its test part or on other data."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from brinell._support.arrays import FloatArray
from brinell._support.files import PathLike, refuse_landing_on
from brinell._support.progress import say
from brinell.datasets import (
    NOISE_KINDS,
    Corpus,
    Data,
    Dataset,
    NoiseKind,
    Windows,
    load,
    open_dataset,
)
from brinell.errors import BrinellError, option, unknown, warn
from brinell.frontends import Batch
from brinell.io import Reading, reads_files
from brinell.io.folders import MANIFEST_NAMES
from brinell.training import window_table
from brinell.training.devices import embeddings
from brinell.training.feed import AddedNoise, Feed
from brinell.training.novelty import caveat_on_other_data, untrained_windows
from brinell.training.run import Run
from brinell.training.run_data import read_test_part
from brinell.training.score import Score
from brinell.training.scoring import caveat_of, score
from brinell.training.stretches import as_normal_or_changed, corpus_for

_WIDEST_SNR = 200.0


@reads_files
def evaluate(
    run: PathLike | Run,
    data: Data | None = None,
    *,
    snr: float | None = None,
    noise: NoiseKind = "white",
    model_file: PathLike | None = None,
    table: PathLike | None = None,
    states: Sequence[str] = (),
    meanings: Mapping[str, str] | None = None,
    catalogue: PathLike | None = None,
    overwrite: bool = False,
    **reading: Unpack[Reading],
) -> Score:
    """Accuracy, precision, recall, F1 and the confusion matrix of `run`.

    Parameters
    ----------
    run
        A finished run.
    data
        Anything that `train` takes. By default the run's test part is scored. Of recordings that
        the run was made from, only the test windows count, and their excerpts and re-saves
        are left out. It is read as the run's own was, unless an option says otherwise.
    snr, noise
        Add `white`, `impulsive` or `mains` noise, this many dB below each channel's power.
    model_file
        An export of the run, to be scored in its place.
    table
        A CSV or Parquet file to write each window's prediction and embedding to.
    meanings
        As in `train`. A model of the healthy machine takes every other state as `changed`.
    overwrite
        Replace an earlier table.
    states
        Use only these labels, bearings or files.
    catalogue
        Your own table of bearings, for a manifest's `bearing` column.
    **reading
    """
    if noise not in NOISE_KINDS:
        raise unknown("kind of noise", noise, NOISE_KINDS)
    if snr is not None and not abs(snr) <= _WIDEST_SNR:
        raise BrinellError(
            f"{option('snr')} is {snr:g}, but must lie within {_WIDEST_SNR:g} dB of 0."
        )
    run = Run.open(run)
    if table is not None:
        window_table.check_name(Path(table))
        run.refuse_output(Path(table), overwrite=overwrite)
    classify = _classifier(run, model_file)
    if data is None:
        if states:
            raise BrinellError(f"{option('states')} chooses among data. Give that after the run.")
        # A table must not land on any of the run's files, so it needs all to be known.
        (corpus, windows), is_test_part = read_test_part(run, reads_all=table is not None), True
    else:
        opening = partial(open_dataset, data, states=states, catalogue=catalogue or _catalogue(run))
        corpus, name = _read_like(
            run, lambda how: opening(how).with_meanings(meanings or {}), reading
        )
        windows, is_test_part = untrained_windows(run, corpus, name)
    added = None if snr is None else AddedNoise(snr, noise)
    if table is not None:
        given = [path for path in (data, catalogue) if isinstance(path, str | os.PathLike)]
        files = (file.path for item in corpus.loaded for file in item.entry.files)
        manifests = (Path(path, name) for path in given for name in MANIFEST_NAMES)
        refuse_landing_on(Path(table), [*filter(os.path.isfile, given), *manifests, *files])
    return score_of(
        run, corpus, windows, added, is_test_part=is_test_part, classify=classify, table=table
    )


def score_of(
    run: Run,
    corpus: Corpus,
    windows: Windows,
    noise: AddedNoise | None,
    *,
    is_test_part: bool = False,
    classify: Callable[[Batch], FloatArray] | None = None,
    table: PathLike | None = None,
) -> Score:
    """On these very windows."""
    classify, limits = classify or run.classifier.graph_logits, run.classifier.card.limits
    logits, embedded = [], []
    for batch in Feed(corpus, run.network.hilbert).fixed(windows, noise):
        logits.append(classify(batch))
        embedded += [embeddings(run.network, batch)] if table else []
    result = score(
        np.concatenate(logits),
        run.network,
        corpus,
        windows,
        folder=run.folder,
        config=run.config,
        limits=limits,
        split=run.split.name if is_test_part else "other",
        caveat=caveat_of(run.config, run.split),
        simulated=run.config.data.simulated
        if is_test_part
        else any(item.entry.is_simulated for item in corpus.loaded),
        noise=noise,
    )
    if table:
        probabilities = limits.probabilities(np.concatenate(logits))
        window_table.write_windows(
            Path(table), corpus, windows, probabilities, np.concatenate(embedded)
        )
        say(f"The table is in {table}")
    if is_test_part:
        return result
    return result.changed({"caveat": caveat_on_other_data(run, result, corpus)})


def _catalogue(run: Run) -> str | None:
    path = run.config.data.catalogue
    return path if path and Path(path).is_file() else None


def _read_like(
    run: Run, opened: Callable[[Reading], Dataset], reading: Reading
) -> tuple[Corpus, str]:
    """With the run's own reading options, unless the files do not fit those."""
    config = run.config
    kept: Any = {name: v for name, v in config.data.options.items() if name not in reading}
    # A file's own speed must not give way to another machine's.
    rpm = kept.pop("rpm", None)
    try:
        loaded = load(dataset := opened(kept | reading), config.inputs.kinds)
    except BrinellError as error:
        if not kept:
            raise
        try:
            loaded, kept = load(dataset := opened(reading), config.inputs.kinds), {}
        except BrinellError:
            raise BrinellError(f"{error} It was read with the run's {_spoken(kept)}.") from None
    if rpm and not all(item.recording.has_speed or item.recording.rpm_range for item in loaded):
        loaded = [replace(item, recording=item.recording.or_at_speed(rpm)) for item in loaded]
        kept["rpm"] = rpm
    if kept:
        warn(f"{dataset.name}: what its files leave open is taken from the run: {_spoken(kept)}.")
    if config.inputs.measures == "levels":
        loaded = as_normal_or_changed(loaded, for_training=False)
    return corpus_for(loaded, config.inputs, config.labels), dataset.name


def _spoken(options: Mapping[str, Any]) -> str:
    return "; ".join(f"{name} {', '.join(map(str, np.ravel(v)))}" for name, v in options.items())


def _classifier(run: Run, model_file: PathLike | None) -> Callable[[Batch], FloatArray]:
    if model_file is None:
        return run.classifier.graph_logits
    from brinell.inference.model_file import ModelFile

    exported = ModelFile(Path(model_file))
    theirs, ours = exported.card.model_dump(), run.classifier.card.model_dump()
    # An older file lists fewer of its network's settings.
    if theirs | {"network": ours["network"] | theirs["network"]} != ours:
        raise BrinellError(f"{model_file}: was not exported from {run.folder}.")
    return exported.graph_logits
