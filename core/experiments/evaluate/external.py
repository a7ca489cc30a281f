"""Validate a model externally: fit it once on the first table, and score it on a second."""

from dataclasses import replace

import numpy as np

from ...data.problem import Problem
from ...data.second_table.rows import SecondTable, joined
from ...inference.estimate import Estimate
from ...inference.fixed import estimates_of
from ...inference.scorer import Scorer
from ...inference.soundness import why_doubt_remains, withheld
from ...learning.recipe import Recipe
from ...predictions.run import Run
from ...resampling.order import order_of
from ...resampling.plan import Plan, Split, fixed
from ...running.fits import Request, run_requests
from ...running.runner import Runner

EXTERNAL = "external"


def _plan(first: Problem, second: Problem) -> Plan:
    rows = np.arange(len(first) + len(second))
    splitter = f"one fit on {len(first):,} rows, scored on the second table's {len(second):,}"
    return fixed(EXTERNAL, splitter, [Split(rows[: len(first)], rows[len(first) :])], len(rows))


def predict_second(first: Problem, second: SecondTable, recipe: Recipe, runner: Runner) -> Run:
    """Fit on the first table and predict the second. The run's rows are positions in the second table's problem."""
    request = Request(recipe, _plan(first, second.problem))
    ((_, run),) = run_requests(joined(first, second.problem), [request], runner)
    return Run(tuple(replace(block, rows=block.rows - len(first)) for block in run.blocks))


def external_scorer(internal: Scorer, second: SecondTable) -> Scorer:
    """Return a scorer with the same metric and level, for the second table's rows."""
    return Scorer(second.problem, internal.metric, internal.view)


def external_estimate(first: Problem, scorer: Scorer, run: Run) -> Estimate:
    """Estimate the score on the second table.

    The fit is fixed, so the interval is that of any predictions made elsewhere.
    """
    estimate = Estimate(np.nan, None, np.array([np.nan])) if run.errors else estimates_of(scorer, [run])[0]
    return replace(
        withheld(estimate, why_doubt_remains(scorer.problem) or why_doubt_remains(first)),
        method=EXTERNAL,
        label="Second table",
        fits=1,
        seconds=run.seconds,
        meaning="the score of the one model fitted on the first table, on rows like those of the second",
        caveat=order_of(first).caveat or estimate.caveat,
        warning=order_of(first).warning,
        plans=(_plan(first, scorer.problem),),
    )
