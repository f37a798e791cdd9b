"""The four ways to part a data set into training, validation and test windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from brinell._support.arrays import IntArray
from brinell._support.settings import Settings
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
_GROUPINGS: tuple[SplitName, ...] = ("bearing", "condition")
_ATTEMPTS = 50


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
    name: SplitName
    train: Part
    validation: Part
    test: Part


@dataclass(frozen=True)
class Member:
    """What a split needs to know of a recording."""

    name: str
    label: str
    length: int
    bearing: str | None = None
    condition: str | None = None


Spans = list[Span]


def make_split(
    members: Sequence[Member],
    *,
    window: int,
    name: SplitName | None = None,
    shares: Shares | None = None,
    per_class: int | None = None,
    seed: int = 0,
) -> Split:
    """The named split, or else the strictest that the recordings allow.

    Each part gets its share of at most `per_class` windows a class.
    """
    shares = shares or Shares()
    rng = np.random.default_rng(seed)
    whole = [Span(index, 0, member.length) for index, member in enumerate(members)]
    name = name or strictest_split(members)
    if name == "random":
        parts = _at_random(members, whole, window, shares, rng)
    elif name == "time":
        parts = _by_time(members, whole, window, shares)
    elif grouped := _by_group(members, _groups(members, name), window, shares, rng):
        parts = grouped
    else:
        raise _cannot_group(members, _groups(members, name), name)
    train, validation, test = (
        _part(members, spans, window, per_class and max(round(per_class * share), 1))
        for spans, share in zip(parts, shares, strict=True)
    )
    _require_every_class(members, (train, validation, test)[: 3 if shares.test else 2], window)
    return Split(name=name, train=train, validation=validation, test=test)


def strictest_split(members: Sequence[Member]) -> SplitName:
    """The split that `make_split` takes by default. The members' lengths play no part."""
    rng = np.random.default_rng(0)
    for grouping in _GROUPINGS:
        groups = _groups(members, grouping)
        if None not in groups and _hold_out(_labels_of(members, groups), 0, rng, keep=1):
            return grouping
    return "time"


def _groups(members: Sequence[Member], grouping: SplitName) -> list[str | None]:
    return [member.bearing if grouping == "bearing" else member.condition for member in members]


def _labels_of(members: Sequence[Member], groups: list[str | None]) -> dict[str, set[str]]:
    labels_of: dict[str, set[str]] = {}
    for member, group in zip(members, groups, strict=True):
        labels_of.setdefault(str(group), set()).add(member.label)
    return labels_of


def _by_group(
    members: Sequence[Member],
    groups: list[str | None],
    window: int,
    shares: Shares,
    rng: np.random.Generator,
) -> tuple[Spans, Spans, Spans] | None:
    if None in groups:
        return None
    labels_of = _labels_of(members, groups)

    def spans(chosen: set[str]) -> Spans:
        return [Span(i, 0, m.length) for i, m in enumerate(members) if groups[i] in chosen]

    test = _hold_out(labels_of, shares.test, rng, keep=1)
    if test is None:
        return None
    rest = {group: labels for group, labels in labels_of.items() if group not in test}
    # Validation gets groups of its own only where training is left with several.
    validation = _hold_out(rest, shares.validation / (1 - shares.test), rng, keep=2)
    if validation is not None:
        return spans(rest.keys() - validation), spans(validation), spans(test)
    untested = shares._replace(test=0.0)
    train, by_time, _ = _by_time(members, spans(set(rest)), window, untested)
    return train, by_time, spans(test)


def _hold_out(
    labels_of: dict[str, set[str]], share: float, rng: np.random.Generator, *, keep: int
) -> set[str] | None:
    """About `share` of each label's groups, at least one, leaving at least `keep`."""
    labels = sorted(set().union(*labels_of.values()))
    total = {label: sum(label in in_group for in_group in labels_of.values()) for label in labels}
    if min(total.values()) <= keep:
        return None
    for _ in range(_ATTEMPTS):
        held, count = set(), dict.fromkeys(labels, 0)
        for group in rng.permutation(sorted(labels_of)).tolist():
            in_group = labels_of[group]
            is_needed = any(
                count[label] < max(round(share * total[label]), 1) for label in in_group
            )
            if is_needed and all(total[label] - count[label] > keep for label in in_group):
                held.add(group)
                count |= {label: count[label] + 1 for label in in_group}
        if all(count.values()):
            return held
    return None


def _cannot_group(
    members: Sequence[Member], groups: list[str | None], grouping: str
) -> BrinellError:
    column = "bearing_id" if grouping == "bearing" else "condition"
    if None in groups:
        return BrinellError(
            f"{members[groups.index(None)].name}: has no {column}, which a split by {grouping} "
            f"needs. Add that column to the manifest, or choose another {option('split')}."
        )
    of_label: dict[str, set[str | None]] = {}
    for member, group in zip(members, groups, strict=True):
        of_label.setdefault(member.label, set()).add(group)
    poorest = min(members, key=lambda member: len(of_label[member.label]))
    return BrinellError(
        f"{poorest.name}: class {poorest.label} has {len(of_label[poorest.label])} {column}, "
        f"too few to put each class on both sides of a split by {grouping}. "
        f"Choose another {option('split')}."
    )


def _by_time(
    members: Sequence[Member], spans: Spans, window: int, shares: Shares
) -> tuple[Spans, Spans, Spans]:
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
) -> tuple[Spans, Spans, Spans]:
    parts = Spans(), Spans(), Spans()
    for tiles in _tiles_by_label(members, spans, window).values():
        shuffled = rng.permutation(tiles).tolist()
        _deal([Span(index, start, start + window) for index, start in shuffled], shares, parts)
    return parts


def _deal(spans: Spans, shares: Shares, parts: tuple[Spans, Spans, Spans]) -> None:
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
    for recording, start, stop in spans:
        of_label = tiles.setdefault(members[recording].label, [])
        of_label += [(recording, first) for first in range(start, stop - window + 1, window)]
    return tiles


def _part(members: Sequence[Member], spans: Spans, window: int, most: int | None) -> Part:
    windows = []
    for tiles in _tiles_by_label(members, spans, window).values():
        count = min(most or len(tiles), len(tiles))
        windows += [tiles[(2 * i + 1) * len(tiles) // (2 * count)] for i in range(count)]
    return Part(spans=tuple(sorted(spans)), windows=tuple(sorted(windows)))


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
