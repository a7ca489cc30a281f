import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, cross_val_predict, cross_val_score

from core import evaluate, load, score
from core.api.reporting import report_about
from core.notices import InputError
from core.reporting.documents.blocks import Figure, Paragraph

FEATURES = ["x", "z"]


def patients(sizes=(90, 60, 120, 80), shift=0.0, seed=0):
    random = np.random.default_rng(seed)
    site = random.permutation(np.repeat([f"*{chr(65 + place)}*" for place in range(len(sizes))], sizes))
    x, z = random.normal(size=(2, len(site)))
    ill = random.random(len(site)) < expit(1.2 * x - 0.6 * z - 0.4 + shift * (site == "*A*"))
    return pd.DataFrame({"x": x, "z": z, "site": site, "ill": ill.astype(int)})


def run(frame, target="ill", methods="kfold", **options):
    return evaluate(frame, target, group="site", methods=methods, **options)


def of(result, metric):
    return result.sites().query("metric == @metric").set_index("site")


@pytest.mark.parametrize(
    "options",
    [{}, {"k": 2, "methods": ["recommended"]}, {"cv": LeaveOneGroupOut(), "methods": None}],
    ids=["kfold", "another k", "own splits"],
)
def test_the_sites_scores_are_scikit_learns(options):
    frame = patients()
    result = run(frame, model=LogisticRegression(), metric="roc-auc", **options)
    theirs = cross_val_score(
        LogisticRegression(), frame[FEATURES], frame.ill, groups=frame.site, cv=LeaveOneGroupOut(), scoring="roc_auc"
    )
    assert of(result, "roc-auc").score.tolist() == pytest.approx(theirs)
    assert f"On a site that it had not seen, ROC AUC ran from {theirs.min():.3f} to {theirs.max():.3f}." in str(result)


def test_a_sites_intervals_are_those_of_score_on_its_weighted_rows():
    frame = patients().assign(w=lambda frame: 1 + frame.index % 3)
    result = run(frame, weight="w")
    own = frame.assign(risk=result.predictions()["probability of 1"])[frame.site == "*B*"].drop(columns="site")
    for metric in ("roc-auc", "calibration-slope", "calibration-intercept"):
        (expected,) = score(own, "ill", ["risk"], metric=metric, weight="w").to_dict()["models"]
        found = of(result, metric).loc["*B*"]
        assert [found.score, found.low, found.high] == pytest.approx(
            [expected[key] for key in ("score", "low", "high")]
        )


def test_amounts_get_the_least_squares_slope_and_the_mean_error():
    frame = patients().assign(dose=lambda frame: 1e6 + frame.x + frame.pop("ill") + 2 * (frame.site == "*C*"))
    result = run(frame, "dose", model=LinearRegression())
    at = frame.site == "*C*"
    predicted = cross_val_predict(
        LinearRegression(), frame[FEATURES], frame.dose, groups=frame.site, cv=LeaveOneGroupOut()
    )[at]
    errors = frame.dose[at] - predicted
    found = of(result, "mean-error").loc["*C*"]
    assert found.score == pytest.approx(errors.mean())
    assert found.high - found.score == pytest.approx(1.1 * 1.98 * errors.sem(), rel=0.01)
    assert of(result, "calibration-slope").score["*C*"] == pytest.approx(np.polyfit(predicted, frame.dose[at], 1)[0])
    assert of(run(frame, "dose", model="baseline"), "calibration-slope").reason.str.contains("do not vary").all()


def test_a_shifted_site_is_told_from_chance():
    alike, shifted = (run(patients(shift=shift)).to_dict()["sites"]["differences"] for shift in (0, 2))
    assert not any(each["differ"] for each in alike.values())
    assert shifted["calibration-intercept"]["differ"] and not shifted["roc-auc"]["differ"]


