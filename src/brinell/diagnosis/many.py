"""The diagnoses of many recordings."""

from collections import Counter

from brinell.bearing import NORMAL, UNCERTAIN, state_of
from brinell.charts import Figure, as_text, chart
from brinell.diagnosis.result import Diagnosis
from brinell.display import Blocks, Plots, Plotted, Table, number

_MOST_SHOWN = 30
_COLOURS = {NORMAL: "#237a4b", UNCERTAIN: "#b7791f"}


class Diagnoses(Plotted, list[Diagnosis]):
    """A list, in the order of the sources. It shows the most urgent first."""

    def __repr__(self) -> str:
        return str(self)

    def blocks(self) -> Blocks:
        counts = Counter(item.verdict for item in self).most_common()
        yield f"{len(self)} recordings: " + ", ".join(f"{n} {verdict}" for verdict, n in counts)
        worst = sorted(self, key=lambda item: item.urgency, reverse=True)[:_MOST_SHOWN]
        rows = [(d.file, d.verdict, number(d.confidence or None, ".2f")) for d in worst]
        yield Table(("file", "verdict", "confidence"), rows)
        if len(self) > len(worst):
            yield f"and {len(self) - len(worst)} that are no more urgent"

    def plots(self) -> Plots:
        return {"verdicts": self._verdicts}

    def _verdicts(self) -> Figure:
        traces = []
        for verdict in sorted({item.verdict for item in self}):
            own = {place: item for place, item in enumerate(self) if item.verdict == verdict}
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "marker": {"size": 9, "color": _COLOURS.get(state_of(verdict) or verdict)},
                    "showlegend": True,
                    "name": as_text(verdict),
                    "x": list(own),
                    "y": [item.confidence for item in own.values()],
                    "text": [as_text(item.file) for item in own.values()],
                }
            )
        return chart(traces, x="Position in the list", y="Confidence")
