"""Hold the splits that a user gave, and turn them into a plan on any rows of the same table."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..data.problem import Problem
from ..notices import InputError, Notice, counted, quoted
from .judging import NO_RANDOM_DRAW, leak_in, scheme_of, telling_column, why_no_interval
from .ordered import gap_words
from .plan import Plan, Split


@dataclass(frozen=True, eq=False)
class OwnSplits:
    """Own splits are a user's, frozen as positions in the table as it was passed.

    Training rows keep the user's order, on which some models depend. Where they are simply all the other rows in file
    order, their array is empty, so that leave-one-out needs no rows × rows of memory.
    """

    maker: str  # the class of the splitter that made them, or empty for pairs of positions
    rows: np.ndarray  # all the rows that were usable
    trains: tuple[np.ndarray, ...]
    tests: tuple[np.ndarray, ...]

    @cached_property
    def checksum(self) -> str:
        """Return a short name that changes with any position."""
        digest = hashlib.sha256()
        for part in (self.rows, *self.trains, *self.tests):
            digest.update(np.append(part, -1).astype("<i8").tobytes())
        return digest.hexdigest()[:8]

    @cached_property
    def _plans(self) -> "WeakKeyDictionary[Problem, Plan]":
        return WeakKeyDictionary()

    def describe(self, count: int | None = None) -> str:
        """Describe the splits in words, as in "5 splits from GroupKFold"."""
        count = count or len(self.tests)
        return f"{counted(count, 'split')} from {self.maker}" if self.maker else counted(count, "given split")

    def _on(self, problem: Problem) -> Plan:
        """Plan the splits without the rows that the problem lacks, and without any split that this leaves empty."""
        places = np.full(max(self.rows.max(), problem.rows.max()) + 1, -1)
        places[problem.rows] = np.arange(len(problem))
        every_row = np.arange(len(problem))

        def present(rows: np.ndarray) -> np.ndarray:
            return places[rows][places[rows] >= 0]

        def sides(index: int) -> Split:
            test = present(self.tests[index])
            return Split(present(self.trains[index]) if len(self.trains[index]) else np.delete(every_row, test), test)

        sizes = np.array([[*map(len, sides(index))] for index in range(len(self.tests))])
        kept = np.flatnonzero(sizes.all(axis=1))
        if not len(kept):
            raise InputError(
                "None of the splits of `cv` has both training and test rows outside the sealed test set. "
                "To use all the rows, pass `test_share=0`."
            )
        train_share, test_share = (sizes[kept].mean(axis=0) / len(problem)).tolist()
        words = self.describe(len(kept)) + gap_words(problem)
        return Plan(f"own({self.checksum})", words, len(kept), lambda at: sides(kept[at]), test_share, train_share)

    def leak(self, problem: Problem) -> str:
        """Say how a split lets a model learn what it is tested on, as in "split 2 trains on…". Empty if none does."""
        return leak_in(problem, self._on(problem))

    def _notices(self, problem: Problem, plan: Plan) -> Iterator[Notice]:
        if aside := len(self.rows) - len(problem):
            message = f"Your splits ran without the {counted(aside, 'row')} set aside, such as a sealed test set."
            if plan.no_interval and problem.groups is None and problem.time is None:
                message += (
                    " A test set is drawn at random, not as your splits are, so its score may be too good. Name the "
                    "`group` or the `time` that your splits follow, or pass `test_share=0`."
                )
            yield Notice("splitter", message)
        if plan.no_interval == NO_RANDOM_DRAW:
            column = telling_column(problem, plan)
            message = (
                f"A split's test rows differ from the others in {quoted(column)} by more than chance. If that is not "
                "intended, shuffle the rows, as with `KFold(5, shuffle=True)`."
            )
            yield Notice("splitter", message, column)
        if (time := problem.time) is not None and any(time[train].max() == time[test].min() for train, test in plan):
            message = (
                f"Some splits have rows of the same {quoted(problem.spec.time)} on both sides, which can flatter the "
                "score. A whole number as `cv`, or a `gap`, keeps them apart."
            )
            yield Notice("splitter", message, problem.spec.time, serious=True)

    def plan(self, problem: Problem) -> Plan:
        """Return the plan of these splits on the problem's rows, which also says whether they allow an interval."""
        if problem not in self._plans:
            plan = self._on(problem)
            plan = replace(plan, scheme=scheme_of(problem, plan))
            plan = replace(plan, no_interval=why_no_interval(problem, plan))
            self._plans[problem] = replace(plan, notices=tuple(self._notices(problem, plan)))
        return self._plans[problem]
