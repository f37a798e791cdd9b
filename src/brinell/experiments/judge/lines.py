"""What the network that judges the lines learns from, and how it is built."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from brinell.diagnosis.analysis import analysis_of
from brinell.diagnosis.lines.features import features_of
from brinell.diagnosis.lines.heights import Heights
from brinell.diagnosis.lines.network import PARTS, logits
from brinell.diagnosis.lines.shaft import shaft_lines
from brinell.diagnosis.lines.survey import Survey
from brinell.experiments.judge.lesson import Examples, Lesson, Shapes
from brinell.simulation.hostile import Case

_WIDTH, _MESSAGE, _CONTEXT = 96, 24, 32


def _example(case: Case, _: np.random.Generator) -> Examples | None:
    """A hostile machine as the judge sees it, with the truth about each family of lines."""
    recording = replace(case.recording, channels=case.recording.of_kind("vibration", "speed"))
    analysis = analysis_of(recording, case.machine)
    if analysis.obstacle(1.0):
        return None
    spectra, mounts = analysis.spectra(1.0), case.machine.mounts
    bearing = mounts[0].bearing if mounts else None
    survey = Survey(spectra, Heights(spectra.bank), shaft_lines(spectra.bank), bearing)
    # A crane's mean speed includes its stops, which its spectra do not.
    rpm = spectra.rotation.rpm if spectra.rotation.is_used.all() else case.rpm
    lines, lines_a_hertz = survey.families.lines, survey.per_order * 60 / rpm
    is_parts = np.zeros((len(lines), len(PARTS)))
    for part, frequencies in case.hertz.items():
        true_lines = np.array(frequencies) * lines_a_hertz
        reach = 0.5 * survey.per_order / spectra.bank.move + true_lines * (
            0.012 if part == "ball" else 0.004
        )
        is_parts[:, PARTS.index(part)] = (np.abs(lines[:, None] - true_lines) < reach).any(axis=1)
    # A family that cannot be seen is no evidence, wherever it lies.
    heights = survey.families.by_row[survey.families.rows, np.arange(len(lines))]
    is_parts *= (np.sort(heights, axis=1)[:, -2:].sum(axis=1) > 2.8)[:, None]
    damaged = np.array([part in case.hertz for part in PARTS], float)
    return {**features_of(survey)._asdict(), "is_parts": is_parts, "damaged": damaged}


def _shapes(data: dict[str, Tensor]) -> tuple[Shapes, Shapes]:
    family, pair, recording = (data[key].shape[-1] for key in ("family", "pair", "recording"))
    with_bias = {
        "recording": (recording, _CONTEXT),
        "family": (family, _WIDTH),
        "listen": (_WIDTH, _MESSAGE),
        "message": (_MESSAGE, _MESSAGE),
        "parts": (_WIDTH, len(PARTS)),
        "sound": (_WIDTH, 1),
        **dict.fromkeys(("deepen", "update", "summary", "last"), (_WIDTH, _WIDTH)),
    }
    return with_bias, {
        "context": (_CONTEXT, _WIDTH),
        "speak": (_WIDTH, _MESSAGE),
        "pair": (pair, _MESSAGE),
        "heard": (_MESSAGE, _WIDTH),
        "summary_context": (_CONTEXT, _WIDTH),
        "broadcast": (_WIDTH, _WIDTH),
    }


def _loss(weights: dict[str, Tensor], batch: dict[str, Tensor]) -> Tensor:
    """Each part's odds are its best family's, and that family must be the true one."""
    parts, sound = logits(weights, batch["family"], batch["pair"], batch["recording"], torch)
    damaged, is_parts = batch["damaged"], batch["is_parts"]
    loss = functional.binary_cross_entropy_with_logits
    of_parts = loss(parts.amax(dim=1), is_parts.amax(dim=1), reduction="none").sum(dim=1).mean()
    choice = -(parts.log_softmax(dim=1) + torch.log(is_parts + 1e-12)).logsumexp(dim=1)
    of_families = (choice * is_parts.amax(dim=1)).sum(dim=1).mean()
    total: Tensor = of_parts + 0.5 * of_families + loss(sound, 1 - damaged.amax(dim=1))
    return total


LINES = Lesson(
    "lines",
    _example,
    ("family", "recording"),
    _shapes,
    _loss,
    machines=120_000,
    cranes=14_000,
    members=4,
    biases={"parts": -3},
)
