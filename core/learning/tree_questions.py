"""Read a fitted tree as questions about the table's own columns, whatever was done to them on the way to it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree

from ..data.table import as_label
from ..notices import InputError, first_line, quoted

WHOLE_UP_TO = 4  # levels of questions
TOP_LEVELS = 3  # of a deeper tree
MISSING = "missing"

_FEW_VALUES = 20  # so few numbers may have been encoded as labels
_NAMED_LABELS = 3
_LETTERS = 40  # of a name or a label in a question
_WAY_ON = "The effect of each column can still be drawn."


def number_text(value: float, is_date: bool = False) -> str:
    """Write a column's value with all its digits. A date is given in days since 1970."""
    if is_date:
        moment = np.datetime64(round(value * 86_400), "s")
        return str(moment).removesuffix(":00").removesuffix("T00:00").replace("T", " ")
    return np.format_float_positional(value + 0.0, trim="-")


@dataclass(frozen=True)
class Question:
    """A question asks whether a column's value is below a cut, or else whether it is one of some labels."""

    column: str
    answers: tuple[str, ...]  # that mean yes: the labels or the cut, and then perhaps MISSING
    sign: str = "is"  # or "≤" or "<"

    @property
    def is_shortened(self) -> bool:
        """Say whether `text` leaves out some of the labels, or the end of a long one."""
        return len(self.answers) > _NAMED_LABELS + 1 or max(map(len, self.answers)) > _LETTERS

    @property
    def text(self) -> str:
        """Return the question as plain text, such as "Age ≤ 54.5" or "Thal is normal or missing"."""
        column, *answers = (
            each if len(each) <= _LETTERS else f"{each[:_LETTERS]}…" for each in (self.column, *self.answers)
        )
        if len(answers) > _NAMED_LABELS + 1:
            answers[_NAMED_LABELS:] = [f"{len(answers) - _NAMED_LABELS:,} more"]
        return f"{column} {self.sign} {' or '.join(answers)}"


@dataclass(frozen=True, eq=False)
class Node:
    """A node is a question with its two branches, a leaf, or a branch that is too deep to be shown."""

    rows: int
    value: np.ndarray  # the probability of each class that the tree knows, or one amount
    leaves: int  # under it, shown or not
    question: Question | None = None
    branches: tuple["Node", ...] = ()  # for yes and for no

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all that are shown under it."""
        yield self
        for branch in self.branches:
            yield from branch.walk()

    @property
    def questions(self) -> list[Question]:
        """Return the questions that are shown from here on."""
        return [node.question for node in self.walk() if node.question]


def steps_of(estimator: Any) -> list[Any]:
    """Return the steps that a row passes through to be predicted, with nested Pipelines laid end to end."""
    if isinstance(estimator, Pipeline):
        return [each for _, step in estimator.steps for each in steps_of(step)]
    return [] if estimator in (None, "passthrough") or hasattr(estimator, "fit_resample") else [estimator]


def ends_in_a_tree(estimator: Any) -> bool:
    """Say whether an estimator is one of scikit-learn's trees, alone or as the last step of a Pipeline."""
    return isinstance(steps_of(estimator)[-1], BaseDecisionTree)


def _rounded(cut: float, low: float, high: float, spread: float) -> float:
    """Drop the digits that scaling and 32-bit floats have added to a cut, which must stay between two values."""
    fewest = 4 - int(np.floor(np.log10(spread)))
    for decimals in range(fewest, fewest + 20):
        rounded = round(cut, decimals)
        if low <= rounded <= high and abs(rounded - cut) <= (high - low) / 100:
            return rounded
    return cut


def _may_occur(cut: float, values: np.ndarray) -> bool:
    """Say whether a cut has no more decimals than the column's values, so that a new row may lie right on it."""
    decimals = len(number_text(cut).partition(".")[2])
    return not decimals or bool((values.round(decimals - 1) != values).any())


