"""Diagnosis from the physics of a bearing, with no training."""

from brinell.diagnosis.physics.analysis import analyse, vibration_channels
from brinell.diagnosis.physics.finding import Evidence, PhysicalFinding, View

__all__ = ["Evidence", "PhysicalFinding", "View", "analyse", "vibration_channels"]
