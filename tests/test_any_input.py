"""Random tables × models × methods × metrics × settings end in a valid result or an InputError, and nothing else."""

import json
import os
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from core import InputError, evaluate, tune
from core.charts import comparison, models, search
from core.experiments import insights, summary
from core.inference import curves, diagnostics
from core.inference.methods import METHODS
from core.learning.models import models_for
from core.learning.recipe import Recipe
from core.predictions.metrics import PROBABILITIES, metrics_for
from core.running.runner import Runner
from core.search.strategies import STRATEGIES

CASES = int(os.environ.get("FOLDWISE_RANDOM_CASES", 40))
QUICK = {"forest": {"n_estimators": 2}, "boosting": {"max_iter": 2}, "mlp": {"max_iter": 2}}


def random_case(seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    rows, task = pick(4, 5, 9, 12, 25, 60), pick("classification", "regression")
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
    for role in pick((), (), (), ("group",), ("time",), ("group", "time")):
        frame[role], options[role] = rng.integers(pick(5, rows), size=rows), role
    return frame, options, pick


def assert_valid(estimate, metric):
    score, low, high = estimate["score"], estimate["low"], estimate["high"]
    assert score is None or metric.low <= score <= metric.high
    assert (low is None) == (high is None) == (estimate["interval"] is None)
    assert low is None or (metric.low <= low <= score <= high <= metric.high and low < high)


@pytest.mark.parametrize("seed", range(CASES))
def test_evaluate(seed):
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
    with suppress(InputError):
        evaluation = evaluate(frame, methods=methods, holdout_interval=pick("normal", "wilson"), **options, **settings)
        result = json.loads(json.dumps(evaluation.to_dict(splits=True), allow_nan=False))
        assert result["rows"] == frame.y.count()
        for estimate in filter(None, [result["recommended"], *result["estimates"]]):
            assert_valid(estimate, evaluation.metric)
        assert "nan" not in " ".join(summary.why_they_differ(evaluation))
        summary.holdout_conditions(evaluation)
        comparison.interval_bars(evaluation)
        for kind, draw in (("folds", comparison.fold_scores), ("distribution", comparison.distribution)):
            for estimate in summary.charted(evaluation, kind):
                draw(estimate, evaluation.scorer)


@pytest.mark.parametrize("seed", range(10_000, 10_000 + CASES // 2))
def test_tune(seed):
    frame, options, pick = random_case(seed)
    with suppress(InputError):
        tuning = tune(
            frame,
            strategy=pick(*STRATEGIES),
            trials=4,
            scoring=pick("kfold", "dev"),
            k=2,
            nested=pick(True, False, False),
            **options,
        )
        assert_valid(
            json.loads(json.dumps(tuning.to_dict(), allow_nan=False))["recommended"], tuning.search.scorer.metric
        )
        for draw in (search.trial_scatter, search.best_so_far, search.parallel_coordinates, insights.simplest):
            draw(tuning.search)
        name = tuning.search.space[0].name
        if options["model"] not in QUICK:
            search.validation_chart(
                tuning.search, name, *insights.validation(tuning.search, name, Runner(workers=False))
            )


@pytest.mark.parametrize("seed", range(20_000, 20_000 + CASES // 2))
def test_compare_models(seed):
    frame, options, _ = random_case(seed)
    with suppress(InputError):
        evaluation = evaluate(frame, methods=["holdout"], **options)
        problem, recipes = evaluation.comparison.problem, (evaluation.comparison.recipe, Recipe("baseline"))
        standings = list(Contest(problem, recipes).run(Runner(workers=False)))[-1].read(evaluation.scorer.view)
        assert "nan" not in standings.verdict() + standings.pair_table().to_string()
        models.leaderboard(standings), models.paired_lines(standings)
        rows = standings.scorer.problem
        for entry in standings.entries:
            assert_valid(entry.estimate.to_dict(), evaluation.metric)
            run = diagnostics.once_each(rows, entry.run)
            diagnostics.hardest_rows(rows, entry.run, frame)
            models.slice_bars(standings.scorer, diagnostics.slices(standings.scorer, run, frame.iloc[:, 0].isna()))
            if rows.classes:
                (
                    diagnostics.class_table(rows, run),
                    diagnostics.class_curves(rows, run, entry.recipe.gives(rows.task) == PROBABILITIES),
                )
        mcnemar_table(*Opening(problem, recipes, 0, options["metric"]).run(Runner(workers=False)))
        for sources in curves.error_sources(standings.scorer, recipes[0], 0, Runner(workers=False)):
            curves.more_data_verdict(sources.curve)


def test_most_random_cases_are_not_refused():
    """Otherwise the tests above would pass by checking nothing."""
    accepted = 0
    for seed in range(40):
        frame, options, _ = random_case(seed)
        with suppress(InputError):
            accepted += bool(evaluate(frame, methods=["holdout"], **options).estimates)
    assert accepted >= 20
