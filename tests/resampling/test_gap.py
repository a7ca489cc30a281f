"""A gap comes off the end of the training rows of every split in time."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit

from core import InputError, compare, evaluate, read_table
from core.reporting.scripts.script import evaluation_script
from tests.support.round_trips import printed_by, reopened

RANDOM = np.random.default_rng(0)
DAYS = np.arange(100)
FRAME = pd.DataFrame({"day": DAYS, "x": RANDOM.normal(size=100), "y": RANDOM.normal(size=100).cumsum()}).round(3)


def splits(frame=FRAME, **options):
    return evaluate(frame, "y", time="day", **options).to_dict(splits=True)["estimates"][0]["splits"]


@pytest.mark.parametrize("options", [{"methods": "kfold", "k": 4}, {"cv": 4}, {"cv": TimeSeriesSplit(4)}])
def test_the_splits_are_those_of_time_series_split(options):
    pairs = TimeSeriesSplit(4, gap=7).split(FRAME)
    assert splits(gap=7, **options) == [{"train": train.tolist(), "test": test.tolist()} for train, test in pairs]


def test_it_counts_distinct_times():
    (split,) = splits(FRAME.assign(day=DAYS // 2 * 10), gap=3, methods="holdout")
    assert (split["train"][-1], split["test"][0]) == (63, 70)


def test_the_test_set_and_the_baseline_wait_as_long():
    comparison = compare(FRAME, "y", ["ridge"], time="day", gap=2).comparison
    train, test = comparison.experiment.sealed.split
    assert test[0] - train[-1] == 3
    run = comparison.baseline_run
    assert run.blocks[0].predicted == pytest.approx(FRAME["y"].to_numpy()[run.blocks[0].rows - 3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gap": 1}, "Name the `time`"),
        ({"gap": -1, "time": "day"}, "whole number"),
        ({"gap": 95, "time": "day"}, "smaller gap"),
    ],
)
def test_a_gap_that_cannot_be_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(FRAME, "y", **options)


@pytest.mark.parametrize("group", [None, "shop"])
def test_scripts_and_files_keep_it_even_where_it_costs_a_step(group, tmp_path):
    FRAME.assign(shop=DAYS % 10).to_csv(path := tmp_path / "days.csv", index=False)
    result = evaluate(read_table(path), "y", time="day", group=group, gap=12, features=["x"])
    assert result.recommended.fits == 9
    expected = {each.method: each.score for each in result.estimates} | {"recommended": result.recommended.score}
    assert printed_by(evaluation_script(result, path)) == pytest.approx(expected, abs=1e-4)
    assert reopened(result, tmp_path).experiment.problem.spec.gap == 12
