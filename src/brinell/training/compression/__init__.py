"""Prune, distil, quantise and export."""
