"""The scorecard of each kind of result. Each reads its figures as that result's own headline is read."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..inference import splitting
from ..inference.bbc_cv import bbc_cv, rescored
from ..inference.estimate import Estimate
from ..inference.fixed import estimates_of, on_rows
from ..inference.methods import METHODS, Method
from ..inference.recommended import RECOMMENDABLE
from ..inference.scorecard import Scorecard
from ..inference.scorer import Scorer, View
from ..inference.soundness import why_fits_fall_short
from ..predictions.columns import Column, for_the_other_class
from ..predictions.metrics import metrics_for
from ..predictions.run import Run
from .evaluate.external import EXTERNAL

if TYPE_CHECKING:
    from .compare.leaderboard import Leaderboard
    from .evaluate.assessment import Evaluation
    from .tune.search import Search


def _leading_method(evaluation: "Evaluation") -> Method | None:
    """The recommended one, or else the first that was named and tests on unseen rows."""
    design = evaluation.comparison.experiment.design
    named = sorted((METHODS[name] for name in design.methods), key=lambda method: not method.tests_unseen_rows)
    recommended = [RECOMMENDABLE[design.recommended]] if design.recommended else []
    return next(filter(evaluation.has_run, recommended + named), None)


def of_evaluation(evaluation: "Evaluation") -> Scorecard | None:
    """By one method. None until one has finished."""
    if (method := _leading_method(evaluation)) is None:
        return None
    comparison = evaluation.comparison
    plans = comparison.plans_of(method)
    runs = evaluation.runs_of(plans)

    def estimate(scorer: Scorer) -> Estimate:
        if reason := method.declines(scorer.problem, scorer.metric):
            return Estimate(np.nan, reason=reason)
        if not all(run.sizes.any() for run in runs):
            return Estimate(np.nan, reason="every fit failed")
        if reason := why_fits_fall_short(scorer.problem, runs) or evaluation.objection:
            return Estimate(np.nan, reason=reason)
        kept = runs[0].blocks[0].training if method.scores_training else runs[0].blocks[0].tested
        if kept and scorer.metric.name not in kept:
            return Estimate(np.nan, reason="this method kept scores only on the metric that it was run for")
        return method.estimate(scorer, plans, runs)

    return Scorecard(
        comparison.candidate.name,
        evaluation.scorer,
        runs[0],
        comparison.experiment.metrics,
        estimate,
        caveat=estimate(evaluation.scorer).caveat,
    )


def of_second_table(evaluation: "Evaluation") -> Scorecard | None:
    """Of the one fit on the first table. None if there is no second, or the fit failed."""
    scorer = evaluation.external_scorer
    if scorer is None or (run := evaluation.comparison.runs[EXTERNAL]).errors:
        return None
    if evaluation.external and evaluation.external.is_withheld:
        return None
    metrics = evaluation.comparison.experiment.metrics
    return Scorecard("Second table", scorer, run, metrics, partial(_of_fixed, run, 0))


def _of_fixed(run: Run, seed: int, scorer: Scorer) -> Estimate:
    return estimates_of(scorer, [run], seed)[0]


def of_column(scorer: Scorer, column: Column, seed: int, position: int = 0) -> Scorecard:
    """On its own rows, and on the metrics that its kind of predictions allows."""
    run = column.run
    if len(run.rows) < len(scorer.problem):
        scorer, (run,) = on_rows(scorer, [run], run.rows)
    threshold = column.threshold
    if threshold is not None and column.is_turned:
        threshold = float(for_the_other_class(np.array(threshold), column.form))
    estimate = partial(_of_fixed, run, seed)
    metrics = column.metrics(scorer.problem)
    return Scorecard(column.name, scorer, run, metrics, estimate, position=position, threshold=threshold)


def of_leaderboard(board: "Leaderboard") -> dict[int, Scorecard]:
    """By the candidates' positions, each beside the baseline that was fitted on the same folds."""
    comparison = board.comparison
    task = board.scorer.problem.task
    baselines: dict[tuple[str, int | None], float] = {}

    def baseline(scorer: Scorer) -> float:
        if comparison.baseline_run is None or scorer.metric.chance is not None:
            return scorer.no_skill
        figure = scorer.metric.name, scorer.problem.positive
        if figure not in baselines:
            pooled = comparison.experiment.design.pooled
            baselines[figure] = splitting.score_over_folds(scorer, comparison.plan, comparison.baseline_run, pooled)
        return baselines[figure]

    def card(position: int, run: Run) -> Scorecard:
        candidate = comparison.experiment.candidates[position]
        metrics = metrics_for(task, candidate.recipe.gives(task))
        caveat = splitting.IN_TIME if board.scorer.problem.time is not None else ""
        if candidate.search:
            caveat = f"Optimistic: it was tuned on these rows. {caveat}".strip()
        estimate = partial(board.estimate_of, run=run)
        return Scorecard(candidate.name, board.scorer, run, metrics, estimate, baseline, caveat, position)

    return {position: card(position, run) for position, run in comparison.runs.items() if run.sizes.any()}


def of_search(search: "Search", level: float) -> Scorecard:
    """Of the winner, free of the luck of being picked. It is always picked on the search's own metric."""
    task = search.rows.task
    runs = [trial.run for trial in search.scored if trial.run]
    gives = min(search.recipe_for(trial.params).gives(task) for trial in search.scored)
    honest = search.honest_estimates(level)[0]
    outer = search.outer if honest.plans else None

    def estimate(scorer: Scorer) -> Estimate:
        if honest.is_withheld:
            return honest
        if outer:
            return splitting.over_folds(scorer, search.outer_plan, outer)
        if scorer.metric.name == search.scorer.metric.name and scorer.problem is search.rows:
            return honest
        return bbc_cv(scorer, runs[0], rescored(scorer, runs, search.experiment.seed, search.resampled))

    winner = search.ranked[0]
    assert winner.run is not None
    return Scorecard(
        search.candidate(winner).name,
        replace(search.scorer, view=View(level=level)),
        outer or winner.run,
        metrics_for(task, gives),
        estimate,
        caveat=honest.caveat,
        curve_caveat="" if outer else "Optimistic: these are the winner's own folds, on which it was picked.",
    )
