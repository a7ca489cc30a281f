"""One look at the test set: models refitted on all the other rows, and scored on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..inference import splitting
from ..inference.doubts import doubts_about
from ..inference.estimate import Estimate
from ..inference.fixed import estimates_of
from ..inference.paired import disagreement, holm, mcnemar, show_p
from ..inference.scorer import Scorer, View
from ..predictions.run import Run
from ..resampling.plan import Plan, fixed
from ..running.fits import Cache, Cost, Request, cost_of, run_all
from ..running.runner import Runner
from .experiment import Candidate, NoDesign
from .result import ExperimentResult, require_some_fit


@dataclass(frozen=True, eq=False)
class FinalTest(ExperimentResult[NoDesign]):
    """Holds a run for each candidate, or none: a look is never partial."""

    kind = "final test"
    activity = "Scoring the test set"

    runs: tuple[Run, ...] = ()
    guarded: bool = True  # a look from an older workspace file keeps the textbook interval that it showed

    @classmethod
    def ask(cls, origin: ExperimentResult[Any], candidates: Sequence[Candidate]) -> Self:
        """On the test set that `origin` sealed."""
        return cls(origin.experiment.follow_up(origin, candidates, NoDesign()))

    @property
    def plan(self) -> Plan:
        """The one split in which sealed rows are used, and only to be predicted."""
        assert self.experiment.sealed is not None
        return fixed("test-set", "the sealed test set", [self.experiment.sealed.split], len(self.experiment.problem))

    def _requests(self) -> list[Request]:
        return [Request(recipe, self.plan) for recipe in self.experiment.recipes]

    def cost(self) -> Cost:
        """One fit for each candidate."""
        return cost_of(self.experiment.problem, self._requests())

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Only one."""
        runs = run_all(self.experiment.problem, self._requests(), runner)
        for run in runs:
            require_some_fit([run])
        yield replace(self, runs=tuple(runs))

    @property
    def has_numbers(self) -> bool:
        """Whether the look was taken."""
        return bool(self.runs)

    def concerns(self, dataset: Dataset) -> bool:
        """Whether it was a look at the same target on the same rows. Other features or another seed do not undo one."""
        own = self.experiment.problem
        return own.spec.target == dataset.problem.spec.target and np.array_equal(own.y, dataset.problem.y)

    def covers(self, wanted: "FinalTest") -> bool:
        """Whether it holds all that `wanted` would find, so that no further look is needed."""
        own, other = self.experiment, wanted.experiment
        same_rows = own.dataset.is_same_as(other.dataset) and own.rows.fingerprint == other.rows.fingerprint
        return same_rows and all(recipe in own.recipes for recipe in other.recipes)

    def narrowed_to(self, wanted: "FinalTest") -> Self:
        """The same look, with only the candidates of `wanted`, which it covers."""
        runs = tuple(self.runs[self.experiment.recipes.index(recipe)] for recipe in wanted.experiment.recipes)
        return replace(self, experiment=wanted.experiment, runs=runs)

    def scorer(self, view: View) -> Scorer:
        """For all rows, since the runs count positions among them."""
        return Scorer(self.experiment.problem, self.experiment.metric_or_own(view.metric), View(level=view.level))

    def estimates(self, view: View = View()) -> list[Estimate]:  # noqa: B008 (it is frozen)
        """One for each candidate, on any metric, with no further look."""
        meaning = "the score on new rows of this one refitted model"
        estimates = [self._estimate(self.scorer(view), run) for run in self.runs]
        return [replace(each, method="test-set", label="Test set", fits=1, meaning=meaning) for each in estimates]

    def _estimate(self, scorer: Scorer, run: Run) -> Estimate:
        """As `score` would give it for the tested rows."""
        if not self.guarded or scorer.problem.time is not None:
            return splitting.holdout(scorer, run)
        scorer = replace(scorer, problem=scorer.problem.subset(run.rows))
        run = Run((replace(run.blocks[0], rows=np.arange(len(run.rows))),))
        (estimate,) = estimates_of(scorer, [run])
        doubts = doubts_about(scorer, run) if estimate.interval else []
        return replace(estimate, caveat=" ".join(f"Only a rough guide, since {doubt.brief}." for doubt in doubts))

    def figures(self, level: float) -> dict[str, Estimate]:
        """Of every candidate."""
        return {f"model {number}": estimate for number, estimate in enumerate(self.estimates(View(level=level)), 1)}

    def mcnemar_table(self) -> pd.DataFrame:
        """For regression, and with groups, the same test counts who errs less on each unit: a sign test."""
        candidates = self.experiment.candidates
        pairs = list(combinations(range(len(candidates)), 2))
        counts = [disagreement(self.experiment.problem, self.runs[first], self.runs[second]) for first, second in pairs]
        exact = [mcnemar(*count) for count in counts]
        return pd.DataFrame(
            {
                "Model": candidates[first].name,
                "Against": candidates[second].name,
                "Only it does better": wins,
                "Only the other": losses,
                "Exact p": show_p(p),
                "Holm p": show_p(adjusted),
            }
            for (first, second), (wins, losses), p, adjusted in zip(pairs, counts, exact, holm(exact))
        )


def repeated_looks_warning(looks: int) -> str:
    """Empty until there has been more than one."""
    if looks < 2:
        return ""
    return f"The test set has been opened {looks} times. If a look guided a choice, its score is now optimistic."
