"""Whether a sensor can be seen through: when it sent, and what was wrong with what it sent."""

import itertools
import statistics

from pydantic import BaseModel, Field

_KEPT_TIMES = 17


class Sight(BaseModel):
    """One sensor's.

    Attributes
    ----------
    times
        Of its last snapshots, in the order of their arrival.
    missed_since
        The time of the first snapshot of the machine that has come without it since.
    is_quiet, streak
        Whether it was as quiet as on a stopped machine, and in how many snapshots in a row.
    last_figures, repeats
        Its last level and kurtosis, and how many snapshots before had the very same.
    doubts
        How many snapshots in a row could not be judged.
    trouble
        Why it is blind, once an event has said so.
    """

    times: list[float] = Field(default_factory=list)
    missed_since: float | None = None
    is_quiet: bool = False
    streak: int = 0
    last_figures: tuple[float, float] | None = None
    repeats: int = 0
    doubts: int = 0
    trouble: str | None = None

    @property
    def is_present(self) -> bool:
        """Whether it has sent, and has not gone missing."""
        return self.streak > 0 and not (self.trouble and self.missed_since)

    @property
    def gaps(self) -> list[float]:
        return [later - earlier for earlier, later in itertools.pairwise(sorted({*self.times}))]

    @property
    def interval(self) -> float | None:
        """The longer of its usual gaps, so that bursts do not set it and one outage does not."""
        gaps = sorted(self.gaps)
        if len(gaps) < 2:
            return None
        return statistics.median_low(gaps[len(gaps) // 2 :] if len(gaps) > 2 else gaps[1:])

    def is_late(self, time: float, *, now: float, among: int) -> bool:
        """Whether so many newer ones have come that it says nothing of the present.

        One that is dated ahead of the clock is no measure for others.
        """
        return sum(time < other <= now for other in self.times) >= among

    def compare(self, level: float, kurtosis: float | None) -> None:
        figures = None if kurtosis is None else (level, kurtosis)
        self.repeats = self.repeats + 1 if figures and figures == self.last_figures else 0
        self.last_figures = figures

    def note(self, time: float, *, is_quiet: bool) -> None:
        self.times, self.missed_since = [*self.times, time][-_KEPT_TIMES:], None
        self.streak, self.is_quiet = self.streak * (is_quiet == self.is_quiet) + 1, is_quiet
