"""Settle which columns are one model's probabilities of the classes, and which class each is for."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...data.columns.positive import class_in_name
from ...data.columns.roles import could_be_either_task, guess_task_of_predictions
from ...data.problem import Problem
from ...data.spec import CLASSIFICATION
from ...data.table import as_labels, is_numeric
from ...notices import InputError, quoted
from ...predictions import class_columns
from ...predictions.class_columns import ClassColumns
from ...predictions.forms import BY_CLASS, Form, other_spellings
from ...predictions.guesses import guess_class_columns


def _are_named_for_grades(cells: pd.DataFrame, truth: pd.Series) -> bool:
    """Return whether several columns from 0 to 1 each name a value of the truth, as `p_5` and `p_6` do."""
    if cells.shape[1] < 2 or not could_be_either_task(truth):
        return False
    grades = tuple(as_labels(truth.dropna().drop_duplicates()))
    return all(
        is_numeric(column) and column.dropna().between(0, 1).all() and class_in_name(grades, str(name))
        for name, column in cells.items()
    )


def task_of_predictions(frame: pd.DataFrame, truth: str, names: Sequence[str], given: ClassColumns) -> str:
    """Guess the task. Whole numbers, such as grades, are classes if a model gives a probability for each."""
    cells = frame[[name for name in names if name in frame]]
    if given or guess_class_columns(cells, frame[truth]) or _are_named_for_grades(cells, frame[truth]):
        return CLASSIFICATION
    return guess_task_of_predictions(frame, truth, names)


def _with_classes(problem: Problem, given: ClassColumns) -> tuple[dict[str, dict[str, str]], list[str]]:
    """Return the class of each given column, and the models for which only the columns' order told that."""
    models, by_place = {}, []
    for model, columns in given.items():
        if not problem.classes:
            raise InputError(
                f"{quoted(model)} has a column for each class, but {quoted(problem.spec.target)} is predicted as an "
                "amount. Set the task to `classification`, and choose a metric for classes."
            )
        if all(columns.values()):
            spelled = other_spellings(problem.classes, list(columns.values()))
            models[model] = {name: spelled.get(label, label) for name, label in columns.items()}
        elif named := class_columns.classes_by_name(problem.classes, list(columns)):
            models[model] = named
        else:
            models[model] = class_columns.classes_by_place(problem.classes, model, list(columns))
            by_place.append(model)
    return models, by_place


def class_models(problem: Problem, frame: pd.DataFrame, given: ClassColumns) -> tuple[Problem, dict[str, Form]]:
    """Return the form of each model that has a column for each class, whether it was given so or plainly has.

    The problem gains any class that the models know and the truth lacks.
    """
    models, by_place = _with_classes(problem, given)
    free = [name for name in problem.features if not any(name in columns for columns in given.values())]
    if taken := [model for model in models if model in free]:
        raise InputError(f"Two models are called {quoted(taken[0])}. Give one another name.")
    for model, columns in class_columns.plain_class_columns(problem.classes, frame[free]).items():
        # Each of two columns says all that the pair does, so those stay the two models that they were given as.
        if max(len(columns), len(problem.classes)) > 2:
            models[f"{model}*" if model in models else model] = columns
    labels = dict.fromkeys(label for columns in models.values() for label in columns.values())
    classes = (*problem.classes, *(label for label in labels if label not in problem.classes))
    forms = {}
    for model, columns in models.items():
        class_columns.require_each_class(problem.classes, model, columns)
        class_columns.require_each_class(classes, model, columns)
        names = tuple(sorted(columns, key=lambda name: classes.index(columns[name])))
        forms[model] = Form(BY_CLASS, class_columns=names, is_by_place=model in by_place)
    return replace(problem, classes=classes), forms
