"""Machines that try to fool a diagnosis. The shipped judge learns from these alone."""

from brinell.simulation.hostile.case import Case, hostile_case
from brinell.simulation.hostile.crane import HOISTING, INCHING, SLOW_DRUM, Duty, crane_case

__all__ = ["HOISTING", "INCHING", "SLOW_DRUM", "Case", "Duty", "crane_case", "hostile_case"]
