"""Ask about cells that only the user can explain.

In a feature they do little harm, but in the target they decide the score.
"""

import shlex
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ...notices import InputError, Remedy, listed, quoted
from ..spec import CLASSIFICATION, Spec
from ..table import Reading, ReadOptions, is_numeric
from .roles import guess_task

_MOST_ADDED_VARIANCE = 0.1  # that suspected codes may bring to an amount without a question


@dataclass(frozen=True)
class Answer:
    """An answer reads a column as a `kind`, with some cells `missing`, or else with its spellings merged."""

    label: str
    kind: str = ""
    missing: tuple[str, ...] = ()

    def remedy(self, column: str, options: ReadOptions) -> Remedy:
        """Return the button that gives this answer for a table that was read with these options."""
        changes: dict[str, Any] = {"merge_labels": (*options.merge_labels, column)}
        if self.kind:
            changes = {"kinds": options.kinds | {column: self.kind}}
        if self.missing:
            markers = (*options.missing_in.get(column, ()), *self.missing)
            changes = {"missing_in": options.missing_in | {column: markers}}
        return Remedy(self.label, reading=changes)

    def as_options(self, column: str) -> str:
        """Say how a program and the command give this answer."""
        option = f"merge_labels={[column]!r}"
        flags = ["--merge-labels", column]
        if self.kind:
            option = "kinds=" + repr({column: self.kind})
            flags = ["--type", f"{column}={self.kind}"]
        if self.missing:
            option = "missing=" + repr({column: list(self.missing)})
            flags = [word for marker in self.missing for word in ("--missing-in", f"{column}={marker}")]
        return f"{self.label}: {quoted(f'read_table(data, {option})')} or {quoted(shlex.join(flags))}."


@dataclass(frozen=True)
class Question:
    """A question asks what must be known about a column before a score can be trusted."""

    column: str
    text: str
    answers: tuple[Answer, ...]

    @property
    def refusal(self) -> str:
        """Return the question, with every way to answer it."""
        ways = " ".join(answer.as_options(self.column) for answer in self.answers)
        return f"{self.text} Correct the cells, or answer on the Data page or with an option. {ways}"


def codes_matter(column: pd.Series, codes: tuple[str, ...]) -> bool:
    """Return whether suspected codes lie so far out among amounts that they would make up much of any error."""
    is_code = column.isin([float(code) for code in codes])
    return bool(column.var() > (1 + _MOST_ADDED_VARIANCE) * column[~is_code].var())


def _about_codes(column: pd.Series, codes: tuple[str, ...], are_classes: bool, reading: Reading) -> Question | None:
    if not are_classes and is_numeric(column) and not codes_matter(column, codes):
        return None
    name = str(column.name)
    labels = reading.value_labels.get(name, {})
    shown = listed(f"{code} = {labels[code]}" if code in labels else code for code in codes)
    text = f"The target {quoted(name)} holds {shown}, far from its other values. Is that a code for a missing value?"
    keep = Answer("No, it is real", kind=reading.conversions[name].kind)
    return Question(name, text, (Answer("Yes, drop those rows", missing=codes), keep))


def _about_twins(name: str, cells: tuple[str, ...], role: str) -> Question:
    text = f"The {role} {quoted(name)} holds {listed(cells)}, which are equal as numbers. Do they mean the same?"
    return Question(
        name, text, (Answer("Yes, merge them", kind="numeric"), Answer("No, keep them apart", "categorical"))
    )


def _about_words(name: str, doubts: dict[str, tuple[str, ...]], positive: str | None) -> Question | None:
    holds = f"The target {quoted(name)} holds"
    as_classes = Answer("Read all cells as classes", kind="categorical")
    if cells := doubts.get("words-in-numbers"):
        text = (
            f"{holds} amounts, and cells such as {listed(cells, 3)} that are no plain numbers. Without those rows, "
            "the score would leave out what may be the hardest cases."
        )
        return Question(name, text, (Answer("Drop those rows anyway", kind="numeric"), as_classes))
    if cells := doubts.get("mixed-units"):
        return Question(name, f"{holds} amounts whose units differ, such as {listed(cells, 3)}.", (as_classes,))
    if cells := doubts.get("similar-labels"):
        text = f"{holds} {listed(cells, 3)}, which differ only in case or spelling. Are they one class?"
        return Question(name, text, (Answer("Yes, merge them"), replace(as_classes, label="No, keep them apart")))
    if (cells := doubts.get("mistyped-label")) and positive not in cells:
        text = f"{holds} {listed(cells, 3)} in very few rows, one keystroke from a common class. Is that mistyped?"
        drop = Answer("Yes, drop those rows", missing=cells)
        return Question(name, text, (drop, replace(as_classes, label="No, it is a class")))
    return None


def _doubts(reading: Reading, name: str | None) -> dict[str, tuple[str, ...]]:
    return reading.conversions[name].doubts if name in reading.conversions else {}


def open_question(frame: pd.DataFrame, spec: Spec, reading: Reading) -> Question | None:
    """Return the first thing that reading left in doubt about the target or the group, if it would change the score."""
    if spec.group and (cells := _doubts(reading, spec.group).get("equal-as-numbers")):
        return _about_twins(spec.group, cells, "group")
    if not (doubts := _doubts(reading, spec.target)):
        return None
    column = frame[spec.target]
    are_classes = (spec.task or guess_task(column.dropna())) == CLASSIFICATION
    if are_classes and (cells := doubts.get("equal-as-numbers")):
        return _about_twins(spec.target, cells, "target")
    if (codes := doubts.get("missing-code")) and (question := _about_codes(column, codes, are_classes, reading)):
        return question
    return _about_words(spec.target, doubts, spec.positive)


def require_answers(frame: pd.DataFrame, spec: Spec, reading: Reading) -> None:
    """Refuse a target or a group about which a question is open."""
    if question := open_question(frame, spec, reading):
        raise InputError(question.refusal)
