"""Turn what a caller passes as `cv` into frozen positions, and refuse splits that cannot be right."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Number
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, PredefinedSplit, check_cv

from .. import limits
from ..data.dataset import Dataset
from ..data.problem import Problem
from ..notices import InputError, counted, described, first_line, quoted
from ..resampling.order import order_of
from ..resampling.ordered import forward_chain
from ..resampling.own_splits import OwnSplits

_MOST_SPLITS = 20_000
_MOST_POSITIONS = 50_000_000
_FORMS = "Pass a splitter such as `KFold(5)`, a number of folds, or a list of (train, test) pairs of positions."


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed NumPy's global generator, from which a splitter with no `random_state` draws, and put it back afterwards."""
    limits.require_seed(seed)
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)


def _positions(side: Any, name: str, rows: int) -> np.ndarray:
    """Read one side of a split, which holds positions among so many rows, or a flag for each of them."""
    values = np.asarray(sorted(side) if isinstance(side, set) else side)
    if values.ndim != 1 or (len(values) and values.dtype.kind not in "biu"):
        raise InputError(
            f"The {name} must be a flat list of whole numbers, or of True and False. Give positions, not index "
            "labels; `frame.index.get_indexer(labels)` finds them."
        )
    if values.dtype.kind == "b":
        if len(values) != rows:
            raise InputError(f"The {name} are a mask of {len(values):,} values for {rows:,} rows. Give one for each.")
        return np.flatnonzero(values)
    if len(outside := values[(values < 0) | (values >= rows)]):
        raise InputError(
            f"The {name} include position {outside[0]}, but the {rows:,} rows run from 0 to {rows - 1:,}. Give "
            "positions, not index labels; `frame.index.get_indexer(labels)` finds them."
        )
    return values.astype(np.int64)


def _checked(pairs: Iterable[Any], rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each pair's sides as positions in the table. The pairs themselves count among `rows`."""
    for number, pair in enumerate(pairs, 1):
        try:
            train, test = pair
        except (TypeError, ValueError):
            raise InputError(f"Split {number} of `cv` is no pair of training and test rows. {_FORMS}") from None
        train = _positions(train, f"training rows of split {number} of `cv`", len(rows))
        test = _positions(test, f"test rows of split {number} of `cv`", len(rows))
        if shared := len(np.intersect1d(train, test)):
            raise InputError(
                f"Split {number} of `cv` trains on {shared:,} of its own test rows, so its score would be too good. "
                "Take them out of one side."
            )
        if len(np.unique(test)) < len(test):
            raise InputError(f"Split {number} of `cv` tests a row more than once. List each test row once.")
        yield rows[train], np.sort(rows[test])


def _groups(dataset: Dataset) -> np.ndarray | None:
    """Return the groups under the user's own labels, since a splitter's folds depend on how these sort."""
    problem = dataset.problem
    if problem.group_order is None:
        return problem.groups
    return dataset.table.frame[problem.spec.group].to_numpy()[problem.rows]


def _split_by(splitter: Any, dataset: Dataset) -> Iterator[Any]:
    """Ask a splitter for its splits of the usable rows, as `cross_val_score` would."""
    problem, given = dataset.problem, dataset.problem.given
    assert given is not None
    try:
        yield from splitter.split(given.features_of(problem.rows), given.target_of(problem.rows), _groups(dataset))
    except Exception as error:
        lacks_groups = problem.groups is None and "groups" in str(error)
        remedy = "Name the groups with `group`." if lacks_groups else "Change its settings, or choose another."
        name = quoted(type(splitter).__name__)
        raise InputError(f"{name} could not split the rows: {quoted(first_line(error))} {remedy}") from error


def _pairs_of(cv: Any, dataset: Dataset, seed: int) -> tuple[str, Iterable[Any], np.ndarray]:
    """Return the name of what makes the splits, their pairs, and the rows of the table among which these count."""
    problem = dataset.problem
    every_row = np.arange(len(dataset.table.frame))
    if isinstance(cv, Number):
        limits.require_whole(cv, "As a number of folds, `cv`", 2, problem.unit_count)
        folds = int(cv)  # type: ignore[call-overload]
        if not order_of(problem).is_exchangeable:
            return "TimeSeriesSplit", forward_chain(problem, folds, seed), problem.rows
        is_classifier = bool(problem.classes)
        cv = check_cv(folds, problem.y, classifier=is_classifier) if problem.groups is None else GroupKFold(folds)
    if isinstance(cv, type):
        raise InputError(f"{quoted(cv.__name__)} is a class. Pass an instance as `cv`: {quoted(cv.__name__ + '()')}.")
    if isinstance(cv, PredefinedSplit):  # its folds were written for the whole table
        if len(cv.test_fold) != len(every_row):
            raise InputError(
                f"`PredefinedSplit` has {counted(len(cv.test_fold), 'value')} for {len(every_row):,} rows. "
                "Give one for each row."
            )
        return type(cv).__name__, cv.split(), every_row
    if isinstance(cv, str | bytes | Mapping) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"`cv` cannot be {described(cv)}. {_FORMS}")
    if hasattr(cv, "split"):
        return type(cv).__name__.strip("_"), _split_by(cv, dataset), problem.rows
    return "", cv, every_row


