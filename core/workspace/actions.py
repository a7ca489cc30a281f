"""Actions are the named changes to a workspace.

Each gives a new workspace, or refuses and changes nothing. Those that change its tables are in `table_actions`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from typing_extensions import override

from ..experiments.experiment_result import ExperimentResult
from ..experiments.follow_ups.final_test import FinalTest
from ..experiments.result import Result
from ..experiments.tune.search import Search
from ..experiments.tune.tuned import searches_behind
from ..learning.hyperparameters import Dimension
from ..notices import InputError, look_up, quoted
from ..reporting.documents.card import QUESTIONS
from ..search.space import Space
from .choices import Pick
from .history import is_about
from .offered import offered_recipes
from .questions import offered_models
from .value import Workspace

AUTOMATIC = object()  # as a value for a key: leave that choice to Foldwise again


class Action(ABC):
    """An action is something that a user did, and that Undo can take back."""

    leaves_results_on_screen = False  # even if it brings the settings back to those of an earlier result

    @property
    @abstractmethod
    def label(self) -> str:
        """Name what Undo would take back, as in "the change to Seed"."""

    @abstractmethod
    def apply(self, workspace: Workspace) -> Workspace:
        """Return the workspace as it is after this action, or raise `InputError` to refuse."""


def changed(record: Any, path: tuple[str, ...], value: Any) -> Any:
    """Return a copy of nested records and dictionaries, with a new value at the end of `path`."""
    name, *rest = path
    is_dictionary = isinstance(record, dict)
    if rest:
        value = changed(record.get(name, {}) if is_dictionary else getattr(record, name), tuple(rest), value)
    if not is_dictionary:
        return replace(record, **{name: value})
    if value is AUTOMATIC or value == {}:
        return {key: kept for key, kept in record.items() if key != name}
    return {**record, name: value}


@dataclass(frozen=True)
class Choose(Action):
    """This action sets one of the `Choices`, and no other."""

    path: tuple[str, ...]  # such as ("splits", "k")
    value: Any
    control: str = "a setting"  # what the user knows it as

    @property
    @override
    def label(self) -> str:
        return f"the change to {self.control}"

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        values = [self.value] if isinstance(self.value, Pick) or not isinstance(self.value, tuple) else self.value
        tuned = [value for value in values if isinstance(value, Pick) and value.search]
        if tuned and not set(tuned) <= offered_models(workspace).keys():
            raise InputError("That model was tuned on other data than is now in use. Choose its table again first.")
        return replace(workspace, choices=changed(workspace.choices, self.path, self.value))


@dataclass(frozen=True)
class EditRange(Action):
    """This action changes one part of a hyperparameter's range, and leaves the other parts as they are by now."""

    task: str
    model: str
    name: str
    edit: Callable[[Dimension], Dimension]

    @property
    @override
    def label(self) -> str:
        return f"the change to the range of {quoted(self.name)}"

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        chosen = workspace.choices.of(self.task).ranges.get(self.model, {})
        recipe = look_up(offered_recipes(workspace, self.task), self.model, "model")
        edited = self.edit(chosen.get(self.name, recipe.hyperparameter(self.name, self.task).usual))
        return Choose((self.task, "ranges", self.model, self.name), edited).apply(workspace)


@dataclass(frozen=True)
class ChooseRanges(Action):
    """This action puts a whole search space into the Search page's controls."""

    task: str
    model: str
    space: Space

    label = "the change to the ranges"
    leaves_results_on_screen = True  # the search on screen is about to be run again over these ranges

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        choices = changed(workspace.choices, (self.task, "searched_model"), self.model)
        choices = changed(choices, (self.task, "searched", self.model), tuple(each.name for each in self.space))
        for dimension in self.space:
            choices = changed(choices, (self.task, "ranges", self.model, dimension.name), dimension)
        return replace(workspace, choices=choices)


@dataclass(frozen=True)
class AnswerCard(Action):
    """This action writes one of the model card's fields."""

    question: str
    text: str
    file: str  # the SHA-256 of the file that the card on screen is about

    label = "the change to the model card"

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        look_up(QUESTIONS, self.question, "question")
        return replace(workspace, card={**workspace.card, self.question: self.text}, card_file=self.file)


@dataclass(frozen=True)
class Show(Action):
    """This action has a page show an earlier result, until its next run or a change to other data."""

    kind: str
    number: int

    leaves_results_on_screen = True

    @property
    @override
    def label(self) -> str:
        return f"showing {self.kind} {self.number}"

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        history = workspace.history
        return replace(workspace, history=replace(history, picked={**history.picked, self.kind: self.number}))


def begin(workspace: Workspace, asked: Result) -> tuple[Workspace, Result]:
    """Give a run its number. Runs are not actions: Undo never takes one back, least of all a look at the test set."""
    history = workspace.history
    number = history.started.get(asked.kind, 0) + 1
    picked = {kind: shown for kind, shown in history.picked.items() if kind != asked.kind}
    history = replace(history, started={**history.started, asked.kind: number}, picked=picked)
    return replace(workspace, history=history), replace(asked, number=number)


def record(workspace: Workspace, ended: Result) -> Workspace:
    """Add a run that has ended to the history."""
    history = workspace.history
    return replace(workspace, history=replace(history, results=(*history.results, ended)))


def _with_what_they_rest_on(results: list[Result]) -> set[Result]:
    needed = set()
    while results:
        needed.add(result := results.pop())
        if isinstance(result, ExperimentResult):
            searches = searches_behind(result.experiment.candidates)
            results += [each for each in (result.experiment.origin, *searches) if each and each not in needed]
    return needed


def without_earlier_work(workspace: Workspace) -> Workspace:
    """Return the workspace with only the table in use and its latest results.

    The table's searches and the looks at its test set stay too, since later estimates must know of them.
    """
    dataset = workspace.dataset
    latest: dict[str, Result] = {}
    wanted: list[Result] = list(workspace.history.looks_at(dataset)) if dataset else []
    for result in workspace.history.results:
        if not result.has_numbers or (isinstance(result, ExperimentResult) and not is_about(result, dataset)):
            continue
        if isinstance(result, Search | FinalTest):
            wanted.append(result)
        elif result.has_answer:
            latest[result.kind] = result
    needed = _with_what_they_rest_on([*wanted, *latest.values()])
    results = tuple(result for result in workspace.history.results if result in needed)
    return replace(workspace, tables=(workspace.table,), history=replace(workspace.history, results=results, picked={}))
