"""The command on the largest tables, saving a large workspace, and how BBC-CV's time grows."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from core import limits
from core.api import tune
from core.workspace import questions
from core.workspace.desk import Desk
from core.workspace.file.opening import open_workspace
from core.workspace.file.saving import save_workspace
from core.workspace.table_actions import Upload

from .growth import measured

SHAPES = ((2_000_000, 10), (800_000, 25))
SAVED_SHAPES = ((200_000, 10), (2_000_000, 10))
SEARCH_ROWS = (20_000, 200_000, 600_000)


def measurements(rows: int, columns: int) -> pd.DataFrame:
    """Normal features to four decimals, and a noisy class `y`."""
    random = np.random.default_rng(0)
    features = random.normal(size=(rows, columns)).round(4)
    margins = features @ random.normal(size=columns) + random.logistic(size=rows)
    return pd.DataFrame(features).add_prefix("x").assign(y=(margins > 0).astype(int))


def command_line(rows: int, columns: int) -> str:
    """A line of the table: k-fold and 200 bootstraps, from the file to the printed result."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        measurements(rows, columns).to_csv(path, index=False)
        flags = ["--target", "y", "--method", "kfold", "--method", "bootstrap-oob", "--json"]
        started = time.monotonic()
        _, peak = measured([sys.executable, "-m", "core.cli", "evaluate", str(path), *flags])
        return f"| {rows:,} × {columns} | {time.monotonic() - started:.0f} s | {peak / limits.MB:,.0f} MB |"


def saving_line(rows: int, columns: int) -> str:
    """A line of the table: the dashboard's default comparison, saved and opened again."""
    desk = Desk()
    desk.act(Upload("table.csv", measurements(rows, columns).to_csv(index=False).encode()))
    desk.start(questions.evaluation(desk.workspace)).wait()
    (compared,) = desk.workspace.history.results
    started = time.monotonic()
    file = b"".join(save_workspace(desk.workspace))
    saved = time.monotonic()
    opened, remarks = open_workspace(file)
    if remarks or compared.status != "complete" or len(opened.history.results) != 1:
        raise SystemExit(f"The workspace did not come back whole: {compared.error} {remarks}")
    seconds = f"{saved - started:.0f} s | {time.monotonic() - saved:.0f} s"
    return f"| {rows:,} × {columns} | {len(file) / limits.MB:,.0f} MB | {seconds} |"


def bbc_line(rows: int) -> str:
    """A line of the table: BBC-CV over 40 trials that are already fitted."""
    tuning = tune(measurements(rows, 2), "y", "logistic", space={"C": None})
    started = time.process_time()
    tuning.to_dict()
    return f"| {rows:,} | {time.process_time() - started:.1f} s |"


if __name__ == "__main__":
    print("| Table | Time | Peak memory, with workers |\n|---|---|---|")
    for shape in SHAPES:
        print(command_line(*shape), flush=True)
    print("\n| Table | Workspace file | Saving | Opening |\n|---|---|---|---|")
    for shape in SAVED_SHAPES:
        print(saving_line(*shape), flush=True)
    print("\n| Rows | BBC-CV |\n|---|---|")
    for count in SEARCH_ROWS:
        print(bbc_line(count), flush=True)
