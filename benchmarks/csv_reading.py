"""Reading a CSV of a time column and three channels, beside `pandas.read_csv`."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import in_a_new_process, row

ROWS_A_BLOCK = 1_200_000


def write(path: Path, blocks: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for block in range(blocks):
            times = (block * ROWS_A_BLOCK + np.arange(ROWS_A_BLOCK)) / 25_600
            columns = {"time": times, **{axis: rng.normal(size=len(times)) for axis in "xyz"}}
            pl.DataFrame(columns).write_csv(file, include_header=not block, float_precision=7)


def main() -> None:
    row("MB", "rows", "Brinell, s", "peak MB", "pandas, s", "peak MB", "times")
    for blocks in (2, 20):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "long.csv")
            write(path, blocks)
            ours = in_a_new_process(f"import brinell; brinell.read({str(path)!r})")
            peer = in_a_new_process(f"import pandas; pandas.read_csv({str(path)!r})")
            cells = (
                f"{value:.{digits}f}"
                for pair in (ours, peer)
                for value, digits in zip(pair, (2, 0), strict=True)
            )
            row(
                path.stat().st_size // 10**6,
                f"{blocks * ROWS_A_BLOCK:,}",
                *cells,
                f"{peer[0] / ours[0]:.1f}",
            )


if __name__ == "__main__":
    main()
