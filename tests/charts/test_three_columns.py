"""Compare's three methods as one figure, and what their labels and tooltips say."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import evaluate
from core.charts.evaluation import method_tooltip
from core.charts.trio import lanes_chart, side_by_side
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.shuffles import Shuffles
from core.experiments.evaluate.trio import lanes_of
from core.inference.methods import TRIO
from core.running.runner import Runner
from pages.parts import one_figure

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=80)
AMOUNTS = pd.DataFrame({"x": X, "y": X + RANDOM.normal(size=80)})
CLASSES = AMOUNTS.assign(y=AMOUNTS.y > 0)


def labels(chart):
    return [[text.strip() for text in trace.text] for trace in chart.data if trace.text]


def notes(chart):
    return " ".join(note.text for note in chart.layout.annotations).replace("<br>", " ")


def three(frame, methods=TRIO, **options):
    return evaluate(frame, "y", methods=methods, rounds=10, **options)


@pytest.mark.parametrize(
    ("frame", "options", "scored"),
    [
        (CLASSES, {"level": 0.9}, 3),
        (AMOUNTS.assign(site=np.arange(80) // 4), {"group": "site"}, 3),
        (AMOUNTS.assign(day=np.arange(80)), {"time": "day", "methods": None}, 2),
        (CLASSES, {"methods": ["kfold"]}, 1),
        (CLASSES, {"methods": ["resubstitution"]}, 0),
    ],
)
def test_the_figure_has_the_pages_headings_and_numbers_and_says_why_one_is_missing(frame, options, scored):
    result = three(frame, **options)
    chart, lanes, write = side_by_side(result), lanes_of(result), result.metric.format
    estimates = [lane.estimate for lane in lanes if lane.estimate]
    assert len(estimates) == scored
    assert labels(chart) == [
        [write(each.interval.low), f"<b>{write(each.score)}</b>", write(each.interval.high)] for each in estimates
    ]
    assert chart.layout.meta["level"] == f"{options.get('level', 0.95):.0%} intervals"
    for lane in lanes:
        assert f"<b>{lane.title}</b>" in notes(chart)
        assert (lane.estimate.interval.name if lane.estimate else lane.sentence) in notes(chart)
    assert ("⚠ time order" in notes(chart)) == ("time" in options)


def test_a_withheld_score_is_not_drawn():
    result = evaluate(CLASSES, "y", "knn", {"n_neighbors": 60}, ["holdout", "kfold"])  # the holdout trains on 56 rows
    chart = side_by_side(result)
    assert len(labels(chart)) == 1 and "No sound score" in notes(chart)


def test_the_figure_takes_the_pages_warning_with_it():
    assert "⚠" not in side_by_side(three(CLASSES)).layout.meta["remark"]
    one_sided = three(CLASSES.assign(site=np.arange(80) // 20), group="site")
    assert one_sided.objection and "no method gives a sound" in side_by_side(one_sided).layout.meta["remark"]


def test_a_shuffled_figure_names_the_table_and_its_own_seed():
    result = three(CLASSES)
    *_, shuffles = Shuffles.of(result.evaluation).again(1, Runner(workers=False))
    heading = side_by_side(assess(shuffles.latest)).layout.meta
    assert (heading["table"], heading["remark"]) == ("data, predicting y", "80 rows · seed 1")


def test_the_button_draws_nothing_until_it_is_clicked(monkeypatch):
    offers, drawn = [], []
    monkeypatch.setattr(one_figure, "download", lambda *offer: offers.append(offer))
    monkeypatch.setattr(one_figure, "side_by_side", lambda result: drawn.append(result) or side_by_side(result))
    one_figure.button(three(CLASSES))
    ((_, make, name),) = offers
    assert name == "data-methods.png" and not drawn
    assert make().startswith(b"\x89PNG") and len(drawn) == 1


def test_a_perfect_score_keeps_the_labels_of_its_interval():
    result = three(CLASSES.assign(x=X + 20 * CLASSES.y), ["holdout"], accept=["leak"])
    for chart in (lanes_chart(lanes_of(result), result.scorer), side_by_side(result)):
        assert labels(chart) == [["86.2%", "<b>100.0%</b>", "100.0%"]]  # Wilson's, for 24 of 24


def test_a_tooltip_gives_the_formula_of_the_interval_that_was_used():
    def tooltip(result, estimate):
        return method_tooltip(estimate, result.scorer).replace("<br>", " ")

    result = three(CLASSES, ["kfold", "recommended"])
    corrected = tooltip(result, result.estimates[0])
    assert "√(1/k + 1/(k − 1))" in corrected and "Wilson's formula" in corrected
    wald = assess(result.evaluation, replace(result.view, kfold_interval="wald"))
    assert "z · sd / √n" in tooltip(wald, wald.estimates[0]) and "1/k" not in tooltip(wald, wald.estimates[0])
    assert "between the shuffles" in tooltip(result, result.recommended)
    unvaried = three(CLASSES.assign(x=X + 20 * CLASSES.y), ["bootstrap-oob"], accept=["leak"])
    assert "did not vary" in tooltip(unvaried, unvaried.estimates[0])
    assert "Formula" not in tooltip(unvaried, unvaried.estimates[0])
