"""The rows of a comparison."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from brinell._support.shown import Plotted

NOT_RUN, CHANCE = "not run", "chance"


@dataclass(frozen=True)
class ResultRow:
    """One model on one split at one noise level: the mean and deviation over its `seeds`.

    `latency_ms` is from one raw window to logits, in PyTorch on one thread. `p_value` is that of
    the paired test against the best model. The figures by recording pool each one's windows.
    """

    model: str
    data: str
    split: str
    snr: float | None
    seeds: int
    accuracy: float | None = None
    accuracy_std: float | None = None
    macro_f1: float | None = None
    macro_f1_std: float | None = None
    macro_auroc: float | None = None
    macro_auroc_std: float | None = None
    precision: float | None = None
    recall: float | None = None
    parameters: int | None = None
    gflops: float | None = None
    latency_ms: float | None = None
    trained_with_noise: bool | None = None
    simulated: bool | None = None
    paper_accuracy: float | None = None
    note: str = ""
    recording_accuracy: float | None = None
    recording_auroc: float | None = None
    p_value: float | None = None
    paper_accuracy_std: float | None = None
    paper_parameters: int | None = None
    paper_gflops: float | None = None
    paper_latency_ms: float | None = None
    shots: int | None = None

    @property
    def plain_note(self) -> str:
        return self.note.removeprefix(f"{NOT_RUN}: ")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Results(Plotted):
    """A comparison's `rows`, and the CSV `table` and HTML `report` that hold them.

    `verdicts` name the winner or the tie of each test. `recalls` holds each class's recall, for
    the networks that were pruned and for their results.
    """

    view = "results"

    title: str
    rows: tuple[ResultRow, ...]
    table: Path
    report: Path
    verdicts: tuple[str, ...] = ()
    recalls: dict[str, dict[str, float]] = field(default_factory=dict)
