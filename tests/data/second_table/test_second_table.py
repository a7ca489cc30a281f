import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from core import InputError, evaluate, read_table
from core.data.dataset import Source
from core.data.second_table.rows import read_second
from core.learning.preprocessing import feature_frame
from tests.support.strangers import by_method, codes, patients, pipeline, splits_of

FIRST = patients(200)
SECOND = patients(150, seed=1)


def validated(second=SECOND, first=FIRST, **options):
    return evaluate(first, "ill", test=second, **{"methods": "holdout"} | options)


def messages(result, code):
    return {each["column"]: each["message"] for each in result.to_dict()["notices"] if each["code"] == code}


def test_an_own_model_is_fitted_on_the_first_and_scored_on_the_second():
    shuffled_columns = SECOND[SECOND.columns[::-1]].assign(extra=1)
    external = by_method(validated(shuffled_columns, model=pipeline(), metric="roc-auc"), splits=True)["external"]
    fitted = pipeline().fit(FIRST, FIRST["ill"])
    assert external["score"] == pytest.approx(roc_auc_score(SECOND["ill"], fitted.decision_function(SECOND)))
    assert [len(side) for side in splits_of(external)[0]] == [200, 150]


@pytest.mark.parametrize(("model", "encode"), [("logistic", "onehot"), ("tree", "ordinal"), ("knn", "onehot")])
def test_nothing_of_the_second_table_reaches_the_fit(model, encode):
    second = SECOND.assign(ward=SECOND["ward"].astype("str").replace({"north": "a new one"}), dose=SECOND["dose"] * 50)
    result = validated(second, model=model, encode=encode)
    problem = result.scorer.problem
    plain = result.evaluation.candidate.recipe.pipeline(problem).fit(feature_frame(problem), FIRST["ill"])
    right = int((plain.predict(second[["age", "dose", "ward"]]) == second["ill"]).sum())
    external = by_method(result)["external"]
    assert external["score"] == pytest.approx(right / 150)
    assert (external["low"], external["high"]) == pytest.approx(
        stats.binomtest(right, 150).proportion_ci(method="wilson")
    )
    assert by_method(result)["holdout"] == by_method(validated(None, model=model, encode=encode))["holdout"]
    assert "a new one" in messages(result, "unseen-label")["ward"]


def test_arrays_take_a_pair():
    X, y = np.random.default_rng(0).normal(size=(80, 3)), np.random.default_rng(1).normal(size=80)
    result = evaluate(X[:50], y[:50], Ridge(), methods="holdout", test=(X[50:], y[50:]))
    expected = root_mean_squared_error(y[50:], Ridge().fit(X[:50], y[:50]).predict(X[50:]))
    assert by_method(result)["external"]["score"] == pytest.approx(expected)


def test_a_file_in_another_dialect_gives_the_same_score():
    file = read_table(SECOND.to_csv(sep=";", decimal=",", index=False).encode())
    assert by_method(validated(file))["external"] == by_method(validated())["external"]


def test_shifted_columns_are_named_and_no_others():
    assert not {"shifted", "rows-in-both"} & set(codes(validated()))
    older = patients(150, seed=1, age=62).assign(
        ward=np.repeat(["east", "south"], [130, 20]), dose=SECOND["dose"].mask(np.arange(150) < 70)
    )
    found = messages(validated(older), "shifted")
    assert set(found) == {"age", "ward", "dose"}
    assert (
        f"now {older['age'].mean():.4g}" in found["age"] and "now 87%" in found["ward"] and "(missing)" in found["dose"]
    )


def test_rows_and_groups_in_both_are_named_and_not_scored():
    mixed = pd.concat([SECOND[:20], FIRST[5:8]])
    found = validated(mixed)
    assert (
        "3 of the second table's 23 rows stand in the first table too (its rows `21`, `22`, `23`)"
        in messages(found, "rows-in-both")[None]
    )
    assert by_method(found)["external"] == by_method(validated(SECOND[:20]))["external"]
    first, second = (
        frame.assign(patient=np.arange(len(frame)) // 5 + start) for frame, start in ((FIRST, 0), (SECOND, 38))
    )
    grouped = validated(second, first, group="patient")
    assert "`38`, `39`" in messages(grouped, "groups-in-both")["patient"]
    assert by_method(grouped)["external"] == by_method(validated(second[10:], first, group="patient"))["external"]
    assert len(validated(second, first, group="patient", accept="possible-group").external_scorer.problem) == 150
    assert "groups" in by_method(grouped)["external"]["interval"]
    assert "second-without-groups" in codes(validated(SECOND, first, group="patient"))


def test_one_class_has_an_accuracy_but_no_auc():
    sick = SECOND[SECOND["ill"] == "yes"]
    assert 0 < by_method(validated(sick))["external"]["score"] < 1
    result = validated(sick, metric="roc-auc")
    assert by_method(result)["external"]["score"] is None and "undefined" in codes(result)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (SECOND.drop(columns=["age", "ward"]), "missing 2 columns that the model learns from: `age`, `ward`"),
        (SECOND.drop(columns="ill"), "lacks the target `ill`"),
        (SECOND.assign(ill=SECOND["ill"].str[1:]), "where the first table has only `no`, `yes`"),
        (SECOND.assign(age="old"), "`age` holds `old`"),
        ("second.csv", "Use read_table"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(second, message):
    with pytest.raises(InputError, match=message):
        validated(second)


def test_columns_without_names_must_be_as_many():
    X, y = FIRST[["age"]].to_numpy(), FIRST["age"] + 1
    with pytest.raises(InputError, match=r"shape \(200, 2\), and the first's \(200, 1\)"):
        evaluate(X, y, Ridge(), methods="holdout", test=(np.c_[X, X], y))


def test_true_and_one_are_the_same_value_in_either_table():
    def written(frame, kind):
        return frame.assign(old=(frame["age"] > 50).astype(kind), ill=(frame["ill"] == "yes").astype(kind))[
            ["old", "ill"]
        ]

    kinds = [(bool, bool), (bool, int), (int, bool)]
    assert (
        len({by_method(validated(written(SECOND, b), written(FIRST, a)))["external"]["score"] for a, b in kinds}) == 1
    )


def test_the_first_file_settles_a_doubtful_comma_and_other_units_are_refused():
    first = Source(read_table(FIRST.to_csv(sep=";", decimal=",", index=False).encode()))
    assert read_second(first, b"dose\till\n3,173\tno\n1,250\tyes\n", "b").table.frame["dose"].tolist() == [3.173, 1.25]
    kilos, pounds = (
        read_table(FIRST.assign(age=FIRST["age"].astype(str) + unit).to_csv().encode()) for unit in (" kg", " lb")
    )
    with pytest.raises(InputError, match="in `kg` in the first table, and in `lb`"):
        validated(pounds, kilos)


def test_rows_that_match_by_chance_are_scored_but_copies_under_another_site_are_not():
    assert len(validated(SECOND[["ward", "ill"]], FIRST[["ward", "ill"]]).external_scorer.problem) == 150
    external = by_method(validated(FIRST[:50].assign(site="B"), FIRST.assign(site="A")))["external"]
    assert external["score"] is None and "no other rows" in external["reason"]
