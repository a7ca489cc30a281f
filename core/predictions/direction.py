"""Settle which class a column of scores speaks for. A guess could turn 73% into 27%, so none is made."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.columns.positive import class_in_name
from ..data.problem import Problem
from ..notices import InputError, listed, quoted
from .class_columns import HOW_TO_JOIN, are_shares

_CLEARLY = 3  # standard errors


class UnknownDirection(InputError):
    """Only the user can say which class a column speaks for."""


def _is_of(problem: Problem, values: pd.Series, label: str) -> np.ndarray:
    return problem.y[values.index] == problem.classes.index(label)


def _clearly_falls_with(problem: Problem, values: pd.Series, label: str) -> bool:
    """Return whether that class's rows have lower values than the others, by more than chance explains."""
    is_of = _is_of(problem, values, label)
    if np.ptp(is_of.astype(int)) == 0 or values.nunique() == 1:
        return False
    return bool(np.corrcoef(values.rank(), is_of)[0, 1] * len(values) ** 0.5 < -_CLEARLY)


def _named_class(problem: Problem, values: pd.Series, hint: str) -> str:
    """Return the class in a column's name, unless its values belie that."""
    label = class_in_name(problem.classes, str(values.name))
    if label is None or _clearly_falls_with(problem, values, label):
        raise UnknownDirection(
            f"Which class do high values of {quoted(values.name)} speak for? Its name does not settle that, and "
            f"{quoted(problem.spec.target)} holds {listed(problem.classes)}. Name that class as the `positive` one."
            f"{hint}"
        )
    return label


def with_positive(problem: Problem, graded: Mapping[str, pd.Series]) -> Problem:
    """Settle the positive class by these columns' names, where neither the user nor a plain yes and no has."""
    if not graded or (problem.positive is not None and not problem.assumes_positive):
        return problem
    hint = ""
    if len(graded) == len(problem.classes) and are_shares(pd.DataFrame(graded)):
        hint = f" But these columns add up to 1, like one model's. {HOW_TO_JOIN}"
    first, *others = dict.fromkeys(_named_class(problem, values, hint) for values in graded.values())
    if not others:
        return replace(problem, spec=replace(problem.spec, positive=first), assumes_positive=False)
    if len(problem.classes) > 2:
        raise UnknownDirection(
            f"These columns speak for different classes: {listed([first, *others])}. One model's probabilities "
            f"need a column for each of {listed(problem.classes)}, and must add up to 1 in each row. Complete them, "
            "score one class's at a time, or give a column with the predicted class."
        )
    return problem


def speaks_for_the_other(problem: Problem, values: pd.Series, are_chances: bool) -> bool:
    """Return whether a column is named for the class that is not positive, and its values bear that out."""
    label = class_in_name(problem.classes, str(values.name))
    if label is None or label == problem.spec.positive:
        return False
    if len(problem.classes) > 2:
        if _clearly_falls_with(problem, values, label):
            return False
        raise UnknownDirection(
            f"{quoted(values.name)} speaks for {quoted(label)}, which says little of {quoted(problem.spec.positive)}. "
            f"Make {quoted(label)} the `positive` class, or choose another column."
        )
    # For probabilities, this says which of the two readings has the better Brier score.
    middle = 0.5 if are_chances else values.mean()
    return bool(np.mean((values - middle) * (_is_of(problem, values, label) - 0.5)) > 0)
