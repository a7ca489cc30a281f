"""Keep what has been run on a result since it was made, and count the looks at its test set as a workspace does."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..data.dataset import Dataset
from ..experiments.experiment import Candidate
from ..experiments.follow_ups.final_test import FinalTest
from ..inference.thresholds import Rule
from ..notices import InputError, quoted
from ..predictions.run import Run
from ..workspace.history import History, OnATable
from .progress import finish

# In a notebook, the running Python is the workspace: a cell that is edited and run again takes another look.
LOOKS_OF_THIS_PROCESS: list[FinalTest] = []


def require_table(dataset: Dataset) -> None:
    """Refuse a result of which an early workspace file kept only the numbers."""
    if not dataset.has_table:
        raise InputError(
            "This needs the result's table, which its workspace file did not keep. Run it on the table again."
        )


def require_estimators(candidates: tuple[Candidate, ...]) -> None:
    """Refuse to fit an own model of which a workspace file kept only the predictions."""
    for candidate in candidates:
        if not candidate.recipe.can_be_fitted:
            raise InputError(
                f"{quoted(candidate.name)} is an estimator of your own, and a workspace file keeps its predictions but "
                "not its code, so it cannot be fitted. Pass the estimator to `evaluate`, `tune` or `compare` again."
            )


def _repeats(look: FinalTest, earlier: FinalTest) -> bool:
    """Say whether a look finds nothing new. Predictions are compared too, since a model's code may have been edited."""
    if not earlier.covers(look):
        return False
    problem = look.experiment.problem

    def found(run: Run) -> np.ndarray:
        outcomes = run.outcomes(problem)
        return outcomes.predicted if outcomes.scores is None else outcomes.scores

    return all(np.allclose(found(now), found(then)) for now, then in zip(look.runs, earlier.narrowed_to(look).runs))


@dataclass(eq=False)
class FollowUpLog:
    """This log holds a result's follow-ups. The results of one workspace file share one, which starts as the file's."""

    history: History = field(default_factory=History)
    rules: dict[str, dict[str, Rule]] = field(default_factory=dict)  # the dashboard's thresholds, by the table's key
    is_from_file: bool = False  # its looks are then its own: two students' files must not add up

    def _add(self, result: OnATable) -> OnATable:
        self.history = replace(self.history, results=(*self.history.results, result))
        return result

    def _run(self, asked: OnATable) -> OnATable:
        require_estimators(asked.experiment.candidates)
        return finish(asked, shown=True)

    def answer(self, asked: OnATable) -> OnATable:
        """Return a follow-up, which is run only the first time that it is asked for."""
        found = self.history.answering(asked)
        return found if found and found.has_numbers else self._add(self._run(asked))

    def look(self, asked: FinalTest) -> FinalTest:
        """Return a look at the test set. It is counted unless an earlier one has found the same."""
        if found := self.history.look_covering(asked):
            return found
        look = self._add(self._run(asked).on_its_own())
        if not self.is_from_file and not any(_repeats(look, earlier) for earlier in LOOKS_OF_THIS_PROCESS):
            LOOKS_OF_THIS_PROCESS.append(look)
        return look.narrowed_to(asked)

    def looks_at(self, dataset: Dataset) -> list[FinalTest]:
        """Return every look at a test set of these rows, the oldest first."""
        history = self.history if self.is_from_file else History(tuple(LOOKS_OF_THIS_PROCESS))
        return history.looks_at(dataset)

    def rules_for(self, dataset: Dataset) -> dict[str, Rule]:
        """Return the rules for thresholds that were chosen in the dashboard for this dataset's table."""
        return self.rules.get(dataset.source.key, {})
