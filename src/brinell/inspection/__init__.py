"""`diagnose`: files, folders, manifests or arrays to diagnoses, and perhaps a report."""

from brinell.inspection.diagnosing import diagnose, diagnose_each
from brinell.inspection.options import DiagnoseOptions

__all__ = ["DiagnoseOptions", "diagnose", "diagnose_each"]
