"""Prepare a second table, on which the model fitted on the first is validated."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...notices import InputError, Notice, counted, listed, quoted
from ..dataset import Dataset, Source
from ..problem import Problem, problem_like
from ..reading.read import read_bytes
from ..table import ReadOptions, Table
from .matching import read_alike, require_plain_amounts, with_labels_of
from .overlap import without_overlap
from .shift import shift_notices


@dataclass(frozen=True)
class SecondTable:
    """This holds a second table's rows under the first table's spec, and how the two differ."""

    dataset: Dataset
    notices: tuple[Notice, ...]
    _followed: dict[str, "SecondTable"] = field(default_factory=dict, compare=False)

    def following(self, first: Dataset) -> "SecondTable":
        """Return this table under the features and groups that the doubts about the first have led to."""
        if first.asked is None:
            return self
        if (key := first.problem.fingerprint) not in self._followed:
            second = second_table(first, self.dataset.source)
            names = first.asked.given_names
            gone = set(names) - set(first.problem.given_names)
            problem = second.problem.given_like(replace(self.problem, given_names=names), gone)
            self._followed[key] = SecondTable(Dataset(self.dataset.source, problem), second.notices)
        return self._followed[key]

    @property
    def problem(self) -> Problem:
        """Return the rows that have a target, and that the first table does not hold."""
        return self.dataset.problem


def read_second(first: Source, data: bytes, name: str) -> Source:
    """Read a second table's file.

    Another site's file may have its own dialect, so the first only settles what this one leaves open.
    """
    options = ReadOptions(missing=first.options.missing)
    table = read_bytes(data, name, options)
    marks = first.table.reading.decimal_marks
    if table.reading.format == "text" and len(marks) == 1 and not table.reading.decimal_marks:
        options = replace(options, decimal=marks[0])  # which settles whether 3,173 is thousands
        table = read_bytes(data, name, options)
    labelled = {column: kind for column, kind in first.table.kinds.items() if kind in ("categorical", "text")}
    # Codes such as 007 must not become numbers just because this file holds no code with a letter.
    if kinds := {column: kind for column, kind in labelled.items() if table.kinds.get(column) in ("numeric", "date")}:
        options = replace(options, kinds=kinds)
        table = read_bytes(data, name, options)
    return Source(table, options, upload=data)


def _require_columns(first: Problem, source: Source) -> None:
    columns = source.table.frame.columns
    name = quoted(source.name)
    if first.spec.target not in columns:
        raise InputError(
            f"The second table, {name}, lacks the target {quoted(first.spec.target)}. Its columns are "
            f"{listed(columns, 12)}. Add or rename it: a score needs the truth."
        )
    if missing := [column for column in first.features if column not in columns]:
        raise InputError(
            f"The second table, {name}, is missing {counted(len(missing), 'column')} that the model learns from: "
            f"{listed(missing, 12)}. Add or rename them, or leave them out of the features."
        )


def _require_same_units(first: Table, second: Table) -> None:
    for name, theirs in second.reading.conversions.items():
        ours = first.reading.conversions.get(name)
        if ours and ours.unit and theirs.unit and ours.unit != theirs.unit:
            raise InputError(
                f"{quoted(name)} is in {quoted(ours.unit)} in the first table, and in {quoted(theirs.unit)} in the "
                "second. Convert one of them."
            )


def _about_its_rows(first: Problem, second: Problem, total: int) -> list[Notice]:
    notices = []
    target = first.spec.target
    if lost := total - len(second):
        message = f"{lost:,} of the second table's {total:,} rows have no value for {quoted(target)} and were dropped."
        notices.append(Notice("missing-target", message, target, serious=lost > total / 5))
    if first.spec.group and not second.spec.group:
        message = (
            f"The second table's {quoted(first.spec.group)} is missing, has gaps or names too few groups, so "
            "its rows count as independent. Its interval then says nothing of other groups."
        )
        notices.append(Notice("second-without-groups", message, first.spec.group, serious=True))
    if first.spec.weight and not second.spec.weight:
        message = f"The second table has no column {quoted(first.spec.weight)}, so its rows count alike in its score."
        notices.append(Notice("second-without-weights", message, first.spec.weight))
    return notices


def second_table(first: Dataset, source: Source) -> SecondTable:
    """Pose a second table like the first.

    One that lacks the target or a feature, or has classes that the first does not, is refused.
    """
    spec = first.problem.spec
    _require_columns(first.problem, source)
    _require_same_units(first.table, source.table)
    try:
        source = with_labels_of(first.table, source)
        cells = source.table.frame
        frame, doubts = read_alike(first, cells, [spec.target, *first.problem.features])
        require_plain_amounts(first, source.table, frame[spec.target])
        for name in (spec.group, spec.weight):
            if name in cells and name not in frame:
                frame[name] = cells[name]
        problem = problem_like(first.problem, frame)
    except InputError as error:
        raise InputError(f"In the second table, {quoted(source.name)}: {error}") from None
    scored, overlap = without_overlap(first, Dataset(source, problem))
    its_own = [each for each in source.table.notices if each.code != "missing-code"]  # `doubts` has those that remain
    reading = [replace(each, message=f"Second table: {each.message}", remedy=None) for each in (*its_own, *doubts)]
    notices = [
        *overlap,
        *shift_notices(first, scored),
        *_about_its_rows(first.problem, problem, len(cells)),
        *reading,
    ]
    return SecondTable(Dataset(source, scored), tuple(notices))


def joined(first: Problem, second: Problem) -> Problem:
    """Return the first table's rows and then the second's, for one split between them.

    A fit learns only the levels it trains on.
    """
    levels = {name: tuple(sorted({*ours, *second.levels[name]})) for name, ours in first.levels.items()}

    def recoded(problem: Problem) -> np.ndarray:
        codes = np.empty_like(problem.codes)
        for column, (name, both) in enumerate(levels.items()):
            places = {level: place for place, level in enumerate(both)}
            lookup = np.array([*(places[level] for level in problem.levels[name]), len(both)])
            codes[:, column] = lookup[problem.codes[:, column]]
        return codes

    assert first.given is not None
    return replace(
        first,
        rows=np.r_[first.rows, second.rows + len(first.given)],
        y=np.r_[first.y, second.y],
        numeric=np.asfortranarray(np.vstack([first.numeric, second.numeric])),
        levels=levels,
        codes=np.asfortranarray(np.vstack([recoded(first), recoded(second)])),
        first_levels=first.levels,
        groups=None if first.groups is None else np.r_[first.groups, np.full(len(second), first.groups.max() + 1)],
        time=None,
        weights=None if first.weights is None else np.r_[first.weights, np.ones(len(second))],  # for the fit alone
        given=replace(first.given, following=second.given),
    )
