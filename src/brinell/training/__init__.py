"""Fit, score, and the run folder."""

from brinell.errors import require_training_extra

require_training_extra("Training, and working with a run folder,")

from brinell.training.evaluation import evaluate  # noqa: E402
from brinell.training.metrics import Score  # noqa: E402
from brinell.training.new_run import train  # noqa: E402
from brinell.training.run_folder import Run  # noqa: E402

__all__ = ["Run", "Score", "evaluate", "train"]
