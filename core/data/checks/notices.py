"""Say what a user should know about the rows and columns in use. What may flatter a score is a doubt instead."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...notices import Notice, Remedy, counted, listed, quoted
from ..columns.arrays import group_labels
from ..columns.roles import could_be_either_task, unfit_columns
from ..problem import Problem
from ..spec import CLASSIFICATION, REGRESSION
from .subjects import has_shared_prefixes

USUAL_FOLDS = 10
_UNFIT = {
    "empty": "has no values",
    "constant": "has the same value in every row",
    "date": "holds dates, and later dates are ones a model has never seen",
    "weight": "looks like a weight of rows, which is no fact about the row. It counts only if it is the weight column",
    "row-number": "only numbers the rows",
    "id-like": "looks like an identifier, which a model could only memorise",
    "free-text": "is free text that hardly repeats",
}


@dataclass(frozen=True)
class _Case:
    frame: pd.DataFrame  # every row, as read
    used: pd.DataFrame  # the problem's rows
    problem: Problem
    unfit: dict[str, str]  # the reason for each column that makes a poor feature


def _identifiers_as_features(case: _Case) -> Iterator[Notice]:
    features = case.problem.features
    for name, reason in case.unfit.items():
        if name in features and reason in ("id-like", "row-number") and len(features) > 1:
            message = f"{quoted(name)} is a feature, but {_UNFIT[reason]}."
            remedy = Remedy("Leave it out", spec={"features": tuple(other for other in features if other != name)})
            yield Notice("identifier-as-feature", message, name, remedy)


def _left_out_columns(case: _Case) -> Iterator[Notice]:
    """Yield one notice for all the columns that are left out. Its code is their reason, if they share one."""
    features = set(case.problem.features)
    by_reason = defaultdict(list)
    for name, reason in case.unfit.items():
        if name not in features:
            by_reason[reason].append(name)
    if not by_reason:
        return
    names = [name for batch in by_reason.values() for name in batch]
    parts = [f"{'each of ' if batch[1:] else ''}{listed(batch)} {_UNFIT[why]}" for why, batch in by_reason.items()]
    code = next(iter(by_reason)) if len(by_reason) == 1 else "left-out"
    remedy = None if names[1:] else Remedy("Use it anyway", spec={"features": (*case.problem.features, *names)})
    yield Notice(code, f"Left out of the features: {'; '.join(parts)}.", names[0], remedy)


def _dropped_rows(case: _Case) -> Iterator[Notice]:
    spec = case.problem.spec
    total = len(case.frame)
    is_kept = np.ones(total, dtype=bool)
    for code, name in (("missing-target", spec.target), ("missing-time", spec.time), ("missing-group", spec.group)):
        if name is None or len(case.problem) == total:
            continue
        is_blank = case.frame[name].replace([np.inf, -np.inf], np.nan).isna().to_numpy()
        count = int((is_blank & is_kept).sum())
        is_kept &= ~is_blank
        if count:
            verb = "has" if count == 1 else "have"
            message = f"{count:,} of {total:,} rows {verb} no value for {quoted(name)} and had to be dropped."
            yield Notice(code, message, name, serious=count > total / 5)


def _weights(case: _Case) -> Iterator[Notice]:
    problem = case.problem
    if name := problem.spec.weight:
        noun = "rows" if problem.groups is None else "groups"
        message = (
            f"The rows count by their weight in {quoted(name)}. These {problem.unit_count:,} {noun} then tell as much "
            f"as {problem.effective_units:,.0f} equal ones, and the intervals allow for that."
        )
        yield Notice("row-weights", message, name)


def _infinite_values(case: _Case) -> Iterator[Notice]:
    spec = case.problem.spec
    gappy = np.array(case.problem.numeric_names, dtype=object)[np.isnan(case.problem.numeric).any(axis=0)]
    numbers = case.frame[list(dict.fromkeys([spec.target, *gappy]))].select_dtypes("floating")
    counts = np.isinf(numbers.to_numpy(dtype=float, na_value=np.nan)).sum(axis=0)
    if names := list(numbers.columns[counts > 0]):
        message = f"{counted(int(counts.sum()), 'infinite value')} in {listed(names)} counted as missing."
        yield Notice("infinite", message, names[0])


def _class_sizes(case: _Case) -> Iterator[Notice]:
    classes = case.problem.classes
    target = case.problem.spec.target
    if not classes:
        return
    sizes = np.bincount(case.problem.y, minlength=len(classes))
    baseline = sizes.max() / sizes.sum()
    if sizes.max() >= 2.5 * sizes.min() and baseline >= 1.4 / len(classes):
        message = (
            f"The classes are imbalanced: always answering {quoted(classes[sizes.argmax()])} is right "
            f"{baseline:.{1 if baseline < 0.999 else 4}%} of the time. "
            "Judge accuracy against that baseline, or use balanced accuracy."
        )
        yield Notice("imbalance", message, target)
    if small := [index for index in np.argsort(sizes, kind="stable") if sizes[index] < USUAL_FOLDS]:
        shown = ", ".join(f"{quoted(classes[index])} ({counted(sizes[index], 'row')})" for index in small[:4])
        more = f" and {len(small) - 4} more" if len(small) > 4 else ""
        single = " A class of one row is never in training when it is tested." if sizes.min() == 1 else ""
        message = f"Too few rows to appear in each of {USUAL_FOLDS} folds: {shown}{more}. Their scores are rough."
        yield Notice("small-class", message + single, target)


def _lone_classes(case: _Case) -> Iterator[Notice]:
    if trouble := lone_classes(case.problem):
        yield Notice("lone-class", trouble, case.problem.spec.target, serious=True)


def _assumed_positive(case: _Case) -> Iterator[Notice]:
    problem = case.problem
    if not problem.assumes_positive:
        return
    spec = problem.spec
    other = next(label for label in problem.classes if label != spec.positive)
    rows = int((problem.y == problem.positive).sum())
    why = f"being the rarer ({rows:,} of {len(problem):,} rows)" if 2 * rows < len(problem) else "for want of a choice"
    message = (
        f"{quoted(spec.positive)} is taken as the positive class, {why}. Recall, precision and F1 are about it. "
        f"If {quoted(other)} is the class of interest, make it the positive one."
    )
    yield Notice("positive-assumed", message, spec.target, Remedy("Take the other class", spec={"positive": other}))


def _whole_number_target(case: _Case) -> Iterator[Notice]:
    name = case.problem.spec.target
    target = case.used[name]
    if could_be_either_task(target) and target.nunique() < len(target):
        taken, other, task = (
            ("classes", "amounts", REGRESSION) if case.problem.classes else ("amounts", "classes", CLASSIFICATION)
        )
        message = (
            f"{quoted(name)} holds {target.nunique()} whole numbers from {target.min():g} to {target.max():g}, "
            f"which could be classes or amounts. They are treated as {taken} ({case.problem.task})."
        )
        yield Notice("task-unsure", message, name, Remedy(f"Treat as {other}", spec={"task": task}))


def _idle_group(case: _Case) -> Iterator[Notice]:
    spec = case.problem.spec
    if spec.group and group_labels(case.used[spec.group], spec.group_by_prefix).is_unique:
        message = f"No value of the group column {quoted(spec.group)} repeats, so it keeps no rows together."
        remedy = Remedy("Use no group", spec={"group": None, "group_by_prefix": False})
        if has_shared_prefixes(case.used[spec.group]):
            message += " Without their closing number, the values do repeat."
            remedy = Remedy("Group without the closing number", spec={"group_by_prefix": True})
        yield Notice("group-never-repeats", message, spec.group, remedy)


_CHECKS = (
    _idle_group, _assumed_positive, _lone_classes, _class_sizes, _dropped_rows, _whole_number_target,
    _infinite_values, _identifiers_as_features, _left_out_columns, _weights,
)  # fmt: skip


def _case(frame: pd.DataFrame, problem: Problem) -> _Case:
    spec = problem.spec
    unfit = unfit_columns(frame, skipped=spec.role_columns)
    return _Case(frame, frame if len(frame) == len(problem) else frame.iloc[problem.rows], problem, unfit)


def lone_classes(problem: Problem) -> str:
    """Say what is wrong if single rows turn two classes into more. Otherwise return an empty text."""
    sizes = np.bincount(problem.y, minlength=len(problem.classes)) if problem.classes else np.zeros(0)
    lone = [label for label, size in zip(problem.classes, sizes) if size == 1]
    if not lone or len(lone) != len(sizes) - 2 or len(lone) > len(problem) / 50:
        return ""
    return (
        f"{quoted(problem.spec.target)} has two classes, and {listed(lone)} in one row{' each' if lone[1:] else ''}. "
        "In a mean over the classes, such a row weighs as much as a whole class. Correct it or read it as missing; "
        "if it is real, name the positive class."
    )


def check(frame: pd.DataFrame, problem: Problem) -> list[Notice]:
    """Return the notices about a problem and the frame it was built from, the serious ones first."""
    case = _case(frame, problem)
    return sorted((notice for find in _CHECKS for notice in find(case)), key=lambda notice: not notice.serious)


def check_scored(frame: pd.DataFrame, problem: Problem) -> list[Notice]:
    """Return the notices for rows that are scored but never split."""
    case = _case(frame, problem)
    return [*_assumed_positive(case), *_lone_classes(case), *_idle_group(case), *_weights(case)]
