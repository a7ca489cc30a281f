"""What there is to report: results that belong to the present data, and the one model that the report is about."""

import platform
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version

from ..data.problem import Problem
from ..data.table import Table
from ..experiments.comparison import Evaluation
from ..experiments.final_test import Opening
from ..experiments.insights import Tuning
from ..experiments.leaderboard import Standings
from ..experiments.search import Search, search_behind
from ..inference.diagnostics import once_each
from ..inference.estimate import Estimate, Scorer, View
from ..inference.methods import METHODS
from ..learning.recipe import Recipe
from ..notices import Notice
from ..predictions.run import Run
from ..resampling.plan import Plan
from ..version import VERSION

_PICKED = "It was picked as the best of several models on these folds, so its score is slightly optimistic."


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("scikit-learn", "numpy", "scipy", "pandas")}
    return {"Foldwise": VERSION, "Python": platform.python_version(), **libraries}


@dataclass(frozen=True, eq=False)
class Subject:
    """A model, the estimate to quote for it, and held-out predictions to break down by subgroup."""

    origin: str  # the page that it came from
    recipe: Recipe
    estimate: Estimate
    scorer: Scorer
    seed: int
    splits: Plan  # behind the estimate
    plan: Plan  # behind `run`
    run: Run
    notices: list[Notice]
    search: Search | None = None

    @property
    def name(self) -> str:
        return self.recipe.model.label + (" (tuned)" if self.recipe.tuned else "")

    @cached_property
    def held_out(self) -> Run:
        return once_each(self.scorer.problem, self.run)


@dataclass(frozen=True, eq=False)
class Results:
    """Whoever builds this leaves out stale results."""

    table: Table
    problem: Problem
    data_notices: list[Notice] = field(default_factory=list)
    evaluation: Evaluation | None = None
    search: Search | None = None
    standings: Standings | None = None
    searches: tuple[Search, ...] = ()  # all on this problem: one of them stands behind each tuned model
    openings: tuple[Opening, ...] = ()  # every look at a test set of these rows
    level: float = 0.95
    saved_with: str = ""  # the versions that wrote the workspace file, if these were reopened under others

    def _tuned(self, origin: str, recipe: Recipe, search: Search | None = None) -> Subject | None:
        if (search := search or search_behind(recipe, self.searches)) is None:
            return None
        run = next(trial.run for trial in search.scored if trial.run and search.recipe_for(trial.params) == recipe)
        estimate = search.honest_estimates(self.level)[0]
        return Subject(
            origin, recipe, estimate, replace(search.scorer, view=View(level=self.level)), search.settings.seed,
            estimate.plans[0] if estimate.plans else search.plan, search.plan, run, Tuning(search).notices, search,
        )  # fmt: skip

    def _compared(self, evaluation: Evaluation) -> Subject | None:
        comparison, best = evaluation.comparison, evaluation.recommended
        if comparison.recipe.tuned:
            return self._tuned("Compare", comparison.recipe)
        if best is None or not best.defined:
            return None
        # K-fold tests every row; 25 random tenths miss some.
        plan = next(
            (each.plans[0] for each in evaluation.estimates if METHODS[each.method].chart == "folds"), best.plans[0]
        )
        return Subject(
            "Compare", comparison.recipe, best, evaluation.scorer, comparison.settings.seed, best.plans[0], plan,
            comparison.runs[plan.key], evaluation.notices,
        )  # fmt: skip

    def _leader(self, standings: Standings) -> Subject | None:
        leader, contest = standings.entries[0], standings.contest
        if leader.recipe.tuned:
            return self._tuned("Models", leader.recipe)
        in_time = contest.problem.time is not None
        estimate = replace(
            leader.estimate, method="kfold", label="Forward chaining" if in_time else "K-fold",
            caveat=f"{leader.estimate.caveat} {_PICKED}".strip(), fits=contest.plan.count,
            meaning=f"the average score on new rows of models fitted on {contest.plan.train_share:.0%} of the rows "
            "outside the test set",
        )  # fmt: skip
        return Subject(
            "Models", leader.recipe, estimate, standings.scorer, contest.seed, contest.plan, contest.plan, leader.run,
            standings.notices,
        )  # fmt: skip

    @cached_property
    def subjects(self) -> list[Subject]:
        """The first is the default."""
        search, standings = self.search, self.standings
        found = [
            self._compared(self.evaluation) if self.evaluation else None,
            self._tuned("Search", search.recipe_for(search.best.params), search) if search and search.best else None,
            self._leader(standings) if standings and standings.entries else None,
        ]
        return [subject for subject in found if subject and subject.estimate.defined]
