"""Finds recordings that hold the same samples, also where one is a re-save or an excerpt."""

import hashlib
from collections import Counter
from collections.abc import Iterable

import numpy as np

from brinell.recording import Channel

_REACH = 256
_SNIPPET = 32
_MOST_MARKS = 512


def digest(channels: Iterable[Channel]) -> str:
    """Identifies exactly these samples."""
    total = hashlib.sha256()
    for channel in channels:
        for block in channel.blocks():
            total.update(np.ascontiguousarray(block).data)
    return total.hexdigest()[:32]


def marks(channel: Channel) -> frozenset[bytes]:
    """Hashes of the samples after each tall peak: the same wherever the signal was cut."""
    from scipy.ndimage import maximum_filter1d

    found = []
    for block in channel.blocks():
        peaks = np.flatnonzero(block == maximum_filter1d(block, 2 * _REACH + 1))
        peaks = peaks[(np.diff(peaks, prepend=-_REACH) >= _REACH) & (peaks < len(block) - _SNIPPET)]
        snippets = block[peaks[:, None] + np.arange(_SNIPPET)]
        # Three digits survive a re-save as text, and a level stretch identifies nothing.
        coarse = snippets.view(np.uint32) >> 15
        varied = (np.diff(np.sort(coarse), axis=1) > 0).sum(axis=1) >= _SNIPPET // 4
        found += [hashlib.blake2b(row.data, digest_size=8).digest() for row in coarse[varied]]
    return frozenset(found)


class DuplicateFinder:
    """Remembers a sample of each recording's marks, so its memory does not grow with length."""

    def __init__(self) -> None:
        self._owner_of_mark: dict[bytes, int] = {}
        self._owner_of_digest: dict[str, int] = {}

    def twin_of(self, index: int, channel: Channel, samples_digest: str) -> int | None:
        """The earlier recording that this one shares samples with. If none, it is remembered."""
        if samples_digest in self._owner_of_digest:
            return self._owner_of_digest[samples_digest]
        found = marks(channel)
        shared = Counter(self._owner_of_mark[mark] for mark in found if mark in self._owner_of_mark)
        for owner, count in shared.most_common(1):
            if count >= 2:
                return owner
        self._owner_of_digest[samples_digest] = index
        self._owner_of_mark |= dict.fromkeys(sorted(found)[:_MOST_MARKS], index)
        return None
