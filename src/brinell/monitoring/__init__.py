"""Machines over time: `trend`, and the monitor service. Neither needs PyTorch."""
