"""A metric that the table rules out is refused on the page, and the choice can be taken back."""

import numpy as np
import pandas as pd


def test_mape_of_a_zero_target_is_refused_not_swapped(visitor):
    random = np.random.default_rng(0)
    x = random.normal(size=60)
    visitor.upload(pd.DataFrame({"x": x, "target": np.r_[0, 9 + x[1:] + random.normal(size=59)]}))
    visitor.visit("compare")
    visitor.press("Run comparison")
    visitor.set("selectbox", "Metric", "mape")
    refusal = visitor.app.error[0].value
    assert refusal.startswith("MAPE is undefined for this table") and refusal.endswith("such as MAE.")
    visitor.set("selectbox", "Metric", "rmsle")
    assert not visitor.app.error and visitor.headline.startswith("RMSLE")
