"""Say where an interval is not known to hold. docs/coverage.md has the measurements behind each rule."""

from typing import NamedTuple

import numpy as np

from ..notices import Notice, counted, quoted
from ..predictions import calibration
from ..predictions.metrics import PROBABILITIES
from ..predictions.run import Run
from ..resampling.order import order_of
from ..resampling.plan import unit_noun
from . import guards
from .scorer import Scorer

FEWEST_UNITS = 30
_FEWEST_IN_A_CLASS = 5
_FEWEST_PREDICTED = 10
_FEWEST_ERRORS = 5
_MOST_CLIPPED = 0.1


class Caveat(NamedTuple):
    """A caveat gives one reason not to take an interval at its word."""

    brief: str  # for a table, where it stands for several metrics
    message: str  # in Markdown
    column: str | None = None
    serious: bool = True

    @property
    def notice(self) -> Notice:
        """Return the caveat as a notice, for the figure that a page leads with."""
        return Notice("coverage", self.message, self.column, serious=self.serious)


def _few_units(scorer: Scorer) -> Caveat | None:
    problem = scorer.problem
    if problem.effective_units >= FEWEST_UNITS:
        return None
    few = f"{problem.effective_units:.0f} {'' if problem.weights is None else 'effective '}{unit_noun(problem)}"
    return Caveat(f"there are only {few}", f"With {few}, no interval is known to hold. Treat it as a rough guide.")


def _rare_class(scorer: Scorer) -> Caveat | None:
    problem = scorer.problem
    metric = scorer.metric
    if not problem.classes or metric.per_row:
        return None
    counts = problem.units_by_class
    if problem.positive is not None and len(counts) > 2:  # one class against the rest
        counts = np.where(np.arange(len(counts)) == problem.positive, counts, problem.unit_count)
    if counts.min() >= _FEWEST_IN_A_CLASS:
        return None
    noun = unit_noun(problem)
    message = (
        f"{metric.label} depends on the class {quoted(problem.classes[counts.argmin()])}, which is in only "
        f"{counts.min()} of the {noun}. No interval is known to hold with so few: treat it as a rough guide."
    )
    return Caveat(f"a class has under {_FEWEST_IN_A_CLASS} {noun}", message, problem.spec.target)


def _rough(scorer: Scorer, why: str) -> Caveat:
    return Caveat(why, f"The interval for {scorer.metric.label} is only a rough guide, since {why}.")


def _rarely_predicted(scorer: Scorer, run: Run) -> Caveat | None:
    """Warn where a metric such as precision rests on a class that is seldom predicted."""
    problem = scorer.problem
    if not scorer.metric.needs_each_class_predicted:
        return None
    outcomes = run.outcomes(problem)
    rarest = min(np.mean(outcomes.predicted == label) for label in outcomes.judged_classes)
    if rarest * len(problem) >= _FEWEST_PREDICTED:
        return None
    return _rough(scorer, f"a class is predicted for under {_FEWEST_PREDICTED} rows")


def _too_sure(scorer: Scorer, run: Run) -> Caveat | None:
    """Warn of a model that is nearly always sure.

    Scores of probabilities hang on the rare rows where a sure model is wrong.
    """
    if not scorer.problem.classes or scorer.metric.needs != PROBABILITIES:
        return None
    outcomes = run.outcomes(scorer.problem)
    if scorer.metric.ideal is not None and calibration.certain_share(outcomes) > _MOST_CLIPPED:
        return _rough(scorer, "many probabilities are 0 or 1")
    if np.mean(outcomes.predicted != outcomes.y) * len(scorer.problem) < _FEWEST_ERRORS:
        return _rough(scorer, f"under {_FEWEST_ERRORS} rows are predicted wrongly")
    return None


def _heavy_tail(scorer: Scorer, run: Run) -> Caveat | None:
    if scorer.problem.classes or not len(run.rows) or not guards.has_heavy_tail(scorer, run):
        return None
    remedy = "" if scorer.metric.is_steady else " MAE is steadier."
    message = (
        f"A few very large errors dominate {scorer.metric.label}, and new rows may bring larger ones. With such heavy "
        f"tails any interval can miss more often than it should, mostly by being optimistic.{remedy}"
    )
    # Prices, wages and counts usually are this skewed, and the interval is already longer on their side.
    return Caveat("a few very large errors dominate", message, serious=False)


def repairs(scorer: Scorer, run: Run) -> list[Caveat]:
    """Say so if some predictions are out of the metric's range, and were scored as other values."""
    metric = scorer.metric
    if metric.repaired_predictions is None:
        return []
    marks, words = metric.repaired_predictions
    count = sum(int(marks(block.predicted).sum()) for block in run.blocks)
    if not count:
        return []
    message = (
        f"{metric.label} cannot take {count:,} of {counted(len(run.rows), 'prediction')}: each is {words}. "
        "The score is that of a model whose predictions are replaced in the same way."
    )
    return [Caveat(f"a prediction is {words}", message)]


def about_any_method(scorer: Scorer, run: Run) -> list[Caveat]:
    """List the caveats that come from the metric, whichever method estimates it."""
    metric = scorer.metric
    found = repairs(scorer, run)
    if metric.why_no_interval:
        message = f"{metric.label} has no interval and no test of a difference, since {metric.why_no_interval}."
        found.append(Caveat("no interval is known to hold", message))
    return found


def caveats_about(scorer: Scorer, run: Run) -> list[Caveat]:
    """List the caveats about any estimate that is made from these predictions."""
    return about_any_method(scorer, run) + _about_the_interval(scorer, run)


def _about_the_interval(scorer: Scorer, run: Run) -> list[Caveat]:
    if scorer.metric.why_no_interval:
        return []
    if few := _few_units(scorer):
        return [few]
    if not order_of(scorer.problem).is_exchangeable:
        return []  # its interval claims no coverage
    found = [_rare_class(scorer) or _rarely_predicted(scorer, run), _too_sure(scorer, run), _heavy_tail(scorer, run)]
    return list(filter(None, found))
