"""Keep a table together with where it came from, and with the problem that is posed on it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from ..notices import Notice, counted, quoted
from .checks.finding import find_doubts
from .checks.notices import check, check_scored
from .columns.untouched import ROW_OF_X
from .doubt import GROUP, Doubt
from .problem import Problem, build_problem
from .samples import sample_csv
from .table import Reading, ReadOptions, Table


@dataclass(frozen=True, eq=False)
class Source:
    """A source is a table as read, with all that is needed to read it again."""

    table: Table
    options: ReadOptions = field(default_factory=ReadOptions)
    upload: bytes | None = None
    sample: str | None = None

    FROM_FRAME = "a DataFrame"  # what the reading of such rows assumed, once they have been made a file

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, name: str = "data") -> "Source":
        """Make a source of rows that came from no file."""
        return cls(Table(frame, name, "", Reading("frame")))

    @property
    def file(self) -> bytes | None:
        """Return the content that was read, if it is at hand."""
        return sample_csv(self.sample) if self.sample else self.upload

    @property
    def exists_only_here(self) -> bool:
        """Return whether its user has no such file, and needs it to run a script."""
        return bool(self.sample) or self.FROM_FRAME in self.table.reading.assumed

    @property
    def key(self) -> str:
        """Return a key that is the same for every reading of one file, or of one sheet of a workbook."""
        return f"{self.table.sha256} {self.table.reading.sheet}"

    @property
    def name(self) -> str:
        """Return the file's name, and the sheet's if there are several."""
        reading = self.table.reading
        return f"{self.table.name}, sheet {reading.sheet}" if len(reading.sheets) > 1 else self.table.name

    def named(self, ending: str) -> str:
        """Return a name for a file that is made from this one."""
        return f"{Path(self.table.name).stem}-{ending}"


@dataclass(frozen=True, eq=False)
class Dataset:
    """A dataset holds the rows that an experiment is about."""

    source: Source
    problem: Problem
    asked: Problem | None = None  # the problem as it was posed, where a doubt has put a more cautious one in its place

    @classmethod
    def without_table(cls, problem: Problem, name: str = "generated rows") -> "Dataset":
        """Make a dataset for a problem of which only the arrays exist."""
        return cls(Source.of_frame(pd.DataFrame(), name), problem)

    @property
    def table(self) -> Table:
        """Return the table as read, with the rows and columns that the problem leaves out."""
        return self.source.table

    @property
    def has_table(self) -> bool:
        """Return whether there is a table, which scripts, slices and the data checks need."""
        return not self.table.frame.empty

    @property
    def posed(self) -> Problem:
        """Return the problem as its user posed it, whatever the doubts have made of it since."""
        return self.asked or self.problem

    @cached_property
    def doubts(self) -> tuple[Doubt, ...]:
        """Return the doubts with their verdicts if they have been measured, and otherwise as the checks find them."""
        problem = self.problem
        if problem.doubts or not self.has_table or problem.features == (ROW_OF_X,):
            return problem.doubts
        if not set(problem.given_names) <= set(problem.features):  # an own estimator gets further columns
            spec = replace(problem.spec, features=problem.given_names)
            problem = build_problem(self.table.frame, spec, self.table.reading)
        return find_doubts(self.table.frame, problem)

    @cached_property
    def notices(self) -> list[Notice]:
        """Return what the reader assumed, what the checks found, and what became of each doubt."""
        telling = [doubt.notice for doubt in self.doubts if not doubt.is_quiet]
        return [*telling, *self.quiet_doubts, *self.plain_notices]

    @property
    def quiet_doubts(self) -> list[Notice]:
        """Return a notice for each doubt that changed nothing.

        Beside a result that predates measuring, it is a warning.
        """
        doubts = [doubt for doubt in self.doubts if doubt.is_quiet]
        return [replace(doubt.notice, serious=self.problem.predates_doubts) for doubt in doubts]

    @cached_property
    def plain_notices(self) -> list[Notice]:
        """Return the notices that are not about a doubt."""
        if not self.has_table:
            return []
        found = check(self.table.frame, self.problem)
        if self.problem.features == (ROW_OF_X,):
            return [notice for notice in found if notice.column == self.problem.spec.target]
        # A column that names subjects is meant as labels, however many of them look like numbers.
        subjects = [doubt.column for doubt in self.doubts if doubt.code == GROUP]
        read = [notice for notice in self.table.notices if notice.serious or notice.column not in subjects]
        return [*read, *found]

    @property
    def scoring_notices(self) -> list[Notice]:
        """Return only the notices that hold even where nothing is learned."""
        return [*(doubt.notice for doubt in self.problem.doubts), *check_scored(self.table.frame, self.problem)]

    def is_same_as(self, other: "Dataset") -> bool:
        """Return whether both come from the same file, and were posed with the same numbers in the same roles."""
        return (self.source.key, self.posed.fingerprint) == (other.source.key, other.posed.fingerprint)

    def describe(self) -> str:
        """Return the line that says what a result is about."""
        target = quoted(self.problem.spec.target)
        weighted = f", weighted by {quoted(name)}" if (name := self.problem.spec.weight) else ""
        return f"{quoted(self.source.name)} · predicting {target} · {counted(len(self.problem), 'row')}{weighted}"
