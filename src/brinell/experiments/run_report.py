"""`report_run`: one run's page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from brinell.arrays import FloatArray
from brinell.charts import Panel
from brinell.datasets import Data, Windows
from brinell.display import Number, Table, number
from brinell.experiments import panels
from brinell.files import PathLike, refuse_existing_file
from brinell.models import Network
from brinell.report import write_study
from brinell.training import Run
from brinell.training.evaluation import own_corpus
from brinell.training.feed import AddedNoise, Feed
from brinell.training.figures import confusion
from brinell.training.fitting import logits_of
from brinell.training.running import predict, tensors

_SNRS = (20.0, 10.0, 0.0)
_MOST_WINDOWS = 1000


def report_run(
    run: PathLike | Run, output: PathLike, *, data: Data | None = None, overwrite: bool = False
) -> Path:
    """Writes the run's scores, curves, t-SNE and front ends as one HTML file.

    `data` is needed only if the run's data has moved.
    """
    run, path = Run.open(run), Path(output)
    refuse_existing_file(path, overwrite=overwrite)
    score, network = run.score, run.network
    feed, test = Feed(own_corpus(run, data), network.hilbert), run.split.test.array
    some = test[:: -(-len(test) // _MOST_WINDOWS)]
    classes = feed.corpus.targets(some)
    by_noise: dict[float | None, float] = {}
    for snr in (None, *_SNRS):
        batches = feed.fixed(some, None if snr is None else AddedNoise(snr))
        logits = np.concatenate([predict(network, batch) for batch in batches])
        by_noise[snr] = float(np.mean(logits.argmax(axis=1) == classes))
    seen = "saw" if score.trained_with_noise else "did not see"
    curves = {"accuracy": "training", "validation_accuracy": "validation"}
    drawn = [
        panels.learning_curves({"": run.history}, keys=curves),
        confusion(np.array(score.confusion), score.labels, note="Test windows."),
        panels.against_noise({score.model: by_noise}, note=f"White noise. Training {seen} noise."),
        panels.embedding(_tsne(_last_inputs(network, feed, some)), classes, score.labels),
        *_front_ends(network, feed, test),
    ]
    remarks = [
        f"Accuracy {score.accuracy:.2%}, precision {score.precision:.2%}, "
        f"recall {score.recall:.2%} and F1 {score.macro_f1:.2%}, on {score.windows} "
        f"{'simulated ' * score.simulated}test "
        f"windows. {score.parameters:,} parameters, {score.gflops:.3g} GFLOPs.",
        f"Split: {score.split}. {score.caveat}",
    ]
    rows: list[Sequence[str | Number]] = [
        (
            label,
            *(number(v, ".1%") for v in (own.precision, own.recall, own.f1)),
            number(own.windows, "d"),
        )
        for label, own in score.per_class.items()
    ]
    table = Table(("Class", "Precision", "Recall", "F1", "Windows"), rows)
    title = f"{score.model}: {run.folder.absolute().name}"
    write_study(path, title=title, remarks=remarks, table=table, panels=drawn)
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
def _front_ends(network: Network[Any], feed: Feed, test: Windows) -> list[Panel]:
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
    return [panels.front_end(own, number=place) for place, own in examples.items()]
