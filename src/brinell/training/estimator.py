"""Any model as a scikit-learn classifier of raw windows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from brinell._support.arrays import FloatArray
from brinell._support.progress import quietly
from brinell.datasets import Entry, Loaded, Shares, Survey
from brinell.errors import BrinellError, unknown
from brinell.frontends import align, prepared
from brinell.frontends.inputs import joined
from brinell.inference.calibration import fit_temperature, softmax
from brinell.machine import BearingLike, orders_of
from brinell.models import ModelLike, OnMeasures, model_named, name_of
from brinell.recording import KINDS, Channel, Kind, Recording
from brinell.training.devices import placed, predict
from brinell.training.feed import Feed
from brinell.training.fitting import Fitting, logits_of
from brinell.training.model_choice import best_network
from brinell.training.planning import plan
from brinell.training.request import Request, with_epochs

# The validation part only calibrates the probabilities. Testing is the caller's business.
_SHARES = Shares(train=0.9, validation=0.1, test=0.0)
_SAMPLES_AT_ONCE = 1 << 20


class BearingClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies windows of (windows, samples) or (windows, channels, samples).

    Rows that are longer than the model's own window are cut anywhere in training, and get the mean
    probability of their parts.

    Parameters
    ----------
    model, epochs, seed, options
        As in `train`.
    rate
        The sample rate in Hz.
    kinds
        Each channel's kind, by default vibration. A `speed` channel holds rpm.
    rpm, bearing
        One speed and one bearing for all rows. `order-net` needs a bearing, and a speed.

    Examples
    --------
    >>> cross_val_score(BearingClassifier(rate=12_000), X, y, groups=bearings, cv=GroupKFold(3))
    ... # doctest: +SKIP
    """

    def __init__(
        self,
        model: ModelLike | None = None,
        *,
        rate: float,
        kinds: Sequence[Kind] | None = None,
        rpm: float | None = None,
        bearing: BearingLike | None = None,
        epochs: int | None = None,
        seed: int = 0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.rate, self.kinds, self.rpm = model, rate, kinds, rpm
        self.bearing, self.epochs, self.seed, self.options = bearing, epochs, seed, options

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        windows, labels = validate_data(self, X, y, allow_nd=True, dtype=np.float32)
        check_classification_targets(labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        self.window_shape_ = windows.shape[1:]
        # The number keeps the classes apart and in order, and the name may tell the fault.
        names = [f"{number:06d} {label}" for number, label in enumerate(self.classes_)]
        loaded = [
            Loaded(Entry((), names[number], orders=row.orders, recording=row), row, digest="")
            for row, number in zip(self._recordings(windows), numbers, strict=True)
        ]
        with quietly():
            ready = plan(self._request(loaded), loaded)
            config, network = ready.config, placed(ready.config.build())
            feed, validation = Feed(ready.corpus, network.hilbert), ready.split.validation.array
            Fitting(network, feed, ready.split, config.recipe, config.seed).run(checkpoint=None)
            logits = logits_of(network, feed, validation)
        self.model_, self.network_ = config.model, network
        self.temperature_ = fit_temperature(logits, ready.corpus.targets(validation))
        return self

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """(windows, classes), in the order of `classes_`."""
        check_is_fitted(self, "network_")
        windows = validate_data(self, X, allow_nd=True, dtype=np.float32, reset=False)
        if windows.shape[1:] != self.window_shape_:
            raise ValueError(
                f"Windows of {self.window_shape_} were fitted, not {windows.shape[1:]}."
            )
        chunks = np.array_split(windows, min(1 + windows.size // _SAMPLES_AT_ONCE, len(windows)))
        return np.concatenate([self._probabilities(chunk) for chunk in chunks])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likeliest]
        return labels

    def _probabilities(self, windows: FloatArray) -> FloatArray:
        inputs = self.network_.inputs
        rows = [align(recording, inputs) for recording in self._recordings(windows)]
        parts = -(-rows[0].length // inputs.window)
        starts = np.linspace(0, rows[0].length - inputs.window, parts).astype(int)
        cuts = [row.windows(starts) for row in rows]
        logits = predict(self.network_, prepared(joined(cuts), self.network_.hilbert))
        means: FloatArray = (
            softmax(logits / self.temperature_).reshape(len(rows), parts, -1).mean(1)
        )
        return means

    def _recordings(self, windows: FloatArray) -> list[Recording]:
        rows = windows[:, None] if windows.ndim == 2 else windows
        kinds: Sequence[Kind] = self.kinds or ["vibration"] * rows.shape[1]
        if rows.ndim != 3 or len(kinds) != rows.shape[1] or rows.shape[1] > rows.shape[2]:
            raise BrinellError(
                f"X is {windows.shape}, but must be (windows, samples) or (windows, channels, "
                "samples), with one of `kinds` for each channel."
            )
        for kind in set(kinds) - set(KINDS):
            raise unknown("kind", kind, KINDS)
        if not all(
            0 < value < np.inf for value in (self.rate, 1 if self.rpm is None else self.rpm)
        ):
            raise BrinellError("`rate` and `rpm` must be above 0 and finite.")
        orders = None if self.bearing is None else orders_of(self.bearing)
        return [
            Recording(
                tuple(
                    Channel(f"ch{i + 1}", row[i], self.rate, kind) for i, kind in enumerate(kinds)
                ),
                f"X[{number}]",
                self.rpm,
                orders=orders,
            )
            for number, row in enumerate(rows)
        ]

    def _request(self, loaded: Sequence[Loaded]) -> Request:
        """For the model's own window, or for a shorter one if the rows do not hold that."""
        name, options = (
            name_of(self.model or best_network(loaded, ())),
            with_epochs(self.options, self.epochs),
        )
        request = Request((), name, "time", self.seed, options, shares=_SHARES)
        request.check()
        model = model_named(name)
        if issubclass(model.network, OnMeasures):
            raise BrinellError(f"{name} reads whole recordings and no windows. Use `train` for it.")
        usual = model.network.plan(model.configured(options)[0], Survey(loaded))
        samples = int(self.window_shape_[-1] * usual.rate / self.rate)
        if usual.window <= samples:
            return request
        request = replace(request, options={"window": 1 << samples.bit_length() >> 1, **options})
        try:
            request.check()
        except BrinellError as error:
            raise BrinellError(
                f"Windows of {samples} samples are too short for {name}. {error}"
            ) from None
        return request
