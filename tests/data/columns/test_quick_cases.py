"""Each short cut for long or wide tables gives what the plain way does."""

import numpy as np
import pandas as pd
import pytest

from core.data.columns.kinds import assignment
from core.data.columns.roles import unfit_as_feature, unfit_columns
from core.data.problem import build_problem
from core.data.reading.read import read_table
from core.data.spec import Spec

LABELS = ["Oslo", "Rome", "rome", "NA", "", "None", "True", "false", "Total", "subtotals", "inf", "AB", "Oslo ", "é"]
LATE_CELLS = ["7", "", "NA", "-", "1,5", "007", "1.500", "1e3", " 12", "5 kg"]


def assert_read_alike(frame, monkeypatch, **options):
    data = frame.to_csv(index=False, sep=";").encode()
    quick = read_table(data, header=1, **options)
    monkeypatch.setattr(assignment, "plain_labels", lambda *args: None)
    monkeypatch.setattr(assignment, "grouped_numbers", lambda *args: None)
    slow = read_table(data, header=1, **options)
    pd.testing.assert_frame_equal(quick.frame, slow.frame, check_exact=True)
    assert quick.reading == slow.reading


@pytest.mark.parametrize("options", [{}, {"missing": ["Rome"]}])
def test_plain_labels(options, monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"c{n}": random.choice(random.choice(LABELS, 1 + n % 3), 12) for n in range(150)})
    assert_read_alike(frame, monkeypatch, **options)


@pytest.mark.parametrize("marks", [",.", ".,"])
@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_grouped_numbers(marks, options, monkeypatch):
    amounts = np.random.default_rng(0).normal(0, 4000, 600)
    cells = [f"{amount:,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts]
    frame = pd.DataFrame({f"c{n}": [*cells, late] for n, late in enumerate(LATE_CELLS)})
    assert_read_alike(frame, monkeypatch, **options)


def test_all_columns_are_judged_as_each_one_is():
    count = np.arange(80)
    frame = pd.DataFrame(
        {
            "row": count, "measure": count / 3, "code": count % 3, "patient_id": count // 2, "one": 1.5,
            "none": np.nan, "town": ["a", "b"] * 40, "same": "a", "ticket": [f"t{n}" for n in count],
            "day": pd.date_range("2024", periods=80), "late": np.where(count < 60, 0, count),
        }
    )  # fmt: skip
    expected = {
        "row": "row-number", "patient_id": "id-like", "one": "constant", "none": "empty", "same": "constant",
        "ticket": "id-like", "day": "date",
    }  # fmt: skip
    assert unfit_columns(frame) == expected
    assert [unfit_as_feature(frame, name) for name in frame] == [expected.get(name) for name in frame]


def test_a_problem_has_its_own_arrays():
    frame = pd.DataFrame({"x": [1.5, np.inf, -np.inf, 2.5], "town": ["b", None, "a", "é"], "y": [0, 1, 0, 1]})
    problem = build_problem(frame, Spec("y", features=("x", "town")))
    np.testing.assert_array_equal(problem.numeric[:, 0], [1.5, np.nan, np.nan, 2.5])
    assert problem.levels == {"town": ("a", "b", "é")}
    assert problem.codes[:, 0].tolist() == [1, 3, 0, 2]
    assert frame.x[1] == np.inf
