"""What a network's last layer sees of the test windows, in two dimensions."""

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.datasets import Corpus, Windows
from brinell.training import Run
from brinell.training.devices import embeddings
from brinell.training.feed import Feed
from brinell.views.learning import Embedding

_MOST_WINDOWS = 1000


def some_test_windows(run: Run, corpus: Corpus) -> Windows:
    test = corpus.windows_of(run.split.test)
    return test[:: -(-len(test) // _MOST_WINDOWS)]


def embedding_of(run: Run, corpus: Corpus) -> Embedding:
    windows = some_test_windows(run, corpus)
    batches = Feed(corpus, run.network.hilbert).fixed(windows)
    features = np.concatenate([embeddings(run.network, batch) for batch in batches])
    return Embedding(_tsne(features), corpus.targets(windows), corpus.labels)


def _tsne(features: FloatArray) -> FloatArray:
    from sklearn.manifold import TSNE

    if len(features) < 2:
        return np.zeros((1, 2))
    perplexity = min(30.0, (len(features) - 1) / 3)
    points: FloatArray = TSNE(perplexity=perplexity, init="random", random_state=0).fit_transform(
        features
    )
    return points
