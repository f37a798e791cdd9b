import ctypes

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from brinell import BearingClassifier, BrinellError
from tests.helpers.signals import simulated
from tests.helpers.tones import RATE, TONES, tone


def windows(samples=1024, each=6):
    groups = [(label, seed) for seed in range(3) for label in TONES]
    X = np.concatenate(
        [tone(t, seed=s, seconds=4)[: each * samples].reshape(each, -1) for t, s in groups]
    )
    return X, np.repeat([t for t, _ in groups], each), np.repeat([s for _, s in groups], each)


@pytest.mark.parametrize(
    ("model", "samples"), [(None, 300), ("compact", 1024), ("svm", 2500), ("wdcnn", 1024)]
)
def test_cross_validation_by_group(model, samples):
    X, y, groups = windows(samples)
    classifier = BearingClassifier(model, rate=RATE, epochs=1 if model == "svm" else 30)
    scores = cross_val_score(classifier, X, y, groups=groups, cv=GroupKFold(3), error_score="raise")
    assert scores.min() > 0.9


def test_probabilities_follow_the_classes_and_not_the_batch():
    X, names, _ = windows(2500)
    y = np.select([names == "low", names == "high"], [10, -2], 9)
    classifier = BearingClassifier(rate=RATE, epochs=30).fit(X, y)
    found = classifier.predict_proba(X)
    assert classifier.classes_.tolist() == [-2, 9, 10] and (classifier.predict(X) == y).all()
    np.testing.assert_allclose(found.sum(axis=1), 1)
    np.testing.assert_allclose(classifier.predict_proba(X[7:8]), found[7:8], atol=1e-5)
    np.testing.assert_array_equal(clone(classifier).fit(X, y).predict_proba(X), found)


def test_it_serves_in_a_pipeline_and_a_search():
    X, y, groups = windows()
    pipeline = make_pipeline(
        FunctionTransformer(np.negative), BearingClassifier(rate=RATE, epochs=20)
    )
    grid = {"bearingclassifier__options": [{"learning_rate": 1e-9}, {"learning_rate": 0.01}]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(2), scoring="neg_log_loss")
    assert search.fit(X, y, groups=groups).best_index_ == 1


def test_a_speed_channel_lets_order_net_follow_each_row():
    cases = [(label, rpm) for rpm in range(900, 2400, 125) for label in ("inner", "outer")]
    rows = [simulated(label, rpm, rpm=rpm, severity=3).channels[0].samples for label, rpm in cases]
    X = np.array(
        [[row[:8192], np.full(8192, rpm)] for row, (_, rpm) in zip(rows, cases, strict=True)]
    )
    y = np.array([label for label, _ in cases])
    kinds, options = ["vibration", "speed"], {"simulated_share": 0}
    classifier = BearingClassifier(
        rate=12_800, kinds=kinds, bearing=6205, epochs=4, options=options
    )
    assert classifier.fit(X[:16], y[:16]).score(X[16:], y[16:]) > 0.8
    assert classifier.model_ == "order-net"


def test_bad_input_is_refused():
    X, y, _ = windows()
    classifier = BearingClassifier("svm", rate=RATE)
    with pytest.raises(NotFittedError):
        classifier.predict(X)
    with pytest.raises(ValueError, match="NaN"):
        classifier.fit(X * np.nan, y)
    with pytest.raises(BrinellError, match="512 samples are too short for svm"):
        classifier.fit(X[:, :512], y)
    with pytest.raises(BrinellError, match="channels, samples"):
        classifier.fit(X[..., None], y)
    with pytest.raises(BrinellError, match="`rate`"):
        clone(classifier).set_params(rate=0).fit(X, y)
    with pytest.raises(ValueError, match="were fitted"):
        classifier.fit(X[:, None], y).predict(X[:, None, :1000])


def test_fitting_leaves_the_process_as_it_was(monkeypatch):
    X, y, _ = windows()
    BearingClassifier(rate=RATE, epochs=1).fit(X, y)  # Its imports may load libraries.
    monkeypatch.setattr(ctypes, "CDLL", None)
    state = torch.get_rng_state()
    BearingClassifier(rate=RATE, epochs=1).fit(X, y)
    assert torch.equal(torch.get_rng_state(), state)
