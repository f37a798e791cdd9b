"""Whole jobs that chain the other packages."""

from brinell.errors import require_extra

require_extra("train", "torch", task="This command")
