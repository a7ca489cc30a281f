"""In a table of predictions, find the truth and the columns that predict it. Where that is unclear, find nothing."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from ..data.columns.roles import is_whole, names_a_subject, unfit_columns
from ..data.columns.words import words_in
from ..data.table import as_labels, is_numeric
from .class_columns import plain_class_columns
from .risk_bands import bands_in_order

_TRUTH_NAME = re.compile(r"\b(true|truth|actual|observed|obs|gold|y test)\b")
_OUTCOME_NAME = re.compile(
    r"\b(outcome|target|died|dead|death|mortality|survived|event|readmitted|relapsed?|churn(ed)?|defaulted|fraud"
    r"|diagnosis|disease|ill|sick|passed|failed|result)\b|^(y|label|real|response|default)$"
)
_PREDICTION_NAME = re.compile(
    r"\b(y?pred(ict\w*|s)?|y?prob(a|as|s|abilit\w+)?|p|\w*scores?|\w*risks?|forecasts?|models?|y?hat|guess|fitted"
    r"|estimated?|logit|logistic|lasso|xgb\w*|lgbm|lightgbm|catboost|rf|svm|knn|mlp)\b"
)
_MOST_GUESSED = 6
_FEW_COLUMNS = 8
_MOST_COLUMNS = 60  # that are looked at, of those that are not named like predictions
_MOST_ROWS = 5_000
_MOST_CLASSES = 100
_CLEARLY = 3  # standard errors


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(" ".join(words_in(name))))


def _is_named_like_a_prediction(name: str) -> bool:
    return _is_named(_PREDICTION_NAME, name) and not _is_named(_TRUTH_NAME, name)


def _holds_chances(column: pd.Series) -> bool:
    return is_numeric(column) and not is_whole(column) and bool(column.dropna().between(0, 1).all())


def _agreement(truth: pd.Series, labels: pd.Series) -> float:
    """Return Cohen's kappa, or NaN if these are not the truth's labels."""
    truth, labels = as_labels(truth).str.casefold(), as_labels(labels).str.casefold()
    by_chance = (truth.value_counts(normalize=True) * labels.value_counts(normalize=True)).sum()
    if labels.isin(truth).mean() <= 0.5 or by_chance == 1:
        return np.nan
    return float(((truth == labels).mean() - by_chance) / (1 - by_chance))


def _closeness(truth: pd.Series, column: pd.Series) -> float:
    """Return how well a column follows a truth, up to 1. It is NaN if its cells cannot be predictions of it."""
    both = truth.notna() & column.notna()
    truth, column = truth[both], column[both]
    if truth.nunique() < 2:
        return np.nan
    if not is_numeric(column):
        bands = bands_in_order(column.unique().tolist()) if truth.nunique() == 2 else ()
        if not bands or column.isin(truth).any():
            return _agreement(truth, column)
        column = column.map(bands.index)
    if truth.nunique() == 2:
        truth = truth == truth.iloc[0]
    elif not is_numeric(truth) or (_holds_chances(column) and not _holds_chances(truth)):
        return np.nan
    return abs(np.corrcoef(truth.rank(), column.rank())[0, 1]) if column.nunique() > 1 else 0.0


def _is_close(truth: pd.Series, column: pd.Series) -> bool:
    """Return whether a column with no telling name is so like the truth that it must be a prediction."""
    if is_numeric(truth) and is_numeric(column) and truth.nunique() > 2:
        return bool(((truth - column) ** 2).mean() < truth.var())
    both = truth.notna() & column.notna()
    return bool(both.any()) and _agreement(truth[both], column[both]) > 0.4


def _usable(frame: pd.DataFrame) -> pd.DataFrame:
    """Return enough rows to go by, of the columns that could be the truth or a prediction."""
    unfit = unfit_columns(frame)
    names = [name for name in frame if name not in unfit and not names_a_subject(name)]
    telling = (_PREDICTION_NAME, _TRUTH_NAME, _OUTCOME_NAME)
    first = set(names[:_MOST_COLUMNS])
    kept = [name for name in names if name in first or any(_is_named(pattern, name) for pattern in telling)]
    return frame[kept[: 2 * _MOST_COLUMNS]].iloc[:: len(frame) // _MOST_ROWS + 1]


def _predictions(frame: pd.DataFrame, truth: pd.Series) -> list[str]:
    others = [name for name in frame if name != truth.name and not _is_named(_TRUTH_NAME, name)]

    def could_predict(name: str) -> bool:
        return bool(np.isfinite(_closeness(truth, frame[name])))

    telling = filter(_is_named_like_a_prediction, others)
    named = list(islice(filter(could_predict, telling), _MOST_GUESSED))
    # In a wide table, columns from 0 to 1 are more likely scaled features.
    if named or len(others) > _FEW_COLUMNS:
        return named
    possible = list(filter(could_predict, others))
    chances = [name for name in possible if truth.nunique() == 2 and _holds_chances(frame[name])]
    return chances or [name for name in possible if _is_close(truth, frame[name])]


def guess_predictions(frame: pd.DataFrame, truth: str) -> tuple[str, ...]:
    """Return the columns that are named like predictions or, with none, those whose values show them to be.

    Beside a probability for each class, a column of labels is left out: it most likely repeats them.
    """
    usable = _usable(frame)
    singles = _predictions(usable, frame[truth].loc[usable.index])[:_MOST_GUESSED]
    by_class = [name for columns in guess_class_columns(frame, frame[truth]).values() for name in columns]
    if by_class:
        singles = [name for name in singles if name not in by_class and _holds_chances(frame[name])]
    return (*by_class, *singles)


def guess_class_columns(frame: pd.DataFrame, truth: pd.Series) -> dict[str, dict[str, str]]:
    """Return the models that plainly have a column for each of the truth's classes, with the class of each column."""
    classes = truth.dropna().drop_duplicates()
    if len(classes) > _MOST_CLASSES:
        return {}
    others = frame.drop(columns=truth.name, errors="ignore").iloc[:: len(frame) // _MOST_ROWS + 1]
    models = plain_class_columns(as_labels(classes).tolist(), others)
    # Columns of only 0 and 1 are more likely the truth itself, one-hot encoded.
    return {
        model: columns
        for model, columns in models.items()
        if not others[list(columns)].dropna().isin([0, 1]).all(axis=None)
    }


def _clear_favourite(frame: pd.DataFrame, candidates: list[str]) -> str | None:
    """Return the candidate that its predictions follow far better than those of any other follow theirs."""
    closeness = {}
    for name in candidates:
        if predictions := _predictions(frame, frame[name])[:_MOST_GUESSED]:
            closeness[name] = max(_closeness(frame[name], frame[each]) for each in predictions)
    if not closeness:
        return None
    best, *others = sorted(closeness, key=closeness.__getitem__, reverse=True)
    is_clear = closeness[best] * len(frame) ** 0.5 > _CLEARLY
    is_alone = not others or (is_clear and closeness[best] > 2 * closeness[others[0]])
    return best if is_alone else None


def guess_truth(frame: pd.DataFrame) -> str | None:
    """Return the column that the names, or else the values, show to be the truth. It is None if they leave a doubt."""
    frame = _usable(frame)
    predictions = [name for name in frame if _is_named_like_a_prediction(name)]
    candidates = [name for name in frame if name not in predictions]
    mentioned = [set(words_in(name)) for name in predictions]
    for named in (
        [name for name in candidates if _is_named(_TRUTH_NAME, name)],
        [name for name in candidates if _is_named(_OUTCOME_NAME, name) and not _holds_chances(frame[name])],
        [name for name in candidates if not _holds_chances(frame[name]) and guess_class_columns(frame, frame[name])],
        # `p_late` tells that the truth is `late`. `risk_with_sex` beside `risk` tells nothing.
        [name for name in candidates if mentioned and all(set(words_in(name)) <= words for words in mentioned)],
    ):
        if named:
            return named[0] if len(named) == 1 else _clear_favourite(frame, named)
    return _clear_favourite(frame, candidates)
