"""The four ways to part a data set into training, validation and test windows."""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
from pydantic import Field

from brinell._support.arrays import IntArray
from brinell._support.settings import Settings
from brinell.datasets.groups import GROUPINGS, Grouping, Groups, Member
from brinell.errors import BrinellError, option

SplitName = Literal["bearing", "condition", "time", "random"]
SPLITS: tuple[SplitName, ...] = get_args(SplitName)
CAVEATS: dict[SplitName, str] = {
    "bearing": "The test bearings are new, but the rig is not: this cannot show how the model "
    "does on another machine.",
    "condition": "The test conditions are new, but the bearings need not be: this cannot show "
    "how the model does on another bearing.",
    "time": "The test windows come later in the recordings that were trained on: this cannot "
    "show how the model does on another bearing or condition.",
    "random": "The test windows lie between the training windows: this cannot show that the "
    "model knows more than these very recordings.",
}
# Under a budget, training keeps stretches of so many windows, inside which it can cut anywhere.
_WINDOWS_A_STRETCH = 16
_MOST_WINDOWS_A_TEST_SPAN = 128


class Shares(NamedTuple):
    train: float = 0.65
    validation: float = 0.10
    test: float = 0.25


class Span(NamedTuple):
    """Samples `start` up to `stop` of one recording, at the model's rate."""

    recording: int
    start: int
    stop: int


class Part(Settings):
    """`windows` are (recording, first sample), back to back or further apart, inside `spans`."""

    spans: tuple[Span, ...]
    windows: tuple[tuple[int, int], ...]

    @property
    def array(self) -> IntArray:
        return np.array(self.windows, dtype=np.int64).reshape(-1, 2)


class Split(Settings):
    """`lone` says how each class was split that has only one bearing."""

    name: SplitName
    train: Part
    validation: Part
    test: Part
    lone: dict[str, SplitName] = Field(default_factory=dict)

    @property
    def caveat(self) -> str:
        """What a score on it cannot show."""
        exceptions = (
            f"Class {label} has only one bearing, which is not new: it was split by {name}."
            for label, name in self.lone.items()
        )
        return " ".join([CAVEATS[self.name], *exceptions])


@dataclass(frozen=True)
class Holdout:
    """What is tested, where the seed and the model's own window are not to decide it.

    Attributes
    ----------
    groups
        The bearings or conditions to test on.
    seconds
        Recordings are parted as for a window of this length, so that all models get the same spans.
    is_whole
        Every test span is scored from end to end, whatever the budget.
    shots
        Training gets so many windows of each class, and there are no others to validate on.
    """

    groups: tuple[str, ...] = ()
    seconds: float | None = None
    is_whole: bool = False
    shots: int | None = None


Spans = list[Span]
Parts = tuple[Spans, Spans, Spans]


def make_split(
    members: Sequence[Member],
    *,
    window: int,
    rate: float = 1.0,
    name: SplitName | None = None,
    shares: Shares | None = None,
    per_class: int | None = None,
    is_budget: bool = False,
    holdout: Holdout | None = None,
    seed: int = 0,
) -> Split:
    """The named split, or else the strictest that the recordings allow.

    Each part gets its share of at most `per_class` windows a class. If that `is_budget`, the
    training spans hold no other samples than those windows.
    """
    shares, holdout = shares or Shares(), holdout or Holdout()
    name = name or strictest_split(members)
    whole = [Span(index, 0, member.length) for index, member in enumerate(members)]
    step, lone = max(window, round((holdout.seconds or 0) * rate)), dict[str, SplitName]()
    if name == "bearing" or name == "condition":
        parting = _Parting(members, step, shares, seed)
        parts, lone = parting.by_group(whole, name, holdout.groups)
    elif holdout.groups:
        raise BrinellError(
            f"{option('test_groups')} names bearings or conditions, but the split is by {name}."
        )
    elif name == "random":
        parts = _at_random(members, whole, step, shares, np.random.default_rng(seed))
    else:
        parts = _by_time(members, whole, step, shares)
    train, validation, test = (
        _part(members, spans, window, per_class and max(round(per_class * share), 1))
        for spans, share in zip(parts, shares, strict=True)
    )
    if holdout.shots:
        train = validation = _narrowed(_part(members, parts[0], window, holdout.shots), window)
    elif is_budget:
        train = _narrowed(train, window)
    if holdout.is_whole:
        tiles = (_tiles(span, window) for span in test.spans)
        windows = (w for some in tiles for w in _spread(some, _MOST_WINDOWS_A_TEST_SPAN))
        test = Part(spans=test.spans, windows=tuple(windows))
    is_all_tested = shares.test and not holdout.groups
    _require_every_class(members, (train, validation, test)[: 3 if is_all_tested else 2], window)
    return Split(name=name, train=train, validation=validation, test=test, lone=lone)


def strictest_split(members: Sequence[Member]) -> SplitName:
    """The split that `make_split` takes by default. The members' lengths play no part."""
    for grouping in GROUPINGS:
        with suppress(BrinellError):
            groups = Groups.of(members, grouping)
            if len(groups.lone) <= len(groups.totals):
                return grouping
    return "time"


