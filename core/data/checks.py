"""What in the data could make a score lie, and what Foldwise left out of it."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..notices import Notice, Remedy, counted, listed, quoted
from .arrays import FEWEST_ROWS, GROUP_SUFFIX, as_numbers, group_labels
from .leaks import combined_leak, leak_sample, single_leaks, threshold_leak
from .problem import Problem
from .roles import could_be_either_task, counts_rows, is_day_count, names_a_subject, unfit_columns
from .spec import CLASSIFICATION, REGRESSION
from .subjects import subject_column
from .table import as_label, as_labels, kind_of

USUAL_FOLDS = 10
_MOST_OF_A_KIND = 5  # more notices than this about one thing become one
_UNFIT = {
    "empty": "has no values",
    "constant": "has the same value in every row",
    "date": "holds dates, and later dates are ones a model has never seen",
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

    def without(self, names: list[str]) -> Remedy | None:
        """The remedy that leaves these features out, if any would remain."""
        dropped = set(names)
        rest = tuple(name for name in self.problem.features if name not in dropped)
        if not rest:
            return None
        label = "Leave it out" if len(names) == 1 else "Leave them out"
        return Remedy(label, spec={"features": rest})


def _batches(names: list[str]) -> list[list[str]]:
    """A few columns get a notice each, and many share one."""
    if len(names) > _MOST_OF_A_KIND:
        return [names]
    return [[name] for name in names]


def _left_out_columns(case: _Case) -> Iterator[Notice]:
    features = set(case.problem.features)
    by_reason = defaultdict(list)
    for name, reason in case.unfit.items():
        if name not in features:
            by_reason[reason].append(name)
        elif reason in ("id-like", "row-number") and len(features) > 1:
            message = (
                f"{quoted(name)} is a feature, but {_UNFIT[reason]}. If it follows the target, scores will flatter."
            )
            yield Notice("identifier-as-feature", message, name, case.without([name]))
    for reason, names in by_reason.items():
        for batch in _batches(names):
            subject, label = ("was left out: it", "Use it") if len(batch) == 1 else ("were left out: each", "Use them")
            remedy = Remedy(f"{label} anyway", spec={"features": (*case.problem.features, *batch)})
            yield Notice(reason, f"{listed(batch)} {subject} {_UNFIT[reason]}.", batch[0], remedy)


def _dropped_rows(case: _Case) -> Iterator[Notice]:
    spec = case.problem.spec
    total = len(case.frame)
    no_target = int(case.frame[spec.target].replace([np.inf, -np.inf], np.nan).isna().sum())
    no_time = total - len(case.problem) - no_target
    for code, name, count in (("missing-target", spec.target, no_target), ("missing-time", spec.time, no_time)):
        if count:
            verb = "has" if count == 1 else "have"
            message = f"{count:,} of {total:,} rows {verb} no value for {quoted(name)} and had to be dropped."
            yield Notice(code, message, name, serious=count > total / 5)


def _infinite_values(case: _Case) -> Iterator[Notice]:
    spec = case.problem.spec
    gappy = np.array(case.problem.numeric_names, dtype=object)[np.isnan(case.problem.numeric).any(axis=0)]
    numbers = case.frame[list(dict.fromkeys([spec.target, *gappy]))].select_dtypes("floating")
    counts = np.isinf(numbers.to_numpy(dtype=float, na_value=np.nan)).sum(axis=0)
    if names := list(numbers.columns[counts > 0]):
        message = f"{counted(int(counts.sum()), 'infinite value')} in {listed(names)} counted as missing."
        yield Notice("infinite", message, names[0])


def _leaks(case: _Case) -> Iterator[Notice]:
    sample = leak_sample(case.problem)
    target = case.problem.spec.target
    advice = "If that is not known at the time of predicting, every score is too good."
    alone = single_leaks(sample)
    for batch in _batches(alone):
        subject = f"{quoted(batch[0])} alone" if len(batch) == 1 else f"Each of {listed(batch)}"
        message = f"{subject} gives {quoted(target)} away almost exactly. {advice}"
        yield Notice("leak", message, batch[0], case.without(batch), serious=True)
    column = case.frame[target].iloc[sample.rows]
    amounts = as_numbers(column) if kind_of(column) == "numeric" else sample.y.astype(float)
    if together := combined_leak(sample, amounts, alone) or threshold_leak(sample, alone):
        message = f"A weighted sum of {listed(together)} gives {quoted(target)} away almost exactly. {advice}"
        yield Notice("leak", message, together[0], case.without(together), serious=True)


def _duplicates(case: _Case) -> Iterator[Notice]:
    """Whole rows count: two patients may well agree in the few columns that a model uses."""
    spec = case.problem.spec
    if spec.keep_copies_together or spec.time:
        return
    numbering = {name for name, why in case.unfit.items() if why == "row-number" or counts_rows(case.frame[name])}
    names = [name for name in case.used if name not in numbering and name != spec.group]
    # A few columns rule out most rows, which spares comparing all of a wide table.
    alike = np.arange(len(case.used))
    for count in (2, 8):
        alike = alike[case.used[names[:count]].iloc[alike].duplicated(keep=False).to_numpy()]
    if not len(alike):
        return
    rows = case.used[names].iloc[alike]
    hashes = pd.DataFrame({"row": pd.util.hash_pandas_object(rows, index=False), "unit": case.problem.units[alike]})
    if copies := int(hashes.drop_duplicates().duplicated("row").sum()):
        share = copies / len(case.used)
        message = (
            f"{counted(copies, 'row is a duplicate', 'rows are duplicates')} of an earlier row ({share:.1%}). "
            "A copy on each side of a split lets a model score by memory."
        )
        distinct = len(case.used) - copies
        remedy = Remedy("Keep copies together", spec={"keep_copies_together": True})
        yield Notice("duplicates", message, None, remedy if distinct >= FEWEST_ROWS else None, serious=share >= 0.05)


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
        yield Notice("imbalance", message, target, serious=bool(baseline >= 0.9))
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


def _has_shared_prefixes(column: pd.Series) -> bool:
    if kind_of(column) == "numeric" or not as_labels(column.head(200)).str.contains(GROUP_SUFFIX).all():
        return False
    return FEWEST_ROWS <= group_labels(column, True).nunique() <= column.nunique() / 2


def _group_notice(case: _Case, name: str, evidence: str, harm: str) -> Notice | None:
    by_prefix = _has_shared_prefixes(case.used[name])
    labels = group_labels(case.used[name], True) if by_prefix else case.used[name]
    sizes = labels.value_counts()
    share = sizes[sizes > 1].sum() / len(labels)
    if len(sizes) < FEWEST_ROWS or share < 0.05 or sizes.sum() < len(labels) / 2:
        return None
    what = f"{quoted(name)} without its closing number" if by_prefix else quoted(name)
    message = (
        f"{what} repeats: {sizes.sum():,} rows share {len(sizes):,} values, "
        f"such as {quoted(as_label(sizes.index[0]))}{evidence}. If these are groups, such as patients, {harm}"
    )
    features = tuple(feature for feature in case.problem.features if feature != name)
    changes = {"group": name, "group_by_prefix": by_prefix}
    if len(features) < len(case.problem.features):
        changes["features"] = features
    remedy = Remedy("Keep each group together", spec=changes) if features and labels.notna().all() else None
    return Notice("possible-group", message, name, remedy, serious=bool(share > 0.5))


def _possible_groups(
    case: _Case, harm: str = "one on both sides of a split makes scores too good.", skipped: Container[str] = ()
) -> Iterator[Notice]:
    spec = case.problem.spec
    if spec.group:
        return
    columns = [name for name in case.used if name not in (spec.target, spec.time) and name not in skipped]
    named = [name for name in columns if case.unfit.get(name) == "id-like" or names_a_subject(name)]
    notices = [notice for name in named[:_MOST_OF_A_KIND] if (notice := _group_notice(case, name, "", harm))]
    yield from notices
    if not any(notice.serious for notice in notices):
        name = subject_column(case.used, case.problem, (name for name in columns if name not in named))
        if name and (notice := _group_notice(case, name, ", and nearly always their outcome", harm)):
            yield notice


def _idle_group(case: _Case) -> Iterator[Notice]:
    spec = case.problem.spec
    if spec.group and group_labels(case.used[spec.group], spec.group_by_prefix).is_unique:
        message = f"No value of the group column {quoted(spec.group)} repeats, so it keeps no rows together."
        remedy = Remedy("Use no group", spec={"group": None, "group_by_prefix": False})
        if _has_shared_prefixes(case.used[spec.group]):
            message += " Without their closing number, the values do repeat."
            remedy = Remedy("Group without the closing number", spec={"group_by_prefix": True})
        yield Notice("group-never-repeats", message, spec.group, remedy, serious=True)


def _possible_time(case: _Case) -> Iterator[Notice]:
    dates = [name for name, reason in case.unfit.items() if reason == "date"]
    dates += [name for name in case.problem.numeric_names if is_day_count(case.used, name)]
    if case.problem.spec.time:
        return
    for name in [name for name in dates if case.used[name].nunique() >= FEWEST_ROWS][:2]:
        moments = case.used[name].dropna()
        in_order = moments.is_monotonic_increasing or moments.is_monotonic_decreasing
        message = (
            f"{quoted(name)} holds dates{', and the rows are in their order' if in_order else ''}. If the model is to "
            "predict the future, shuffled splits flatter it: they train on rows later than those they test."
        )
        remedy = Remedy("Test on later rows", spec={"time": name})
        yield Notice("possible-time", message, name, remedy, serious=in_order)


_CHECKS = (
    _leaks, _possible_groups, _idle_group, _possible_time, _duplicates, _assumed_positive, _lone_classes,
    _class_sizes, _dropped_rows, _whole_number_target, _infinite_values, _left_out_columns,
)  # fmt: skip


def _case(frame: pd.DataFrame, problem: Problem) -> _Case:
    spec = problem.spec
    unfit = unfit_columns(frame, skipped=(spec.target, spec.group, spec.time))
    return _Case(frame, frame if len(frame) == len(problem) else frame.iloc[problem.rows], problem, unfit)


def lone_classes(problem: Problem) -> str:
    """What is wrong, if single rows turn two classes into more. Empty otherwise."""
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
    """Notices about a problem and the frame it was built from, the serious ones first."""
    case = _case(frame, problem)
    return sorted((notice for find in _CHECKS for notice in find(case)), key=lambda notice: not notice.serious)


def check_scored(frame: pd.DataFrame, problem: Problem) -> list[Notice]:
    """For rows that are scored but never split."""
    case = _case(frame, problem)
    harm = "name that column as the group: otherwise the intervals are too narrow."
    groups = _possible_groups(case, harm, skipped=problem.features)
    return [*_assumed_positive(case), *_lone_classes(case), *groups, *_idle_group(case)]
