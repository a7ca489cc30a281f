"""Write the notices about the fits of a run, such as that they failed, leaked or did not converge."""

from collections import Counter
from collections.abc import Sequence

from ..data.problem import Problem
from ..learning.recipe import Recipe
from ..notices import InputError, Notice, listed, quoted
from ..predictions.run import Run
from ..resampling.order import order_of


def require_some_fit(runs: Sequence[Run], recipes: Sequence[Recipe]) -> None:
    """Refuse runs in which every fit failed, and suggest a remedy."""
    if all(len(run.errors) == run.fits for run in runs):
        reason = quoted(runs[0].errors[0].rstrip("."))
        # Raw columns are the likeliest cause, so a model that takes them is asked first.
        remedies = (each.remedy_for(reason) for each in sorted(recipes, key=lambda each: not each.takes_raw_columns))
        remedy = next(filter(None, remedies), "Change the model's settings or choose another model.")
        raise InputError(f"Every fit failed: {reason}. {remedy}")


def leak_notices(recipe: Recipe, problem: Problem, bootstrapped: bool = False) -> list[Notice]:
    """Warn of the ways in which an own estimator can get round Foldwise's splits."""
    notices = []
    if recipe.has_frozen_part:
        message = (
            f"Part of {quoted(recipe.model.name)} is frozen, so it is never refitted. If it was fitted on any of "
            "these rows, every score is too good."
        )
        notices.append(Notice("frozen", message, serious=True))
    splits = f"{listed(recipe.inner_splitters)} can split the rows again inside each fit"
    if recipe.inner_splitters and bootstrapped:
        message = (
            f"{splits}. A bootstrap resample holds copies of a row, which then leak across those inner splits and "
            "mislead the model's choices. Trust k-fold and the number to report, not the bootstrap."
        )
        notices.append(Notice("bootstrap-leak", message, serious=True))
    heedless = recipe.inner_splitters if problem.groups is not None else ()
    ignored = "the groups, unless its `cv` is a splitter such as `GroupKFold`"
    if not order_of(problem).is_exchangeable:
        heedless, ignored = (*recipe.inner_splitters, *recipe.inner_group_splitters), "the time column"
    if heedless:
        message = (
            f"{listed(heedless)} can split the rows again inside each fit, and knows nothing of {ignored}. "
            "The scores stand, but its choices may be poor."
        )
        notices.append(Notice("inner-splits", message))
    return notices


def fit_notices(runs: Sequence[Run]) -> list[Notice]:
    """Report the fits that failed, with their commonest reasons, those that ran out of iterations, and slow ones."""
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
    if fault := next((block.kernel_fault for run in runs for block in run.blocks if block.kernel_fault), ""):
        message = f"The scores are right, but the fits were slow, because Foldwise's compiled code {fault}"
        notices.append(Notice("slow-fits", message))
    return notices


def weight_notices(recipes: Sequence[Recipe], problem: Problem) -> list[Notice]:
    """Warn of what balanced class weights do to the probabilities, if any of these models has them."""
    if not any(recipe.is_balanced for recipe in recipes):
        return []
    message = (
        "Balanced class weights overstate the probability of a rare class, which spoils calibration, log loss and net "
        "benefit. A lower threshold finds as many of its rows without that."
    )
    return [Notice("class-weights", message)]
