from .aligned import Aligned as Aligned
from .aligned import align as align
from .hilbert_huang import HilbertHuang as HilbertHuang
from .hilbert_huang import prepared as prepared
from .inputs import Batch as Batch
from .inputs import Inputs as Inputs
from .inputs import Stream as Stream
