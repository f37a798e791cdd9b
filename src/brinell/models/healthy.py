"""A model of the healthy machine alone, which says `normal` or `changed`.

At each speed that it has seen, it holds every band's usual level and the rise that counts, both
found as for a reference. Between those speeds it interpolates.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from brinell._support.arrays import FloatArray
from brinell.datasets import Survey
from brinell.diagnosis.condition.limits import LIMITS
from brinell.diagnosis.condition.reference import usual_and_limit
from brinell.diagnosis.learned.healthy import STEEPNESS
from brinell.diagnosis.learned.measures import ABSENT
from brinell.frontends import Inputs, Stream
from brinell.machine import CHANGED, NORMAL
from brinell.models.network import fixed
from brinell.models.on_measures import Examples, MeasuresConfig, OnMeasures

LABELS = (CHANGED, NORMAL)
# Holding out more groups than this in turn would only take longer.
_MOST_FOLDS = 20


class HealthyConfig(MeasuresConfig):
    # The share of healthy recordings that may be called changed.
    false_alarms: float = Field(default=0.01, gt=0, le=0.25)


class _Table(NamedTuple):
    """By rising speed: its logarithm, each measure's usual level, and the rise that counts."""

    speeds: Tensor
    usual: Tensor
    rises: Tensor


class Healthy(OnMeasures[HealthyConfig]):
    default_config = HealthyConfig()
    measures = "levels"
    usual_kinds = ("vibration", "speed")
    speeds: Tensor
    usual: Tensor
    rises: Tensor

    def __init__(self, config: HealthyConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        self.width, self.threshold = inputs.waves[0].count * inputs.waves[0].samples, fixed(1)
        for name in _Table._fields:
            self.register_buffer(name, torch.zeros(0))

    @classmethod
    def streams(cls, survey: Survey, rate: float) -> tuple[Stream, ...]:
        kinds = cls.usual_kinds if survey.has_speeds else cls.usual_kinds[:1]
        return survey.inputs(kinds, rate=rate, window=1).streams

    @property
    def spectra(self) -> FloatArray:
        return self.examples.measures[:, : self.width]

    def classify(self, features: list[Tensor]) -> Tensor:
        departures = self._departures(features[0], _Table(self.speeds, self.usual, self.rises))
        margins = STEEPNESS * (departures / self.threshold - 1)
        return torch.stack([margins, torch.zeros_like(margins)], dim=1)

    def _log_speeds(self, measures: Tensor) -> Tensor:
        has_speed = self.inputs.stream("speed") is not None
        return measures[:, -1].clamp(min=1).log() if has_speed else measures[:, 0] * 0

    def _departures(self, measures: Tensor, table: _Table) -> Tensor:
        """In limits: the highest rise of any band, or the fall that all bands share."""
        levels, speeds = measures[:, : self.width], self._log_speeds(measures)[:, None]
        lower = ((speeds >= table.speeds).sum(dim=1) - 1).clamp(min=0)
        upper = (speeds > table.speeds).sum(dim=1).clamp(max=len(table.speeds) - 1)
        first, last = table.speeds[lower, None], table.speeds[upper, None]
        share = ((speeds - first) / (last - first + 1e-6)).clamp(0, 1)
        step = table.usual[upper] - table.usual[lower]
        # Midway between two speeds, a level may be that of either.
        rises = table.rises[lower] + share * (table.rises[upper] - table.rises[lower])
        rises = rises + torch.minimum(share, 1 - share) * step.abs()
        deviations = (levels - table.usual[lower] - share * step) / rises
        return deviations.masked_fill(levels <= ABSENT, -1e3).amax(dim=1).abs()

    def _table(self, measures: Tensor) -> _Table:
        """Examples belong together whose speeds would serve each other as a reference."""
        speeds, rows = self._log_speeds(measures), []
        while len(speeds):
            is_alike = speeds <= speeds.min() + math.log(LIMITS.like_speed)
            amplitudes = 10 ** (measures[is_alike, : self.width].double() / 20)
            limits = torch.tensor([usual_and_limit(band) for band in amplitudes.T.tolist()])
            rows.append((speeds[is_alike].mean(), *(20 * limits.log10()).T))
            speeds, measures = speeds[~is_alike], measures[~is_alike]
        return _Table(*(torch.stack(column) for column in zip(*rows, strict=True)))

    @torch.no_grad()
    def learn(self, examples: Examples, states: Mapping[str, str | None]) -> float:
        examples = examples.rows(examples.classes == LABELS.index(NORMAL))
        measures, device = torch.tensor(examples.measures), self.threshold.device
        self.remember(examples)
        self.speeds, self.usual, self.rises = (c.to(device) for c in self._table(measures))
        folds = torch.tensor(examples.groups % _MOST_FOLDS)
        held_out = torch.cat([self._held_out(measures, folds == fold) for fold in folds.unique()])
        self.threshold.fill_(_threshold(held_out.tolist(), self.config.false_alarms))
        return float((held_out <= self.threshold.cpu()).float().mean().nan_to_num(1))

    def _held_out(self, measures: Tensor, is_held: Tensor) -> Tensor:
        """The departures of those that the others' speeds cover. The rest would be `uncertain`."""
        if is_held.all():
            return torch.zeros(0)
        table, held = self._table(measures[~is_held]), measures[is_held]
        speeds, reach = self._log_speeds(held), math.log(LIMITS.like_speed)
        is_covered = (speeds > table.speeds[0] - reach) & (speeds < table.speeds[-1] + reach)
        return self._departures(held[is_covered], table)


def _threshold(held_out: list[float], false_alarms: float) -> float:
    """A bound on the next healthy departure, and never less than a reference's own limit."""
    from scipy.special import stdtrit

    if (count := len(held_out)) < 4:
        return max([1.0, *held_out])
    # Departures are skewed, and their roots far less so.
    roots = np.sqrt(held_out)
    reach = stdtrit(count - 1, 1 - false_alarms) * roots.std(ddof=1) * math.sqrt(1 + 1 / count)
    return max(
        1.0, float(roots.mean() + reach) ** 2, float(np.quantile(held_out, 1 - false_alarms))
    )
