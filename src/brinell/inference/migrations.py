"""Brings the model cards of older releases up to date.

The numbers here are those that each release had built in. They must never change.
"""

from typing import Any

from brinell.machine import state_of

Stored = dict[str, Any]
_SIGNATURE_OF_VERSION_1 = {"bands": 32, "floor": 1e-6}
HILBERT_RANGE_OF_VERSION_1 = 60.0


def migrated_card(card: Stored) -> Stored:
    if card["format_version"] > 1:
        return card
    hilbert = card["hilbert"] and card["hilbert"] | {"range_db": HILBERT_RANGE_OF_VERSION_1}
    return card | {
        "format_version": 2,
        "states": states_by_words(card["labels"]),
        "hilbert": hilbert,
        "limits": migrated_limits(card["limits"]),
    }


def migrated_limits(limits: Stored) -> Stored:
    return {"signature": _SIGNATURE_OF_VERSION_1} | limits


def states_by_words(labels: list[str]) -> dict[str, str | None]:
    """Version 1 did not store what its labels mean."""
    return {label: state_of(label) for label in labels}
