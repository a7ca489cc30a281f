"""What came of an experiment. A result starts empty, and running it yields ever more complete copies."""

import re
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, ClassVar, Generic, Self, TypeVar

from ..data.dataset import Dataset
from ..data.doubt import Verdict, with_verdict
from ..data.problem import Problem
from ..inference.estimate import Estimate
from ..learning.own import OwnRecipe
from ..learning.recipe import Recipe
from ..notices import InputError, Notice, listed, quoted
from ..predictions.run import Run
from ..running.fits import Cache, Cost
from ..running.runner import Runner
from .examination import Examination
from .experiment import Experiment, KindOfDesign

_ABOUT_COLUMNS = re.compile(r"convert|NaN|dtype|column|KeyError|feature", re.IGNORECASE)


class Status(StrEnum):
    """How a run ended."""

    UNFINISHED = "unfinished"
    COMPLETE = "complete"
    CANCELLED = "cancelled"
    FAILED = "failed"


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(ABC):
    """Anything that is run, and then kept in a workspace's history."""

    kind: ClassVar[str]  # what a user calls it
    activity: ClassVar[str]  # and what the progress bar does

    status: Status = Status.UNFINISHED
    error: str = ""  # why it failed
    number: int = 0  # among its kind in a workspace, from 1
    computed_with: str = ""  # the versions of the libraries, if it was reopened under others

    @abstractmethod
    def cost(self) -> Cost:
        """What running it takes. Refuses what cannot run."""

    @abstractmethod
    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Announce the work to the runner, and yield a copy each time that some of it is done."""

    @property
    @abstractmethod
    def has_numbers(self) -> bool:
        """Whether any part of it can be shown."""

    @property
    def has_answer(self) -> bool:
        """Whether it came far enough to answer its question."""
        return self.has_numbers

    @property
    def title(self) -> str:
        """As "Search 2"."""
        return f"{self.kind.capitalize()} {self.number}"

    def examined(self, runner: Runner, cache: Cache | None) -> Self:
        """What is to be run, once the doubts about its data have been measured."""
        return self

    def run(self, runner: Runner, cache: Cache | None = None) -> Iterator[Self]:
        """Its steps, and then the complete result."""
        latest = examined = self.examined(runner, cache)
        for latest in examined.steps(runner, cache):
            yield latest
        yield replace(latest, status=Status.COMPLETE)

    def completed(self, runner: Runner | None = None) -> Self:
        """Run to the end; with no runner, in this thread."""
        return deque(self.run(runner or Runner(workers=False)), maxlen=1).pop()


@dataclass(frozen=True, eq=False)
class ExperimentResult(Result, Generic[KindOfDesign]):
    """A result on a user's table. Whatever shows it reads the file, model, metric and seed from `experiment`."""

    experiment: Experiment[KindOfDesign]
    # Asks the same question of a more cautious dataset. A follow-up has none: it keeps the data of its origin.
    ask_of: Callable[[Dataset], Any] | None = field(default=None, kw_only=True)

    def examination(self, runner: Runner, cache: Cache) -> Examination:
        """Of its dataset, with its own models."""
        experiment = self.experiment
        return Examination(experiment.dataset, experiment.recipes, experiment.rows.rows, experiment.seed, runner, cache)

    def examined(self, runner: Runner, cache: Cache | None) -> Self:
        """The same question, asked the cautious way where a doubt changes the answer."""
        dataset = self.experiment.dataset
        if self.ask_of is None or not dataset.doubts:
            return replace(self, ask_of=None)
        ahead = self.cost()
        runner.expect(*ahead)  # so that the progress bar knows what is still to come; the steps announce it again
        dataset = self.examination(runner, Cache() if cache is None else cache).examined()
        runner.expect(-ahead.fits, -ahead.seconds)
        try:
            asked: Self = self.ask_of(dataset)
            asked.cost()
        except InputError as error:
            doubts = [f"{doubt.outcome} {doubt.way_on}" for doubt in with_verdict(dataset.doubts, Verdict.DECISIVE)]
            raise InputError(" ".join([str(error), *doubts])) from None
        experiment = replace(asked.experiment, origin=self.experiment.origin)
        return replace(asked, experiment=experiment, number=self.number, ask_of=None)

    @property
    def datasets(self) -> list[Dataset]:
        """All that it read."""
        return [self.experiment.dataset]

    def differences(self, wanted: Self) -> list[str]:
        """In what another run's experiment differs. If in anything, this result is stale beside it."""
        dataset = self.experiment.dataset
        if dataset.asked and wanted.ask_of and dataset.is_same_as(wanted.experiment.dataset):
            with suppress(InputError):  # Foldwise's own choices, such as the methods, follow the cautious problem
                wanted = wanted.ask_of(dataset)
        return self.experiment.differences(wanted.experiment)

    def figures(self, level: float) -> dict[str, Estimate]:
        """The estimates that it leads with, by name, on the metric that it was run for."""
        return {}


