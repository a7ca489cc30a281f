"""A paper's "Table 1", against pandas and against what the pipeline does with gaps."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from core import InputError, evaluate
from core.experiments.table_one import MOST_FEATURES, MOST_LABELS


def ward(rows=120):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.integers(30, 80, rows).astype(float),
            "male": random.integers(2, size=rows),
            "pain": random.choice(["dull", "none", "sharp"], rows),
            "site": random.choice(list("ABCD"), rows),
            "w": random.integers(1, 4, rows),
            "ill": random.choice(["no", "yes"], rows),
        }
    )
    frame.loc[:4, "age"] = frame.loc[3:9, "pain"] = frame.loc[rows - 2 :, "ill"] = np.nan
    return frame


WARD = ward()
USED = WARD.dropna(subset="ill")


def table_of(frame=WARD, target="ill", by="outcome", **options):
    return evaluate(frame, target, **{"features": ["age", "male", "pain"], "methods": "holdout"} | options).table_one(
        by
    )


def share(is_counted):
    return f"{is_counted.sum()} ({is_counted.mean():.1%})"


@pytest.mark.parametrize(("by", "column"), [("outcome", "ill"), ("site", "site")])
def test_every_part_against_pandas(by, column):
    table = table_of(by=by, group="site")
    parts = {"All rows": USED} | {f"{column}: {label}": rows for label, rows in USED.groupby(column)}
    assert list(table) == list(parts)
    for name, rows in parts.items():
        expected = {
            "Rows": str(len(rows)),
            **{f"ill: {label}": share(rows.ill == label) for label in ("no", "yes") if by == "site"},
            "age": "{1:g} ({0:g} to {2:g})".format(*rows.age.quantile([0.25, 0.5, 0.75])),
            "age, missing (filled with the median)": str(rows.age.isna().sum()),
            "male: 1": share(rows.male == 1),
            **{f"pain: {label}": share(rows.pain.dropna() == label) for label in ("dull", "none", "sharp")},
            "pain, missing (a label of its own)": str(rows.pain.isna().sum()),
        }
        assert table[name].to_dict() == expected
    assert table.attrs["notes"][0] == "The table has 120 rows. Excluding 2 with no `ill` left 118."


def test_weights_count_as_copies_do_in_shares_and_quartiles():
    cells = table_of(weight="w")["All rows"]
    copied = USED.loc[USED.index.repeat(USED.w)]
    assert cells["male: 1"] == f"{USED.male.sum()} ({copied.male.mean():.1%})"
    assert cells["age"].startswith(f"{copied.age.quantile(0.5, interpolation='lower'):g} (")


def test_the_filling_is_that_of_the_model():
    assert "age, missing (filled with the mean)" in table_of(impute="mean").index
    own = table_of(model=DummyClassifier())
    assert {"age, missing (left to the estimator)", "pain, missing (left to the estimator)"} <= set(own.index)
    assert "filled" not in " ".join(own.attrs["notes"])


def test_an_amount_stands_among_the_lines_of_a_bounded_table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(120, MOST_FEATURES + 5))).add_prefix("x")
    frame.insert(0, "town", np.resize([f"town {letter}" for letter in "abcdefghijklmnopqrst"], 120))
    frame.insert(0, "name", [f"person {number}" for number in range(120)])
    table = table_of(frame, "x0", features=[name for name in frame if name != "x0"])
    assert list(table) == ["All rows"] and table.index[1] == "x0"
    assert len(table) == 1 + MOST_FEATURES + MOST_LABELS and "6 features" in table.attrs["notes"][-1]
    assert table["All rows"][["name", "town: 13 other labels"]].tolist() == ["120 labels", "78 (65.0%)"]


def test_a_table_by_site_needs_sites():
    with pytest.raises(InputError, match="needs a `group`"):
        table_of(by="site")