def _frozen(maker: str, pairs: Iterable[tuple[np.ndarray, np.ndarray]], problem: Problem) -> OwnSplits:
    trains, tests = [], []
    stored = 0
    for number, pair in enumerate(pairs, 1):
        train, test = (side[np.isin(side, problem.rows)] for side in pair)
        if not (len(train) and len(test)):
            if len(pair[0]) and len(pair[1]):
                continue  # it had only rows with no target
            side = "test" if len(pair[0]) else "training"
            raise InputError(f"Split {number} of `cv` has no {side} rows. Give each split some of both.")
        is_the_rest = np.array_equal(train, np.setdiff1d(problem.rows, test, assume_unique=True))
        trains.append(train[:0].copy() if is_the_rest else train)
        tests.append(test)
        stored += len(trains[-1]) + len(test)
        if number > _MOST_SPLITS or stored > _MOST_POSITIONS:
            raise InputError(
                f"`cv` is limited to {_MOST_SPLITS:,} splits and {_MOST_POSITIONS:,} positions. Use fewer splits."
            )
    if not tests:
        raise InputError(
            "`cv` gives no split with usable rows on both sides. A generator can be used only once: make it again, "
            "or keep its splits with `list(...)`."
        )
    return OwnSplits(maker if maker.isidentifier() else "", problem.rows, tuple(trains), tuple(tests))


def _with_gap(own: OwnSplits, problem: Problem) -> OwnSplits:
    """Take the gap off the end of each split's training rows."""
    if not (gap := problem.spec.gap):
        return own
    time = order_of(problem).moments(problem)
    pairs = [(train[time[train] < time[test].min() - gap], test) for train, test in own.plan(problem)]
    if not all(len(train) for train, _ in pairs):
        raise InputError(f"A gap of {gap:,} leaves a split of `cv` nothing to train on. Choose a smaller gap.")
    return _frozen(own.maker, ((problem.rows[train], problem.rows[test]) for train, test in pairs), problem)


def own_splits_of(cv: Any, dataset: Dataset, seed: int) -> OwnSplits | None:
    """Freeze the splits of a splitter, a number of folds or pairs of positions. Refuse splits that leak."""
    if cv is None:
        return None
    problem = dataset.problem
    maker, pairs, rows = _pairs_of(cv, dataset, seed)
    with _seeded(seed), warnings.catch_warnings(action="ignore", category=UserWarning):  # such as of unused groups
        own = _frozen(maker, _checked(pairs, rows), problem)
    if leak := own.leak(problem):
        raise InputError(
            f"In `cv`, {leak}, so its score would be too good. Use `GroupKFold` for groups, `TimeSeriesSplit` on rows "
            "sorted by time, or a number of folds, which follows both."
        )
    return _with_gap(own, problem)
