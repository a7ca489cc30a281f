"""Gathers the results for a report and its tables. Each section is drawn from one of them alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ..data.dataset import Dataset
from ..experiments.compare.comparison import Comparison
from ..experiments.compare.leaderboard import Leaderboard, leaderboard_of
from ..experiments.evaluate import summary
from ..experiments.evaluate.assessment import Assessment, assess
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.follow_ups.final_test import FinalTest
from ..experiments.tune.honest import honest_estimates
from ..experiments.tune.search import Search
from ..inference.scorer import View
from ..inference.thresholds import Rule
from .subject import Subject, subject_of, subjects_with_thresholds


@dataclass(frozen=True)
class Results:
    """These are the results that one report shows, all on one dataset."""

    dataset: Dataset
    view: View
    evaluation: Evaluation | None = None
    search: Search | None = None
    models: Comparison | None = None
    final_tests: tuple[FinalTest, ...] = ()  # every look at a test set of these rows, whatever its features
    search_count: int = 0  # on this dataset
    rope: float | None = None
    rules: Mapping[str, Rule] = field(default_factory=dict)  # for thresholds

    @property
    def assessment(self) -> Assessment | None:
        """Return the evaluation read as an assessment, if there is one."""
        return assess(self.evaluation, self.view) if self.evaluation else None

    @property
    def leaderboard(self) -> Leaderboard | None:
        """Return the comparison of models read as a leaderboard, if there is one."""
        return leaderboard_of(self.models, self.view, self.rope) if self.models else None

    @property
    def looks(self) -> list[tuple[int, FinalTest]]:
        """Return the numbered looks at the test set, at any chosen thresholds.

        A look that was taken with other features keeps its number, but its scores are not this dataset's.
        """
        return [
            (number, test.at_thresholds(self.leaderboard, self.rules))
            for number, test in enumerate(self.final_tests, 1)
            if test.experiment.dataset.is_same_as(self.dataset)
        ]

    @property
    def why_no_number(self) -> str:
        """Explain in Markdown why the one result here has no subject."""
        if assessment := self.assessment:
            reasons = [assessment.objection, *(estimate.reason for estimate in assessment.estimates)]
            named = "" if assessment.recommended else next(filter(None, reasons), "")
            return named or summary.why_no_number(assessment)
        if board := self.leaderboard:
            return board.verdict()
        assert self.search is not None
        return honest_estimates(self.search, self.view.level)[0].reason

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        """Return the subjects by the page they came from. The first, one with a threshold if any, is the default."""
        results = {"Compare": self.evaluation, "Search": self.search, "Models": self.models}
        found = {
            page: subject_of(result, self.view, len(self.final_tests)) for page, result in results.items() if result
        }
        board = self.leaderboard
        decided = subjects_with_thresholds(board, self.rules, len(self.final_tests)) if board else {}
        return decided | {page: subject for page, subject in found.items() if subject and page not in decided}
