"""Find the columns that name repeated subjects: by what they are called, or by how alike their rows are."""

import re
from collections.abc import Container

import numpy as np
import pandas as pd

from ...notices import quoted
from ..columns.arrays import FEWEST_ROWS, GROUP_SUFFIX, group_labels
from ..columns.roles import is_whole, names_a_subject
from ..doubt import GROUP, Doubt
from ..problem import FEWEST_GROUPS, Problem
from ..table import as_labels, is_date, is_numeric, kind_of

_SUBJECT = re.compile("subject|patient|participant|respondent|student|user|customer|client|speaker|animal", re.I)
_MOST_DOUBTS = 3
_MOST_ROWS = 20_000
_MOST_COLUMNS = 100
_FEWEST_SUBJECTS = 10
_LARGEST = 0.2  # share of the rows that one subject may have
_ALIKE = 0.3  # of the squared distance to the rows of the next value
_STANDARD_ERRORS = 3.5  # by which chance must be beaten: many columns are tried


def has_shared_prefixes(column: pd.Series) -> bool:
    """Return whether labels such as `S01_1` and `S01_2` repeat once their closing number is taken off."""
    if kind_of(column) == "numeric" or not as_labels(column.head(200)).str.contains(GROUP_SUFFIX).all():
        return False
    return FEWEST_ROWS <= group_labels(column, True).nunique() <= column.nunique() / 2


def _distances(values: np.ndarray, order: np.ndarray, are_labels: bool) -> np.ndarray:
    """Return each column's distance from each row to the next in this order."""
    steps = np.diff(values[order], axis=0)
    return (steps != 0).astype(float) if are_labels else np.nan_to_num(steps) ** 2


def _features_jump(problem: Problem, name: str, order: np.ndarray, share_value: np.ndarray) -> bool:
    """Return whether most other features are far closer within a value of this column than between its values."""
    numbers = problem.numeric[:, [other != name for other in problem.numeric_names]][:, :_MOST_COLUMNS]
    labels = problem.codes[:, [other != name for other in problem.levels]][:, :_MOST_COLUMNS]
    steps = np.hstack([_distances(numbers, order, are_labels=False), _distances(labels, order, are_labels=True)])
    jumps = steps[share_value].mean(axis=0) < _ALIKE * steps[~share_value].mean(axis=0)
    return bool(jumps.sum() > max(jumps.size / 2, 1))  # one feature alone may just go with the column


def _holds_subjects(column: pd.Series, problem: Problem) -> bool:
    """Return whether the rows of one value are alike in outcome, and can be told from other rows by their features.

    The rows of one shop share their outcome too, but nothing else. Such a column is a good feature, and no doubt.
    """
    codes, values = pd.factorize(column, sort=True)
    order = np.flatnonzero(codes >= 0)
    order = order[np.argsort(codes[order], kind="stable")]  # the rows come shuffled, and stay so within a value
    share_value = np.diff(codes[order]) == 0
    sizes = np.bincount(codes[order])
    # A measurement ties now and then, but most of a subject's rows have another.
    if share_value.sum() < _FEWEST_SUBJECTS or len(values) < FEWEST_ROWS or np.mean(sizes[codes[order]] > 1) < 0.5:
        return False
    anywhere = _distances(problem.y, np.arange(len(problem)), bool(problem.classes))
    outcomes = _distances(problem.y, order, bool(problem.classes))
    within = outcomes[share_value].mean()
    if within >= anywhere.mean() - _STANDARD_ERRORS * anywhere.std() / np.sqrt(share_value.sum()):
        return False
    # A few large groups are usually categories, unless each has just one outcome without standing for it.
    are_many = len(values) >= _FEWEST_SUBJECTS and sizes.max() <= _LARGEST * len(order)
    if not (are_many or (within == 0 and len(values) > len(problem.classes))):
        return False
    # The rows of one age are alike too, but hardly more so than those of the next age. From one subject's number to
    # the next, the outcome jumps, or else the other features do.
    next_value = outcomes[~share_value].mean()
    may_describe_a_label = any(len(levels) >= len(values) for levels in problem.levels.values())
    is_a_code = are_many and is_whole(column) and not may_describe_a_label
    if is_a_code and within < _ALIKE * next_value and next_value > anywhere.mean() / 2:
        return True
    return _features_jump(problem, str(column.name), order, share_value)


