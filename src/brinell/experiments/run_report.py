"""`report_run`: one run's page."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch

from brinell._support.arrays import FloatArray
from brinell._support.files import PathLike, refuse_landing_on
from brinell.datasets import Data, Windows
from brinell.experiments.embedding import embedding_of, some_test_windows
from brinell.models import Network
from brinell.training import Run
from brinell.training.devices import features_of, predict, tensors
from brinell.training.feed import AddedNoise, Feed
from brinell.training.run_data import corpus_of
from brinell.views.run import write_run

_SNRS = (20.0, 10.0, 0.0)


def report_run(
    run: PathLike | Run, output: PathLike, *, data: Data | None = None, overwrite: bool = False
) -> Path:
    """Writes the run's scores, curves, t-SNE and front ends as one HTML file.

    Parameters
    ----------
    run
        A finished run.
    output
        The file to write.
    data
        The run's data, if it has moved.
    overwrite
        Replace an earlier file.
    """
    run, path = Run.open(run), Path(output)
    run.refuse_output(path, overwrite=overwrite)
    network, corpus = run.network, corpus_of(run, data)
    listing = [data] if isinstance(data, str | os.PathLike) and Path(data).is_file() else []
    refuse_landing_on(path, [*listing, *(f.path for i in corpus.loaded for f in i.entry.files)])
    feed, test = Feed(corpus, network.hilbert), run.split.test.array
    some = some_test_windows(run, corpus)
    classes = feed.corpus.targets(some)
    by_noise: dict[float | None, float] = {}
    for snr in (None, *_SNRS):
        batches = feed.fixed(some, None if snr is None else AddedNoise(snr))
        logits = np.concatenate([predict(network, batch) for batch in batches])
        by_noise[snr] = float(np.mean(logits.argmax(axis=1) == classes))
    write_run(
        path,
        run,
        by_noise=by_noise,
        embedding=embedding_of(run, corpus),
        front_ends={} if network.inputs.measures else _front_ends(network, feed, test),
    )
    return path


@torch.no_grad()
def _front_ends(
    network: Network[Any], feed: Feed, test: Windows
) -> dict[int, dict[str, FloatArray]]:
    examples: dict[int, dict[str, FloatArray]] = {}
    for index, label in enumerate(feed.corpus.labels):
        if not len(of_class := test[feed.corpus.targets(test) == index]):
            continue
        (batch,) = feed.fixed(of_class[:1])
        for place, feature in enumerate(features_of(network, tensors(batch, network)), 1):
            if feature.numel() > network.inputs.streams[-1].count:
                # A colour picture has three rows to a window.
                planes = feature[:, 0] if feature.ndim > 2 else feature
                examples.setdefault(place, {})[label] = (
                    planes.movedim(0, -1).squeeze(-1).cpu().numpy()
                )
    return examples
