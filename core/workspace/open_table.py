"""Keep a table of a workspace together with all that the user has chosen for it."""

from dataclasses import dataclass, field
from functools import cached_property

from ..data.columns.questions import Question, open_question
from ..data.dataset import Dataset, Source
from ..data.problem import build_problem
from ..data.second_table.rows import SecondTable, second_table
from ..data.spec import Spec
from ..inference.thresholds import Rule
from ..notices import InputError, Notice, quoted
from .roles import Roles


@dataclass(frozen=True)
class ScoredColumns:
    """These are the Predictions page's choices for one table. The truth is the table's target."""

    predictions: tuple[str, ...] = ()
    metric: str | None = None
    threshold: float | None = None  # for all columns, as files before format 6 have it
    thresholds: dict[str, float] = field(default_factory=dict)  # that were fixed beforehand, by column
    percent: dict[str, bool] = field(default_factory=dict)  # whether risks from 0 to 100 are percentages, by column
    risks_by_auc: bool = False  # with no metric chosen; files before format 6 judge probabilities by accuracy
    awaits_truth: bool = False  # the upload did not show which column it is
    # For each model that has a column for each class, the class of each column; "" leaves it to its name or place.
    class_columns: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def fixed_thresholds(self) -> dict[str, float]:
        """Return the thresholds that the user has typed, by column."""
        for_all = {} if self.threshold is None else dict.fromkeys(self.predictions, self.threshold)
        return for_all | self.thresholds


@dataclass(frozen=True)
class OpenTable:
    """An open table is one file, or one sheet of a workbook, with the user's choices for it."""

    source: Source
    roles: Roles
    factors: tuple[str, ...] | None = None  # the columns that the model card scores subgroups by
    report_rows: bool = False  # whether its rows may go into a report
    second: Source | None = None  # to validate on
    scored: ScoredColumns = field(default_factory=ScoredColumns)
    rules: dict[str, Rule] = field(default_factory=dict)  # for thresholds, by `decisions.rule_key`

    @property
    def key(self) -> str:
        """Return the key by which actions name this table."""
        return self.source.key

    @cached_property
    def spec(self) -> Spec:
        """Return the roles that apply to the table as it is read now."""
        return self.roles.spec(self.source.table.frame)

    @cached_property
    def _dataset_or_refusal(self) -> Dataset | str:
        try:
            table = self.source.table
            return Dataset(self.source, build_problem(table.frame, self.spec, table.reading))
        except InputError as error:
            return str(error)

    @property
    def refusal(self) -> str:
        """Say why nothing can be learned from the table as it stands, or return an empty string if something can."""
        return self._dataset_or_refusal if isinstance(self._dataset_or_refusal, str) else ""

    @property
    def question(self) -> Question | None:
        """Return what the user must say about the target's or the group's cells before anything can be learned."""
        return open_question(self.source.table.frame, self.spec, self.source.table.reading)

    @property
    def dataset(self) -> Dataset:
        """Return the table with the problem that its roles pose. Raise the refusal, if there is one."""
        if isinstance(self._dataset_or_refusal, str):
            raise InputError(self._dataset_or_refusal)
        return self._dataset_or_refusal

    @cached_property
    def second_table(self) -> SecondTable | None:
        """Return the table to validate on, if there is one. Raise if it does not fit this table's roles."""
        return second_table(self.dataset, self.second) if self.second else None

    @property
    def predictions(self) -> tuple[str, ...]:
        """Return the chosen columns of predictions that the table, as it is read now, holds beside its target."""
        frame = self.source.table.frame
        return tuple(name for name in self.scored.predictions if name in frame and name != self.spec.target)

    @property
    def class_columns(self) -> dict[str, dict[str, str]]:
        """Return the models that have a column for each class, as far as two or more of their columns are chosen."""
        chosen = self.predictions
        models = {
            model: {name: label for name, label in columns.items() if name in chosen}
            for model, columns in self.scored.class_columns.items()
        }
        return {model: columns for model, columns in models.items() if len(columns) > 1}

    @property
    def waiting_choices(self) -> list[Notice]:
        """Return a notice for each chosen role that does not apply just now. Such a role comes back when it does."""
        roles, spec = self.roles, self.spec
        pairs = {
            "target": (roles.target, spec.target),
            "group column": (roles.group, spec.group),
            "time column": (roles.time, spec.time),
            "weight column": (roles.weight, spec.weight),
            "positive class": (roles.positives.get(spec.target), spec.positive),
        }
        notices = []
        for role, (chosen, applied) in pairs.items():
            if chosen != applied:
                why = "it is the target" if chosen == spec.target else "the table, as it is read now, does not hold it"
                notices.append(
                    Notice("choice-waits", f"Your {role}, {quoted(chosen)}, is not in use: {why}.", serious=True)
                )
        return notices
