"""What there is to say about the fits of a run: that they failed, leaked or did not converge."""

import re
from collections import Counter
from collections.abc import Sequence

from ..data.problem import Problem
from ..learning.own import OwnRecipe
from ..learning.recipe import Recipe
from ..notices import InputError, Notice, listed, quoted
from ..predictions.run import Run

_ABOUT_COLUMNS = re.compile(r"convert|NaN|dtype|column|KeyError|feature", re.IGNORECASE)


def remedy_for(recipes: Sequence[Recipe], error: str) -> str:
    """What to try when no fit works."""
    own = [recipe for recipe in recipes if isinstance(recipe, OwnRecipe)]
    if not own:
        return "Change the model's settings or choose another model."
    if _ABOUT_COLUMNS.search(error) and not all(recipe.preprocess for recipe in own):
        return (
            "Your estimator gets the columns as they are. Check which are features, or put Foldwise's preprocessing "
            "in front: `preprocess=True`, `--preprocess`, or **Preprocess** in the sidebar."
        )
    return "Make `fit(X, y)` and `predict(X)` work on this table: your labels are passed as they are, and nothing more."


def require_some_fit(runs: Sequence[Run], recipes: Sequence[Recipe] = ()) -> None:
    """Refuses runs in which every fit failed."""
    if all(len(run.errors) == run.fits for run in runs):
        reason = quoted(runs[0].errors[0].rstrip("."))
        raise InputError(f"Every fit failed: {reason}. {remedy_for(recipes, reason)}")


def leak_notices(recipe: Recipe, problem: Problem, bootstrapped: bool = False) -> list[Notice]:
    """The ways in which an own estimator can get round Foldwise's splits."""
    if not isinstance(recipe, OwnRecipe):
        return []
    own = recipe.description
    notices = []
    if own.frozen:
        message = (
            f"Part of {quoted(own.name)} is frozen, so it is never refitted. If it was fitted on any of these rows, "
            "every score is too good."
        )
        notices.append(Notice("frozen", message, serious=True))
    splits = f"{listed(own.splitters)} can split the rows again inside each fit"
    if own.splitters and bootstrapped:
        message = (
            f"{splits}. A bootstrap resample holds copies of a row, which then leak across those inner splits and "
            "mislead the model's choices. Trust k-fold and the number to report, not the bootstrap."
        )
        notices.append(Notice("bootstrap-leak", message, serious=True))
    if own.splitters and (problem.groups is not None or problem.time is not None):
        message = f"{splits}, and knows nothing of groups or time order. The scores stand, but its choices may be poor."
        notices.append(Notice("inner-splits", message))
    return notices


def fit_notices(runs: Sequence[Run]) -> list[Notice]:
    """Failures, with their commonest reasons, and fits that ran out of iterations."""
    total = sum(run.fits for run in runs)
    failures = Counter(error for run in runs for error in run.errors)
    notices = []
    if failures:
        reasons = listed((error for error, _ in failures.most_common()), 3)
        message = f"{failures.total():,} of {total:,} fits failed and are left out of the scores: {reasons}"
        notices.append(Notice("fit-failed", message, serious=True))
    if unconverged := sum(run.unconverged for run in runs):
        message = f"{unconverged:,} of {total:,} fits reached `max_iter` unconverged; more might score better."
        notices.append(Notice("not-converged", message))
    return notices


def weight_notices(recipes: Sequence[Recipe], problem: Problem) -> list[Notice]:
    """What balanced class weights do to the probabilities."""
    if not any(recipe.is_balanced for recipe in recipes):
        return []
    message = (
        "Balanced class weights overstate the probability of a rare class, which spoils calibration, log loss and net "
        "benefit. A lower threshold finds as many of its rows without that."
    )
    return [Notice("class-weights", message)]
