"""Whole jobs that chain the other packages."""

from brinell._support.extras import require_extra

require_extra("train", task="This command")
