"""`report_run`: one run's page."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from brinell._support.arrays import FloatArray
from brinell._support.files import PathLike, refuse_landing_on
from brinell.datasets import Data, Windows
from brinell.models import Network
from brinell.training import Run
from brinell.training.devices import predict, tensors
from brinell.training.evaluation import corpus_of
from brinell.training.feed import AddedNoise, Feed
from brinell.training.fitting import logits_of
from brinell.views.run import write_run

_SNRS = (20.0, 10.0, 0.0)
_MOST_WINDOWS = 1000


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
    some = test[:: -(-len(test) // _MOST_WINDOWS)]
    classes = feed.corpus.targets(some)
    by_noise: dict[float | None, float] = {}
    for snr in (None, *_SNRS):
        batches = feed.fixed(some, None if snr is None else AddedNoise(snr))
        logits = np.concatenate([predict(network, batch) for batch in batches])
        by_noise[snr] = float(np.mean(logits.argmax(axis=1) == classes))
    points = _tsne(_last_inputs(network, feed, some))
    write_run(
        path,
        run,
        by_noise=by_noise,
        embedding=(points, classes),
        front_ends=_front_ends(network, feed, test),
    )
    return path


def _last_inputs(network: Network[Any], feed: Feed, windows: Windows) -> FloatArray:
    """What enters the last dense layer; the logits, if there is none."""
    heads = [
        m
        for m in network.modules()
        if isinstance(m, nn.Linear) and m.out_features == network.classes
    ]
    if not heads:
        return logits_of(network, feed, windows)
    seen: list[torch.Tensor] = []
    with heads[-1].register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].cpu())):
        logits_of(network, feed, windows)
    return torch.cat(seen).numpy()


def _tsne(features: FloatArray) -> FloatArray:
    from sklearn.manifold import TSNE

    perplexity = min(30.0, (len(features) - 1) / 3)
    points: FloatArray = TSNE(perplexity=perplexity, init="random", random_state=0).fit_transform(
        features
    )
    return points


@torch.no_grad()
def _front_ends(
    network: Network[Any], feed: Feed, test: Windows
) -> dict[int, dict[str, FloatArray]]:
    examples: dict[int, dict[str, FloatArray]] = {}
    for index, label in enumerate(feed.corpus.labels):
        (batch,) = feed.fixed(test[feed.corpus.targets(test) == index][:1])
        for place, feature in enumerate(network.front_end(tensors(batch, network)), 1):
            if feature.numel() > network.inputs.streams[-1].count:
                # A colour picture has three rows to a window.
                planes = feature[:, 0] if feature.ndim > 2 else feature
                examples.setdefault(place, {})[label] = (
                    planes.movedim(0, -1).squeeze(-1).cpu().numpy()
                )
    return examples
