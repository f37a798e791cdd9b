"""Whole jobs that chain the other packages."""

from brinell.extras import require_extra

require_extra("train", task="This command")
