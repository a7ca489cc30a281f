"""The history keeps every run that has ended, however it ended."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..data.dataset import Dataset
from ..experiments.experiment_result import ExperimentResult
from ..experiments.follow_ups.final_test import FinalTest
from ..experiments.result import Result, SomeResult, Status
from ..experiments.tune.search import Search

INTERRUPTED = "interrupted"  # the error of a run that was still going when its workspace was last saved

OnATable = TypeVar("OnATable", bound=ExperimentResult[Any])


@dataclass(frozen=True)
class History:
    """A history lists the results of a workspace. A result joins it once, and is never changed."""

    results: tuple[Result, ...] = ()
    started: dict[str, int] = field(default_factory=dict)  # by kind, so that no number is ever used twice
    picked: dict[str, int] = field(default_factory=dict)  # by kind: the number of the one that the user asked to see

    def of(self, kind: type[SomeResult]) -> list[SomeResult]:
        """Return the results of this kind, oldest first."""
        return [result for result in self.results if isinstance(result, kind)]

    def latest(self, kind: type[SomeResult]) -> SomeResult | None:
        """Return the latest result of this kind, however it ended, or None if there is none."""
        return next(reversed(self.of(kind)), None)

    def showable(self, kind: type[SomeResult]) -> list[SomeResult]:
        """Return the results of this kind that have any numbers to show."""
        return [result for result in self.of(kind) if result.has_numbers]

    def shown(self, kind: type[SomeResult], nearness: Callable[[SomeResult], int]) -> SomeResult | None:
        """Return the result of this kind that the user picked, or else the latest that has numbers.

        Without a pick, the one of most `nearness` to the data in use is preferred, and then one with an answer.
        """
        showable = self.showable(kind)
        for result in showable:
            if result.number == self.picked.get(kind.kind):
                return result
        return max(showable, key=lambda each: (nearness(each), each.has_answer, each.number), default=None)

    def searches_of(self, dataset: Dataset) -> list[Search]:
        """Return the searches of this dataset that have a winner."""
        return [search for search in self.showable(Search) if is_about(search, dataset)]

    def looks_at(self, dataset: Dataset) -> list[FinalTest]:
        """Return every look at a test set of these rows."""
        return [test for test in self.showable(FinalTest) if test.concerns(dataset)]

    def look_covering(self, wanted: FinalTest) -> FinalTest | None:
        """Return what an earlier look at the test set already says about these models, if one took them all in."""
        covering = [test for test in self.showable(FinalTest) if test.covers(wanted)]
        return covering[-1].narrowed_to(wanted) if covering else None

    def answering(self, wanted: OnATable) -> OnATable | None:
        """Return the latest run that asked the same question as `wanted`, however it ended."""
        same = [result for result in self.of(type(wanted)) if _asks_the_same(result, wanted)]
        return same[-1] if same else None


def is_about(result: ExperimentResult[Any], dataset: Dataset | None) -> bool:
    """Say whether a result was computed on this very dataset."""
    return dataset is not None and result.experiment.dataset.is_same_as(dataset)


def _asks_the_same(result: ExperimentResult[Any], wanted: ExperimentResult[Any]) -> bool:
    then, now = result.experiment, wanted.experiment
    same_rows = then.rows.fingerprint == now.rows.fingerprint
    return same_rows and then.candidates == now.candidates and then.metric == now.metric and not then.differences(now)


def how_it_ended(latest: Result, shown: Result | None) -> str:
    """Return what a page must say if its latest run did not complete, or an empty string if it did."""
    if latest.status is Status.COMPLETE:
        return ""
    instead = f" {shown.title} is shown." if shown and shown is not latest else ""
    if latest.status is Status.FAILED:
        return f"{latest.title} failed. {latest.error}{instead}"
    ended = INTERRUPTED if latest.error else "cancelled"
    if latest.has_numbers:
        return f"{latest.title} was {ended}. The finished work is kept.{instead}"
    return f"{latest.title} was {ended} before anything had finished.{instead}"
