"""Freeze a table and a spec into the arrays that every later step works on."""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..notices import InputError, counted, listed, look_up, quoted
from .columns.arrays import (
    FEWEST_ROWS,
    as_numbers,
    group_codes,
    group_labels,
    group_order,
    label_codes,
    numeric_matrix,
    row_weights,
    target_array,
    time_ranks,
)
from .columns.positive import plain_yes, positive_class
from .columns.questions import require_answers
from .columns.roles import guess_task, unfit_columns
from .columns.untouched import Given, with_booleans
from .doubt import Doubt, Verdict, with_verdict
from .spec import CLASSIFICATION, REGRESSION, Spec
from .table import Reading, as_labels, is_numeric

FEWEST_GROUPS = 8  # for an interval, or for a test set
_UNEQUAL = 0.25  # the sd of the groups' sizes, over their mean
_HASHED_ROWS = 10_000  # at a time, so that a large table is never copied whole


@dataclass(frozen=True, eq=False)
class Problem:
    """A problem holds the rows to learn from, as arrays."""

    spec: Spec  # with task, positive class and features settled
    rows: np.ndarray  # each row's position in the table as read
    y: np.ndarray  # positions in `classes`, or amounts
    classes: tuple[str, ...]  # empty for regression
    numeric_names: tuple[str, ...]
    numeric: np.ndarray  # rows × columns, NaN where missing
    levels: dict[str, tuple[str, ...]]  # of each categorical feature
    codes: np.ndarray  # rows × columns of positions in `levels`; missing is one past the last
    groups: np.ndarray | None = None
    time: np.ndarray | None = None  # ranks; rows of one moment share theirs
    weights: np.ndarray | None = None  # how much each row counts, in a fit and in a score
    given: Given | None = None  # the table's own columns, which `rows` are positions in
    given_names: tuple[str, ...] = ()  # the columns that an own estimator gets, in their order
    given_forms: dict[str, str] = field(default_factory=dict)  # of those that were not passed as plain columns
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of ordered categories that are encoded by rank
    assumes_positive: bool = False  # nobody named the positive class, and the labels are no plain yes and no
    doubts: tuple[Doubt, ...] = ()  # once they have been measured; `spec` then follows the decisive ones
    predates_doubts: bool = False  # from a workspace before format 6, whose results keep the numbers that they showed
    first_levels: dict[str, tuple[str, ...]] | None = None  # where a second table has added to `levels`
    group_order: np.ndarray | None = None  # each group's rank by its label, if the groups are just a column's labels

    def __len__(self) -> int:
        """Return the number of rows."""
        return len(self.y)

    @property
    def task(self) -> str:
        """Return "classification" or "regression"."""
        return str(self.spec.task)

    @property
    def features(self) -> tuple[str, ...]:
        """Return the names of the columns to learn from."""
        return self.spec.features or ()

    @property
    def positive(self) -> int | None:
        """Return the class that is judged against the other, or against the rest."""
        return None if self.spec.positive is None else self.classes.index(self.spec.positive)

    @cached_property
    def units(self) -> np.ndarray:
        """Return each row's independent unit, numbered from 0: its group, or the row itself."""
        if self.groups is None:
            return np.arange(len(self))
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def sorted_groups(self) -> np.ndarray:
        """Return each row's group as a number that sorts as its label does, so that a splitter treats both alike."""
        return self.units if self.group_order is None else self.group_order[self.groups]

    @cached_property
    def unit_count(self) -> int:
        """Return the number of independent units."""
        return int(self.units.max()) + 1

    @cached_property
    def units_by_class(self) -> np.ndarray:
        """Return how many units hold each class. A group counts for every class that it holds."""
        holds = np.zeros((len(self.classes), self.unit_count), dtype=bool)
        holds[self.y, self.units] = True
        return holds.sum(axis=1)

    @cached_property
    def has_unequal_groups(self) -> bool:
        """Return whether splits of as many groups differ so much in rows that they must not count alike."""
        if self.groups is None or self.predates_doubts:
            return False
        sizes = np.bincount(self.units)
        return bool(sizes.std() > _UNEQUAL * sizes.mean())

    @property
    def has_plain_rows(self) -> bool:
        """Return whether the rows are independent and count alike, as the textbook's tests and intervals assume."""
        return self.groups is None and self.weights is None

    @property
    def has_unequal_folds(self) -> bool:
        """Return whether folds of as many units may differ so much in weight that a mean over them is biased."""
        return self.has_unequal_groups or self.weights is not None

    @cached_property
    def effective_units(self) -> float:
        """Return how many equal units would tell as much as these weighted ones (Kish)."""
        if self.weights is None:
            return self.unit_count
        # Unequal groups are allowed for without weights too, so only the further loss counts.
        weighted, plain = (_kish(np.bincount(self.units, each)) for each in (self.weights, None))
        return self.unit_count * min(weighted / plain, 1.0)

    def weights_of(self, positions: np.ndarray) -> np.ndarray:
        """Return these rows' weights, scaled to a mean of 1. With no weight column, all are 1."""
        if self.weights is None:
            return np.ones(len(positions))
        weights = self.weights[positions]
        return weights / weights.mean() if weights.any() else weights

    @property
    def scope(self) -> str:
        """Say in Markdown what the scores are about, where a doubt has decided that: "on new patients"."""
        return ", ".join(doubt.scope for doubt in reversed(with_verdict(self.doubts, Verdict.DECISIVE)))

    @cached_property
    def fingerprint(self) -> str:
        """Return a name for this problem that changes with any of its values or choices."""
        digest = hashlib.sha256(repr((self.spec, self.classes)).encode())
        for choice in filter(None, (self.orders, sorted(self.spec.accept), self.spec.weight, int(self.spec.gap))):
            digest.update(repr(choice).encode())
        for array in (self.rows, self.y, self.numeric, self.codes, self.groups, self.time, self.weights):
            if array is not None:
                for start in range(0, len(array), _HASHED_ROWS):
                    digest.update(array[start : start + _HASHED_ROWS].tobytes())
        return digest.hexdigest()[:20]

    @property
    def shipping_key(self) -> str:
        """Return the fingerprint, which leaves `given` out, together with a name for `given`."""
        return f"{self.fingerprint}-{self.given.key}" if self.given else self.fingerprint

    @cached_property
    def arrays_only(self) -> "Problem":
        """Return the problem without `given`."""
        return replace(self, given=None) if self.given else self

    def subset(self, positions: np.ndarray) -> "Problem":
        """Return the same problem on some of its rows."""
        arrays = {name: getattr(self, name) for name in ("rows", "y", "numeric", "codes", "groups", "time", "weights")}
        return replace(self, **{name: array[positions] for name, array in arrays.items() if array is not None})

    def given_like(self, other: "Problem", gone: Container[str]) -> "Problem":
        """Return a copy whose own estimator gets what it would of `other`, less the columns that are `gone`."""
        kept = [place for place, name in enumerate(other.given_names) if name not in gone]
        given = other.given.with_features(kept) if other.given and len(kept) < len(other.given_names) else other.given
        names = tuple(other.given_names[place] for place in kept)
        return replace(self, given=given, given_names=names, given_forms=other.given_forms)

    @classmethod
    def from_arrays(
        cls, features: np.ndarray, y: np.ndarray, classes: int = 0, groups: np.ndarray | None = None
    ) -> "Problem":
        """Make a problem of generated numeric features. `y` holds class numbers or, with no classes, amounts."""
        names = tuple(f"x{column + 1}" for column in range(features.shape[1]))
        task = CLASSIFICATION if classes else REGRESSION
        # There are no labels to encode, but a saved study knows its population by a fingerprint that holds the spec.
        spec = Spec("y", task, positive="1" if classes == 2 else None, features=names, encode="onehot")
        no_codes = np.empty((len(y), 0), dtype=np.int32)
        y = y.astype(np.int16 if classes else float)
        return cls(spec, np.arange(len(y)), y, tuple(map(str, range(classes))), names, features, {}, no_codes, groups)


