"""The Models page shows what a linear model learned, and the fit with no penalty is one click away."""

import pytest

from core import compare
from core.workspace.around import workspace_around
from tests.experiments.coefficients.test_coefficients import FEATURES, patients


@pytest.mark.once
def test_one_click_takes_the_penalty_away_and_says_whose_score_was_reported(visitor):
    visitor.desk.replace_with(workspace_around(compare(patients(), "ill", ["logistic"], features=FEATURES)))
    visitor.visit("models", "What it learned")
    assert "These are penalised" in visitor.text and "between the 10 folds" in visitor.text
    visitor.set("toggle", "Without the penalty", True, "What it learned")
    assert "This is not the model that was scored" in visitor.text and "These are penalised" not in visitor.text
