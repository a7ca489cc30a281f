"""Random tables × models × methods × metrics × settings end in a valid result or an InputError, and nothing else."""

import json
import os

import numpy as np
import pandas as pd
import pytest

from core import InputError, evaluate, tune
from core.charts import evaluation as evaluation_charts
from core.charts import models, scorecard, search
from core.experiments.compare.comparison import Comparison
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.decisions import Decision, can_be_cut
from core.experiments.evaluate import summary
from core.experiments.evaluate.trio import lanes_of
from core.experiments.evaluate.working.working import has_working, working_of
from core.experiments.follow_ups.curves import ErrorAnalysis, ValidationCurve
from core.experiments.follow_ups.final_test import FinalTest
from core.experiments.scorecard_tables import class_table, scorecard_table
from core.experiments.tune import insights
from core.inference import curves, diagnostics
from core.inference.methods import METHODS
from core.inference.thresholds import BY_COSTS, BY_RECALL, Rule
from core.learning.models import models_for
from core.predictions.metrics import METRICS, metrics_for
from core.search.strategies import STRATEGIES

CASES = max(int(os.environ.get("FOLDWISE_RANDOM_CASES", 40)), 40)
WITH_A_TEST_SET = (9, 16, 25, 40, 60, 60)  # rows; setting a test set aside needs 8
QUICK = {"forest": {"n_estimators": 2}, "boosting": {"max_iter": 2}, "mlp": {"max_iter": 2}}


def random_case(seed, sizes=(4, 5, 9, 12, 25, 60)):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    rows = pick(*sizes)
    task = pick("classification", "regression")
    columns = {
        "plain": rng.normal(size=rows),
        "huge": rng.normal(size=rows) * 1e12 + 1e15,
        "tiny": rng.normal(size=rows) * 1e-200,
        "gaps": np.where(rng.random(rows) < 0.7, pick(np.nan, np.inf), 1.5 * rng.normal(size=rows)),
        "constant": np.ones(rows),
        "empty": np.full(rows, np.nan),
        "flag": rng.random(rows) < 0.2,
        "<b>$label$": rng.choice(np.array(["a", ">50K", "名前", None]), rows),
        "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(rows, size=rows), "D"),
    }
    frame = pd.DataFrame(
        {name: columns[name] for name in rng.permutation(list(columns))[: rng.integers(1, 6)].tolist()}
    )
    features = pick(None, list(frame))
    if task == "classification":
        y = pick(rng.integers(2, size=rows), rng.integers(5, size=rows), np.arange(rows) < pick(1, 2))
    else:
        y = pick(rng.normal(size=rows), rng.standard_cauchy(rows) * 1e9, (np.arange(rows) < 1) * 1.0, columns["plain"])
    frame["y"] = pd.Series(y).where(rng.random(rows) >= pick(0, 0, 0.2))
    model = pick(*models_for(task))
    options = {
        "target": "y",
        "task": task,
        "model": model,
        "params": QUICK.get(model),
        "metric": pick(*metrics_for(task)),
        "features": features,
        "seed": seed,
        "level": pick(0.9, 0.99),
        "impute": pick("median", "median", "mean", "most_frequent"),
        "scale": pick("standard", "standard", "minmax", "none"),
        "encode": pick("onehot", "onehot", "ordinal"),
        "keep_copies_together": pick(False, False, False, True),
    }
    if METRICS[options["metric"]].refused_targets:
        frame["y"] = frame["y"].abs() + 1  # or nearly every case would be refused
    for role in pick((), (), (), ("group",), ("time",), ("group", "time")):
        frame[role], options[role] = rng.integers(pick(5, rows), size=rows), role
    return frame, options, pick


def assert_valid(estimate, metric):
    score, low, high = estimate["score"], estimate["low"], estimate["high"]
    assert score is None or metric.low <= score <= metric.high
    assert (low is None) == (high is None) == (estimate["interval"] is None)
    assert low is None or (metric.low <= low <= score <= high <= metric.high and low < high)


def assert_enough_pass(check, seeds, share=0.5):
    """A case may be refused, but a refusal checks nothing: at least this share must run to their end."""
    refusals = {}
    for seed in seeds:
        try:
            check(seed)
        except InputError as error:
            refusals[seed] = str(error)
        except Exception as error:
            error.add_note(f"Random case {seed}")
            raise
    assert len(seeds) - len(refusals) >= share * len(seeds), "\n".join(
        f"{seed}: {why}" for seed, why in refusals.items()
    )