def _kish(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / np.sum(weights**2))


def _is_filled(column: pd.Series) -> np.ndarray:
    if is_numeric(column):
        return np.isfinite(column.to_numpy(float, na_value=np.nan))
    return column.notna().to_numpy()


def usable_rows(frame: pd.DataFrame, spec: Spec) -> np.ndarray:
    """Return the rows with a target and, where order matters, a time."""
    return np.flatnonzero(np.all([_is_filled(frame[name]) for name in (spec.target, spec.time) if name], axis=0))


def default_features(frame: pd.DataFrame, spec: Spec, set_aside: Sequence[str] = ()) -> tuple[str, ...]:
    """Return every column that has no other role and is fit to be a feature."""
    taken = (*spec.role_columns, *set_aside)
    unfit = unfit_columns(frame, skipped=taken)
    if fit := tuple(name for name in frame if name not in unfit and name not in taken):
        return fit
    # With nothing else to learn from, a column that counts 1, 2, 3 is the feature, not a row number.
    return tuple(name for name, reason in unfit.items() if reason == "row-number")


def _with_features(
    frame: pd.DataFrame, spec: Spec, rows: np.ndarray, y: np.ndarray, classes: tuple[str, ...]
) -> Problem:
    """Build the problem with the arrays of its features. `frame` holds only the usable rows."""
    features = spec.features or ()
    kinds = dict(zip(frame.columns, (dtype.kind for dtype in frame.dtypes)))
    numeric_names = [name for name in features if kinds[name] in "iufM"]
    levels, codes = label_codes(frame, [name for name in features if kinds[name] not in "iufM"])
    return Problem(spec, rows, y, classes, tuple(numeric_names), numeric_matrix(frame, numeric_names), levels, codes)


