"""Find where a model is right and wrong, from its stored out-of-fold predictions."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.problem import Problem
from ..data.table import as_labels
from ..notices import counted
from ..predictions.run import Block, Run
from ..resampling.plan import Plan, unit_noun
from . import repeated, splitting
from .caveats import FEWEST_UNITS
from .estimate import Estimate
from .own_splits import as_far_as_allowed
from .scorer import Scorer

_MOST_SLICES = 20


def _part_of(problem: Problem, run: Run, positions: np.ndarray, sizes: np.ndarray) -> Run:
    """Return some of a run's predictions, as splits of these sizes."""
    outcomes = run.outcomes(problem).take(positions)
    return Run((Block(sizes, run.rows[positions], outcomes.predicted, outcomes.scores, margins=outcomes.margins),))


def confusion(problem: Problem, run: Run) -> np.ndarray:
    """Return the confusion matrix, with actual classes down and predicted ones across.

    A row that was tested several times counts once, shared among them. Weights are scaled to a mean of 1.
    """
    outcomes = run.outcomes(problem)
    classes = len(problem.classes)
    cells = outcomes.y.astype(int) * classes + outcomes.predicted
    tested, positions, times = np.unique(run.rows, return_inverse=True, return_counts=True)
    shares = (problem.weights_of(tested) / times)[positions]
    return np.bincount(cells, shares, minlength=classes**2).reshape(classes, classes)


def about_the_counts(problem: Problem, run: Run) -> str:
    """Say what the confusion matrix counts."""
    counts = confusion(problem, run)
    rows = len(np.unique(run.rows))
    sentence = f"The matrix counts {counted(rows, 'row')}, of which {counts.trace() / rows:.1%} are predicted right."
    if (repeats := round(len(run.rows) / rows)) > 1:
        sentence += f" Each was tested {repeats} times, so the counts are means."
    if problem.weights is not None:
        sentence += " Each row counts by its weight."
    return sentence


def sliceable(frame: pd.DataFrame, problem: Problem) -> list[str]:
    """List the columns with few enough values to score each."""
    names = [
        name
        for name in frame.columns[:500]
        if name != problem.spec.target and 1 < frame[name].nunique() <= _MOST_SLICES
    ]
    return sorted(names, key=lambda name: name not in problem.levels)


@dataclass(frozen=True, eq=False)
class Slice:
    """A slice is the score on the rows that share one value of a column. `rows` counts each row once."""

    label: str
    rows: int
    estimate: Estimate


def _slice_estimate(scorer: Scorer, run: Run, members: np.ndarray, plan: Plan | None) -> Estimate:
    """Score some of a run's predictions as one set, since a fold may hold very few of them."""
    together = _part_of(scorer.problem, run, members, np.array([len(members)]))
    if not (plan and plan.scheme.name in ("kfold", "own") and plan.scheme.repeats > 1):
        return splitting.holdout(scorer, together)
    scores = together.scores(scorer.problem, scorer.metric)
    by_fold = _part_of(scorer.problem, run, members, np.bincount(run.segments[members], minlength=run.fits))
    return Estimate(float(scores[0]), repeated.interval_of(scorer, plan, by_fold, float(scores[0])), scores)


def slices(scorer: Scorer, run: Run, column: pd.Series, plan: Plan | None = None) -> list[Slice]:
    """Return the score for each value of a column of the table. The intervals count each row once.

    If the run's `plan` is repeated k-fold, they allow for how the fits vary. Otherwise they hold the fits fixed.
    """
    values = column.iloc[scorer.problem.rows[run.rows]]
    codes, distinct = pd.factorize(values, sort=True, use_na_sentinel=False)
    labels = as_labels(pd.Series(distinct)).fillna("(missing)")
    found = []
    for code, label in enumerate(labels):
        members = np.flatnonzero(codes == code)
        estimate = _slice_estimate(scorer, run, members, plan)
        estimate = as_far_as_allowed(estimate, plan) if plan else estimate
        rows = np.unique(run.rows[members])
        if len(np.unique(scorer.problem.units[rows])) < FEWEST_UNITS and not estimate.caveat:
            caveat = f"With under {FEWEST_UNITS} {unit_noun(scorer.problem)}, the interval is only a rough guide."
            estimate = replace(estimate, caveat=caveat, warning="too few")
        found.append(Slice(label, rows=len(rows), estimate=estimate))
    return found


def hardest_rows(problem: Problem, run: Run, frame: pd.DataFrame, most: int = 25) -> pd.DataFrame:
    """Return the rows most often wrong over all repeats or, for amounts, those missed by most."""
    outcomes = run.outcomes(problem)
    times = np.maximum(np.bincount(run.rows, minlength=len(problem)), 1)

    def by_row(values: np.ndarray) -> np.ndarray:
        return np.bincount(run.rows, values, len(problem)) / times

    if problem.classes:
        missed = outcomes.y != outcomes.predicted
        wrong = by_row(missed)
        trust = by_row(np.take_along_axis(outcomes.class_scores, outcomes.y[:, None], axis=1)[:, 0])
        worst = np.lexsort((trust, -wrong))[: min(most, np.count_nonzero(wrong))]
        usual = [problem.classes[np.bincount(outcomes.predicted[(run.rows == row) & missed]).argmax()] for row in worst]
        found = {
            "Wrong": [f"{round(wrong[row] * times[row])} of {times[row]}" for row in worst],
            "Mistaken for": usual,
        }
    else:
        error = by_row(np.abs(outcomes.y - outcomes.predicted))
        worst = np.argsort(-error, kind="stable")[:most]
        found = {"Mean error": error[worst].tolist(), "Mean prediction": by_row(outcomes.predicted)[worst].tolist()}
    shown = frame.iloc[problem.rows[worst]][[problem.spec.target, *problem.features[:30]]]
    summary = pd.DataFrame({"Row": problem.rows[worst] + 1, **found}, index=shown.index)
    return summary.merge(shown, left_index=True, right_index=True, suffixes=("", " (column)"))
