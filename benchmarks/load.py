"""Load a server of our own on loopback, break parts of it, and print Markdown. Run: python -m benchmarks.load"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .serving import faults, memory, neighbours
from .serving.classroom import classroom
from .serving.lab import SECONDS_PER_STUDENT, SLOW_TARGET, lab
from .serving.server import serving

PARTS = ("class", "lab", "uploads", "faults", "crowd", "series")
USUAL_CLASS, LARGEST_CLASS, LONGEST_SECONDS = 1_000, 5_000, 600
USUAL_LAB, LARGEST_LAB = 200, 400
UPLOADERS = 10
USUAL_SERIES, LONGEST_SERIES = 60, 500


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _heading(*names: str) -> None:
    print()
    _row(*names)
    print("|---" * len(names) + "|")


def _classes(sizes: list[int], seconds: int) -> bool:
    """Whether the first class held. The others are there to find where the server breaks."""
    rows, errors = [], Counter[str]()
    for at, (visitors, shown) in enumerate([*((size, True) for size in sizes), (sizes[0], False)]):
        row, its_errors = classroom(visitors, seconds, shown)
        if not at:
            _heading(*row)
        _row(*row.values())
        rows.append(row)
        errors.update(f"with {visitors} visitors: {error.splitlines()[0]}" for error in its_errors)
    for error, count in errors.most_common(10):
        print(f"\n{count} × {error}")
    return rows[0]["Holds"] == "yes"


def _lab(students: int, seconds: float | None, slow_table: Path | None) -> bool:
    """Print a lab's figures, and say whether it held."""
    figures, failures = lab(students, seconds or students * SECONDS_PER_STUDENT, slow_table)
    _heading("Figure", "Measured")
    for name, value in figures.items():
        _row(name, value)
    for failure, count in Counter(failures).most_common(10):
        print(f"\n{count} × {failure}")
    return figures["Holds"] == "yes"


def _findings(parts: list[str], series: int) -> Iterator[neighbours.Finding]:
    if "uploads" in parts or "faults" in parts:
        yield from _uploads_and_faults(parts)
    if "crowd" in parts:
        yield from memory.large_uploads_at_once(UPLOADERS)
    if "series" in parts:
        yield from memory.uploads_in_a_row(series)


def _uploads_and_faults(parts: list[str]) -> Iterator[neighbours.Finding]:
    with serving() as server:
        if "uploads" in parts:
            yield from neighbours.compare_alongside(server, UPLOADERS)
            yield from neighbours.small_beside_large(server)
            yield from neighbours.queue_places(server, UPLOADERS)
        if "faults" in parts:
            yield from faults.killed_worker_and_closed_tab(server)
            yield from faults.cancel(server)
        yield from neighbours.nothing_left_about(server)
    if "faults" in parts:
        yield from faults.stopped_server(killed=False)
        yield from faults.stopped_server(killed=True)


def main() -> int:
    """Run the chosen parts. The exit status is 1 if a check does not hold."""
    parser = argparse.ArgumentParser("python -m benchmarks.load", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--visitors", nargs="+", type=int, default=[USUAL_CLASS], help="the size of each class")
    parser.add_argument("--seconds", type=int, default=60, help="within which a class arrives")
    parser.add_argument("--series", type=int, default=USUAL_SERIES, help="how many uploads in a row")
    parser.add_argument("--students", type=int, default=USUAL_LAB, help="the size of the lab")
    parser.add_argument(
        "--lab-seconds", type=int, help=f"within which the lab arrives; {SECONDS_PER_STUDENT} for each student if unset"
    )
    parser.add_argument("--slow-table", type=Path, help=f"a CSV with the column {SLOW_TARGET}, for the lab's SVM")
    flags = parser.parse_args()
    if not 1 <= flags.students <= LARGEST_LAB or not 0 <= (flags.lab_seconds or 0) <= LONGEST_SECONDS:
        parser.error(f"a lab has 1 to {LARGEST_LAB} students and lasts up to {LONGEST_SECONDS} seconds")
    if flags.slow_table and not flags.slow_table.is_file():
        parser.error(f"there is no file {flags.slow_table}")
    if not 1 <= flags.series <= LONGEST_SERIES:
        parser.error(f"a series has 1 to {LONGEST_SERIES} uploads")
    if not all(1 <= size <= LARGEST_CLASS for size in flags.visitors) or not 1 <= flags.seconds <= LONGEST_SECONDS:
        parser.error(f"a class has 1 to {LARGEST_CLASS} visitors and lasts 1 to {LONGEST_SECONDS} seconds")
    passed = "class" not in flags.only or _classes(flags.visitors, flags.seconds)
    if "lab" in flags.only:
        passed &= _lab(flags.students, flags.lab_seconds, flags.slow_table)
    if set(flags.only) - {"class", "lab"}:
        _heading("Check", "Found", "Holds")
        for check, found, holds in _findings(flags.only, flags.series):
            _row(check, found, "yes" if holds else "**no**")
            passed &= holds
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