SomeResult = TypeVar("SomeResult", bound=Result)


def remedy_for(recipes: Sequence[Recipe], error: str) -> str:
    """What to try when no fit works."""
    own = [recipe for recipe in recipes if isinstance(recipe, OwnRecipe)]
    if not own:
        return "Change the model's settings or choose another model."
    if _ABOUT_COLUMNS.search(error) and not all(recipe.preprocess for recipe in own):
        return (
            "Your estimator gets the columns as they are. Check which are features, or put Foldwise's preprocessing "
            "in front: `preprocess=True`, `--preprocess`, or **Preprocess** in the sidebar."
        )
    return "Make `fit(X, y)` and `predict(X)` work on this table: your labels are passed as they are, and nothing more."


def require_some_fit(runs: Sequence[Run], recipes: Sequence[Recipe] = ()) -> None:
    """Refuses runs in which every fit failed."""
    if all(len(run.errors) == run.fits for run in runs):
        reason = quoted(runs[0].errors[0].rstrip("."))
        raise InputError(f"Every fit failed: {reason}. {remedy_for(recipes, reason)}")


def leak_notices(recipe: Recipe, problem: Problem, bootstrapped: bool = False) -> list[Notice]:
    """The ways in which an own estimator can get round Foldwise's splits."""
    if not isinstance(recipe, OwnRecipe):
        return []
    own = recipe.description
    notices = []
    if own.frozen:
        message = (
            f"Part of {quoted(own.name)} is frozen, so it is never refitted. If it was fitted on any of these rows, "
            "every score is too good."
        )
        notices.append(Notice("frozen", message, serious=True))
    splits = f"{listed(own.splitters)} can split the rows again inside each fit"
    if own.splitters and bootstrapped:
        message = (
            f"{splits}. A bootstrap resample holds copies of a row, which then leak across those inner splits and "
            "mislead the model's choices. Trust k-fold and the number to report, not the bootstrap."
        )
        notices.append(Notice("bootstrap-leak", message, serious=True))
    if own.splitters and (problem.groups is not None or problem.time is not None):
        message = f"{splits}, and knows nothing of groups or time order. The scores stand, but its choices may be poor."
        notices.append(Notice("inner-splits", message))
    return notices


def fit_notices(runs: Sequence[Run]) -> list[Notice]:
    """Failures, with their commonest reasons, and fits that ran out of iterations."""
    total = sum(run.fits for run in runs)
    failures = Counter(error for run in runs for error in run.errors)
    notices = []
    if failures:
        reasons = listed((error for error, _ in failures.most_common()), 3)
        message = f"{failures.total():,} of {total:,} fits failed and are left out of the scores: {reasons}"
        notices.append(Notice("fit-failed", message, serious=True))
    if unconverged := sum(run.unconverged for run in runs):
        message = f"{unconverged:,} of {total:,} fits reached `max_iter` unconverged; more might score better."
        notices.append(Notice("not-converged", message))
    return notices


def weight_notices(recipes: Sequence[Recipe], problem: Problem) -> list[Notice]:
    """What balanced class weights do to the probabilities."""
    if not any(recipe.is_balanced for recipe in recipes):
        return []
    message = (
        "Balanced class weights overstate the probability of a rare class, which spoils calibration, log loss and net "
        "benefit. A lower threshold finds as many of its rows without that."
    )
    return [Notice("class-weights", message)]
