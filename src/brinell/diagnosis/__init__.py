"""A `Recording` and its `Machine` to a `Diagnosis`: speed, spectra, judges and findings."""

from brinell.diagnosis.diagnoser import Diagnoser
from brinell.diagnosis.finding import Finding
from brinell.diagnosis.result import Diagnoses, Diagnosis
from brinell.diagnosis.speed import Speed

__all__ = ["Diagnoser", "Diagnoses", "Diagnosis", "Finding", "Speed"]
