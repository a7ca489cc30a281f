"""The public function `load` reads the results in a workspace file."""

import os
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from ..experiments.compare.comparison import Comparison
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.experiment import Candidate
from ..experiments.result import Status
from ..experiments.tune.search import Search
from ..learning.models import BASELINE
from ..notices import InputError, quoted
from ..printing import tell
from ..reporting.markup import as_plain_text
from ..workspace import questions
from ..workspace.file.opening import DAMAGE, read_workspace
from ..workspace.history import how_it_ended
from ..workspace.value import Workspace
from .follow_up_log import FollowUpLog
from .ranked_results import CompareResult, ScoreResult
from .results import EvaluateResult, TuneResult

Loaded = EvaluateResult | TuneResult | CompareResult | ScoreResult


def load(path: str | os.PathLike[str]) -> list[Loaded]:
    """Read the results in a workspace file, which the dashboard's Report page or a result's `save` wrote.

    Nothing is fitted, and nothing in the file is run. Of an estimator of your own the file keeps the predictions but
    not the code, so whatever would fit it again is refused.

    Parameters
    ----------
    path : str or path
        The workspace file, of this or any earlier version of Foldwise.

    Returns
    -------
    list
        Results like those of `evaluate`, `tune` and `compare`, the oldest first, and then those of `score`. Each is
        read on the metric and at the level that the workspace had chosen.

    Raises
    ------
    InputError
        If the file cannot be read, or is no workspace.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from foldwise import evaluate, load
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> evaluate(X, y, model="naive-bayes", methods="kfold").save("iris.zip")
    >>> (result,) = load("iris.zip")
    >>> round(result.to_dict()["estimates"][0]["score"], 2)
    0.95
    """
    workspace, remarks = _opened(path)
    log = FollowUpLog(workspace.history, {table.key: table.rules for table in workspace.tables}, is_from_file=True)
    results = [*_fitted(workspace, remarks), *_scored(workspace, remarks)]
    for remark in remarks:
        tell(f"Note: {as_plain_text(remark)}")
    for result in results:
        vars(result)["_log"] = log  # a result is frozen, and would otherwise start an empty log
    return results


def _opened(path: str | os.PathLike[str]) -> tuple[Workspace, list[str]]:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"`load` takes the path of a workspace file, not a {type(path).__name__}.")
    try:
        data = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"{quoted(os.fspath(path))} cannot be read: {error.strerror}. Check the path.") from None
    try:
        return read_workspace(data)
    except DAMAGE:
        raise InputError(
            f"{quoted(os.fspath(path))} is damaged, or is not a Foldwise workspace. Save it again; for a table, use "
            "`read_table`."
        ) from None


def _name_of(candidate: Candidate) -> str:
    """Return the name that `compare` would know a model by."""
    return candidate.name if candidate.title or candidate.is_tuned else candidate.recipe.model.name


def _reading(workspace: Workspace, result: Evaluation | Search | Comparison) -> Loaded:
    view = workspace.choices.view(result.experiment.problem.task)
    if isinstance(result, Evaluation):
        return EvaluateResult(result, view)
    if isinstance(result, Search):
        return TuneResult(result, view.level)
    *given, last = result.experiment.candidates
    if last.title or last.recipe.name != BASELINE or not given:
        given.append(last)
    rope = questions.leaderboard(workspace, result).chosen_rope
    return CompareResult(result, view, rope, names=tuple(map(_name_of, given)))


def _fitted(workspace: Workspace, remarks: list[str]) -> Iterator[Loaded]:
    """Yield the results that came far enough to have an answer, and add a remark on each that was cut short."""
    for result in workspace.history.results:
        if not isinstance(result, Evaluation | Search | Comparison):
            continue
        if not result.has_answer:
            remarks.append(f"{result.title} has no answer, and is left out.")
            continue
        if result.status is not Status.COMPLETE:
            remarks.append(how_it_ended(result, None))
        try:
            yield _reading(workspace, result)
        except InputError as error:
            remarks.append(f"{result.title} is left out. {error}")


def _scored(workspace: Workspace, remarks: list[str]) -> Iterator[Loaded]:
    """Yield the scoring of each table whose columns of predictions were chosen."""
    for table in workspace.tables:
        try:
            if table.predictions and (scoring := questions.scoring(workspace.using(table))):
                yield ScoreResult(**{entry.name: getattr(scoring, entry.name) for entry in fields(scoring)})
        except InputError as error:
            remarks.append(f"The predictions in {quoted(table.source.name)} are left out. {error}")
