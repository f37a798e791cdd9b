"""Results as one HTML file that needs no network."""

from brinell.report.diagnoses import Report, Section, section_of
from brinell.report.rendering import page_of
from brinell.report.study import write_study

__all__ = ["Report", "Section", "page_of", "section_of", "write_study"]
