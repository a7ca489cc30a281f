"""Measure every cell, write the table of them, and print the summary of docs/coverage.md.

python -m benchmarks.coverage [--out FILE] [--seed N] [--share 0.1] [--only TEXT]...
"""

import argparse
import sys
from pathlib import Path

import pandas as pd

from core.running.runner import Runner

from .situations import SITUATIONS
from .study import measure, summary

SEED = 2031  # the rules were tuned on others


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="write every cell to this CSV file")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--share", type=float, default=1.0, help="run this share of the samples")
    parser.add_argument(
        "--only", action="append", help="situations whose name, such as 'score housing 100', holds this"
    )
    options = parser.parse_args()

    lines: list[dict[str, object]] = []
    for situation in SITUATIONS:
        if any(text in situation.name for text in options.only or [""]):
            cells = measure(situation, options.seed, options.share, Runner())
            print(situation.name, "" if cells else "skipped: FOLDWISE_REAL_FILES is not set", file=sys.stderr)
            lines += [situation.line() | cell.line() for cell in cells]
            if options.out:
                pd.DataFrame(lines).to_csv(options.out, index=False, lineterminator="\n")
    print(summary(pd.DataFrame(lines)).to_string())


if __name__ == "__main__":
    main()
