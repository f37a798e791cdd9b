"""Results as one HTML file that needs no network."""

from brinell.report.diagnoses import Report
from brinell.report.rendering import page_of
from brinell.report.study import Panel, Table, write_study

__all__ = ["Panel", "Report", "Table", "page_of", "write_study"]
