"""The monitor service: sources, history, and the dashboard. It needs no PyTorch."""

from brinell.extras import require_extra

require_extra("monitor", task="The monitor")
