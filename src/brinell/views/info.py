"""What `info` shows: the recording that was read."""

from brinell.io import Info
from brinell.views import recording
from brinell.views.charts import Plots
from brinell.views.tables import Blocks


def blocks(info: Info) -> Blocks:
    return recording.blocks(info.recording)


def plots(info: Info) -> Plots:
    return recording.plots(info.recording)
