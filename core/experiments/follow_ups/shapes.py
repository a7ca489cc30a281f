"""Refit a model on all rows and on each of a few folds, to show the shape of what it learned and how that varies."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ...data.checks.association import related_pairs
from ...data.columns.untouched import ROW_OF_X
from ...data.problem import Problem
from ...inference.effect_grids import Grid, by_link_to_target, grid_of
from ...learning import costs
from ...learning.recipe import shared_for
from ...learning.tree_questions import ends_in_a_tree
from ...notices import InputError, quoted
from ...resampling.plan import Plan
from ...running.fits import Cache, Cost
from ...running.probing import Probe, Probed, fit_and_probe
from ...running.runner import Failed, Runner, Task
from ..experiment import Candidate, NoDesign
from ..experiment_result import ExperimentResult
from ..tune.tuned import TunedCandidate
from .folds import follow_up_folds

MOST_COLUMNS = 30
QUICK_SECONDS = 3.0  # up to which the fits are made unasked

_AVERAGED_ROWS = (50, 500)  # the fewest and the most
_CELLS_FOR_A_FIT = 5_000_000  # in all the rows that it predicts, unless that leaves too few
_CORRELATED_COLUMNS = 500


def is_a_tree(candidate: Candidate, problem: Problem) -> bool:
    """Say whether a model that is at hand is a tree, alone or at the end of a Pipeline."""
    return candidate.recipe.can_be_fitted and ends_in_a_tree(candidate.recipe.final_estimator(problem.task))


def _with_only(problem: Problem, names: list[str]) -> Problem:
    """Return the problem without the numeric features that are not named."""
    kept = np.flatnonzero(np.isin(problem.numeric_names, names))
    return replace(
        problem, numeric=problem.numeric[:, kept], numeric_names=tuple(problem.numeric_names[i] for i in kept)
    )


@dataclass(frozen=True, eq=False)
class Shapes(ExperimentResult[NoDesign]):
    """This result holds the effects of the columns, and a tree's questions, for the refitted model and for each fold's.

    No workspace keeps it. It stays in memory with the result that it follows up.
    """

    kind = "shapes"
    activity = "Asking the model what it learned"

    only: str | None = None  # a column of a wide table that is not among the usual ones
    whole: Probed | None = None  # the fit on all rows, which is the model for download
    folds: dict[int, Probed] = field(default_factory=dict)  # by their numbers from 1, without any that failed
    related: tuple[tuple[str, str], ...] = ()  # strongly correlated columns

    @classmethod
    def ask(cls, origin: ExperimentResult[Any], candidate: Candidate, column: str | None = None) -> "Shapes":
        """Return the finished result if these fits have been made, and otherwise the question."""
        if not candidate.recipe.can_be_fitted or not origin.experiment.dataset.has_table:
            raise InputError(
                "This needs new fits, and the workspace file kept the predictions but not the estimator or its table. "
                "Run the model again."
            )
        if isinstance(candidate, TunedCandidate):
            origin = candidate.search  # so that every page and the report find the same fits

        def latest(only: str | None) -> Shapes:
            asked = cls(origin.experiment.follow_up(origin, [candidate], NoDesign()), only=only)
            return asked._kept.setdefault((candidate.recipe.key, only), asked)

        usual = latest(None)
        return usual if column is None or column in usual.columns else latest(column)

    @property
    def _kept(self) -> dict[tuple[str, str | None], "Shapes"]:
        assert self.experiment.origin is not None
        return self.experiment.origin.remembered(self.kind, dict)

    @property
    def candidate(self) -> Candidate:
        """Return the model that is asked."""
        return self.experiment.candidates[0]

    @property
    def is_a_tree(self) -> bool:
        """Say whether the model is a tree."""
        return is_a_tree(self.candidate, self.experiment.problem)

    @cached_property
    def dates(self) -> list[str]:
        """Name the features that are dates."""
        kinds = self.experiment.dataset.table.kinds
        return [name for name in self.experiment.problem.numeric_names if kinds[name] == "date"]

    @cached_property
    def _by_link(self) -> list[str]:
        rows = self.experiment.rows
        names = by_link_to_target(rows) if len(rows.features) > MOST_COLUMNS else list(rows.features)
        return [name for name in names if not self.candidate.recipe.takes_raw_columns or name in rows.given_names]

    @property
    def columns(self) -> list[str]:
        """Name the columns to try: all of them or, on a wide table, those most closely linked to the target."""
        return [self.only] if self.only else self._by_link[:MOST_COLUMNS]

    @cached_property
    def grids(self) -> dict[str, Grid]:
        """Return the values to try, for each of the columns that has more than one."""
        grids = (grid_of(self.experiment.rows, name) for name in self.columns)
        return {grid.column: grid for grid in grids if len(grid.values) > 1}

    @cached_property
    def plan(self) -> Plan:
        """Return the folds, which leave out any sealed rows."""
        return follow_up_folds(self.experiment)

    @property
    def _settings(self) -> int:
        return sum(len(grid.values) for grid in self.grids.values())

    @cached_property
    def averaged(self) -> np.ndarray:
        """Return the positions of the rows in use that are averaged over: all, or a sample that bounds the work."""
        rows = self.experiment.rows
        cells_for_a_row = self._settings * self.candidate.recipe.size(rows).columns
        count = np.clip(_CELLS_FOR_A_FIT // cells_for_a_row, *_AVERAGED_ROWS)
        counting = np.flatnonzero(rows.weights_of(np.arange(len(rows))))
        return np.sort(np.random.default_rng(self.experiment.seed).permutation(counting)[:count])

    def _require_columns(self) -> None:
        problem = self.experiment.problem
        if self.candidate.recipe.takes_raw_columns and problem.given:
            features = problem.given.features
            is_table = isinstance(features, pd.DataFrame | np.ndarray) and features.ndim == 2
            if not is_table or ROW_OF_X in problem.features:
                raise InputError("This needs features in columns. Pass them as a DataFrame or a dense 2-D array.")
        if not self.grids:
            subject = quoted(self.only) if self.only else "Each feature"
            raise InputError(f"{subject} has one value at most, so it has no effect to draw. Choose another column.")

    def cost(self) -> Cost:
        """Return the cost of a fit on all rows and one for each fold, each of which predicts at every value."""
        recipe, problem = self.candidate.recipe, self.experiment.problem
        recipe.check(problem)
        self._require_columns()
        asked = self._settings * len(self.averaged)
        predicting = costs.predictions(recipe.name, recipe.size(problem), recipe.settings(problem.task), asked)
        fits = self.plan.count + 1
        return Cost(fits, fits * (recipe.seconds(problem) + predicting))

    @property
    def is_quick(self) -> bool:
        """Say whether the fits may be made unasked. An own estimator may take any time, so it waits to be asked."""
        return self.cost().seconds <= QUICK_SECONDS and self.candidate.recipe.cost_is_known

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Make all the fits, and yield the result in one step."""
        problem, rows, recipe = self.experiment.problem, self.experiment.rows, self.candidate.recipe
        cost = self.cost()
        runner.expect(*cost)
        in_use = pd.Index(problem.rows).get_indexer(pd.Index(rows.rows))
        donors = {name: in_use[grid.donors] for name, grid in self.grids.items()}
        probe = Probe(in_use[self.averaged], donors, self.dates)
        trains = [np.arange(len(problem)), *(in_use[self.plan.split(index).train] for index in range(self.plan.count))]
        seconds = cost.seconds / cost.fits
        tasks = (Task(fit_and_probe, (recipe, train, probe), 1, seconds, recipe.cost_is_known) for train in trains)
        fits = dict(sorted(runner.map(shared_for(problem, [recipe]), tasks)))
        if isinstance(whole := fits.pop(0), Failed):
            raise InputError(f"The model failed on all rows: {quoted(whole.reason)} Choose another model.")
        folds = {number: fit for number, fit in fits.items() if not isinstance(fit, Failed)}
        related = related_pairs(_with_only(rows, [*self.columns, *self._by_link[:_CORRELATED_COLUMNS]]))
        finished = replace(self, whole=whole, folds=folds, related=tuple(related))
        self._kept[recipe.key, self.only] = finished
        yield finished

    @property
    def has_numbers(self) -> bool:
        """Say whether the fits have been made."""
        return self.whole is not None
