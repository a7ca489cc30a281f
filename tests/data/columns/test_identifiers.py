"""Numbers that name or weigh a row are no default features, and numbers that measure it are."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from core import evaluate
from core.data.columns.roles import unfit_columns

RANDOM = np.random.default_rng(0)
ROWS = 300


def drawn(low, high):
    return low + RANDOM.choice(high - low, ROWS, replace=False)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("MRN", drawn(1, 90_000), "id-like"),
        ("hospital number", drawn(1, 900_000), "id-like"),
        ("Fallnummer", drawn(4_000, 9_000), "id-like"),
        ("v1", drawn(10**6, 10**7), "id-like"),
        ("v1", drawn(1, 2_000), "id-like"),
        ("v1", drawn(0, 400) + RANDOM.choice([2021, 2022], ROWS) * 10**5, "id-like"),
        ("v1", RANDOM.lognormal(12.5, 0.2, ROWS).astype(int), None),
        ("v1", RANDOM.normal(500_000, 60_000, ROWS).astype(int), None),
        ("v1", 150_000 + RANDOM.integers(900, 1_100, ROWS).cumsum(), None),
        ("number", RANDOM.lognormal(11, 1.5, ROWS).astype(int), None),
        ("SalePrice", drawn(200_000, 900_000), None),
        ("sample_weight", RANDOM.uniform(0.5, 2, ROWS), "weight"),
        ("Survey Wt", RANDOM.integers(1, 4, ROWS), "weight"),
        ("weight", RANDOM.uniform(50, 90, ROWS), None),
        ("sample weight (g)", RANDOM.uniform(0.5, 2, ROWS), None),
    ],
)
def test_what_a_column_of_numbers_is_taken_for(name, values, reason):
    assert unfit_columns(pd.DataFrame({"x": RANDOM.normal(size=ROWS), name: values})).get(name) == reason


@pytest.mark.parametrize("model", ["logistic", LogisticRegression()])
def test_weights_that_balance_the_classes_do_not_give_them_away(model):
    y = np.arange(ROWS) % 3 == 0
    frame = pd.DataFrame({"x": np.random.default_rng(1).normal(size=ROWS), "sample_weight": 1 + y, "y": y})
    found = evaluate(frame, "y", model, methods="holdout").to_dict()
    assert found["features"] == ["x"] and found["estimates"][0]["score"] == pytest.approx(2 / 3)
