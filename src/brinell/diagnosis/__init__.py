"""A `Recording` to a `Diagnosis`."""

from brinell.diagnosis.diagnosing import Diagnoser, diagnose
from brinell.diagnosis.learned import load_model
from brinell.diagnosis.result import Diagnosis

__all__ = ["Diagnoser", "Diagnosis", "diagnose", "load_model"]
