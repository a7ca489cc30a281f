"""Choose what runs when the user leaves it to Foldwise. The evidence for the recommended method is in docs/coverage.md.

These rules consult the cost formulas once, when an experiment is made. The experiment records what they chose.
"""

from ... import limits
from ...data.problem import Problem
from ...inference.caveats import FEWEST_UNITS
from ...inference.guards import SMALL_DATA
from ...inference.methods import METHODS, TRIO, Method
from ...inference.recommended import inner_rows
from ...learning.recipe import Recipe
from ...resampling.order import order_of
from ...resampling.plan import unit_noun
from ...resampling.settings import Settings
from ...running.fits import Request

_QUICK_FIT_SECONDS = 0.03  # the slowest fit that nested CV can afford
_REPEATED_FIT_SECONDS = 60  # and the slowest that is worth making 20 times
_ROWS_PER_COLUMN = 5
_METHOD_SECONDS = 100  # on one core, for any one method that nobody asked for by name
_MOST_LEFT_OUT = 1_000
_STORED_NUMBERS = 70_000_000


def _has_steep_learning_curve(problem: Problem, recipe: Recipe) -> bool:
    """Say whether a tenth fewer rows may cost so much that 10-fold is too pessimistic for its interval."""
    if problem.unit_count < FEWEST_UNITS:
        return True
    has_few_rows = problem.unit_count < min(_ROWS_PER_COLUMN * recipe.size(problem).columns, SMALL_DATA)
    return has_few_rows and not problem.classes


def _affords_every_repeat(problem: Problem, recipe: Recipe) -> bool:
    """Say whether the headline can have all its repeats, which for a model of the catalogue run in any case."""
    if not recipe.cost_is_known:
        return problem.unit_count < SMALL_DATA and recipe.seconds(problem) <= _QUICK_FIT_SECONDS
    return _is_affordable(METHODS["repeated-kfold"], problem, recipe, Settings(), seed=0)


def recommended_method(problem: Problem, recipe: Recipe) -> str:
    """Return the key in `RECOMMENDABLE` of the method whose estimate is the one to report."""
    if not order_of(problem).is_exchangeable:
        return "kfold"
    seconds = recipe.seconds(problem)
    if _has_steep_learning_curve(problem, recipe):
        has_rows_enough = recipe.fewest_rows(problem.task) <= inner_rows(problem)
        can_nest = seconds <= _QUICK_FIT_SECONDS and has_rows_enough and not METHODS["nested-cv"].declines(problem)
        return "nested-cv" if can_nest else "corrected-t"
    if problem.unit_count >= SMALL_DATA and seconds > _REPEATED_FIT_SECONDS:
        return "holdout"
    return "repeated-kfold" if _affords_every_repeat(problem, recipe) else "kfold-twice"


def _is_affordable(method: Method, problem: Problem, recipe: Recipe, settings: Settings, seed: int) -> bool:
    plan = method.plans(problem, settings, seed)[0]
    seconds = plan.count * recipe.seconds(problem, Request(recipe, plan).training_rows(problem))
    if method.essential or plan.count == 1:
        return seconds <= limits.FIT_SECONDS
    stored = plan.count * plan.test_share * len(problem) * (len(problem.classes) + 2)
    one_fit_per_row = plan.count == problem.unit_count > _MOST_LEFT_OUT
    return seconds <= _METHOD_SECONDS and stored <= _STORED_NUMBERS and not one_fit_per_row


def usual_methods(recipe: Recipe) -> list[Method]:
    """Return the methods that usually run for this model.

    An own estimator's cost is unknown, so it gets one method of each family and not all their variants.
    """
    if not recipe.cost_is_known:
        return [METHODS[name] for name in TRIO]
    return [method for method in METHODS.values() if method.classroom]


def default_methods(problem: Problem, recipe: Recipe, settings: Settings, seed: int) -> tuple[str, ...]:
    """Name the usual methods that suit these rows and are affordable."""
    return tuple(
        method.name
        for method in usual_methods(recipe)
        if not method.declines(problem) and _is_affordable(method, problem, recipe, settings, seed)
    )


def advice_on_k(problem: Problem) -> str:
    """Return the classroom advice on the number of folds for this many rows or groups."""
    if not order_of(problem).is_exchangeable:
        return "More steps test more stretches of time, but leave the first fits fewer rows to learn from."
    units = problem.unit_count
    if units < 200:
        advice = "small data, for which the classroom advice is leave-one-out"
    elif units < 10_000:
        advice = "average data, for which the classroom advice is k = 10"
    else:
        advice = "large data, for which the classroom advice is k = 5"
    return (
        f"{units:,} {unit_noun(problem)} count as {advice}. "
        "Kohavi (1995) recommends stratified 10-fold even where more folds are affordable."
    )