def check_evaluate(seed):
    frame, options, pick = random_case(seed)
    methods = [pick(*METHODS), pick(*METHODS), pick("kfold", "recommended")]
    if options["model"] in QUICK:  # hundreds of their fits would take most of the suite's time
        methods = [name for name in methods if name in METHODS and METHODS[name].classroom] or ["corrected-t"]
    settings = {
        "rounds": 6,
        "holdout_repeats": 3,
        "kfold_repeats": 2,
        "k": pick(None, 2, 4),
        "shuffle": pick(True, False),
    }
    assessment = evaluate(frame, methods=methods, holdout_interval=pick("normal", "wilson"), **options, **settings)
    result = json.loads(json.dumps(assessment.to_dict(splits=True), allow_nan=False))
    assert result["rows"] == frame.y.count()
    assert result["recommended"] or result["estimates"]
    for estimate in filter(None, [result["recommended"], *result["estimates"]]):
        assert_valid(estimate, assessment.metric)
    assert "nan" not in " ".join(summary.why_they_differ(assessment))
    for lane in filter(has_working, lanes_of(assessment)):
        working_of(assessment, lane)
    evaluation_charts.interval_bars(assessment)
    for kind, draw in (("folds", evaluation_charts.fold_scores), ("distribution", evaluation_charts.distribution)):
        for estimate in summary.charted(assessment, kind):
            draw(estimate, assessment.scorer)


def check_tune(seed):
    frame, options, pick = random_case(seed, WITH_A_TEST_SET)
    tuning = tune(
        frame,
        strategy=pick(*STRATEGIES),
        trials=4,
        scoring=pick("kfold", "dev"),
        k=2,
        nested=pick(True, False, False),
        **options,
    )
    assert_valid(json.loads(json.dumps(tuning.to_dict(), allow_nan=False))["recommended"], tuning.search.scorer.metric)
    for draw in (search.trial_scatter, search.best_so_far, search.parallel_coordinates, insights.simplest):
        draw(tuning.search)
    name = tuning.search.space[0].name
    if options["model"] not in QUICK:
        search.validation_chart(tuning.search, name, ValidationCurve.ask(tuning.search, name).completed().curve)


def check_scorecard(card):
    json.dumps(card.to_dict(), allow_nan=False)
    for line in card.lines.values():
        assert_valid(line.estimate.to_dict(), line.metric)
        assert line.estimate.defined or line.reason
    assert "nan" not in scorecard_table([card]).to_string() + class_table(card).to_string()
    if not card.scorer.problem.classes:
        scorecard.amount_charts(card)
    elif card.has_curves(card.class_of_interest):
        scorecard.curve_charts([card], card.class_of_interest)
    for rule in (Rule(threshold=0.3), Rule(BY_COSTS), Rule(BY_RECALL)) if can_be_cut(card) else ():
        decision = Decision(card, rule)
        assert "nan" not in decision.sentence() + decision.table().to_string()
        scorecard.threshold_chart(decision)


def check_compare_models(seed):
    frame, options, _ = random_case(seed, WITH_A_TEST_SET)
    assessment = evaluate(frame, methods=["holdout"], **options)
    experiment = assessment.evaluation.experiment
    comparison = Comparison.ask(experiment.dataset, experiment.candidates, 0, experiment.metric).completed()
    board = leaderboard_of(comparison, assessment.view)
    assert "nan" not in board.verdict() + board.pair_table().to_string()
    models.leaderboard(board), models.paired_lines(board)
    rows = board.scorer.problem
    for entry in board.entries:
        assert_valid(entry.estimate.to_dict(), assessment.metric)
        diagnostics.hardest_rows(rows, entry.run, frame)
        models.slice_bars(board.scorer, diagnostics.slices(board.scorer, entry.run, frame.iloc[:, 0].isna()), "gaps")
    for card in board.scorecards:
        check_scorecard(card)
    FinalTest.ask(comparison, comparison.experiment.candidates).completed().pair_table()
    curves.more_data_verdict(
        ErrorAnalysis.ask(comparison, experiment.candidates[0], experiment.metric).completed().curve
    )


@pytest.mark.once
def test_evaluate():
    assert_enough_pass(check_evaluate, range(CASES))


def test_tune():
    assert_enough_pass(check_tune, range(10_000, 10_000 + CASES), share=0.25)  # a search needs the most rows


def test_compare_models():
    assert_enough_pass(check_compare_models, range(20_000, 20_000 + CASES // 2))


def test_refusing_every_case_does_not_pass():
    def refuse(seed):
        raise InputError("No.")

    with pytest.raises(AssertionError):
        assert_enough_pass(refuse, range(4))
