"""The monitor service: sources, history, and the dashboard. It needs no PyTorch."""

from brinell.errors import require_extra

for _module in ("fastapi", "paho", "prometheus_client", "uvicorn"):
    require_extra("monitor", _module, task="The monitor")
