"""What the demonstration prints."""

from typing import TYPE_CHECKING

from brinell.views import diagnosis, exported, score
from brinell.views.tables import Blocks

if TYPE_CHECKING:
    from brinell.experiments.demonstration import Demo


def blocks(demo: "Demo") -> Blocks:
    yield f"The demonstration is in {demo.report.parent}"
    for result in (demo.trained, demo.pruned):
        yield from ("", *score.remarks(result))
    yield from ("", *exported.blocks(demo.exported))
    for state, found in demo.diagnoses.items():
        yield from ("", f"A simulated machine whose true state is {state}:")
        yield from diagnosis.blocks(found)
    yield from ("", f"The evidence: {demo.report}")
