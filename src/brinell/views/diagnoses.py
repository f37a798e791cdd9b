"""The diagnoses of many recordings, most urgent first."""

from brinell.diagnosis import Diagnoses
from brinell.diagnosis.worklist import Worklist
from brinell.views import worklist
from brinell.views.charts import Figure, Plots, as_text, chart
from brinell.views.tables import Blocks

_COLOURS = {
    "good": "#237a4b",
    "watch": "#946200",
    "plan": "#c2560c",
    "act": "#b3261e",
    "unknown": "#5b6875",
}


def blocks(diagnoses: Diagnoses) -> Blocks:
    return worklist.blocks(Worklist.of(diagnoses))


def plots(diagnoses: Diagnoses) -> Plots:
    return {"verdicts": lambda: _verdicts(diagnoses)}


def _verdicts(diagnoses: Diagnoses) -> Figure:
    traces = []
    kinds = [(item.verdict, item.condition) for item in diagnoses]
    for verdict, condition in sorted({*kinds}):
        placed = {i: item for i, item in enumerate(diagnoses) if kinds[i] == (verdict, condition)}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "marker": {"size": 9, "color": _COLOURS[condition]},
                "showlegend": True,
                "name": as_text(f"{verdict}: {condition}"),
                "x": list(placed),
                "y": [item.confidence for item in placed.values()],
                "text": [as_text(item.file) for item in placed.values()],
            }
        )
    return chart(traces, x="Position in the list", y="Confidence")
