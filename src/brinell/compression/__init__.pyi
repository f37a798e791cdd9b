from .exporting import Exported as Exported
from .exporting import export as export
from .pruning import prune as prune
