"""Diagnoses as one HTML file that needs no network."""

from brinell.report.page import Report

__all__ = ["Report"]
