"""Results as JSON Lines or for a terminal. Names from users' files are shown as plain text."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from brinell.compression import Exported
    from brinell.diagnosis import Diagnosis
    from brinell.diagnosis.physics import PhysicalFinding
    from brinell.io import Info
    from brinell.training import Score


def _plain(text: object) -> str:
    """Control characters could move the cursor or recolour the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def line(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(_plain(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def complain(message: object, *, kind: str = "error") -> None:
    print(f"{kind}: {_plain(message)}", file=sys.stderr, flush=True)


def json_line(values: Mapping[str, Any]) -> None:
    print(json.dumps(values, allow_nan=False), flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1) -> None:
    """The first `left` columns are text, and the others numbers."""
    cells = [list(header), *([_plain(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.ljust(width) if index < left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        line("  " + "  ".join(padded).rstrip())


def show_info(info: "Info") -> None:
    speed = f", {info.rpm:g} rpm" if info.rpm else ""
    line(f"{info.file} (rate: {info.rate_source}{speed})")
    table(
        ("channel", "kind", "unit", "Hz", "samples", "seconds", "RMS"),
        (
            (
                c.name,
                c.kind,
                c.unit or "",
                f"{c.rate:g}",
                c.samples,
                f"{c.seconds:.2f}",
                f"{c.rms:.4g}",
            )
            for c in info.channels
        ),
        left=3,
    )


def show_score(score: "Score", *, confusion: bool = False) -> None:
    where = "other data" if score.split == "other" else f"the test part, split: {score.split}"
    line(
        f"{score.run}: accuracy {score.accuracy:.2%} on {score.windows} "
        f"{'simulated ' if score.simulated else ''}windows of {where}"
    )
    if score.snr is not None:
        seen = "saw" if score.trained_with_noise else "did not see"
        line(f"  With {score.noise} noise at {score.snr:g} dB. Training {seen} noise.")
    line(f"  {score.caveat}")
    line(
        f"  Precision {score.precision:.2%}, recall {score.recall:.2%}, F1 {score.macro_f1:.2%}; "
        f"a diagnosis would call {score.uncertain:.1%} uncertain."
    )
    line(f"  {score.model}: {score.parameters:,} parameters, {score.gflops:.3g} GFLOPs")
    if score.kept:
        kept = ", ".join(f"{branch} {share:.0%}" for branch, share in score.kept.items())
        line(f"  Pruned by {score.ratio:.0%}. Prunable channels kept: {kept}")
    if confusion:
        line()
        numbers = [str(number) for number in range(1, len(score.labels) + 1)]
        rows = zip(numbers, score.per_class.items(), score.confusion, strict=True)
        table(
            ("true \\ called", *numbers, "precision", "recall", "F1"),
            (
                (
                    f"{n:>2} {label}",
                    *counts,
                    *(f"{v:.1%}" for v in (own.precision, own.recall, own.f1)),
                )
                for n, (label, own), counts in rows
            ),
        )


def show_export(exported: "Exported") -> None:
    line(
        f"{exported.file}: {exported.model} in {'int8' if exported.int8 else 'float32'}, "
        f"{exported.bytes / 1e6:.2f} MB. It agrees with the run on {exported.agreement:.1%} of "
        f"{exported.windows} validation windows."
    )


def show_diagnosis(diagnosis: "Diagnosis") -> None:
    confidence = "" if diagnosis.reason else f" (confidence {diagnosis.confidence:.2f})"
    line(f"{diagnosis.file}: {diagnosis.verdict}{confidence}")
    line(f"  {diagnosis.reason or diagnosis.summary}")
    if learned := diagnosis.learned:
        ranked = sorted(learned.votes.items(), key=lambda vote: -vote[1])
        votes = ", ".join(f"{label} {count}" for label, count in ranked if count)
        line(f"  Votes of {len(learned.window_votes)} windows: {votes}")
    if physical := diagnosis.physical:
        if learned:
            line(f"  By physics: {physical.verdict}. {physical.reason or ''}".rstrip())
        _show_evidence(physical)
    if diagnosis.disagreement:
        line(f"  {diagnosis.disagreement}")
    for levels in diagnosis.overall if diagnosis.machine else ():
        if levels.zone:
            line(
                f"  {levels.channel}: {levels.velocity:.2f} mm/s RMS, ISO 20816 zone {levels.zone}"
            )


def _show_evidence(physical: "PhysicalFinding") -> None:
    for note in physical.notes:
        line(f"  {note}")
    if physical.rpm:
        line(f"  {physical.speed_in_words}")
    items = physical.evidence + (physical.other_orders if physical.reason else ())
    if items:
        table(
            ("lines", "reading", "order", "Hz", "harmonics", "sidebands", "strength"),
            (
                (
                    item.fault or "other",
                    physical.reading(item),
                    f"{item.order:.3f}",
                    f"{item.hertz:.1f}",
                    item.harmonics,
                    item.sidebands,
                    f"{item.strength:.2f}",
                )
                for item in items
            ),
            left=2,
        )
