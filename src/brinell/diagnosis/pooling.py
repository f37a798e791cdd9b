"""Adds up the spectra of a machine's snapshots, where each alone holds too few revolutions."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from brinell.diagnosis.envelope_bank import EnvelopeBank, Spectra
from brinell.diagnosis.rotation import FEWEST_LINES_AN_ORDER, Rotation

# Older moves fade so that the pool holds about this many revolutions, and new damage soon shows.
_KEPT_REVOLUTIONS = 60.0


@dataclass
class Pool:
    """One machine's. It holds one bank for each sensor and shaft, however long it is fed."""

    latest: float = -math.inf
    _banks: dict[Hashable, EnvelopeBank] = field(default_factory=dict)

    def at(self, time: float) -> "Pool | None":
        """Itself for a new snapshot. One that is repeated or late must not count again."""
        is_new, self.latest = time > self.latest, max(time, self.latest)
        return self if is_new else None

    @staticmethod
    def takes(rotation: Rotation) -> bool:
        """Only the spectra of short moves share one axis of orders."""
        return bool(rotation.moves) and max(rotation.moves) <= FEWEST_LINES_AN_ORDER

    def added(self, key: Hashable, bank: EnvelopeBank) -> EnvelopeBank:
        """The mean of this bank and the earlier ones under its `key`."""
        held = self._banks.get(key)
        if held and held.rows == bank.rows and held.orders.shape == bank.orders.shape:
            kept = min(max(_KEPT_REVOLUTIONS - bank.revolutions, 0) / held.revolutions, 1)
            old, new = kept * held.revolutions * held.move, bank.revolutions * bank.move
            share = new / (old + new)
            pairs = zip(vars(held.spectra).values(), vars(bank.spectra).values(), strict=True)
            bank = replace(
                bank,
                spectra=Spectra(*((1 - share) * before + share * now for before, now in pairs)),
                averages=min(1 / ((1 - share) ** 2 / held.averages + share**2 / bank.averages), 50),
                revolutions=kept * held.revolutions + bank.revolutions,
                move=(1 - share) * held.move + share * bank.move,
            )
        self._banks[key] = bank
        return bank
