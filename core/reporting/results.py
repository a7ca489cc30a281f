"""The results that a report and its tables bring together. Each section is drawn from one of them alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ..data.dataset import Dataset
from ..experiments.compare.comparison import Comparison
from ..experiments.compare.leaderboard import Leaderboard, leaderboard_of
from ..experiments.evaluate.assessment import Assessment, assess
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.follow_ups.final_test import FinalTest
from ..experiments.tune.search import Search
from ..inference.scorer import View
from ..inference.thresholds import Rule
from .subject import Subject, subject_of, subjects_with_thresholds


@dataclass(frozen=True)
class Results:
    """All on one dataset."""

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
        """The comparison of methods, read."""
        return assess(self.evaluation, self.view) if self.evaluation else None

    @property
    def leaderboard(self) -> Leaderboard | None:
        """The comparison of models, read."""
        return leaderboard_of(self.models, self.view, self.rope) if self.models else None

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        """By the page that each came from. The first is the default: a model with a threshold, if there is one."""
        results = {"Compare": self.evaluation, "Search": self.search, "Models": self.models}
        found = {
            page: subject_of(result, self.view, len(self.final_tests)) for page, result in results.items() if result
        }
        board = self.leaderboard
        decided = subjects_with_thresholds(board, self.rules, len(self.final_tests)) if board else {}
        return decided | {page: subject for page, subject in found.items() if subject and page not in decided}
