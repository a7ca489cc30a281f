"""A table in memory gets the typing, the checks and the notices of a file."""

import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from core import evaluate, read_table
from core.data.problem import build_problem
from core.data.spec import Spec
from core.learning.preprocessing import feature_frame, preprocessor
from core.learning.recipe import Recipe
from core.learning.shortcuts.features import preprocess
from core.reporting.refitting.final_model import refit
from core.running.runner import Runner
from core.workspace.file.opening import open_workspace
from tests.reporting.scripts.test_scripts import check_evaluation

DOSES = ["low", "medium", "high", "extreme"]


def patients(rows=120):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, rows)).round(2)
    return pd.DataFrame({"a": a, "b": b, "y": np.where(a + rng.normal(size=rows) > 0.5, "yes", "no")})


def dosed(rows=120):
    rank = np.arange(rows) % 4
    dose = pd.Categorical.from_codes(rank, DOSES, ordered=True)
    noise = np.random.default_rng(0).normal(size=rows)
    return pd.DataFrame({"dose": dose, "ward": np.resize(["n", "s", "w"], rows), "y": 10 * rank + noise})


def result(*data, **options):
    return evaluate(*data, methods="kfold", **options).to_dict(splits=True)


CELLS = st.sampled_from(["1", "2.5", " 3", "?", "NA", "", "yes", "Yes", "no ", "99", "-9", "12 kg", "2024-03-14"])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(CELLS, min_size=1, max_size=4), st.integers(0, 9))
def test_a_column_of_text_is_typed_and_doubted_as_in_a_file(choices, seed):
    frame = patients(30).assign(c=np.random.default_rng(seed).choice(choices, 30))
    ours, theirs = read_table(frame), read_table(frame.to_csv(index=False).encode(), header=1, keep_footer=True)
    pd.testing.assert_frame_equal(ours.frame, theirs.frame, check_dtype=False)
    assert [each.message for each in ours.notices] == [each.message for each in theirs.notices]


def test_options_for_reading_apply_to_a_frame_and_leave_it_unchanged():
    frame = patients().assign(trust=np.resize([1, 2, 3, 99], 120), age=np.resize([60, 99, 85], 120))
    table = read_table(frame, missing={"trust": 99})
    assert table.frame[["trust", "age"]].isna().sum().tolist() == [30, 0]
    assert frame.trust.max() == 99


def test_an_own_estimator_still_gets_the_labels_as_written():
    frame = patients()
    spaced = frame.assign(y=" " + frame.y)
    assert (
        result(spaced, "y", LogisticRegression())["estimates"] == result(frame, "y", LogisticRegression())["estimates"]
    )


@pytest.mark.parametrize("model", ["logistic", LogisticRegression()])
def test_levels_of_an_index_can_be_group_and_time_and_are_no_features(model):
    frame = patients().assign(ward=np.arange(120) // 6, day=np.arange(120) // 3)
    indexed = frame.set_index(["ward", "day"])
    for role in ({"group": "ward"}, {"time": "day"}):
        expected = result(frame, "y", model, features=["a", "b"], **role)
        for found in (result(indexed, "y", model, **role), result(indexed[["a", "b"]], indexed.y, model, **role)):
            assert (found["features"], found["estimates"]) == (["a", "b"], expected["estimates"])


def test_subjects_in_an_index_are_noticed():
    frame = patients(30).rename_axis("patient")
    notices = result(frame.loc[frame.index.repeat(4)].assign(visit=np.tile(range(4), 30)), "y")["notices"]
    assert ("possible-group", "patient") in [(each["code"], each["column"]) for each in notices]


@pytest.mark.parametrize("convert", [pa.Table.from_pandas, pa.RecordBatch.from_pandas, polars.from_pandas])
def test_arrow_and_polars(convert):
    frame = patients().assign(ward=pd.Categorical(np.resize(["n", "s", None], 120)))
    other = convert(frame)
    expected = result(frame[:80], "y", test=frame[80:].reset_index(drop=True))
    assert result(other[:80], "y", test=other[80:]) == expected
    assert result(convert(frame.drop(columns="y")), other["y"])["estimates"] == result(frame, "y")["estimates"]


def test_a_polars_enum_keeps_its_order():
    table = polars.DataFrame({"dose": polars.Series(DOSES, dtype=polars.Enum(DOSES)), "y": [1, 5, 2, 9]})
    assert read_table(table).reading.orders == {"dose": tuple(DOSES)}


def test_ordered_categories_are_encoded_by_rank():
    frame = dosed()
    ranks = np.c_[frame.dose.cat.codes, pd.factorize(frame.ward, sort=True)[0]]
    predicted = cross_val_predict(LinearRegression(), ranks, frame.y, cv=KFold(10, shuffle=True, random_state=0))
    found = result(frame, "y", "linear", encode="ordinal", metric="mae")["estimates"][0]["score"]
    assert found == pytest.approx(np.abs(predicted - frame.y).mean())


def test_gaps_in_an_ordered_category_are_filled_like_gaps_in_numbers():
    frame = dosed()[["dose", "y"]]
    frame.loc[::7, "dose"] = None
    ranks = frame.assign(dose=frame.dose.cat.codes.replace(-1, np.nan))
    found, expected = (result(each, "y", "linear", encode="ordinal")["estimates"][0] for each in (frame, ranks))
    assert found["score"] == pytest.approx(expected["score"])


@pytest.mark.parametrize("encode", ["ordinal", "onehot-all"])
def test_the_short_cut_encodes_as_scikit_learn_does(encode):
    frame = dosed().assign(shop=[f"s{row % 45}" for row in range(120)])
    frame.loc[::7, ["dose", "shop"]] = None
    table = read_table(frame)
    problem = build_problem(table.frame, Spec("y", encode=encode), table.reading)
    train, test = np.flatnonzero(frame.dose != "medium"), np.flatnonzero(frame.dose == "medium")
    features = feature_frame(problem)
    expected = preprocessor(problem).fit(features.iloc[train]).transform(features.iloc[np.r_[train, test]])
    np.testing.assert_array_equal(preprocess(problem, train, test), expected)


def test_the_order_reaches_the_script_the_workspace_and_the_final_model(tmp_path):
    dosed().to_parquet(tmp_path / "doses.parquet")
    assert (
        check_evaluation(tmp_path / "doses.parquet", "y", features=None, model="linear", encode="ordinal")["kfold"]
        < 1.2
    )
    check_evaluation(tmp_path / "doses.parquet", "y", features=None, time="dose", methods="holdout")

    evaluate(dosed(), "y", "linear", methods="kfold", encode="ordinal").save(tmp_path / "saved.zip")
    dataset = open_workspace((tmp_path / "saved.zip").read_bytes())[0].dataset
    model = next(refit(dataset, Recipe("linear"), Runner(workers=False))).pipeline
    assert model.predict(pd.DataFrame({"dose": DOSES, "ward": "n"})) == pytest.approx([0, 10, 20, 30], abs=0.6)


def test_an_ordered_time_tests_on_its_last_levels():
    split = evaluate(dosed(), "y", time="dose", methods="holdout").to_dict(splits=True)["estimates"][0]["splits"][0]
    assert set(dosed().dose[split["test"]]) == {"extreme"}


def test_spaces_around_a_name_are_harmless():
    spaced = patients().rename(columns={"y": "y ", "a": " a"})
    assert result(spaced, "y") == result(spaced, "y ", features=[" a", "b"]) == result(patients(), "y")
