"""Show the working: a calculator gives every line's digits, and the last line is the chart's interval."""

import re
from fractions import Fraction
from math import sqrt
from statistics import stdev

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core import evaluate
from core.experiments.evaluate import summary
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.trio import lanes_of
from core.experiments.evaluate.working.board import Number
from core.experiments.evaluate.working.working import IN_THE_CHART, has_working, working_of
from core.inference.methods import TRIO
from core.inference.scorer import View
from core.predictions.metrics import metrics_for

ARITHMETIC = re.compile(r"[\d.,+−·/²√() ]*\d[\d.,+−·/²√() ]*")


def table(rows, task, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    amount = 20_000 + 3_000 * (x + random.normal(size=rows))
    y = amount if task == "regression" else np.where(amount > 20_500, "yes", "no")
    return pd.DataFrame({"x": x, "y": y, "site": random.geometric(0.06, rows), "day": np.arange(rows)})


def workings(assessment):
    return {lane: working_of(assessment, lane) for lane in lanes_of(assessment) if has_working(lane)}


def calculator(text):
    text = re.sub(r"√([\d,]+)", r"√(\1)", text).replace(",", "")
    for sign, python in {"−": "-", "·": "*", "²": "**2", "√": "sqrt"}.items():
        text = text.replace(sign, python)
    return eval(text, {"sqrt": sqrt})


def assert_rounds_to(value, written):
    """Trailing zeros of a whole number may be rounding; those after a point are digits."""
    written = written.replace(",", "")
    last_digit = 10.0 ** -len(written.partition(".")[2]) if "." in written else 10 ** len(re.search("0*$", written)[0])
    assert abs(value - calculator(written)) <= 0.500001 * min(last_digit, abs(value) / 100 + 1e-9), (value, written)


def check_by_calculator(working, scorer):
    """Recompute every line that holds only numbers, and return how many there were."""
    checked = 0
    listed = None
    for name, calculation in (step for part in working.parts for step in part.steps):
        *_, worked, result = ["", *calculation.split(" = ")]
        if "; " in calculation:
            listed = [calculator(score) for score in calculation.split("; ")]
        elif "±" in worked:
            ends = [scorer.metric.format(scorer.clip(_end(worked, sign))) for sign in "−+"]
            assert " to ".join(ends) == result, calculation
        elif name == "Their standard deviation" and listed:
            assert_rounds_to(stdev(listed), result)
        elif ARITHMETIC.fullmatch(worked):
            assert_rounds_to(calculator(worked), result)
            if name == "Their mean":
                assert calculator(worked.split(" / ")[0]) == pytest.approx(sum(listed))
        else:
            continue
        checked += 1
    return checked


def _end(worked, sign):
    try:
        return calculator(worked.replace("±", sign))
    except ValueError:  # the root of a lower end below 0
        return 0


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("options", [{}, {"group": "site"}, {"time": "day"}, {"k": 40, "rounds": 12}], ids=str)
def test_a_calculator_reaches_the_interval_in_the_chart(task, options):
    options = {"rounds": 35, "methods": TRIO[:2] if "time" in options else TRIO} | options
    evaluation = evaluate(table(150, task), "y", features=["x"], **options).evaluation
    views = [View(name) for name in metrics_for(task)]
    views += [View(name, 0.9, "normal", "wald") for name in metrics_for(task)[:4]]
    for view in views:
        assessment = assess(evaluation, view)
        for lane, working in workings(assessment).items():
            checked = check_by_calculator(working, assessment.scorer)
            (charted,) = [part for part in working.parts if IN_THE_CHART in part.title.lower()]
            assert charted.steps[-1].calculation.endswith(lane.estimate.interval_text(assessment.metric))
            if lane.method.name != "holdout" or assessment.metric.per_row:
                assert charted.ends and checked >= 2, (view, lane.title)


def test_the_lectures_example():
    # x tells the class, but for 25 of the last 134 rows.
    x = np.tile([0, 1], 268)
    y = np.r_[x[:-25], 1 - x[-25:]]
    result = evaluate(pd.DataFrame({"x": x, "y": y}), "y", methods="holdout", test_share=0.25, shuffle=False)
    (working,) = workings(result).values()
    score, taught, wilson = ([step.calculation for step in part.steps] for part in working.parts)
    assert score == ["109 of 134 right", "p = 109 / 134 = 0.8134", "z = 1.96"]
    assert taught[:3] == ["n = 134 > 40 holds", "np = 109 > 5 holds", "n(1 − p) = 25 > 5 holds"]
    assert taught[-1].endswith("74.7% to 87.9%")
    low, high = stats.binomtest(109, 134).proportion_ci(method="wilson")
    assert wilson[-1].endswith(f"{low:.1%} to {high:.1%}")
    assert [IN_THE_CHART in part.title for part in working.parts] == [False, False, True]
    assert "too narrow" in working.remarks[0]


def test_the_textbook_interval_of_the_folds_is_scipys():
    result = evaluate(table(200, "classification"), "y", features=["x"], methods="kfold")
    ((lane, working),) = workings(result).items()
    scores = lane.estimate.scores
    low, high = stats.t.interval(0.95, 9, scores.mean(), stats.sem(scores))
    assert working.parts[1].steps[-1].calculation.endswith(f"{low:.1%} to {high:.1%}")
    assert working.scores["Accuracy"].tolist() == scores.tolist()


def test_scores_that_do_not_vary_get_the_charts_interval_and_its_reason():
    frame = pd.DataFrame({"x": np.tile([0, 1], 40), "y": np.tile(["a", "b"], 40)})
    result = evaluate(frame, "y", methods=TRIO, rounds=20, accept=["leak"])
    for lane, working in workings(result).items():
        assert working.parts[1].steps[-1].calculation.endswith("100.0% to 100.0%")
        assert working.parts[2].steps[-1].calculation.endswith(lane.estimate.interval_text(result.metric))
    assert "did not vary" in working.remarks[0]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.7905, "0.791"), (0.79004, "0.790"), (0.5, "0.5"), (0, "0"), (-68_449, "−68,400"), (3.14159e20, "3.14e+20")],
)
def test_a_number_is_what_it_says(value, text):
    number = Number(value, 3)
    assert (f"{number}", number) == (text, float(Fraction(text.replace("−", "-").replace(",", ""))))


def test_forward_chaining_is_never_called_k_fold():
    result = evaluate(table(120, "regression"), "y", features=["x"], time="day")
    lane = lanes_of(result)[1]
    working = working_of(result, lane)
    texts = [lane.title, lane.sentence, *summary.meanings(result), *summary.why_they_differ(result), *working.remarks]
    texts += [step.name for part in working.parts for step in part.steps]
    assert not re.search(r"\bfold", " ".join(texts), re.IGNORECASE)
    assert summary.why_they_differ(result)[0].startswith("The 2 methods")
