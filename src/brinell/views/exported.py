"""What `export` says of the file that it wrote."""

from typing import TYPE_CHECKING

from brinell.views.tables import Blocks

if TYPE_CHECKING:
    from brinell.training import Exported


def blocks(exported: "Exported") -> Blocks:
    precision = "int8" if exported.int8 else "float32"
    yield f"{exported.file}: {exported.model} in {precision}, {exported.bytes / 1e6:.2f} MB"
    compared = f"{exported.agreement:.1%} of {exported.windows} validation windows"
    yield f"It agrees with the run on {compared}."
