"""The diagnoses of many recordings, most urgent first."""

from brinell.diagnosis import Diagnoses
from brinell.diagnosis.worklist import Worklist
from brinell.machine import NORMAL, UNCERTAIN
from brinell.views import worklist
from brinell.views.charts import Figure, Plots, as_text, chart
from brinell.views.tables import Blocks

_COLOURS = {NORMAL: "#237a4b", UNCERTAIN: "#b7791f"}


def blocks(diagnoses: Diagnoses) -> Blocks:
    return worklist.blocks(Worklist.of(diagnoses))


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