def test_sites_that_cannot_be_scored_get_reasons():
    frame = patients((90, 60, 120, 80, 6))
    frame.loc[frame.site == "*A*", "ill"] = 0
    result = run(frame, metric="roc-auc")
    found = of(result, "roc-auc")
    assert found.score.isna().tolist() == [True, False, False, False, True]
    assert "none of `1`" in found.reason["*A*"] and "only 6" in found.reason["*E*"]
    assert "(3 of 5 sites)" in str(result) and "No score for `*E*`" in str(result)
    json.dumps(result.to_dict(), allow_nan=False)

    frame.loc[(frame.site == "*B*") & (frame.x > 0), "ill"] = 2
    assert "no other site has `2`" in of(run(frame), "accuracy").reason["*B*"]


def test_other_splits_are_not_taken_for_the_sites():
    frame = patients()
    on_one_other = [
        (train[frame.site[train] == frame.site[train[0]]], test)
        for train, test in GroupKFold(4).split(frame, groups=frame.site)
    ]
    for options in ({"k": 2}, {"cv": on_one_other, "methods": None}):
        with pytest.raises(InputError, match="`recommended` and `loocv`"):
            run(frame, **options).sites()
    with pytest.raises(InputError, match="need a `group` column"):
        run(patients([10] * 12)).sites()


def test_a_doubt_that_finds_the_sites_leads_with_them():
    frame = patients([40] * 5).rename(columns={"site": "patient"})
    place = frame.patient.rank(method="dense")
    frame = frame.assign(z=10 * place + frame.z, ill=(place % 2).astype(int))
    result = evaluate(frame, "ill", model="knn", methods=["recommended"])
    assert result.to_dict()["sites"]["column"] == "patient" and "On a site that it had not seen" in str(result)


def words_of(report):
    return " ".join(block.text for block in report.blocks if isinstance(block, Paragraph))


@pytest.mark.once
def test_four_sites_are_reported_one_by_one_from_a_saved_workspace(tmp_path):
    run(patients(), methods=["recommended"], k=3).save(tmp_path / "work.zip")
    (result,) = load(tmp_path / "work.zip")
    recommended = result.to_dict()["recommended"]
    assert recommended["score"] is recommended["low"] is None and "4 groups" in recommended["reason"]
    short, long = (report_about(result, appendix) for appendix in (False, True))
    assert [len(block.chart.data) for block in short.blocks if isinstance(block, Figure)] == [4]
    assert [cell.partition(" / ")[2] for cell in short.tables[0].frame["Events / rows"]] == [
        "90",
        "60",
        "120",
        "80",
        "",
    ]
    assert "internal-external cross-validation (Steyerberg & Harrell, 2016)" in words_of(short)
    assert "No number" not in words_of(long)
    assert any("Every metric at each site" in table.caption for table in long.tables)


def test_many_large_sites_keep_their_headline_and_join_the_appendix():
    result = run(patients([40] * 12), methods=["kfold", "loocv"], metric="roc-auc")
    assert len(of(result, "roc-auc")) == 12 and "On a site" not in str(result)
    assert "Steyerberg" not in words_of(report_about(result, False))
    assert "Steyerberg" in words_of(report_about(result, True))


def test_three_sites_are_enough_and_two_are_not():
    frame = patients(sizes=(90, 60, 120))
    theirs = cross_val_score(LogisticRegression(), frame[FEATURES], frame.ill, groups=frame.site, cv=LeaveOneGroupOut())
    assert of(run(frame, model=LogisticRegression()), "accuracy").score.tolist() == pytest.approx(theirs)
    with pytest.raises(InputError, match="2 groups, and at least 3"):
        run(patients(sizes=(90, 60)))


def test_intervals_that_are_only_a_rough_guide_do_not_make_like_sites_differ():
    differences = run(patients(), model="tree").to_dict()["sites"]["differences"]  # its probabilities are 0 or 1
    assert differences["calibration-intercept"] == {"p": None, "differ": None}
    assert differences["accuracy"]["differ"] is False
