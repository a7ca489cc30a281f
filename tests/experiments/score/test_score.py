import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics

from core import InputError, read_table, score
from tests.support.strangers import codes


def risks(rows=200, seed=0):
    random = np.random.default_rng(seed)
    signal = random.normal(0, 1.5, rows)
    frame = pd.DataFrame({"y": np.where(random.random(rows) < special.expit(signal), "yes", "no")})
    return frame.assign(old=special.expit(signal + random.normal(0, 2, rows)), new=special.expit(signal))


FRAME = risks()


def test_delong_gives_the_value_of_proc():
    negatives, positives = [37, 20, 3, 8, 4], [2, 12, 1, 8, 18]
    frame = pd.DataFrame(
        {"y": np.repeat([0, 1], [72, 41]), "grade": np.repeat([*range(1, 6)] * 2, negatives + positives)}
    )
    (model,) = score(frame, "y", "grade").to_dict()["models"]
    assert model["score"] == pytest.approx(0.8236788618)
    assert (model["low"], model["high"]) == pytest.approx(
        stats.norm.interval(0.95, 0.8236788618, 0.00146991470882**0.5)
    )


def test_paired_delong_equals_the_formula_over_all_pairs():
    frame = FRAME.round(1)  # with ties
    sick, well = (frame.loc[frame["y"] == label, ["old", "new"]].to_numpy() for label in ("yes", "no"))
    wins = np.sign(sick[:, None] - well[None]) / 2 + 0.5
    covariance = np.cov(wins.mean(axis=1).T) / len(sick) + np.cov(wins.mean(axis=0).T) / len(well)
    difference = wins[..., 0].mean() - wins[..., 1].mean()
    error = (np.array([1, -1]) @ covariance @ [1, -1]) ** 0.5
    found = score(frame, "y", ["old", "new"], "roc-auc").to_dict()
    (pair,) = found["pairs"]
    assert (pair["difference"], pair["p"]) == pytest.approx((difference, 2 * stats.norm.sf(abs(difference) / error)))
    assert (pair["low"], pair["high"]) == pytest.approx(stats.norm.interval(0.95, difference, error))
    assert found["winner"] == "new"


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("error", -1)])
def test_mcnemar_and_wilson_give_the_published_values(metric, sign):
    truth = np.arange(134) % 2
    a_right, b_right = (np.repeat(right, [98, 11, 1, 24]) for right in ([1, 1, 0, 0], [1, 0, 1, 0]))
    frame = pd.DataFrame(
        {"y": truth, "a": np.where(a_right, truth, 1 - truth), "b": np.where(b_right, truth, 1 - truth)}
    )
    found = score(frame, "y", ["a", "b"], metric).to_dict()
    (pair,) = found["pairs"]
    assert (pair["p"], pair["difference"], found["winner"]) == (
        pytest.approx(26 / 4096),
        pytest.approx(sign * 10 / 134),
        "a",
    )
    assert pair["low"] < pair["difference"] < pair["high"] and pair["low"] * pair["high"] > 0
    ends = sorted([found["models"][0]["low"], found["models"][0]["high"]])
    assert ends == pytest.approx([0.739080, 0.870315] if sign > 0 else [0.129685, 0.260920], abs=1e-6)


THEIRS = {
    "accuracy": lambda y, p, cut: metrics.accuracy_score(y, p >= cut),
    "balanced-accuracy": lambda y, p, cut: metrics.balanced_accuracy_score(y, p >= cut),
    "f1": lambda y, p, cut: metrics.f1_score(y, p >= cut),
    "recall": lambda y, p, cut: metrics.recall_score(y, p >= cut),
    "roc-auc": lambda y, p, cut: metrics.roc_auc_score(y, p),
    "log-loss": lambda y, p, cut: metrics.log_loss(y, p),
    "brier": lambda y, p, cut: metrics.brier_score_loss(y, p),
}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(THEIRS)),
    st.sampled_from(["yes", "no"]),
    st.floats(0.2, 0.8),
    st.integers(0, 99),
    st.booleans(),
)
def test_scores_are_scikit_learns_and_swapping_the_columns_mirrors_the_pair(metric, positive, cut, seed, grouped):
    frame = risks(40, seed).assign(patient=np.arange(40) // 2)
    options = {"metric": metric, "positive": positive, "threshold": cut, "group": "patient" if grouped else None}
    found, swapped = (score(frame, "y", names, **options).to_dict() for names in (["old", "new"], ["new", "old"]))
    for model in found["models"]:
        assert model["score"] == pytest.approx(THEIRS[metric](frame["y"] == positive, frame[model["name"]], cut))
        assert model["low"] <= model["score"] <= model["high"]
    (pair,), (mirrored,) = found["pairs"], swapped["pairs"]
    assert (pair["low"], pair["high"], pair["p"]) == pytest.approx((-mirrored["high"], -mirrored["low"], mirrored["p"]))
    assert found["winner"] == swapped["winner"]


def test_amounts_and_three_classes():
    random = np.random.default_rng(0)
    grades = pd.DataFrame({"y": random.integers(0, 4, 60)}).assign(
        guess=lambda rows: rows["y"] + random.normal(0, 1, 60)
    )
    found = score(grades, "y", "guess").to_dict()
    assert found["models"][0]["score"] == pytest.approx(metrics.root_mean_squared_error(grades["y"], grades["guess"]))
    labels = pd.DataFrame(random.choice(list("abc"), (60, 2)), columns=["y", "guess"])
    expected = metrics.f1_score(labels["y"], labels["guess"], average="macro")
    assert score(labels, "y", "guess", "f1").to_dict()["models"][0]["score"] == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["accuracy", "roc-auc", "brier"])
