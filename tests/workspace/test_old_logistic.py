"""Files that were saved with logistic regression's `penalty` and `n_jobs` keep their numbers and their meaning.

The fixtures, and the scores below, come from the last version that took those parameters.
"""

from math import inf
from pathlib import Path

import pytest

from core.experiments.evaluate.assessment import assess
from core.experiments.tune.honest import winners_scorecard
from core.experiments.tune.tuning import Tuning
from core.learning.recipe import Recipe
from core.workspace.file.opening import open_workspace
from core.workspace.file.saving import save_workspace

FIXTURES = Path(__file__).parents[1] / "fixtures"


def result_in(name):
    """Open a fixture, save it again, and return the one result of the copy."""
    workspace, remarks = open_workspace((FIXTURES / name).read_bytes())
    copy, further_remarks = open_workspace(b"".join(save_workspace(workspace)))
    assert remarks == further_remarks == []
    (result,) = copy.history.results
    return result


def test_a_penalty_that_was_set():
    evaluation = result_in("penalty-set.zip")
    (recipe,) = evaluation.experiment.recipes
    problem = evaluation.experiment.problem
    assert assess(evaluation).estimates[0].score == pytest.approx(0.5019383874082144)
    assert recipe.describe() == "Logistic regression (penalty=l1, n_jobs=2, C=0.3)"
    assert recipe.settings(problem.task) == Recipe("logistic", {"l1_ratio": 1, "C": 0.3}).settings(problem.task)
    recipe.check(problem)


def test_a_penalty_that_was_searched():
    search = result_in("penalty-searched.zip")
    task = search.rows.task
    recipes = [search.recipe_for(trial.params) for trial in search.trials]
    meant = [(recipe.value_of("l1_ratio", task), recipe.value_of("C", task)) for recipe in recipes]
    assert meant == [(1, 0.05), (1, 1), (0, 0.05), (0, 1), (0, inf), (0, inf)]
    assert search.best.score == pytest.approx(0.5421230220971217)
    assert Tuning(search, 0.95).to_dict()["default"]["params"] == {"penalty": "l2", "C": 1}
    assert winners_scorecard(search).line("accuracy").estimate.score > 0.5
