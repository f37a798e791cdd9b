"""What `trend` answers."""

from dataclasses import dataclass, field
from pathlib import Path

from brinell.charts import Panel
from brinell.display import Blocks, Plots, Plotted, Table
from brinell.errors import BrinellError
from brinell.report import write_study
from brinell.trending.measuring import Snapshot
from brinell.trending.panels import trend_panels
from brinell.trending.tracking import Event
from brinell.trending.words import when


@dataclass(frozen=True)
class Trend(Plotted):
    """`status` is the last state in words. `failures` are the files that could not be read.

    `lives` holds, after each snapshot, the shortest and longest life left at each alarmed sensor.
    Times are seconds if `is_dated`, and else the snapshots' numbers.
    """

    events: list[Event]
    status: list[str]
    failures: list[BrinellError]
    is_dated: bool
    snapshots: list[Snapshot] = field(repr=False)
    lives: list[dict[str, tuple[float, float] | None]] = field(repr=False)

    def blocks(self) -> Blocks:
        alarms = sum(event.event == "alarm" for event in self.events)
        yield f"Snapshots: {len(self.snapshots)}. Alarms: {alarms}."
        for event in self.events:
            where = f" on {event.channel}: {event.verdict}" if event.channel else ""
            yield f"{event.file}: {event.event}{where}. {event.reason}"
        yield from self.status

    def plots(self) -> Plots:
        return {name: panel.figure.copy for name, panel in self._panels().items()}

    def write_report(self, path: Path, *, title: str) -> None:
        rows = [
            (when(e.time, is_dated=self.is_dated), e.event, e.channel or "", e.verdict, e.reason)
            for e in self.events
        ]
        write_study(
            path,
            title=title,
            remarks=[*self.status, *map(str, self.failures)],
            table=Table(("When", "Event", "Sensor", "Verdict", "Reason"), rows),
            panels=list(self._panels().values()),
        )

    def _panels(self) -> dict[str, Panel]:
        return trend_panels(self.snapshots, self.events, is_dated=self.is_dated)
