"""Choose what runs when the user leaves it to Foldwise. The evidence for the recommended method is in docs/coverage.md.

These rules consult the cost formulas once, when an experiment is made. The experiment records what they chose.
"""

from ... import limits
from ...data.problem import Problem
from ...inference.guards import SMALL_DATA
from ...inference.methods import METHODS, TRIO, Method
from ...inference.recommended import inner_rows
from ...learning.recipe import Recipe
from ...resampling.order import order_of
from ...resampling.plan import unit_noun
from ...resampling.settings import Settings
from ...running.fits import Request

_NESTED_FIT_SECONDS = 0.03  # the slowest fit that nested CV can afford
_REPEATED_FIT_SECONDS = 60  # and the slowest that 25 holdouts can
_METHOD_SECONDS = 100  # on one core, for any one method that nobody asked for by name
_MOST_LEFT_OUT = 1_000
_STORED_NUMBERS = 70_000_000


def recommended_method(problem: Problem, recipe: Recipe) -> str:
    """Name the method whose estimate is the one to report."""
    if not order_of(problem).is_exchangeable:
        return "kfold"
    seconds = recipe.seconds(problem)
    if problem.unit_count >= SMALL_DATA:
        return "holdout" if seconds > _REPEATED_FIT_SECONDS else "corrected-t"
    has_rows_enough = recipe.fewest_rows(problem.task) <= inner_rows(problem)
    if seconds > _NESTED_FIT_SECONDS or not has_rows_enough or METHODS["nested-cv"].declines(problem):
        return "corrected-t"
    return "nested-cv"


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