def as_given(frame: pd.DataFrame, target: str, features: Sequence[str]) -> Given:
    """Return these columns of a table that Foldwise has read, for an own estimator."""
    positions = frame.columns.get_indexer(features)
    return Given(frame, with_booleans(frame[target]), tuple(positions.tolist()), is_from_file=True)


def problem_like(first: Problem, frame: pd.DataFrame) -> Problem:
    """Pose other rows under the same spec and classes.

    They are only to be predicted, so few or one-sided ones will do.
    """
    spec = replace(first.spec, time=None, keep_copies_together=False)
    group = frame.get(spec.group)
    if group is None or group.isna().any() or group_labels(group, spec.group_by_prefix).nunique() < FEWEST_ROWS:
        spec = replace(spec, group=None, group_by_prefix=False)
    if spec.weight not in frame:
        spec = replace(spec, weight=None)
    rows = usable_rows(frame, spec)
    if not len(rows):
        raise InputError(f"No row has a value for {quoted(spec.target)}. Fill it in: a score needs the truth.")
    used = frame.iloc[rows]
    if first.classes:
        labels = as_labels(used[spec.target])
        y = pd.Index(first.classes).get_indexer(labels).astype(np.int16)
        if (y < 0).any():
            raise InputError(
                f"{quoted(spec.target)} holds {listed(labels[y < 0].unique())}, where the first table has only "
                f"{listed(first.classes)}. Spell the classes alike, or take those rows out."
            )
    else:
        y = as_numbers(used[spec.target])
    groups = pd.factorize(group_labels(used[spec.group], spec.group_by_prefix))[0] if spec.group else None
    return replace(
        _with_features(used, spec, rows, y, first.classes),
        groups=groups,
        weights=row_weights(used[spec.weight]) if spec.weight else None,
        given=as_given(frame, spec.target, first.given_names),
        orders=first.orders,
    )


def _require_rows(frame: pd.DataFrame, spec: Spec, usable: int) -> None:
    if usable >= FEWEST_ROWS:
        return
    lacks_times = _is_filled(frame[spec.target]).sum() >= FEWEST_ROWS
    name, role = (spec.time, "time column") if lacks_times else (spec.target, "target")
    raise InputError(
        f"Only {counted(usable, 'row has', 'rows have')} a value for {quoted(name)}, and at least "
        f"{FEWEST_ROWS} are needed. Choose another {role} or a longer table."
    )


def build_problem(frame: pd.DataFrame, spec: Spec, reading: Reading | None = None) -> Problem:
    """Settle what the spec leaves open, and refuse a table or a spec that no model could work with."""
    reading = reading or Reading("frame")
    columns = dict.fromkeys(frame.columns)
    for name in (*spec.role_columns, *(spec.features or ())):
        if name is not None:
            look_up(columns, name, "column")
    if spec.target in (spec.features or ()):
        raise InputError(f"The target {quoted(spec.target)} cannot also be a feature. Take it out of the features.")
    named = default_features(frame, spec, reading.set_aside) if spec.features is None else spec.features
    features = tuple(dict.fromkeys(named))
    if not features:
        others = listed(name for name in frame if name != spec.target)
        raise InputError(
            f"No feature is left to learn from. Choose at least one: the other columns are {others or 'none'}."
        )
    require_answers(frame, spec, reading)
    rows = usable_rows(frame, spec)
    _require_rows(frame, spec, len(rows))
    if spec.target in reading.conversions and spec.positive in reading.conversions[spec.target].markers:
        raise InputError(
            f"{quoted(spec.positive)} was read as missing, so it cannot be the positive class. Name another or, "
            f"if it was taken for a typing mistake, read {quoted(spec.target)} as categorical."
        )
    used = frame.iloc[rows] if len(rows) < len(frame) else frame
    task = spec.task or guess_task(used[spec.target])
    y, classes = target_array(used[spec.target], task)
    assumes_positive = len(classes) == 2 and spec.positive is None and plain_yes(classes) is None
    spec = replace(spec, task=task, positive=positive_class(classes, y, spec.positive), features=features)
    orders = {name: order for name, order in reading.orders.items() if frame[name].dtype == "str"}
    in_order = tuple(frame.columns.intersection(features))
    return replace(
        _with_features(used, spec, rows, y, classes),
        groups=group_codes(used, spec),
        group_order=group_order(used, spec),
        time=time_ranks(used[spec.time], orders.get(spec.time)) if spec.time else None,
        weights=row_weights(used[spec.weight]) if spec.weight else None,
        given=as_given(frame, spec.target, in_order),
        given_names=in_order,
        orders={name: order for name, order in orders.items() if name in features and spec.encode == "ordinal"},
        assumes_positive=assumes_positive,
    )
