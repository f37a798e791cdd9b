"""A `Recording` to a `Diagnosis`, by physics or by a model."""

from brinell.diagnosis.diagnoser import Diagnoser
from brinell.diagnosis.many import Diagnoses
from brinell.diagnosis.result import Diagnosis

__all__ = ["Diagnoser", "Diagnoses", "Diagnosis"]
