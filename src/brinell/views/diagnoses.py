"""The diagnoses of many recordings, most urgent first."""

from collections import Counter

from brinell.diagnosis import Diagnoses
from brinell.machine import NORMAL, UNCERTAIN
from brinell.views.charts import Figure, Plots, as_text, chart
from brinell.views.tables import Blocks, Table, number

_MOST_SHOWN = 30
_COLOURS = {NORMAL: "#237a4b", UNCERTAIN: "#b7791f"}


def blocks(diagnoses: Diagnoses) -> Blocks:
    counts = Counter(item.verdict for item in diagnoses).most_common()
    yield f"{len(diagnoses)} recordings: " + ", ".join(f"{n} {verdict}" for verdict, n in counts)
    worst = sorted(diagnoses, key=lambda item: item.urgency, reverse=True)[:_MOST_SHOWN]
    rows = [(d.file, d.condition, d.verdict, number(d.confidence or None, ".2f")) for d in worst]
    yield Table(("file", "condition", "verdict", "confidence"), rows)
    if len(diagnoses) > len(worst):
        yield f"and {len(diagnoses) - len(worst)} that are no more urgent"


def plots(diagnoses: Diagnoses) -> Plots:
    return {"verdicts": lambda: _verdicts(diagnoses)}


def _verdicts(diagnoses: Diagnoses) -> Figure:
    traces = []
    for verdict, state in sorted({(item.verdict, item.state) for item in diagnoses}):
        placed = {place: item for place, item in enumerate(diagnoses) if item.verdict == verdict}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "marker": {"size": 9, "color": _COLOURS.get(state)},
                "showlegend": True,
                "name": as_text(verdict),
                "x": list(placed),
                "y": [item.confidence for item in placed.values()],
                "text": [as_text(item.file) for item in placed.values()],
            }
        )
    return chart(traces, x="Position in the list", y="Confidence")
