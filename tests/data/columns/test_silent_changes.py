"""Whatever moves a score has a notice, and ordinary data has none."""

import numpy as np
import pandas as pd
import pytest

from core import InputError, evaluate, read_table
from core.api import inspect_table


def people(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows)).round(3)
    return pd.DataFrame({"a": a, "b": b, "y": np.where(a + rng.normal(size=rows) > 1, "yes", "no")})


def flagged(frame, code):
    return [each["column"] for each in inspect_table(read_table(frame), "y")["notices"] if each["code"] == code]


def visits(subjects, seed, times=4):
    rng = np.random.default_rng(seed)
    frame = subjects.loc[subjects.index.repeat(rng.integers(2, 2 * times - 1, len(subjects)))]
    return frame.assign(a=frame.a + rng.normal(0, 0.2, len(frame)), b=frame.b + rng.normal(0, 0.2, len(frame)))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("form", ["numbers", "text", "cases first", "amounts", "outcome changes"])
def test_repeated_subjects_are_noticed_under_any_name(form, seed):
    rng = np.random.default_rng(seed)
    subjects = people(50, seed).assign(k=rng.choice(9000, 50, replace=False), age=rng.integers(40, 60, 50))
    if form == "text":
        subjects["k"] = "CDISC01-" + subjects.k.astype(str) + "x"
    if form == "cases first":
        subjects = subjects.sort_values("y").assign(k=np.arange(3001, 3051))
    frame = visits(subjects, seed).sample(frac=1, random_state=seed)
    if form == "amounts":
        frame["y"] = rng.normal(size=50)[frame.index] + rng.normal(0, 0.4, len(frame))
    if form == "outcome changes":
        frame["y"] = np.where((frame.y == "yes") ^ (rng.random(len(frame)) < 0.03), "yes", "no")
    assert flagged(frame, "possible-group") == ["k"]


@pytest.mark.parametrize("seed", range(10))
def test_a_strong_predictor_or_a_chance_repeat_is_no_subject(seed):
    rng = np.random.default_rng(seed)
    counts = {f"c{column}": rng.integers(0, 150, 200) for column in range(30)}
    frame = people(200, seed).assign(age=rng.integers(20, 80, 200), **counts)
    for y in (frame.age + rng.normal(0, 3, 200) > 50, frame.age + rng.normal(0, 3, 200)):
        assert flagged(frame.assign(y=y), "possible-group") == []


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2, 3, 4, 5, 99], ("99",)),
        ([1, 2, 3, 4, 5, 9], ("9",)),
        ([1, 2, 8, 9], ("8", "9")),
        ([*range(11), 77, 88, 99], ("77", "88", "99")),
        ([18, 40, 65, 99, 998, 999], ("998", "999")),
        ([-9, -8, -1, 1, 2, 3], ("-9", "-8", "-1")),
        ([-1, 0, 12, 30, 45], ("-1",)),
        ([-99, -1.5, 0.3, 2.1], ("-99",)),
        ([-9, 1, 2, 3, 99], ("-9", "99")),
        ([*range(18, 80), 99], ("99",)),
        ([18.5, 22.1, 31.4, 999.9], ("999.9",)),
        ([*np.resize(range(18, 80), 299), 999], ("999",)),
        ([*np.resize(range(18, 80), 299), -999], ("-999",)),
        ([*np.resize(range(18, 40), 299), 99], None),
        ([*range(60, 97), 99], None),
        ([18, 40, 65, 80, 99], None),
        (range(1, 10), None),
        ([-1, 0, 1], None),
        ([-3, -1, *range(60)], None),
        ([95, 96, 97], None),
        ([-999, *range(-50, 2000, 20)], ("-999",)),
        ([-1, 1], None),
        (range(-5, 6), None),
        (range(-9, 30), None),
    ],
)
def test_survey_codes(values, codes):
    table = read_table(people().assign(q=np.resize(list(values), 300)))
    assert [each.remedy.reading["missing_in"]["q"] for each in table.notices] == ([codes] if codes else [])


@pytest.mark.parametrize("slip", ["noo", "yse", "ye", "yws"])
def test_a_mistyped_label_is_no_class_unless_it_is_kept(slip):
    frame = people()
    frame.loc[7, "y"] = slip
    found = evaluate(frame, "y", methods="kfold", metric="roc-auc")
    expected = evaluate(frame.drop(index=7), "y", methods="kfold", metric="roc-auc")
    assert found.estimates[0].score == expected.estimates[0].score
    notice = next(each for each in found.notices if each.code == "mistyped-label")
    assert f"`{slip}` in 1 row" in notice.message
    assert read_table(frame, **notice.remedy.reading).frame.y[7] == slip


