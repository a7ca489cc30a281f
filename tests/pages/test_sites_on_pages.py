"""Few sites lead Compare and the Report page, where the three columns and one number would mislead."""

import numpy as np
import pandas as pd
import pytest


@pytest.mark.once
def test_four_sites_lead_compare_and_have_a_report(visitor):
    random = np.random.default_rng(0)
    x = random.normal(size=120)
    visitor.upload(pd.DataFrame({"x": x, "site": [*"abcd"] * 30, "target": x + random.normal(size=120)}))
    visitor.visit("data")
    visitor.set("selectbox", "Group column", "site")
    visitor.visit("compare")
    visitor.press("Run comparison")
    assert visitor.headline.startswith("On a site that it had not seen, RMSE ran from")
    assert "Shuffle again" not in visitor.buttons and "No number" not in visitor.text
    visitor.visit("report")
    assert visitor.headline.startswith("On a site") and "internal-external" in visitor.app.code[1].value
