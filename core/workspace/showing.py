"""Let the results on screen follow the settings, where the history holds one that fits them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..experiments.compare.comparison import Comparison
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.experiment_result import ExperimentResult
from ..experiments.result import Status
from ..experiments.tune.search import Search
from ..notices import InputError
from ..studies.result import StudyResult
from . import questions
from .history import is_about
from .value import Workspace

_ASKS: dict[Any, Callable[[Workspace], Any]] = {
    Evaluation: questions.evaluation,
    Search: questions.search,
    Comparison: questions.comparison,
    StudyResult: questions.study,
}


def _fitting(workspace: Workspace, kind: Any) -> int | None:
    """Return the number of the latest complete result that is not stale beside the settings, if there is one."""
    try:
        asked = _ASKS[kind](workspace)
        complete = [result for result in workspace.history.showable(kind) if result.status is Status.COMPLETE]
        if kind is StudyResult:
            complete = [result for result in complete if result.design == asked.design]
        return next((result.number for result in reversed(complete) if not result.differences(asked)), None)
    except InputError:  # nothing can run, so nothing fits
        return None


def _is_left_behind(number: int | None, kind: Any, before: Workspace, after: Workspace) -> bool:
    """Say whether the data in use has changed, to other data than this result is about."""
    if after.table is before.table or not issubclass(kind, ExperimentResult):
        return False
    if before.dataset and after.dataset and before.dataset.is_same_as(after.dataset):
        return False
    return not any(is_about(each, after.dataset) for each in after.history.showable(kind) if each.number == number)


def with_fitting_results(before: Workspace, after: Workspace) -> Workspace:
    """Return `after`, in which each page shows the earlier result that the change of settings has come back to.

    A result that the user has picked stays through any other change, except one to other data.
    """
    picked = dict(after.history.picked)
    for kind in _ASKS:
        if after.history.started.get(kind.kind, 0) < 2:
            continue  # there is nothing to choose between
        was_fitting, fitting = _fitting(before, kind), _fitting(after, kind)
        pick = picked.get(kind.kind)
        if fitting and fitting != was_fitting:
            picked[kind.kind] = fitting
        elif pick and (pick == was_fitting != fitting or _is_left_behind(pick, kind, before, after)):
            del picked[kind.kind]
    return replace(after, history=replace(after.history, picked=picked))