@dataclass(frozen=True)
class _Parting:
    members: Sequence[Member]
    window: int
    shares: Shares
    seed: int

    def by_group(
        self, spans: Spans, grouping: Grouping, named: Sequence[str] = ()
    ) -> tuple[Parts, dict[str, SplitName]]:
        """And how each class with one bearing was split."""
        members, shares = self.members, self.shares
        groups = Groups.of([members[span.recording] for span in spans], grouping)

        def of(chosen: Collection[str]) -> Spans:
            grouped = (s for s in spans if members[s.recording].label not in groups.lone)
            return [s for s in grouped if members[s.recording].group(grouping) in chosen]

        test = groups.named(named) if named else groups.in_turn(shares.test, self.seed)
        rest, rng = groups.without(test), np.random.default_rng([self.seed, 1])
        # Validation gets groups of its own only where training is left with several.
        if held := rest.drawn(shares.validation / (1 - shares.test), rng, keep=2):
            parts = of(rest.without(held).labels_of), of(held), of(test)
        else:
            untested = shares._replace(test=0.0)
            parts = *_by_time(members, of(rest.labels_of), self.window, untested)[:2], of(test)
        lone: dict[str, SplitName] = {}
        for label in groups.lone:
            own = [span for span in spans if members[span.recording].label == label]
            lone[label], own_parts = self._of_one_bearing(own)
            for part, more in zip(parts, own_parts, strict=True):
                part.extend(more)
        return parts, lone

    def _of_one_bearing(self, spans: Spans) -> tuple[SplitName, Parts]:
        if strictest_split([self.members[span.recording] for span in spans]) == "condition":
            return "condition", self.by_group(spans, "condition")[0]
        return "time", _by_time(self.members, spans, self.window, self.shares)


def _by_time(members: Sequence[Member], spans: Spans, window: int, shares: Shares) -> Parts:
    """Validation, training, test, in that order and a window apart.

    Training sits next to the test part, as it would before a model goes into service.
    Recordings too short to part go whole, in their listed order.
    """
    total = sum(shares)
    train, validation, test = Spans(), Spans(), Spans()
    short: dict[str, Spans] = {}
    for span in spans:
        head = max(int(span.stop * shares.validation / total), window)
        tail = max(int(span.stop * shares.test / total), window) if shares.test else 0
        middle = Span(span.recording, head + window, span.stop - (tail and tail + window))
        if middle.stop - middle.start < 2 * window:
            short.setdefault(members[span.recording].label, []).append(span)
            continue
        train.append(middle)
        validation.append(span._replace(stop=head))
        test += [span._replace(start=span.stop - tail)] if tail else []
    for of_label in short.values():
        _deal(of_label, shares, (train, validation, test))
    return train, validation, test


def _at_random(
    members: Sequence[Member], spans: Spans, window: int, shares: Shares, rng: np.random.Generator
) -> Parts:
    parts = Spans(), Spans(), Spans()
    for tiles in _tiles_by_label(members, spans, window).values():
        shuffled = rng.permutation(tiles).tolist()
        _deal([Span(index, start, start + window) for index, start in shuffled], shares, parts)
    return parts


def _deal(spans: Spans, shares: Shares, parts: Parts) -> None:
    """Hands the first spans to validation and the last to testing, if there are enough."""
    head, tail = (
        max(round(len(spans) * share / sum(shares)), 1) if share else 0 for share in shares[1:]
    )
    if head + tail >= len(spans):
        head = tail = 0
    parts[0].extend(spans[head : len(spans) - tail])
    parts[1].extend(spans[:head])
    parts[2].extend(spans[len(spans) - tail :])


def _tiles_by_label(
    members: Sequence[Member], spans: Spans, window: int
) -> dict[str, list[tuple[int, int]]]:
    tiles: dict[str, list[tuple[int, int]]] = {}
    for span in spans:
        tiles.setdefault(members[span.recording].label, []).extend(_tiles(span, window))
    return tiles


def _tiles(span: Span, window: int) -> list[tuple[int, int]]:
    return [(span.recording, first) for first in range(span.start, span.stop - window + 1, window)]


def _spread[Item](items: Sequence[Item], most: int | None) -> list[Item]:
    count = min(most or len(items), len(items))
    return [items[(2 * i + 1) * len(items) // (2 * count)] for i in range(count)]


def _part(members: Sequence[Member], spans: Spans, window: int, most: int | None) -> Part:
    by_label = _tiles_by_label(members, spans, window).values()
    windows = [tile for tiles in by_label for tile in _spread(tiles, most)]
    return Part(spans=tuple(sorted(spans)), windows=tuple(sorted(windows)))


def part_of(spans: Sequence[Span], *, window: int, most: int) -> Part:
    """Of spans without labels."""
    windows = _spread([tile for span in spans for tile in _tiles(span, window)], most)
    return Part(spans=tuple(spans), windows=tuple(windows))


def _narrowed(part: Part, window: int) -> Part:
    """As many windows in each span, but side by side in a few stretches, and nothing else."""
    stretches = Spans()
    for span in part.spans:
        first, last = (bisect_left(part.windows, (span.recording, at)) for at in span[1:])
        count, room = last - first, (span.stop - span.start) // window
        pieces = math.ceil(count / _WINDOWS_A_STRETCH)
        for piece in range(pieces):
            skipped = (room - count) * (2 * piece + 1) // (2 * pieces)
            start, stop = (skipped + count * edge // pieces for edge in (piece, piece + 1))
            ends = (span.start + window * edge for edge in (start, stop))
            stretches.append(Span(span.recording, *ends))
    windows = (tile for stretch in stretches for tile in _tiles(stretch, window))
    return Part(spans=tuple(stretches), windows=tuple(windows))


def _require_every_class(members: Sequence[Member], parts: Sequence[Part], window: int) -> None:
    for part in parts:
        present = {members[recording].label for recording, _ in part.windows}
        for member in members:
            if member.label not in present:
                count = sum(m.length // window for m in members if m.label == member.label)
                raise BrinellError(
                    f"{member.name}: class {member.label} has too little data: {count} windows of "
                    f"{window} samples do not fill a training, a validation and a test part with "
                    "gaps between them. Record it for longer."
                )