class TreeReader:
    """A reader puts a tree's questions in the columns' own terms, and checks each of them on every row.

    A feature's name only suggests its column. The question is found from where the tree sends that column's values.
    """

    def __init__(self, fitted: Any, features: Any, names: Sequence[str], dates: Sequence[str]) -> None:
        *self._steps, self.model = steps_of(fitted)
        self._features, self._names, self._dates = features, names, dates
        self._frame = pd.DataFrame(features)
        self._encoded = self._encode(features)
        self._tree = self.model.tree_

    def _encode(self, features: Any) -> Any:
        for step in self._steps:
            features = step.transform(features)
        return sparse.csr_array(features) if sparse.issparse(features) else np.asarray(features, dtype=float)

    def _feature_of(self, node: int, encoded: Any) -> np.ndarray:
        column = encoded[:, [self._tree.feature[node]]]
        return np.ravel(column.toarray() if sparse.issparse(column) else column)

    def _goes_left(self, node: int, feature: np.ndarray) -> np.ndarray:
        is_below = feature.astype(np.float32).astype(float) <= self._tree.threshold[node]  # as the tree compares
        return np.where(np.isnan(feature), bool(self._tree.missing_go_to_left[node]), is_below)

    def _suspects(self, node: int) -> tuple[str, list[int]]:
        """Return the name of a node's feature, and the places of the columns that it mentions, the longest first."""
        inputs = [name if isinstance(name, str) else f"x{place}" for place, name in enumerate(self._frame.columns)]
        outputs: Any = inputs
        try:
            for step in self._steps:
                outputs = step.get_feature_names_out(outputs)
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(
                f"The tree cannot be drawn, because a step before it does not name its features: "
                f"{quoted(first_line(error))} Give that step `get_feature_names_out`. {_WAY_ON}"
            ) from None
        name = str(outputs[self._tree.feature[node]])
        places = [place for place, each in enumerate(inputs) if each in name]
        return name, sorted(places, key=lambda place: -len(inputs[place]))

    def _side_of(self, node: int, place: int, value: float) -> bool | None:
        """Say whether a row with this value goes left, or return None if the steps refuse the value."""
        row = self._frame.iloc[:1].copy()
        row.isetitem(place, np.array([value]))
        with suppress(ValueError):
            encoded = self._encode(row if isinstance(self._features, pd.DataFrame) else row.to_numpy())
            return bool(self._goes_left(node, self._feature_of(node, encoded))[0])
        return None

    def _cut(self, node: int, place: int, values: np.ndarray, feature: np.ndarray, last: int) -> tuple[str, str]:
        """Return the sign and the cut between the sorted values at `last` and after it."""
        (low, high), (start, end) = values[last : last + 2].tolist(), feature[last : last + 2]
        share = np.clip((self._tree.threshold[node] - start) / (end - start), 0, 1)
        cut = _rounded(float(low + share * (high - low)), low, high, float(values.std()))
        goes_high = cut == high
        if low < cut < high and _may_occur(cut, values):  # scaling rounds, so a value on the cut may go either way
            goes_high = self._side_of(node, place, cut) == self._goes_left(node, end)
        return "<" if goes_high else "≤", number_text(cut, self._names[place] in self._dates)

    def _about(self, node: int, place: int) -> tuple[Question, bool] | None:
        """Return a node's question about one column and whether yes leads left, or None if no such question fits."""
        name, column = self._names[place], self._frame.iloc[:, place]
        feature = self._feature_of(node, self._encoded)
        left = self._goes_left(node, feature)
        codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
        first = np.unique(codes, return_index=True)[1]
        if not np.allclose(feature[first][codes], feature, equal_nan=True) or (left[first][codes] != left).any():
            return None
        sides, feature, is_gap = left[first], feature[first], np.asarray(pd.isna(values))
        if column.dtype.kind in "iuf":
            known = sides[~is_gap]
            switches = np.flatnonzero(known[1:] != known[:-1])
            is_few = len(known) <= _FEW_VALUES
            is_one_hot = is_few and len(np.unique(feature[~is_gap])) == 2 < len(known)
            if len(switches) == 1 and not is_one_hot:
                sign, cut = self._cut(node, place, np.asarray(values[~is_gap], float), feature[~is_gap], switches[0])
                gaps = [MISSING] * int((sides[is_gap] == known[0]).any())
                return Question(name, (cut, *gaps), sign), bool(known[0])
            if len(switches) and not is_few:
                return None
        names_left = bool(sides.sum() < (~sides).sum())  # the shorter list; one-hot's own label lies on the right
        labels = [MISSING if pd.isna(value) else as_label(value) for value in values[sides == names_left]]
        return Question(name, tuple(labels)), names_left

    def _question(self, node: int) -> tuple[Question, bool]:
        name, places = self._suspects(node)
        if found := next(filter(None, (self._about(node, place) for place in places)), None):
            return found
        raise InputError(
            f"The tree cannot be drawn: it asks about {quoted(name)}, which is no plain question about one of the "
            f"table's columns. Put only steps that treat each column by itself before it. {_WAY_ON}"
        )

    def _leaves_under(self, node: int) -> int:
        level, leaves = np.array([node]), 0
        while len(level):
            children = np.concatenate([self._tree.children_left[level], self._tree.children_right[level]])
            level = children[children >= 0]
            leaves += (len(children) - len(level)) // 2
        return leaves

    def read(self, rows: np.ndarray, levels: int, node: int = 0) -> Node:
        """Return so many levels of questions from a node on, with how many of these rows come to each."""
        tree, leaves = self._tree, self._leaves_under(node)
        if leaves == 1 or not levels:
            return Node(len(rows), tree.value[node, 0].copy(), leaves)
        left = self._goes_left(node, self._feature_of(node, self._encoded))
        children = tree.children_left[node], tree.children_right[node]
        if left.all() or not left.any():  # a target encoder shows the tree values that no label has afterwards
            return self.read(rows, levels - 1, children[0 if left.all() else 1])
        question, yes_is_left = self._question(node)
        sides = rows[left[rows]], rows[~left[rows]]
        branches = tuple(self.read(side, levels - 1, child) for side, child in zip(sides, children))
        return Node(len(rows), tree.value[node, 0].copy(), leaves, question, branches[:: 1 if yes_is_left else -1])
