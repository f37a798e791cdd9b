"""What all Plotly figures share. They are plain data, so making one needs no Plotly."""

import html
from typing import Any

from brinell.arrays import FloatArray

Figure = dict[str, Any]
INK = "#22303c"
BLUES = [[0, "#f4f7fa"], [1, "#08519c"]]
_GRID = "#e4e8ec"


def chart(traces: list[Figure], *, x: str, y: str) -> Figure:
    axis = {"gridcolor": _GRID, "zeroline": False, "automargin": True}
    layout = {
        "xaxis": {"title": {"text": x}, **axis},
        "yaxis": {"title": {"text": y}, **axis},
        "margin": {"l": 60, "r": 16, "t": 24, "b": 44},
        "plot_bgcolor": "white",
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
    }
    return {"data": traces, "layout": layout}


def rounded(values: FloatArray) -> list[float]:
    return [float(f"{value:.4g}") for value in values.tolist()]


def as_text(text: str) -> str:
    """Plotly reads markup in its texts, and labels and units are the user's."""
    return html.escape(text, quote=False)
