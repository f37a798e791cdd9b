"""Public data sets as downloaded. Each finds its own recordings in a list of files."""

from collections.abc import Callable
from pathlib import Path

from brinell.datasets.entry import Entry
from brinell.datasets.public import cwru, kaist, paderborn, seu

LAYOUTS: dict[str, Callable[[list[Path]], list[Entry]]] = {
    "CWRU": cwru.entries,
    "SEU": seu.entries,
    "Paderborn": paderborn.entries,
    "KAIST": kaist.entries,
}
# Names that stand for a paper's choice of bearings, each of which is a class of its own.
SELECTIONS = {"mtfl-net": paderborn.MTFL_NET_STATES, "mge-resnet": cwru.MGE_RESNET_FILES}
