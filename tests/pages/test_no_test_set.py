"""The pages show a result of the library that sealed no test set."""

import pytest

from core import compare, tune
from core.workspace.around import workspace_around
from tests.api.test_asking_a_result import table


@pytest.mark.once
def test_no_page_offers_to_open_a_test_set_that_was_never_sealed(visitor):
    visitor.desk.replace_with(workspace_around(tune(table(), "ill", "knn", trials=2, test_share=0)))
    visitor.visit("search")
    assert "Scored on 90 rows." in visitor.text and "Open the test set" not in visitor.buttons
    visitor.desk.replace_with(workspace_around(compare(table(), "ill", ["naive-bayes"], test_share=0)))
    visitor.visit("models", "Test set")
    assert "there is no test set" in visitor.text and "Open the test set" not in visitor.buttons
