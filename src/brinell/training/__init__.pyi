from . import run_folder as run_folder
from .estimator import BearingClassifier as BearingClassifier
from .evaluation import evaluate as evaluate
from .new_run import train as train
from .run import Run as Run
from .score import Score as Score
