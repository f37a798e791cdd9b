"""Whole jobs that chain the other packages."""
