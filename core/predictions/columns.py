"""Predictions that were made elsewhere: from a column of a table to a `Run`."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.problem import Problem
from ..data.table import as_labels, is_date, is_numeric
from ..notices import InputError, listed, quoted
from .metrics import LABELS, METRICS, PROBABILITIES, RANKING, Metric, metrics_for
from .run import Block, Run

USUAL_THRESHOLD = 0.5
AMOUNTS, CLASSES, CHANCES, SCORES = "amounts", "labels", "probabilities", "ranking scores"

_AS_NUMBER = {"True": "1", "False": "0"}


@dataclass(frozen=True, eq=False)
class Column:
    """One model's predictions."""

    name: str
    kind: str  # what its cells were taken for
    run: Run
    threshold: float | None = None  # from which a row is called positive, if the metric asks for that
    in_percent: bool = False  # the file wrote its probabilities with a % sign
    has_decisions: bool = True  # False for ranking scores with no threshold

    def metrics(self, problem: Problem) -> list[str]:
        """Those that it can be scored on. Labels could be read as a ranking, but only as a very coarse one."""
        gives = {CHANCES: PROBABILITIES, SCORES: RANKING}.get(self.kind, LABELS)
        names = metrics_for(problem.task, gives)
        return [name for name in names if self.has_decisions or METRICS[name].needs != LABELS]


def _class_numbers(problem: Problem, cells: pd.Series) -> np.ndarray:
    """-1 where a cell is no class."""
    codes, distinct = pd.factorize(cells)
    labels = as_labels(pd.Series(distinct))
    if set(problem.classes) == set(_AS_NUMBER.values()):
        labels = labels.replace(_AS_NUMBER)
    return pd.Index(problem.classes).get_indexer(labels)[codes]


def as_predictions(problem: Problem, cells: pd.Series, unit: str) -> pd.Series:
    """Numbers that are held as text become numbers, and a class's percentage its probability."""
    if cells.dtype == "str" and (_class_numbers(problem, cells) < 0).any():
        numbers = pd.to_numeric(cells, errors="coerce")
        cells = numbers if np.isfinite(numbers).all() else cells
    return cells / 100 if unit == "%" and problem.classes and is_numeric(cells) else cells


def against_the_rest(problem: Problem, columns: list[pd.Series]) -> tuple[Problem, list[pd.Series]]:
    """One class's probabilities say nothing of the others, so with such a column those become one class."""
    if len(problem.classes) <= 2 or problem.positive is None:
        return problem, columns
    numbers = [_class_numbers(problem, cells) for cells in columns]
    if not any(is_numeric(cells) and (found < 0).any() for cells, found in zip(columns, numbers)):
        return problem, columns
    classes = (f"not {problem.spec.positive}", str(problem.spec.positive))
    relabelled = []
    for cells, found in zip(columns, numbers):
        labels = pd.Series(np.where(found == problem.positive, classes[1], classes[0]), cells.index, name=cells.name)
        relabelled.append(labels if (found >= 0).all() else cells)
    return replace(problem, y=(problem.y == problem.positive).astype(np.int16), classes=classes), relabelled


def kind_of_predictions(problem: Problem, cells: pd.Series) -> str:
    """From its values alone. Refuses a column that cannot predict this truth."""
    name = quoted(cells.name)
    truth = quoted(problem.spec.target)
    if is_date(cells) or not (problem.classes or is_numeric(cells)):
        raise InputError(
            f"{name} holds {quoted(cells.iloc[0])}, which is no prediction of {truth}. Choose another column."
        )
    if not problem.classes:
        return AMOUNTS
    is_unknown = _class_numbers(problem, cells) < 0
    if not is_unknown.any():
        return CLASSES
    if is_numeric(cells) and len(problem.classes) == 2:
        return CHANCES if cells.between(0, 1).all() else SCORES
    remedy = (
        "With more than two classes, give the predicted class, or name the positive class that these numbers are for."
        if is_numeric(cells)
        else "Spell the classes alike."
    )
    raise InputError(
        f"{name} holds {listed(as_labels(cells[is_unknown]).unique(), 4)}, which {truth} lacks: its labels are "
        f"{listed(problem.classes)}. {remedy}"
    )


def _gives(problem: Problem, cells: pd.Series, kind: str) -> int:
    if kind == CHANCES:
        return PROBABILITIES
    return RANKING if is_numeric(cells) and len(problem.classes) == 2 else LABELS


def _require_usable(problem: Problem, cells: pd.Series, kind: str, metric: Metric, threshold: float | None) -> None:
    name = quoted(cells.name)
    if kind == SCORES and (metric.needs == PROBABILITIES or (metric.needs == LABELS and threshold is None)):
        stray = listed(as_labels(cells[~cells.between(0, 1)].drop_duplicates().head(3)))
        outside = f"{name} runs from {cells.min():g} to {cells.max():g}, and probabilities lie between 0 and 1"
        if metric.needs == PROBABILITIES:
            raise InputError(
                f"{metric.label} needs probabilities. {outside}. Correct values such as {stray}, divide percentages by "
                "100, or judge it as a ranking score by `roc-auc`."
            )
        raise InputError(
            f"{outside}. Nor does it hold only the labels of {quoted(problem.spec.target)}, {listed(problem.classes)}. "
            f"Correct values such as {stray}. If it is a score, give a threshold, or choose the metric `roc-auc`."
        )
    if metric.needs > _gives(problem, cells, kind):
        needed = "probabilities" if metric.needs == PROBABILITIES else "probabilities or scores"
        raise InputError(
            f"{metric.label} needs {needed}, and {name} holds only labels. Choose another column, or a metric such as "
            "`accuracy`."
        )


def read_column(problem: Problem, cells: pd.Series, metric: Metric, threshold: float | None) -> Column:
    """`cells` are those of the problem's rows. Probabilities and scores speak for the positive class."""
    kind = kind_of_predictions(problem, cells)
    _require_usable(problem, cells, kind, metric, threshold)
    cut = None
    scores = None
    if kind == AMOUNTS:
        predicted = cells.to_numpy(float)
    elif kind == CLASSES:
        predicted = _class_numbers(problem, cells)
        scores = np.eye(len(problem.classes))[predicted]
    else:
        assert problem.positive is not None
        values = cells.to_numpy(float)
        cut = USUAL_THRESHOLD if threshold is None else threshold
        is_called = cells.to_numpy() >= cut  # in the column's own precision, in which 0.7 is 0.7
        predicted = np.where(is_called, problem.positive, 1 - problem.positive)
        scores = np.empty((len(values), 2))
        scores[:, problem.positive] = values
        scores[:, 1 - problem.positive] = 1 - values if kind == CHANCES else -values
    has_decisions = kind != SCORES or threshold is not None
    block = Block(np.array([len(problem)]), np.arange(len(problem)), predicted, scores)
    return Column(
        str(cells.name), kind, Run((block,)), cut if metric.needs == LABELS else None, has_decisions=has_decisions
    )