def _unnamed_subjects(used: pd.DataFrame, problem: Problem, names: list[str]) -> list[str]:
    """Return those of these columns whose values mark subjects.

    A date of birth or a weight at the first visit marks a subject as well as a number does.
    """
    rows = np.random.default_rng(0).permutation(len(problem))[:_MOST_ROWS]
    some = problem.subset(rows)
    return [name for name in names[:_MOST_COLUMNS] if _holds_subjects(used[name].iloc[rows], some)]


def _doubt_about(column: pd.Series, fewest: int) -> Doubt | None:
    """Return a doubt about a column's subjects, or None unless it has `fewest` values and enough of them repeat."""
    name = quoted(column.name)
    by_prefix = has_shared_prefixes(column)
    sizes = (group_labels(column, True) if by_prefix else column).value_counts()
    repeated = sizes[sizes > 1].sum()
    if len(sizes) < fewest or repeated < 0.05 * len(column) or sizes.sum() < len(column) / 2:
        return None
    what = f"{name}, less its closing number," if by_prefix else name
    finding = f"Each {what} has about {sizes.median():,.0f} rows."
    if sizes.median() < 2:
        finding = f"{repeated:,} rows share their {what} with another."
    noun, scope = "groups", f"on new {name} groups"
    if subject := _SUBJECT.search(str(column.name)):
        noun = f"{subject[0].lower()}s"
        scope = f"on new {noun}"
    return Doubt(
        GROUP,
        (str(column.name),),
        finding=finding,
        question=f"Will you only predict for these same {noun}?",
        caution=f"keeping the rows of each {name} together",
        scope=scope,
        by_prefix=by_prefix,
    )


def has_real_group(problem: Problem) -> bool:
    """Return whether a group column is named, and keeps any rows together."""
    return bool(problem.spec.group) and problem.unit_count < len(problem)


def _crosses_the_groups(column: pd.Series, problem: Problem) -> bool:
    return bool(pd.Series(problem.units).groupby(column.to_numpy()).nunique().max() > 1)


def subject_doubts(used: pd.DataFrame, problem: Problem, identifiers: Container[str]) -> list[Doubt]:
    """Return a doubt for each column that may name subjects. Named subjects come first, and then small groups."""
    spec = problem.spec
    columns = [name for name in used if name not in (spec.target, spec.time, spec.weight)]
    named = [name for name in columns if name in identifiers or name == spec.group or names_a_subject(name)]
    subjects = [name for name in named if _SUBJECT.search(name)]
    if has_real_group(problem):  # the user's choice stands, unless it divides what is plainly a subject
        is_chosen = spec.group in subjects
        fewest = {name: FEWEST_ROWS for name in subjects if not is_chosen and _crosses_the_groups(used[name], problem)}
    else:
        unnamed = _unnamed_subjects(used, problem, [name for name in columns if name not in named])
        # A `type_id` of five values is a category, but five patients are still patients.
        fewest = dict.fromkeys(named[:_MOST_COLUMNS], FEWEST_GROUPS) | dict.fromkeys(subjects + unnamed, FEWEST_ROWS)
    doubts = filter(None, (_doubt_about(used[name], count) for name, count in fewest.items()))

    def turn(doubt: Doubt) -> tuple[bool, bool, int]:
        column = used[doubt.column]
        is_measure = is_date(column) or (is_numeric(column) and not is_whole(column))
        return doubt.column not in subjects, is_measure, -column.nunique()

    return sorted(doubts, key=turn)[:_MOST_DOUBTS]
