"""The accuracies, in percent, that the two papers publish, and what we run for each row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class PaperRow:
    """`accuracies` has one figure for each of the table's data sets, or for each noise level."""

    name: str
    model: str
    accuracies: tuple[float, ...]
    options: Mapping[str, Any] = field(default_factory=dict)
    pruned: bool = False


@dataclass(frozen=True)
class PaperTable:
    """`protocol` holds the options that the paper gives every model alike."""

    title: str
    data: tuple[str, ...]
    protocol: Mapping[str, Any]
    rows: tuple[PaperRow, ...]
    snrs: tuple[float | None, ...] = (None,)

    @property
    def names(self) -> list[str]:
        return [row.name for row in self.rows]


def _row(model: str, *accuracies: float) -> PaperRow:
    return PaperRow(model, model, accuracies)


_MGE_PROTOCOL = {"window": 1024, "windows": 100, "batch": 16}
_MTFL_PROTOCOL = {"window": 1024, "epochs": 100, "learning_rate": 1e-4}
_PADERBORN, _KAIST = _MTFL_PROTOCOL | {"windows": 2000}, _MTFL_PROTOCOL | {"windows": 3000}
_MGE = _row("mge-resnet", 99.44, 99.54)
_MTFL = "mtfl-net-literal"
_SINGLE_SCALE = {"eca": False, "multiscale": False}

TABLES = {
    "mge-2": PaperTable(
        "MGE-ResNet, Table 2: comparison",
        ("seu", "cwru"),
        _MGE_PROTOCOL,
        (
            _row("svm", 81.46, 86.88),
            _row("ticnn", 88.50, 71.54),
            _row("ni-net", 96.81, 93.67),
            _row("improved-alexnet", 97.94, 97.58),
            _row("se-resnet152", 95.65, 93.31),
            _MGE,
        ),
    ),
    "mge-3": PaperTable(
        "MGE-ResNet, Table 3: ablations",
        ("seu", "cwru"),
        _MGE_PROTOCOL,
        (
            PaperRow("resnet", "mge-resnet", (98.64, 97.95), _SINGLE_SCALE | {"ghost": False}),
            PaperRow("resnet-ghost", "mge-resnet", (98.62, 98.42), _SINGLE_SCALE),
            PaperRow("resnet-multi-ghost", "mge-resnet", (98.91, 99.25), {"eca": False}),
            _MGE,
        ),
    ),
    "mtfl-2": PaperTable(
        "MTFL-Net, Table 2: Paderborn",
        ("paderborn",),
        _PADERBORN,
        (
            _row("wdcnn", 92.26),
            _row("resnet-18", 95.15),
            _row("tinyvit", 94.17),
            _row("convnext-tiny", 96.32),
            _row("swt-mcnn", 97.83),
            _row("cwt-aa-resnet", 98.11),
            PaperRow("mtfl-net", _MTFL, (99.87,)),
            PaperRow("mtfl-net-pruned", _MTFL, (96.74,), pruned=True),
        ),
    ),
    "mtfl-3": PaperTable(
        "MTFL-Net, Table 3: KAIST under noise",
        ("kaist",),
        _KAIST,
        (
            _row("wdcnn", 92.47, 90.53, 86.16, 79.29, 72.45),
            _row("resnet-18", 95.12, 92.27, 89.34, 83.62, 76.39),
            _row("vit", 94.58, 92.16, 88.25, 82.18, 74.88),
            _row("swt-mcnn", 94.17, 93.62, 90.04, 88.35, 85.74),
            _row("cwt-aa-resnet", 96.52, 94.85, 92.73, 90.61, 87.93),
            PaperRow("mtfl-net", _MTFL, (99.64, 99.28, 97.15, 95.37, 93.36)),
            PaperRow("mtfl-net-pruned", _MTFL, (96.82, 96.15, 94.08, 92.26, 90.41), pruned=True),
        ),
        snrs=(None, 30.0, 20.0, 10.0, 0.0),
    ),
    "mtfl-4": PaperTable(
        "MTFL-Net, Table 4: ablations on KAIST at 20 dB",
        ("kaist",),
        _KAIST,
        (
            PaperRow("no-fusion", _MTFL, (89.27,), {"fusion": False}),
            PaperRow("no-speed", _MTFL, (93.15,), {"speed": False}),
            PaperRow("fixed-speed", _MTFL, (92.42,), {"fixed_rpm": 1500}),
            PaperRow("no-residual", _MTFL, (91.43,), {"residual": False}),
            PaperRow("no-attention", _MTFL, (94.36,), {"attention": False}),
            PaperRow("mtfl-net", _MTFL, (97.15,)),
        ),
        snrs=(20.0,),
    ),
}
