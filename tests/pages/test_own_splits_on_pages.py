"""The pages show a result of the library that ran on the user's own splits."""

import pytest
from sklearn.model_selection import KFold

from core import evaluate
from core.workspace.around import workspace_around
from tests.api.test_asking_a_result import table


@pytest.mark.once
def test_compare_draws_the_own_splits_and_does_not_call_them_stale(visitor):
    visitor.desk.replace_with(workspace_around(evaluate(table(), "ill", cv=KFold(4))))
    visitor.visit("compare")
    assert "4 splits from KFold" in visitor.text
    assert "Stale" not in visitor.text and "Shuffle again" not in visitor.buttons
    assert visitor.desk.workspace.choices.methods is None  # so that a run here fills the three columns
