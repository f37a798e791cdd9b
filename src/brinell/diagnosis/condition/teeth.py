"""A cracked tooth, which knocks once in each turn of its gear."""

import math
from collections.abc import Iterator

import numpy as np

from brinell.diagnosis.condition.actions import action_for
from brinell.diagnosis.condition.severity import on_scale
from brinell.diagnosis.envelope_bank import CLEAR, EnvelopeBank
from brinell.diagnosis.finding import Finding
from brinell.diagnosis.lines.judgement import JUDGE
from brinell.diagnosis.peaks import around
from brinell.diagnosis.significance import significance
from brinell.diagnosis.thresholds import THRESHOLDS
from brinell.machine import Machine
from brinell.machine.machine import called

_MULTIPLES = np.arange(1, 7)
_FEWEST_LINES = 4


def tooth_findings(bank: EnvelopeBank, machine: Machine, *, ratio: float) -> Iterator[Finding]:
    """`bank` is in true orders of a shaft that turns `ratio` times as fast as the first."""
    geared = {n for s in machine.shafts if s.teeth and s.driven_by for n in (s.name, s.driven_by)}
    struck: list[float] = []
    # A slow gear's harmonics may meet a faster one's, so the slow ones go first.
    for name in sorted(geared, key=machine.ratios.__getitem__):
        order = machine.ratios[name] / ratio
        strength = _strength(bank, order * bank.lines_per_order)
        is_echo = any(abs(order / other - round(order / other)) < 0.01 for other in struck)
        if strength < THRESHOLDS.unexplained or is_echo:
            continue
        struck.append(order)
        severity = on_scale(strength, (THRESHOLDS.unexplained, THRESHOLDS.with_the_shaft, math.inf))
        yield Finding(
            fault="gear",
            component=f"the gear on the {called(name)}",
            shaft=name,
            severity=severity,
            confidence=0.8,
            action=action_for("gear", severity),
            judges=(JUDGE,),
            observed="It knocks once in each turn, as a cracked or broken tooth does.",
            rivals=("a rub", "a loose key"),
            check="Look at the teeth through the inspection cover.",
        )


def _strength(bank: EnvelopeBank, line: float) -> float:
    """A knock has many harmonics, where the runout of a sound gear has one or two."""
    if line < _FEWEST_LINES:
        return 0.0
    lines = np.broadcast_to(line * _MULTIPLES, (len(bank.rows), len(_MULTIPLES)))
    is_clear = significance(around(bank.prominence, lines), bank.averages) > CLEAR
    power = around(bank.spectra.power, lines) * is_clear
    is_knock = (is_clear.sum(axis=1) >= 5) & (
        power[:, 2:].sum(axis=1) > 0.5 * power[:, :2].sum(axis=1)
    )
    return math.sqrt(float((power.sum(axis=1) * bank.spectra.share * is_knock).max()))