@pytest.mark.parametrize(
    "labels",
    [
        ["Mr", "Mrs", "Ms"],
        ["NY", "CA", "NV"],
        ["male", "x", "female"],
        ["g1", "h", "g2"],
        ["stage IIA", "stage IV", "stage IIB"],
        ["IIIA", "none", "IIIB"],
    ],
)
def test_a_rare_label_that_is_meant_stays(labels):
    assert read_table(people().assign(q=[*np.resize(labels[:2], 299), labels[2]])).frame.q.notna().all()


def test_a_lone_third_class_is_refused_only_in_a_mean_over_classes():
    frame = people().assign(y=lambda frame: (frame.y == "yes") * 1)
    frame.loc[7, "y"] = 11
    with pytest.raises(InputError, match="two classes, and `11` in one row"):
        evaluate(frame, "y", metric="f1")
    for options in ({"metric": "accuracy"}, {"metric": "f1", "positive": 1}):
        assert "lone-class" in [each.code for each in evaluate(frame, "y", methods="kfold", **options).notices]


@pytest.mark.parametrize("form", ["label", "flag", "amount", "filled", "copy"])
def test_a_column_that_restates_the_target_but_for_slips(form):
    frame = people()
    slips = frame.index % 50 == 0
    said = (frame.y == "yes") ^ slips
    if form == "copy":
        frame["y"] = frame.a + frame.b**2
    frame["q"] = {
        "label": lambda: np.where(said, "paid", "unpaid"),
        "flag": lambda: said * 1,
        "amount": lambda: np.where(said, 20 + frame.b.abs(), 0),
        "filled": lambda: frame.b.where(said),
        "copy": lambda: np.where(slips, 0, 100 * frame.y),
    }[form]()
    assert flagged(frame, "leak") == ["q"]


def test_a_good_predictor_is_no_leak():
    frame = people()
    assert flagged(frame.assign(q=(frame.y == "yes") ^ (frame.index % 10 == 0)), "leak") == []
    assert flagged(frame.assign(y=frame.a + 0.1 * np.random.default_rng(1).normal(size=300)), "leak") == []


@pytest.mark.parametrize(
    "numbers",
    [
        np.arange(1001, 1301),
        np.arange(20240300, 20240000, -1),
        np.random.default_rng(0).permutation(np.arange(500, 860))[:300],
    ],
    ids=["from 1001", "falling", "shuffled, with gaps"],
)
def test_a_running_number_is_left_out_wherever_it_starts(numbers):
    assert flagged(people().assign(slip=numbers), "row-number") == ["slip"]
    assert flagged(people().assign(year=numbers), "row-number") == []


def test_a_positive_class_that_was_taken_for_a_slip_is_explained():
    frame = people().assign(y=[*np.resize(["yes", "no"], 298), "not", "not"])
    with pytest.raises(InputError, match=r"`not` was read as missing.* as categorical"):
        evaluate(frame, "y", positive="not")
    kept = evaluate(read_table(frame, kinds={"y": "categorical"}), "y", methods="holdout", positive="not")
    assert kept.to_dict()["rows"] == 300


def test_a_mean_over_classes_is_called_one():
    frame = people()
    frame.loc[:1, "y"] = "maybe"
    assert "Recall (mean over 3 classes)" in str(evaluate(frame, "y", methods="kfold", metric="recall"))


@pytest.mark.parametrize("read", [read_table, pd.DataFrame])
def test_a_code_in_the_second_table_is_noticed_once(read):
    second = people(60, seed=1)
    second.loc[:3, "a"] = -999
    notices = evaluate(people(), "y", methods="holdout", test=read(second)).notices
    assert [each.column for each in notices if each.code == "missing-code"] == ["a"]


def test_a_series_in_another_order_is_refused():
    frame = people()
    features, shuffled = frame[["a", "b"]], frame.y.sort_values()
    for y in (shuffled, shuffled.to_frame()):
        with pytest.raises(InputError, match=r"index in another order.*values.loc\[table.index\]"):
            evaluate(features, y)
    found = evaluate(features, shuffled.loc[features.index], methods="holdout")
    assert found.estimates[0].score == evaluate(frame, "y", methods="holdout").estimates[0].score


def test_an_unnamed_index_of_dates_is_offered_as_the_time():
    frame = people().set_index(pd.date_range("2000", periods=300))
    assert flagged(frame, "possible-time") == ["index"]
    found = evaluate(frame, "y", time="index", methods="holdout").to_dict(splits=True)
    assert found["features"] == ["a", "b"]
    assert min(found["estimates"][0]["splits"][0]["test"]) == 210


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "sensitivity"}, "calls it `recall`"),
        ({"time": "empty"}, "a value for `empty`.* another time column"),
        ({"method": "kfold"}, "Did you mean `methods`"),
        ({"group": ["a", "b"]}, "the name of one column"),
        ({"params": {"C": "1"}}, "cannot be the text `1`"),
        ({"params": {"class_weight": "{yes:5}"}}, "as JSON"),
        ({"stratify": "no"}, "True or False"),
    ],
)
def test_a_refusal_names_the_real_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(people().assign(empty=np.nan), "y", **options)
