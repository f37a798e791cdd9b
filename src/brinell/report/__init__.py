"""Results as one HTML file that needs no network."""

from brinell.report.diagnoses import Report
from brinell.report.study import Panel, Table, write_study

__all__ = ["Panel", "Report", "Table", "write_study"]
