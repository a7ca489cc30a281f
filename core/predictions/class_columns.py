"""Read one model's probabilities from a column for each class, as `predict_proba` gives them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from ..data.columns.positive import class_in_name
from ..data.problem import Problem
from ..data.table import is_numeric
from ..notices import InputError, counted, in_words, listed, quoted

# For each model, the class of each of its columns. An empty class leaves it to the column's name, or else its place.
ClassColumns = Mapping[str, Mapping[str, str]]

_USUAL_NAME = "probabilities"
HOW_TO_JOIN = (
    "To score them as one, pick them under “A column for each class” on the page, or use "
    "`predictions={'model': [...]}` or `--probabilities`."
)
_HOW_TO_MAP = "as in `predictions={'yes': 'p1', 'no': 'p2'}` or `--probabilities model p1=yes p2=no`"

_LEAST_SLACK, _MOST_SLACK = 0.005, 0.1  # by which a row's sum may miss 1
_FEWEST_BLANK_ZEROS = 5
_CLEARLY, _PROBABLY = 3, 2  # standard errors

_Pattern = tuple[str, str]  # the text before and after the class, in the names of one model's columns


def _patterns(classes: Sequence[str], names: Sequence[str]) -> dict[_Pattern, dict[str, str]]:
    """Group the names that are alike but for a class, such as `p_cat` and `p_dog`. The largest group comes first."""
    case = re.IGNORECASE if len({label.lower() for label in classes}) == len(classes) else re.NOFLAG
    found: dict[_Pattern, dict[str, str]] = defaultdict(dict)
    for label in classes:
        spelling = re.compile("[ _.]".join(map(re.escape, label.split(" "))), case)
        for name in names:
            for match in spelling.finditer(name):
                found[name[: match.start()], name[match.end() :]][name] = label
    groups = [(pattern, named) for pattern, named in found.items() if len(set(named.values())) > 1]
    return dict(sorted(groups, key=lambda group: -len(group[1])))


def _unseen(pattern: _Pattern, names: Sequence[str], named: Mapping[str, str]) -> dict[str, str]:
    """Return the other names of this pattern, each with the class that it names and the truth lacks."""
    between = re.compile(f"{re.escape(pattern[0])}(.+){re.escape(pattern[1])}")
    return {name: match[1] for name in names if name not in named and (match := between.fullmatch(name))}


def in_percent(cells: pd.DataFrame) -> bool:
    """Return whether the rows add up to about 100, and not to about 1."""
    return bool(50 < cells.dropna().sum(axis=1).median() < 150)


def _adds_up(cells: pd.DataFrame) -> np.ndarray:
    """Return which rows are shares that add up to 1 or to 100%, but for the rounding that their digits show."""
    shares = cells.to_numpy(float) / (100 if in_percent(cells) else 1)
    largest = shares.max(axis=1)
    rounding = next((0.5 / 10**digits for digits in (1, 2, 3) if np.allclose(largest, largest.round(digits))), 0)
    slack = np.clip(rounding * shares.shape[1], _LEAST_SLACK, _MOST_SLACK) + 1e-9
    return (abs(shares.sum(axis=1) - 1) <= slack) & (shares >= 0).all(axis=1)


def are_shares(cells: pd.DataFrame) -> bool:
    """Return whether most rows of these numeric columns add up to 1, or to 100%."""
    filled = cells.dropna()
    return len(filled) > 0 and bool(_adds_up(filled).mean() > 0.5)


def _mean_miss(cells: pd.DataFrame) -> float:
    """Return how far the rows' sums lie from 1, on average."""
    return float((cells.dropna().sum(axis=1) / (100 if in_percent(cells) else 1) - 1).abs().mean())


def plain_class_columns(classes: Sequence[str], cells: pd.DataFrame) -> dict[str, dict[str, str]]:
    """Find the columns that plainly are one model's probabilities: they name the classes, and add up to 1."""
    free = [name for name in cells if is_numeric(cells[name])]
    models: dict[str, dict[str, str]] = {}
    for pattern, named in _patterns(classes, free).items():
        options = (named, named | _unseen(pattern, free, named))
        if sound := [each for each in options if set(each) <= set(free) and are_shares(cells[list(each)])]:
            columns = min(sound, key=lambda each: _mean_miss(cells[list(each)]))
            # What the names share is the model's name: `forest` for `forest_cat` and `forest_dog`.
            shared = " ".join(part.strip(" _.:-()[]=") for part in pattern).strip().removesuffix(" of")
            name = shared or _USUAL_NAME
            while name in models or name in cells:
                name += "*"
            models[name] = columns
            free = [each for each in free if each not in columns]
    return models


