"""The results that a report and its tables bring together. Each section is drawn from one of them alone."""

from dataclasses import dataclass
from functools import cached_property

from ..data.dataset import Dataset
from ..experiments.comparison import Comparison
from ..experiments.evaluation import Evaluation
from ..experiments.final_test import FinalTest
from ..experiments.leaderboard import Leaderboard
from ..experiments.model_comparison import ModelComparison
from ..experiments.search import Search
from ..inference.scorer import View
from .subject import Subject, subject_of


@dataclass(frozen=True)
class Results:
    """All on one dataset."""

    dataset: Dataset
    view: View
    comparison: Comparison | None = None
    search: Search | None = None
    models: ModelComparison | None = None
    final_tests: tuple[FinalTest, ...] = ()  # every look at a test set of these rows, whatever its features
    search_count: int = 0  # on this dataset
    rope: float | None = None

    @property
    def evaluation(self) -> Evaluation | None:
        """The comparison of methods, read."""
        return self.comparison.read(self.view) if self.comparison else None

    @property
    def leaderboard(self) -> Leaderboard | None:
        """The comparison of models, read."""
        return self.models.read(self.view, self.rope) if self.models else None

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        """By the page that each came from. The first is the default."""
        results = {"Compare": self.comparison, "Search": self.search, "Models": self.models}
        found = {
            page: subject_of(result, self.view, len(self.final_tests)) for page, result in results.items() if result
        }
        return {page: subject for page, subject in found.items() if subject}
