"""Fit, score, and the run folder."""

from brinell.errors import require_extra

require_extra("train", "torch", task="Training, or using a run folder,")

from brinell.training.evaluation import evaluate  # noqa: E402
from brinell.training.metrics import Score  # noqa: E402
from brinell.training.new_run import train  # noqa: E402
from brinell.training.run_folder import Run  # noqa: E402

__all__ = ["Run", "Score", "evaluate", "train"]
