"""The gate passes a new model only if the paired interval shows it to be within the margin of the old one."""

import json

import numpy as np
import pandas as pd
import pytest

from core import InputError, compare, score
from core.cli import main

ROWS = np.arange(400)
Y = ROWS % 2
# The old model is wrong in 40 rows. `near` mends 8 of those and spoils 12, and `bad` spoils 80.
FRAME = pd.DataFrame(
    {"y": Y, "old": Y ^ (ROWS < 40), "near": Y ^ ((ROWS >= 8) & (ROWS < 52)), "bad": Y ^ (ROWS < 120), "id": ROWS}
)


def judged(result, old, margin):
    (model,) = result.no_worse_than(old, margin).to_dict()["models"]
    return model


@pytest.mark.parametrize("metric", ["accuracy", "error"])
@pytest.mark.parametrize("order", [1, -1])
def test_the_gate_turns_at_the_bad_end_of_the_interval_whichever_way_the_metric_runs(metric, order):
    result = score(FRAME, "y", ["old", "near"][::order], metric)
    most = 4 / 402 + 1.959964 * ((22 / 402 - (4 / 402) ** 2) / 402) ** 0.5  # Bonett and Price
    assert result.no_worse_than("old", most + 1e-4)
    assert not result.no_worse_than("old", most - 1e-4)
    model = judged(result, "old", 0.02)
    assert (model["outcome"], model["worse_by_at_most"]) == ("undecided", pytest.approx(most))
    assert model["difference"] == pytest.approx(-0.01 if metric == "accuracy" else 0.01)
    assert "only because the interval is wide" in model["message"]
    assert "up to 3.3 points worse" in model["message"]
    assert result.no_worse_than("near", 0.02)


def test_one_worse_model_fails_the_gate():
    gate = score(FRAME, "y", ["old", "near", "bad"]).no_worse_than("old", 0.05)
    assert [each.outcome for each in gate.challenges] == ["no-worse", "worse"]
    assert not gate
    assert "wide" not in str(gate)


@pytest.mark.parametrize(
    ("old", "margin", "message"),
    [("old", 2, "2 points are 0.02"), ("old", -0.1, "from 0 up"), ("old", np.nan, "from 0 up"), ("ol", 0.1, "`old`")],
)
def test_a_senseless_question_is_refused(old, margin, message):
    with pytest.raises(InputError, match=message):
        score(FRAME, "y", ["old", "near"]).no_worse_than(old, margin)


def test_a_metric_with_no_direction_or_a_lone_model_is_refused():
    risks = FRAME.assign(old=0.2 + 0.6 * FRAME.old, near=0.2 + 0.6 * FRAME.near)
    with pytest.raises(InputError, match="best at 1"):
        score(risks, "y", ["old", "near"], "calibration-slope").no_worse_than("old", 0.1)
    with pytest.raises(InputError, match="no new model"):
        score(FRAME, "y", "old").no_worse_than("old", 0.1)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (FRAME.assign(site=ROWS % 5), {"group": "site"}, "no sound number"),
        (FRAME.tail(24), {}, "no interval is known to hold"),
        (FRAME.assign(near=FRAME.near.where(ROWS >= 52)), {}, "no prediction for 52 rows"),
    ],
)
def test_nothing_passes_without_a_sound_interval(frame, options, message):
    model = judged(score(frame, "y", ["old", "near"], **options), "old", 0.4)
    assert (model["outcome"], model["low"]) == ("unsound", None)
    assert message in model["message"]


def test_fitted_models_are_judged_by_their_names_and_not_by_their_ranks():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": (x := random.normal(size=150)), "y": 10 * x + 5 * random.normal(size=150)})
    result = compare(frame, "y", {"stump": "baseline", "line": "ridge"}, "mae")
    (pair,) = result.to_dict()["pairs"]
    assert result.no_worse_than("stump", 0)
    model = judged(result, "line", 2)
    assert (model["outcome"], model["worse_by_at_most"]) == ("worse", pytest.approx(pair["high"]))
    in_time = compare(frame.assign(day=range(150)), "y", ["baseline", "ridge"], "mae", time="day")
    assert judged(in_time, "baseline", 2)["outcome"] == "unsound"


def test_the_commands_exit_with_the_gate(tmp_path, capsys):
    FRAME.to_csv(path := tmp_path / "both.csv", index=False)
    command = ["score", str(path), "--truth", "y", "--prediction", "old", "near", "--no-worse-than", "old"]
    assert main([*command, "--margin", "0.05"]) == 0
    assert "Gate passed" in capsys.readouterr().out
    assert main([*command, "--margin", "0.02", "--require", "0.5", "--scorecard", "--json"]) == 1
    out, err = capsys.readouterr()
    assert (json.loads(out)["gate"]["met"], json.loads(out)["requirement"]["met"]) == (False, True)
    assert "up to 3.3 points worse" in err
    assert main(command) == 2
    fitted = ["compare", str(path), "--target", "y", "--feature", "old", "--model", "logistic", "baseline"]
    assert main([*fitted, "--no-worse-than", "logistic", "--margin", "0.1"]) == 1