def test_copying_each_row_within_a_group_adds_no_certainty(metric):
    def widths(frame, **options):
        found = score(frame, "y", ["old", "new"], metric, **options).to_dict()
        return np.array([each["high"] - each["low"] for each in [*found["models"], *found["pairs"]]])

    copies = FRAME.assign(patient=range(200)).loc[np.arange(200).repeat(9)]
    ratios = widths(copies, group="patient") / widths(FRAME)
    assert ((ratios > 0.95) & (ratios < 1.2)).all()  # a resampled interval is a tenth wider than Wilson's or DeLong's
    assert "possible-group" in codes(score(copies, "y", "old", metric))


@pytest.mark.once
def test_equal_models_seldom_have_a_winner_and_intervals_cover_in_groups():
    winners = covered = 0
    for seed in range(200):
        random = np.random.default_rng(seed)
        errors = random.normal(size=(25, 1, 2)) + random.normal(size=(25, 4, 2))
        truth = random.normal(size=100)
        frame = pd.DataFrame(truth[:, None] + errors.reshape(100, 2), columns=["a", "b"])
        found = score(frame.assign(y=truth, site=np.arange(100) // 4), "y", ["a", "b"], group="site").to_dict()
        winners += found["winner"] is not None
        covered += found["models"][0]["low"] <= 2**0.5 <= found["models"][0]["high"]
    assert winners <= 16 and covered >= 184


def test_a_reversed_score_is_reported_as_given():
    result = score(FRAME.assign(points=-100 * FRAME["new"]), "y", "points")
    expected = 1 - metrics.roc_auc_score(FRAME["y"], FRAME["new"])
    assert result.to_dict()["models"][0]["score"] == pytest.approx(expected)
    assert {"reversed", "ranking-score"} <= set(codes(result))


def test_an_undefined_score_is_null_with_its_reason():
    result = score(FRAME.assign(never="no"), "y", ["never", "new"], "precision")
    found = result.to_dict()
    assert (found["models"][0]["score"], found["pairs"][0]["p"], found["winner"]) == (None, None, None)
    assert "a class is never predicted" in repr(result)


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        (FRAME["new"] * 100, {"metric": "brier"}, "probabilities lie between 0 and 1"),
        (FRAME["new"] - 0.1, {"metric": "accuracy"}, "give a threshold"),
        (FRAME["y"].replace({"yes": "ill"}), {}, "holds `ill`, which `y` lacks"),
        (FRAME["y"], {"metric": "roc-auc"}, "holds only labels"),
        (FRAME["new"], {"positive": "maybe"}, "no class named `maybe`"),
        (FRAME["new"], {"metric": "rmse"}, "holds labels"),
        (FRAME["new"], {"threshold": "half"}, "must be a number"),
        (np.nan, {}, "Only 0 rows"),
        (FRAME["new"], {"predictions": ["y"]}, "is the truth"),
        (FRAME["new"], {"predictions": []}, "Choose from 1 to"),
        (FRAME["new"], {"predictions": ["neww"]}, "Did you mean `new`"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_cause(column, options, message):
    with pytest.raises(InputError, match=message):
        score(FRAME.assign(guess=column), "y", **{"predictions": "guess"} | options)


@pytest.mark.parametrize(("events", "found", "p"), [(3, 0, 0.25), (5, 0, 0.0625), (20, 16, 0.125), (5, 5, 1)])
def test_few_events_give_no_false_winner(events, found, p):
    frame = pd.DataFrame(
        {name: (np.arange(200) < count) * 1 for name, count in (("y", events), ("a", events), ("b", found))}
    )
    result = score(frame, "y", ["a", "b"], "recall").to_dict()
    (pair,) = result["pairs"]
    assert (pair["p"], result["winner"]) == (pytest.approx(p), None) and -1 <= pair["low"] < pair["high"] <= 1
    if events == 3:
        assert score(frame, "y", ["a", "b"], "roc-auc").to_dict()["winner"] is None


def test_probabilities_in_any_form_give_the_same_score():
    tenths = FRAME["new"].round(1)
    expected = metrics.accuracy_score(FRAME["y"] == "yes", tenths >= 0.7)
    percent = read_table(FRAME.assign(p=tenths.map("{:.0%}".format)).to_csv(index=False).encode())
    forms = [(FRAME.assign(p=tenths.astype(kind)), "p") for kind in ("float32", "str", "category")]
    for frame, predictions in [*forms, (percent, "p"), (FRAME, tenths.to_numpy()), (FRAME, list(tenths))]:
        assert score(frame, "y", predictions, threshold=0.7).to_dict()["models"][0]["score"] == pytest.approx(expected)
