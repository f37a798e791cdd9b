"""A model of the healthy machine alone, which says `normal` or `changed`.

It remembers the healthy recordings' bands, measured as those of a reference are. A recording
departs by its largest difference from the most alike of them, once that is brought to its speed.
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
from brinell.diagnosis.learned.healthy import LIMIT_DB
from brinell.diagnosis.learned.measures import ABSENT
from brinell.frontends import Inputs, Stream
from brinell.machine import CHANGED, NORMAL
from brinell.models.network import fixed
from brinell.models.on_measures import Examples, MeasuresConfig, OnMeasures

LABELS = (CHANGED, NORMAL)
# Holding out more groups than this in turn would only take longer.
_MOST_FOLDS = 20
# A recording of so many windows can be parted in time, but none is shorter than these seconds.
_WINDOWS_A_RECORDING, _SHORTEST_SECONDS = 7, 0.2


class HealthyConfig(MeasuresConfig):
    # The share of healthy recordings that may be called changed.
    false_alarms: float = Field(default=0.01, gt=0, le=0.25)


class _Table(NamedTuple):
    """By rising speed, its logarithm and each measure's usual level there.

    Then for each example its row in those, and how it differs from the usual.
    """

    speeds: Tensor
    usual: Tensor
    rows: Tensor
    offsets: Tensor


class Healthy(OnMeasures[HealthyConfig]):
    default_config = HealthyConfig()
    measures = "levels"
    usual_kinds = ("vibration", "speed")
    speeds: Tensor
    usual: Tensor
    rows: Tensor
    offsets: Tensor

    def __init__(self, config: HealthyConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        self.width, self.threshold = inputs.waves[0].count * inputs.waves[0].samples, fixed(1)
        for name in _Table._fields:
            self.register_buffer(name, torch.zeros(0))

    @classmethod
    def shortest_stretch(cls, survey: Survey, rate: float) -> int:
        """Short enough that every recording, and so every speed, has a part in training."""
        parted = min(item.length(rate) for item in survey.loaded) / _WINDOWS_A_RECORDING
        return min(
            super().shortest_stretch(survey, rate), int(max(parted, _SHORTEST_SECONDS * rate))
        )

    @classmethod
    def streams(cls, survey: Survey, rate: float) -> tuple[Stream, ...]:
        kinds = cls.usual_kinds if survey.has_speeds else cls.usual_kinds[:1]
        return survey.inputs(kinds, rate=rate, window=1).streams

    @property
    def spectra(self) -> FloatArray:
        return self.examples.measures[:, : self.width]

    def classify(self, features: list[Tensor]) -> Tensor:
        """The logits are the departure and its threshold."""
        table = _Table(self.speeds, self.usual, self.rows, self.offsets)
        departures = self._departures(features[0], table)
        return torch.stack([departures, self.threshold.expand_as(departures)], dim=1)

    def _log_speeds(self, measures: Tensor) -> Tensor:
        has_speed = self.inputs.stream("speed") is not None
        return measures[:, -1].clamp(min=1).log() if has_speed else measures[:, 0] * 0

    def _departures(self, measures: Tensor, table: _Table) -> Tensor:
        """As multiples of the rise that counts against a reference."""
        levels, speeds = measures[:, : self.width], self._log_speeds(measures)[:, None]
        lower = ((speeds >= table.speeds).sum(dim=1) - 1).clamp(min=0)
        upper = (speeds > table.speeds).sum(dim=1).clamp(max=len(table.speeds) - 1)
        first, last = table.speeds[lower, None], table.speeds[upper, None]
        share = ((speeds - first) / (last - first + 1e-6)).clamp(0, 1)
        step = table.usual[upper] - table.usual[lower]
        offsets = levels - table.usual[lower] - share * step
        # Between two speeds the usual level is itself in doubt.
        doubts = torch.minimum(share, 1 - share) * step.abs() / 2
        differences = (offsets[:, None] - table.offsets).abs() - doubts[:, None]
        largest = (differences * (levels > ABSENT)[:, None]).amax(dim=2).clamp(min=0)
        is_far = (table.rows != lower[:, None]) & (table.rows != upper[:, None])
        return (largest - ABSENT * is_far).amin(dim=1) / LIMIT_DB

    def _table(self, measures: Tensor) -> _Table:
        """Examples share a row if their speeds would serve each other as a reference."""
        speeds, levels = self._log_speeds(measures), measures[:, : self.width]
        rows, count = torch.full((len(speeds),), -1), 0
        while (is_left := rows < 0).any():
            rows[is_left & (speeds <= speeds[is_left].min() + math.log(LIMITS.like_speed))] = count
            count += 1
        usual = torch.stack([levels[rows == row].quantile(0.5, dim=0) for row in range(count)])
        middles = torch.stack([speeds[rows == row].mean() for row in range(count)])
        return _Table(middles, usual, rows.float(), levels - usual[rows])

    @torch.no_grad()
    def learn(self, examples: Examples, states: Mapping[str, str | None]) -> float:
        examples = examples.rows(examples.classes == LABELS.index(NORMAL))
        measures, device = torch.tensor(examples.measures), self.threshold.device
        self.remember(examples)
        self.speeds, self.usual, self.rows, self.offsets = (
            c.to(device) for c in self._table(measures)
        )
        folds = torch.tensor(np.unique(examples.groups[:, 0], return_inverse=True)[1] % _MOST_FOLDS)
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
        return torch.cat([self._departures(some, table) for some in held[is_covered].split(64)])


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
