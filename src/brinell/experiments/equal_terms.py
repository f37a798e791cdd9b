"""Gives models the same test material, though their windows differ."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from brinell.datasets import Loaded, Span, Split, Survey, make_split
from brinell.errors import BrinellError
from brinell.models import model_named
from brinell.recording import WAVE_KINDS
from brinell.training.request import PHYSICS, Request


def on_equal_terms(
    requests: Sequence[Request], read: Callable[[Request], list[Loaded]]
) -> list[Request]:
    """Where the models' windows would part the recordings differently, the longest decides."""
    windows = [window_seconds(request, read(request)) for request in requests]
    longest, equal = max(windows, default=0.0), []
    for request, seconds in zip(requests, windows, strict=True):
        shared = replace(request, holdout=replace(request.holdout, seconds=longest))
        may_differ = request.holdout.is_whole and 0 < seconds < longest
        spans = {_test_spans(one, read(one), seconds) for one in (request, shared) if may_differ}
        equal.append(shared if len(spans) > 1 else request)
    return equal


def window_seconds(request: Request, loaded: Sequence[Loaded]) -> float:
    """It is 0 for a model that cannot take the data, whose cell will say why."""
    survey = Survey(loaded, tuple(request.sensors))
    with suppress(BrinellError):
        if request.model != PHYSICS:
            model = model_named(str(request.model))
            return model.network.plan(model.configured(request.options)[0], survey).seconds
        # Physics has no window. A second holds enough revolutions of most machines.
        rate = survey.rate(["vibration"])
        return min(1.0, survey.longest_window(rate) / rate)
    return 0.0


def _test_spans(request: Request, loaded: Sequence[Loaded], seconds: float) -> tuple[Span, ...]:
    with suppress(BrinellError):
        rate = loaded[0].recording.of_kind(*WAVE_KINDS)[0].rate
        return split_for(request, loaded, seconds=seconds, rate=rate).test.spans
    return ()


def split_for(request: Request, loaded: Sequence[Loaded], *, seconds: float, rate: float) -> Split:
    """As a model with windows of these `seconds` would get it."""
    members = [item.entry.member(length=item.length(rate)) for item in loaded]
    return make_split(
        members,
        window=round(seconds * rate),
        rate=rate,
        name=request.split,
        holdout=request.holdout,
        seed=request.seed,
    )
