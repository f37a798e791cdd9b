"""How often CWRU models say `uncertain`: of other rigs, given no speed, and of their own test part.

python benchmarks/other_rigs.py RUN...
"""

import sys

from timing import real_data, row

import brinell

RIGS = {"seu/*.npy": 5120, "hit-sm/*.mat": 51_200, "paderborn-vibration/*.npy": 64_000}


def main() -> None:
    row(
        "run", *(pattern.partition("/")[0] for pattern in RIGS), "own test part", "the same at 0 dB"
    )
    for run in sys.argv[1:]:
        model, cells = brinell.load_model(run), []
        for pattern, rate in RIGS.items():
            found = brinell.diagnose(sorted(real_data().glob(pattern)), rate=rate, model=model)
            cells.append(f"{sum(d.verdict == 'uncertain' for d in found)} of {len(found)}")
        row(run, *cells, *(f"{brinell.evaluate(run, snr=snr).uncertain:.1%}" for snr in (None, 0)))


if __name__ == "__main__":
    main()