def classes_by_name(classes: tuple[str, ...], names: Sequence[str]) -> dict[str, str]:
    """Return the class that each of one model's columns names. It is empty if they do not all name one."""
    for pattern, named in _patterns(classes, names).items():
        if len(columns := named | _unseen(pattern, names, named)) == len(names):
            return columns
    found = {name: label for name in names if (label := class_in_name(classes, name))}
    return found if len(found) == len(names) else {}


def classes_by_place(classes: Sequence[str], model: str, names: Sequence[str]) -> dict[str, str]:
    """Return the class of each column, taking them in the order of the classes."""
    if len(names) != len(classes):
        raise InputError(
            f"{quoted(model)} has {counted(len(names), 'column')} of probabilities, and the truth has "
            f"{counted(len(classes), 'class', 'classes')}: {listed(classes)}. Give a column for each or, if the model "
            "knows other classes, name the columns, as in `pd.DataFrame(probabilities, columns=model.classes_)`."
        )
    return dict(zip(names, classes))


def require_each_class(classes: Sequence[str], model: str, columns: Mapping[str, str]) -> None:
    """Refuse a model that has no column for a class, or has two."""
    labels = list(columns.values())
    if lacking := [label for label in classes if label not in labels]:
        raise InputError(
            f"{quoted(model)} has no column for {listed(lacking)}: its columns are for {listed(labels)}. Add one, of "
            f"zeros if the model never predicts that class, or say which class each column is for, {_HOW_TO_MAP}."
        )
    if twice := [name for name, label in columns.items() if labels.count(label) > 1]:
        raise InputError(f"{listed(twice)} are for the same class. Give {quoted(model)} one column for each class.")


def filled_rows(problem: Problem, frame: pd.DataFrame, model: str, names: Sequence[str]) -> pd.DataFrame:
    """Return the rows that have all of a model's probabilities, indexed by their positions among the problem's."""
    if text := [name for name in names if not is_numeric(frame[name]) and frame[name].notna().any()]:
        raise InputError(f"{quoted(text[0])} holds no numbers, so it is no probability. Choose another column.")
    cells = frame[list(names)].iloc[problem.rows].reset_index(drop=True).astype(float)
    partial = cells[cells.isna().any(axis=1) & cells.notna().any(axis=1)]
    # To leave such rows out would be to score the model only where it is unsure.
    if len(partial) >= _FEWEST_BLANK_ZEROS and _adds_up(partial.fillna(0)).all():
        raise InputError(
            f"In {len(partial):,} rows, {quoted(model)} has a gap while its other probabilities add up to 1. "
            "If a gap means 0, fill it in."
        )
    return cells.dropna()


def require_shares(problem: Problem, model: str, cells: pd.DataFrame) -> None:
    """Refuse rows that are not probabilities of classes of which exactly one is true."""
    if (wrong := cells[~_adds_up(cells)]).empty:
        return
    first = wrong.iloc[0]
    fault = f"holds {first.min():g}" if first.min() < 0 else f"adds up to {first.sum():.4g}"
    raise InputError(
        f"The probabilities of {quoted(model)} must be 0 or more and add up to 1 (or 100%), and in "
        f"{len(wrong):,} of {len(cells):,} rows they do not: row {problem.rows[wrong.index[0]] + 1:,} {fault}. Check "
        "that every class has its column, and that these are probabilities, not margins or several models' scores."
    )


def why_misordered(problem: Problem, model: str, cells: pd.DataFrame) -> str:
    """Say which columns evidently belong to other classes. It is empty if none do.

    `cells` has a column for each class, in their order. A weak model is not enough: another order must be clearly
    better, and a column that it moves must be lower in its own class's rows than in the others.
    """
    shares = cells.to_numpy()
    y = problem.y[cells.index]
    is_of = y[:, None] == np.arange(len(problem.classes))
    _, best = linear_sum_assignment(is_of.T @ shares, maximize=True)  # the column that suits each class
    moved = [label for label, column in enumerate(best) if label != column and is_of[:, label].any()]
    rows = np.arange(len(y))
    gain = shares[rows, best[y]] - shares[rows, y]
    if not moved or gain.mean() * len(y) ** 0.5 <= _CLEARLY * gain.std():
        return ""
    ranks = cells.rank().to_numpy()
    varied = [label for label in moved if np.ptp(ranks[:, label]) and not is_of[:, label].all()]
    if all(np.corrcoef(ranks[:, label], is_of[:, label])[0, 1] * len(y) ** 0.5 > -_PROBABLY for label in varied):
        return ""
    swaps = (f"{quoted(problem.classes[best[label]])} fits {quoted(problem.classes[label])}" for label in moved[:4])
    return f"The columns of {quoted(model)} seem to be in the wrong order: {in_words(f'that for {x}' for x in swaps)}."
