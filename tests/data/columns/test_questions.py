"""Cells of a target that only the user can explain are asked about, and each answer leads on."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from core import InputError, evaluate, read_table, score
from core.cli import main
from core.workspace.table_actions import ChangeRoles, Upload, apply_remedy
from core.workspace.value import first_workspace

ROWS = 120
X = np.random.default_rng(0).normal(size=ROWS).round(3)
AMOUNTS = (50 + 5 * X + np.random.default_rng(1).normal(size=ROWS)).round(2)


def table_of(target):
    return pd.DataFrame({"class": np.resize(["a", "b"], ROWS), "x": X, "y": target})


def with_cells(values, cell, rows):
    return [cell] * rows + list(values)[rows:]


# Each target, and the rows and classes that are left after each answer.
TARGETS = {
    "code": (with_cells(AMOUNTS, -999, 4), [(116, 0), (120, 0)]),
    "code among classes": (with_cells(np.resize([0, 1], ROWS), 9, 6), [(114, 2), (120, 3)]),
    "bound": (with_cells(np.resize(range(5, 25), ROWS), ">25", 6), [(114, 0), (120, 21)]),
    "many bounds": (with_cells(np.resize(range(2, 25), ROWS), ">25", 40), [(80, 0), (120, 24)]),
    "case": (np.resize(["Aa", "AA", "bb"], ROWS), [(120, 2), (120, 3)]),
    "slip": (with_cells(np.resize(["Iran", "Peru"], ROWS), "Iraq", 2), [(118, 2), (120, 3)]),
    "twins": (np.resize(["1.5", "1.50", "2.5", "2.50"], ROWS), [(120, 2), (120, 4)]),
}


@pytest.mark.parametrize(("target", "outcomes"), TARGETS.values(), ids=TARGETS)
def test_each_answer_leads_on_in_the_dashboard(target, outcomes):
    workspace = Upload("t.csv", table_of(target).to_csv(index=False).encode()).apply(first_workspace())
    assert workspace.table.question is None
    workspace = ChangeRoles(workspace.table.key, {"target": "y"}).apply(workspace)
    table = workspace.table
    assert table.refusal == table.question.refusal
    remedies = [answer.remedy("y", table.source.options) for answer in table.question.answers]
    problems = [apply_remedy(table, remedy).apply(workspace).table.dataset.problem for remedy in remedies]
    assert [(len(problem), len(problem.classes)) for problem in problems] == outcomes


@pytest.mark.parametrize(("target", "outcomes"), TARGETS.values(), ids=TARGETS)
def test_the_options_that_a_refusal_names_work(target, outcomes, tmp_path):
    frame = table_of(target)
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="The target `y` holds") as refusal:
        evaluate(frame, "y")
    ways = re.findall(r"`(read_table.*?)` or `(.*?)`", str(refusal.value))
    for (call, flags), (rows, _) in zip(ways, outcomes, strict=True):
        table = eval(call, {"read_table": read_table, "data": frame})
        assert evaluate(table, "y", methods="holdout").to_dict()["rows"] == rows
        assert main(["inspect", str(path), "--target", "y", *shlex.split(flags)]) == 0


@pytest.mark.parametrize(
    ("target", "rows"),
    [(with_cells(AMOUNTS, "unknown", 3), 117), (with_cells(np.resize(range(40), ROWS), -1, 3), 120)],
    ids=["no answer", "a code that changes little"],
)
def test_what_cannot_change_the_score_is_not_asked(target, rows):
    assert evaluate(table_of(target), "y", methods="holdout").to_dict()["rows"] == rows


def test_groups_that_are_equal_as_numbers_are_asked_about():
    wards = np.resize([f"{ward}.5{zero}" for ward in range(1, 9) for zero in ("", "0")], ROWS)
    with pytest.raises(InputError, match=r"The group `ward` holds `1.5`, `1.50`"):
        evaluate(table_of(AMOUNTS).assign(ward=wards), "y", group="ward")


@pytest.mark.parametrize("model", ["logistic", LogisticRegression()])
def test_yes_in_two_spellings_is_one_class(model):
    clean = table_of(np.where(AMOUNTS > 50, "yes", "no"))[["x", "y"]]
    typed = clean.assign(y=clean.y.mask(clean.index % 3 == 0, clean.y.str.title()))
    found, expected = (evaluate(each, "y", model, methods="kfold", metric="log-loss") for each in (typed, clean))
    assert found.estimates[0].score == expected.estimates[0].score


@pytest.mark.parametrize("read", [read_table, pd.DataFrame])
@pytest.mark.parametrize("cell", [-999, ">70"])
def test_a_second_tables_target_is_held_to_the_same(read, cell):
    second = table_of(with_cells(AMOUNTS + 0.5, cell, 4)).assign(x=X + 0.1)
    with pytest.raises(InputError, match=f"second table.*holds `{cell}`"):
        evaluate(table_of(AMOUNTS), "y", test=read(second))
    evaluate(table_of(AMOUNTS), "y", methods="holdout", test=read_table(second, missing=[cell]))


def test_an_amount_has_no_positive_class():
    with pytest.raises(InputError, match="cannot be its positive class"):
        evaluate(table_of(AMOUNTS), "y", positive=1)
    with pytest.raises(InputError, match="cannot be its positive class"):
        score(table_of(AMOUNTS), "y", "x", positive=1)
