"""Take one look at the test set: refit the models on all the other rows, and score them on it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...inference import splitting
from ...inference.baselines import last_known_run
from ...inference.caveats import caveats_about
from ...inference.estimate import Estimate
from ...inference.fixed import estimates_of, gaps_between, on_rows
from ...inference.paired import holm
from ...inference.scorer import Scorer, View
from ...inference.soundness import why_doubt_remains, withheld
from ...inference.thresholds import Cuts, Rule
from ...learning.recipe import Recipe
from ...predictions.metrics import LABELS
from ...predictions.run import Run
from ...resampling.order import order_of
from ...resampling.plan import Plan, fixed
from ...running.fits import Cache, Cost, Request, cost_of, run_all
from ...running.runner import Runner
from ..compare.comparison import Comparison
from ..compare.leaderboard import Leaderboard
from ..decisions import decisions_for
from ..experiment import Candidate, Experiment, NoDesign
from ..experiment_result import ExperimentResult
from ..fit_notices import require_some_fit
from ..score.scoring import gap_cells


@dataclass(frozen=True, eq=False)
class FinalTest(ExperimentResult[NoDesign]):
    """A final test is one look at the test set. It holds a run for every candidate or for none, never for some."""

    kind = "final test"
    activity = "Scoring the test set"

    runs: tuple[Run, ...] = ()
    guarded: bool = True  # a look from an older workspace file keeps the textbook interval that it showed
    thresholds: dict[int, float] = field(default_factory=dict)  # that it is read at, by the candidates' positions

    @classmethod
    def ask(cls, origin: ExperimentResult[Any], candidates: Sequence[Candidate]) -> Self:
        """Set up a look at the test set that `origin` sealed."""
        return cls(origin.experiment.follow_up(origin, candidates, NoDesign()))

    @property
    def plan(self) -> Plan:
        """Return the one split that uses the sealed rows, and then only to predict them."""
        assert self.experiment.sealed is not None
        return fixed("test-set", "the sealed test set", [self.experiment.sealed.split], len(self.experiment.problem))

    def _requests(self) -> list[Request]:
        return [Request(recipe, self.plan) for recipe in self.experiment.recipes]

    def cost(self) -> Cost:
        """Return the cost of one fit for each candidate."""
        return cost_of(self.experiment.problem, self._requests())

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Fit and score all the candidates, and yield the finished look in one step."""
        runs = run_all(self.experiment.problem, self._requests(), runner)
        for run in runs:
            require_some_fit([run], self.experiment.recipes)
        origin = self.experiment.origin
        for position, recipe in enumerate(self.experiment.recipes):
            if isinstance(origin, Comparison) and origin.repeats_last_known(recipe):
                runs[position] = last_known_run(self.experiment.problem, self.plan)
        yield replace(self, runs=tuple(runs))

    @property
    def has_numbers(self) -> bool:
        """Say whether the look has been taken."""
        return bool(self.runs)

    def concerns(self, dataset: Dataset) -> bool:
        """Say whether this was a look at the dataset's target on the same rows.

        Other features or another seed do not undo a look.
        """
        own, other = self.experiment.dataset.posed, dataset.posed
        return own.spec.target == other.spec.target and np.array_equal(own.y, other.y)

    def covers(self, wanted: "FinalTest") -> bool:
        """Say whether this look holds all that `wanted` would find, so that no further look is needed."""
        recipes = self.experiment.recipes
        return self._shares_test_set(wanted) and all(recipe in recipes for recipe in wanted.experiment.recipes)

    def _shares_test_set(self, result: ExperimentResult[Any]) -> bool:
        own, other = self.experiment, result.experiment
        return own.dataset.is_same_as(other.dataset) and own.rows.fingerprint == other.rows.fingerprint

    def at_thresholds(self, board: Leaderboard | None, rules: Mapping[str, Rule]) -> Self:
        """Return the same look, with each model cut at the threshold that was chosen for it on the board's folds."""
        # With another test set, those folds would hold rows of this one.
        if board is None or not self._shares_test_set(board.comparison):
            return self
        compared = board.comparison.experiment.recipes
        decisions = decisions_for(board.by_rule, rules)
        return self.cut_at([(compared[each.card.position], each.threshold) for each in decisions])

    def cut_at(self, chosen: Sequence[tuple[Recipe, float]]) -> Self:
        """Return the same look, with each of these models cut at its threshold."""
        thresholds = {
            position: threshold
            for position, own in enumerate(self.experiment.recipes)
            for recipe, threshold in chosen
            if recipe == own
        }
        runs = list(self.runs)
        for position, threshold in thresholds.items():
            runs[position] = Cuts(self.scorer(View()), runs[position]).at(threshold)
        return replace(self, runs=tuple(runs), thresholds=thresholds)

    def names(self, view: View) -> list[str]:
        """Return each candidate's name, with its chosen threshold where the metric depends on that."""
        names = [candidate.name for candidate in self.experiment.candidates]
        if self.scorer(view).metric.needs == LABELS:
            for position, threshold in self.thresholds.items():
                names[position] += f", cut at {threshold:g}"
        return names

    def summary(self, view: View) -> str:
        """Say in Markdown how many rows were tested, and what each candidate scored on them."""
        scorer = self.scorer(view)
        scores = [
            f"{candidate.in_markdown(name)} **{scorer.metric.format(estimate.score)}**"
            for candidate, name, estimate in zip(self.experiment.candidates, self.names(view), self.estimates(view))
        ]
        return f"**{scorer.title} on the {len(self.runs[0].rows):,} test rows:** {' · '.join(scores)}"

    def notes(self, view: View) -> list[str]:
        """Return what to bear in mind when reading these scores, in Markdown."""
        notes = list(dict.fromkeys(each.caveat for each in self.estimates(view) if each.caveat))
        if self.thresholds and self.scorer(view).metric.needs == LABELS:
            notes.append(
                "The cuts were chosen on the other rows. One that is moved to suit these scores makes them optimistic."
            )
        return notes

    def narrowed_to(self, wanted: "FinalTest") -> Self:
        """Return the same look with only the candidates of `wanted`, which it must cover."""
        runs = tuple(self.runs[self.experiment.recipes.index(recipe)] for recipe in wanted.experiment.recipes)
        return replace(self, experiment=wanted.experiment, runs=runs)

    def on_its_own(self) -> Self:
        """Return the same look without the searches or the comparison behind it, so that it can outlive them."""
        candidates = [
            Candidate(each.recipe, each.name) if each.is_tuned else each for each in self.experiment.candidates
        ]
        return replace(self, experiment=replace(self.experiment, candidates=tuple(candidates), origin=None))

    def scorer(self, view: View) -> Scorer:
        """Return a scorer for all the rows, since the runs count positions among all of them."""
        return Scorer(self.experiment.problem, self.experiment.metric_or_own(view.metric), View(level=view.level))

    def estimates(self, view: View = View()) -> list[Estimate]:  # noqa: B008 (it is frozen)
        """Return each candidate's estimate on the view's metric. Another metric needs no further look."""
        meaning = "the score on new rows of this one refitted model"
        doubt = why_doubt_remains(self.experiment.problem)
        estimates = [withheld(self._estimate(self.scorer(view), run), doubt) for run in self.runs]
        return [replace(each, method="test-set", label="Test set", fits=1, meaning=meaning) for each in estimates]

    def _estimate(self, scorer: Scorer, run: Run) -> Estimate:
        """Estimate a run's score as `score` would for the tested rows.

        Rows in time order, and looks from older workspace files, get the holdout's estimate instead.
        """
        if not self.guarded or not order_of(scorer.problem).is_exchangeable:
            return splitting.holdout(scorer, run)
        scorer, (run,) = on_rows(scorer, [run], run.rows)
        (estimate,) = estimates_of(scorer, [run])
        caveats = caveats_about(scorer, run) if estimate.interval else []
        return replace(estimate, caveat=" ".join(f"Only a rough guide, since {caveat.brief}." for caveat in caveats))

    def pair_table(self, view: View = View()) -> pd.DataFrame:  # noqa: B008 (it is frozen)
        """Tabulate every two candidates, tested on the view's metric as `score` would test them."""
        scorer = self.scorer(view)
        names = self.names(view)
        gaps = gaps_between(scorer, self.runs)
        adjusted = holm([np.nan_to_num(gap.p, nan=1) for gap in gaps.values()])
        return pd.DataFrame(
            {"Model": names[first], "Against": names[second]} | gap_cells(gap, p, scorer.metric, view.level)
            for ((first, second), gap), p in zip(gaps.items(), adjusted)
        )


def rows_note(experiment: Experiment[Any]) -> str:
    """Say why a search or a comparison of models is scored on fewer rows than the table has."""
    kept = f"; {len(experiment.sealed.split.test):,} are kept as the test set" if experiment.sealed else ""
    return f"Scored on {len(experiment.rows):,} rows{kept}."


def repeated_looks_warning(looks: int) -> str:
    """Warn that the test set has been opened more than once. The text is empty until it has."""
    if looks < 2:
        return ""
    return f"The test set has been opened {looks} times. If a look guided a choice, its score is now optimistic."
