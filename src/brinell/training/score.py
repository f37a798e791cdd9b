"""A score, with what it was measured on."""

from typing import Any, ClassVar

from brinell._support.settings import Settings
from brinell._support.shown import Plotted


class ClassScore(Settings):
    precision: float
    recall: float
    f1: float
    windows: int


class RecordingScore(Settings):
    """`calls` counts the windows given each label, and `support` is its mean probability."""

    name: str
    label: str
    bearing_id: str | None
    called: str
    calls: tuple[int, ...]
    support: tuple[float, ...]


class Score(Plotted, Settings):
    """Precision, recall and F1 are means over the classes that occur or are predicted.

    `confusion[true][predicted]` counts windows. Accuracy counts every window, also the share
    `uncertain` that a diagnosis would not answer. It would answer the share `wrong` wrongly.
    A score that `is_by_stretch` counts whole stretches of recordings in place of windows.
    Scores of release 0.2.0 list no `recordings`.
    """

    view: ClassVar[str] = "score"

    run: str
    model: str
    split: str
    caveat: str
    simulated: bool
    accuracy: float
    precision: float
    recall: float
    macro_f1: float
    macro_auroc: float | None = None
    labels: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]
    per_class: dict[str, ClassScore]
    windows: int
    uncertain: float
    calibration_error: float
    parameters: int
    gflops: float
    snr: float | None
    noise: str | None
    trained_with_noise: bool
    # Of a pruned run: the share of channels removed, and the share that each branch kept.
    ratio: float | None = None
    kept: dict[str, float] | None = None
    recordings: tuple[RecordingScore, ...] = ()
    wrong: float | None = None
    is_by_stretch: bool = False

    @property
    def unit(self) -> str:
        return "stretches" if self.is_by_stretch else "windows"

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
