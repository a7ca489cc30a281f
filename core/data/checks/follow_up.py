"""Find a follow-up time that stands beside its event. The event ends the follow-up, so neither is known in advance."""

import re

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from ...notices import listed, quoted
from ..columns.arrays import as_numbers
from ..doubt import FOLLOW_UP, Doubt
from ..problem import Problem
from .hindsight import known_in_time_doubt

_SPAN = r"(time|days?|weeks?|months?|years?|yrs|hours?|duration)"
_FOLLOW_UP = re.compile(
    rf"follow ?up|followed|last (contact|seen)|lenfol|surv(?!ey)|censor|observed"
    rf"|\b(fu|fup|tte|os|pfs|dfs|rfs|efs)\b|(fu|os|rfs|obs|\bs|\br|\bd)time"
    rf"|{_SPAN} (to|until|till|alive|at risk|in study|on study)\b|(event|death|obs|observation|person) {_SPAN}"
)
_JUST_A_SPAN = re.compile(rf"((n|total|num) )?({_SPAN}|t ?\d?|stop|exit)( (in )?{_SPAN})? ?")
_KNOWN_AT_THE_START = re.compile(r"\b(age|aged|old|since|ago|prior|previous|before|per|birth)\b")
_ENDING = "event|death|dead|died|deceased|cens|relapse|recur|progress|mortal|alive"
_EVENT = re.compile(f"{_ENDING}|status|fail|delta")
_FEWEST_TIMES = 10
_CHANCE = 0.001
# How well shorter times must pick out the events, as an AUC. The less the names tell, the more the values must.
_BY_NAME, _BESIDE_AN_EVENT, _BY_VALUES = 0.55, 0.6, 0.85


def _words(name: str) -> str:
    """Split a name into its words: `OS_Months` and `osMonths` both give "os months"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()


def _least_auc(time_name: str, event_name: str) -> float:
    """Return the AUC from which a time counts as this event's follow-up. It is infinite if the names suggest none."""
    words = _words(time_name)
    if _FOLLOW_UP.search(words):
        return _BY_NAME
    if _JUST_A_SPAN.fullmatch(words):
        return _BESIDE_AN_EVENT if _EVENT.search(_words(event_name)) else _BY_VALUES
    # A span of something else, such as `years_employed`, is suspect only beside an end such as a death.
    is_a_span = re.search(rf"{_SPAN}\b", words) and not _KNOWN_AT_THE_START.search(words)
    return _BY_VALUES if is_a_span and re.search(_ENDING, _words(event_name)) else np.inf


def _ends_with(times: np.ndarray, events: np.ndarray, least_auc: float) -> bool:
    """Return whether the rows of one outcome have clearly shorter times than the others."""
    known = ~np.isnan(times)
    times, events = times[known], events[known]
    if len(np.unique(times)) < _FEWEST_TIMES or times.min() < 0:
        return False
    is_commonest = events == np.bincount(events).argmax()
    if is_commonest.all():
        return False
    test = mannwhitneyu(times[is_commonest], times[~is_commonest])
    auc = test.statistic / is_commonest.sum() / (~is_commonest).sum()
    return bool(test.pvalue < _CHANCE and max(auc, 1 - auc) >= least_auc)


def _times_beside_the_event(problem: Problem) -> list[str]:
    found = []
    for name, times in zip(problem.numeric_names, problem.numeric.T):
        least_auc = _least_auc(name, problem.spec.target)
        if np.isfinite(least_auc) and _ends_with(times, problem.y, least_auc):
            found.append(name)
    return found


def _events_beside_the_time(used: pd.DataFrame, problem: Problem) -> list[str]:
    target = problem.spec.target
    found = []
    for name in problem.features:
        least_auc = _least_auc(target, name)
        if least_auc < _BY_VALUES and _EVENT.search(_words(name)) and used[name].nunique() <= 3:
            events = pd.factorize(used[name], use_na_sentinel=False)[0]
            if _ends_with(as_numbers(used[target]), events, least_auc):
                found.append(name)
    return found


def follow_up_doubts(used: pd.DataFrame, problem: Problem) -> list[Doubt]:
    """Doubt the follow-up times among an event's features or, where the time is the target, the events among them."""
    target = quoted(problem.spec.target)
    if problem.classes:
        names = _times_beside_the_event(problem) if len(problem.classes) <= 3 else []
        finding = f"{listed(names)} may be a follow-up time, which {target} cuts short."
    else:
        names = _events_beside_the_time(used, problem)
        finding = f"{listed(names)} may be the event that ends the follow-up time {target}."
    return [known_in_time_doubt(FOLLOW_UP, names, finding)] if names else []
