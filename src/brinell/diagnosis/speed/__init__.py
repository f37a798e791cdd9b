"""The one step that resolves the shaft's speed, before any judge."""

from brinell.diagnosis.speed.resolving import resolve_speed
from brinell.diagnosis.speed.result import Speed

__all__ = ["Speed", "resolve_speed"]
