"""Machines that try to fool a diagnosis. The shipped judge learns from these alone."""

from brinell.simulation.hostile.case import Case, hostile_case

__all__ = ["Case", "hostile_case"]
