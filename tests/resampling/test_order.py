"""The rows' order is one seam: other code asks it, and never looks for a time column."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from core import evaluate
from core.resampling.order import order_of

ROOT = Path(__file__).parents[2]
ASKS_FOR_TIME = re.compile(r"\.time is (not )?None")
# These make the time column's arrays and splits, write the same splits into a script, or read an old file's.
MAY_ASK = ("core/data/", "core/resampling/", "core/reporting/scripts/problem_code.py", "core/workspace/file/")


def test_a_growing_sample_in_time_order_starts_with_the_latest_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=60), "day": rng.permutation(60), "y": rng.normal(size=60)})
    problem = evaluate(frame, "y", time="day", features=["x"], methods="holdout").scorer.problem
    order = order_of(problem)
    assert not order.is_exchangeable
    for turns in (order.row_turns(problem, 0), order.unit_turns(problem, 0)[problem.units]):
        assert frame.y.to_numpy()[np.argsort(-frame.day.to_numpy())].tolist() == problem.y[np.argsort(turns)].tolist()


def test_no_other_code_asks_whether_there_is_a_time_column():
    sources = [path for folder in ("core", "pages") for path in (ROOT / folder).rglob("*.py")]
    asking = [path.relative_to(ROOT).as_posix() for path in sources if ASKS_FOR_TIME.search(path.read_text("utf-8"))]
    assert "core/resampling/order.py" in asking
    assert [name for name in asking if not name.startswith(MAY_ASK)] == []
