"""Say how a linear model's coefficients came about, and what they must not be taken for."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...data.problem import Problem
from ...learning.preprocessing import target_encoded
from ...notices import Notice, listed
from ...resampling.sites import has_few_sites
from ..experiment import Experiment
from .fitting import chances_of, checked_rows, filled
from .likelihood import MOST_PARAMETERS, TextbookFit
from .model import Coefficients, Percentiles, Wald

CLASS_WEIGHTS = (
    "The classes were weighted, so the equation overstates the probability of those that count for more. Do not use "
    "it for anyone's risk: switch the class weights off, or take the unpenalised fit."
)
_AT_THESE_SITES = Notice(
    "sites",
    "The intervals take the rows as independent, so they hold for these sites only. At a new site the coefficients may "
    "differ by more.",
)
TUNED = "The settings that the search chose were held fixed, so the intervals leave out the luck of that search."
UNITS = (
    "Each effect is that of one unit of a number, or of a label against its reference level, with the other terms held "
    "fixed. It describes the model, and need not be a cause."
)
FOLDS = (
    "Each dot is the coefficient from one fold's training rows. Their spread is the model's variance. The folds share "
    "most of their rows, so it is narrower than a new sample's would be, and is no interval."
)
NO_EQUATION = "There is no equation, because these rows do not determine every coefficient."

_UNSETTLED = 1e-4  # in probability, or as a share of the target's sd


def fitted_on(experiment: Experiment[Any]) -> str:
    """Say which rows the coefficients come from."""
    sealed = ", those of the test set too" if experiment.sealed else ""
    weighted = "" if experiment.problem.weights is None else " weighted"
    return f"all {len(experiment.problem):,}{weighted} rows{sealed}"


def why_no_textbook_fit(fit: TextbookFit | None, is_blind: bool) -> str:
    """Say why the terms cannot be fitted without a penalty, or nothing if they can."""
    if fit is None:
        return f"A logistic fit without penalty is limited to {MOST_PARAMETERS} coefficients. Use fewer features."
    if not is_blind:
        return (
            "There is no textbook fit of these terms, because the preprocessing may look at the target, as target "
            "encoding and selecting features do. Leave out that step or any column of many labels, or encode one-hot."
        )
    return ""


def _about(fit: Coefficients) -> str:
    """Say what was fitted on the rows that `fit.about` names, and what its intervals are."""
    rule = "maximum likelihood" if fit.classes else "least squares"
    if fit.is_penalised:
        start = (
            f"**These are penalised:** they are those of the model that was scored, refitted on {fit.about}, and its "
            "penalty pulls them towards no effect."
        )
    elif not fit.is_scored:
        way = "logistic regression with `C` at `inf`" if fit.classes else "linear regression"
        start = (
            f"**This is not the model that was scored.** The same terms were fitted by {rule} with no penalty, on "
            f"{fit.about}. The reported score is that of the model with its own penalty; to score this one, run {way}."
        )
    else:
        how = f" by {rule}" if isinstance(fit.intervals, Wald) else ""
        start = f"The model that was scored has no penalty, and was refitted{how} on {fit.about}."
    if fit.intervals is None:
        return start
    meaning = ""
    if fit.is_penalised:
        meaning = ": they show how far a penalised estimate moves from sample to sample, and are no test of an effect"
    return f"{start} The intervals are {fit.intervals.name}{meaning}."


def _named(fit: Coefficients, flags: np.ndarray) -> str:
    return listed(np.array(fit.names)[flags.T.ravel()], 5)


def _undetermined(fit: Coefficients, textbook: TextbookFit, rows: int) -> Iterator[Notice]:
    """Yield a notice for separation and one for collinearity. Only a penalty gives such terms a size."""
    lacks_rows = len(fit.terms) >= rows
    if lacks_rows:
        cause = f"There are {len(fit.terms):,} terms and only {rows:,} rows, which cannot tell them apart."
        result = "The penalty decides how they share the effect." if fit.is_penalised else "They have no estimates."
        yield Notice("collinear", f"{cause} {result} For a paper, use fewer features.", serious=True)
    elif textbook.is_collinear.any():
        cause = f"Other terms add up exactly to each of these: {_named(fit, textbook.is_collinear)}."
        result = "The penalty decides how they share the effect." if fit.is_penalised else "So they have no estimates."
        yield Notice("collinear", f"{cause} {result} Leave out a column that repeats others.", serious=True)
    if textbook.is_separated.any() and not lacks_rows:
        cause = (
            "The terms tell some rows' class without error (separation), so the data give no finite estimate for "
            f"{_named(fit, textbook.is_separated)}."
        )
        result = "Only the penalty keeps these finite: do not quote their size."
        remedy = "Merge rare labels, use fewer features, or keep a penalty."
        yield Notice("separation", f"{cause} {result if fit.is_penalised else remedy}", serious=True)


def _encoding(fit: Coefficients, problem: Problem) -> Iterator[Notice]:
    whole = fit.whole
    if by_target := [name for name in target_encoded(problem) if name in whole.sharing]:
        message = (
            f"Each label of {listed(by_target)} was replaced by a number, its mean target. Its line shows what the "
            "model adds for it, which is no estimate of its own and has no interval."
        )
        yield Notice("target-encoded", message)
    if others := [name for name in whole.sharing if name not in by_target]:
        message = (
            f"Some labels of {listed(others)} share a coefficient, because the preprocessing pools them, ranks them or "
            "fills gaps with one of them. Their lines are not separate estimates."
        )
        yield Notice("shared", message)
    if whole.unused:
        names = listed(term.name for term in whole.unused)
        yield Notice("unused", f"The preprocessing drops these terms, or takes them for the reference level: {names}.")


def _unsettled(fit: Coefficients, problem: Problem) -> Iterator[Notice]:
    """Yield a notice if a solver with no penalty stopped short of the exact fit that the table shows."""
    values = filled(fit.terms, fit.whole.fills, problem, checked_rows(problem))
    exact, reached = values @ fit.estimates, values @ fit.whole.coefficients
    if fit.classes:
        exact, reached = chances_of(exact), chances_of(reached)
    if (gap := np.abs(exact - reached).max()) > _UNSETTLED * (1 if fit.classes else problem.y.std()):
        message = (
            f"The model's solver stopped short of the exact fit, which the table shows. The score and the equation are "
            f"the model's own, and its predictions differ by up to {gap:.2g}. Scale the features, "
            "lower `tol` or raise `max_iter`."
        )
        yield Notice("unconverged", message, serious=True)


def explained(fit: Coefficients, problem: Problem, why_no_interval: str) -> Coefficients:
    """Return the coefficients with their description, their notices, and a remark on each one that needs it."""
    remarks = fit.remarks.copy()
    notices = [Notice("no-interval", why_no_interval)] if why_no_interval else []
    if fit.intervals and has_few_sites(problem):
        notices.append(_AT_THESE_SITES)
    remarks[(fit.estimates == 0) & fit.is_penalised] = "dropped by the penalty"
    intervals = fit.intervals
    if isinstance(intervals, Percentiles):
        remarks[intervals.is_rare] = "too rare for an interval"
        by_target = set(target_encoded(problem)) & set(fit.whole.sharing)
        is_derived = np.array([False, *(term.column in by_target for term in fit.terms)])
        remarks[is_derived] = "target-encoded"
        intervals = replace(intervals, draws=np.where(is_derived[:, None], np.nan, intervals.draws))
    if textbook := fit.whole.textbook:
        result = "size set by the penalty" if fit.is_penalised else "no estimate"
        remarks[textbook.is_collinear] = f"collinear: {result}"
        remarks[textbook.is_separated] = f"separation: {result}"
        notices += _undetermined(fit, textbook, len(problem))
    else:
        notices.append(Notice("unchecked", "The terms are too many to be checked for separation and collinearity."))
    notices += _encoding(fit, problem)
    if fit.is_scored:
        notices += _unsettled(fit, problem)
    return replace(fit, about=_about(fit), intervals=intervals, remarks=remarks, notices=notices)
