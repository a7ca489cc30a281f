"""These follow-ups refit one model along a hyperparameter, on fewer rows, and on resamples."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...data.problem import Problem
from ...inference.curves import TRAINING_SHARES, Curve, Decomposition, curve_of, decompose
from ...inference.scorer import Scorer
from ...learning.hyperparameters import Value
from ...notices import InputError, quoted
from ...resampling.bootstrap import bootstrap
from ...resampling.order import order_of
from ...resampling.plan import Plan, Split
from ...running.fits import Cache, Cost, Request, cost_of, run_all
from ...running.runner import Runner
from ...search.strategies import grid_axes
from ..differences import Facts
from ..experiment import Candidate, NoDesign, metric_for
from ..experiment_result import ExperimentResult
from ..fit_notices import require_some_fit
from ..tune.search import Search
from ..tune.tuned import TunedCandidate
from .folds import follow_up_folds

_POINTS = 12
_ROUNDS = 40


@dataclass(frozen=True)
class AlongDesign:
    """The design of a validation curve names the hyperparameter that moves."""

    name: str

    def facts(self) -> Facts:
        """Return the hyperparameter's name, which is the only thing to choose."""
        return {"the hyperparameter": self.name}


@dataclass(frozen=True, eq=False)
class ValidationCurve(ExperimentResult[AlongDesign]):
    """A validation curve shows the training and held-out scores along one hyperparameter.

    The other hyperparameters stay at a search's winning values.
    """

    kind = "validation curve"
    activity = "Drawing the validation curve"

    curve: Curve | None = None

    @classmethod
    def ask(cls, search: Search, name: str) -> Self:
        """Set up the curve along the named hyperparameter, on the search's own splits and metric."""
        return cls(search.experiment.follow_up(search, [TunedCandidate.of(search)], AlongDesign(name)))

    def _requests(self) -> dict[Value, Request]:
        """Return a request for each value on the curve, skipping the values that the model refuses."""
        experiment = self.experiment
        search = experiment.origin
        assert isinstance(search, Search)
        along = tuple(each for each in search.space_of(search.ranked[0]) if each.name == experiment.design.name)
        if not along:
            raise InputError(f"The winner's space does not search {quoted(experiment.design.name)}. Choose another.")
        requests = {}
        for value in along[0].choices or grid_axes(along, _POINTS)[0]:
            recipe = search.recipe_for({**search.ranked[0].params, experiment.design.name: value})
            with suppress(InputError):
                recipe.check(experiment.rows)
                metric_for(experiment.rows, [recipe], experiment.metric)
                requests[value] = Request(recipe, search.plan, (experiment.metric,))
        return requests

    def cost(self) -> Cost:
        """Return the fits and the seconds that all the curve's points take."""
        return cost_of(self.experiment.rows, list(self._requests().values()))

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Score every point, and yield the finished curve in one step."""
        rows = self.experiment.rows
        requests = self._requests()
        runs = run_all(rows, list(requests.values()), runner, cache)
        require_some_fit(runs, self.experiment.recipes)
        yield replace(self, curve=curve_of(Scorer(rows, self.experiment.metric_or_own(None)), list(requests), runs))

    @property
    def has_numbers(self) -> bool:
        """Say whether the curve has been computed."""
        return self.curve is not None


def _shrunk(problem: Problem, plan: Plan, share: float, seed: int) -> Plan:
    """Return a plan with the same test rows that trains on only a share of the units.

    The units are random ones or, in time order, the latest.
    """
    turns = order_of(problem).row_turns(problem, seed)

    def split(index: int) -> Split:
        train, test = plan.split(index)
        available = np.unique(turns[train])
        count = min(max(round(share * len(available)), 2), len(available))
        return Split(train[turns[train] <= available[count - 1]], test)

    return replace(plan, key=f"{plan.key}×{share}", split=split, train_share=plan.train_share * share)


@dataclass(frozen=True, eq=False)
class ErrorAnalysis(ExperimentResult[NoDesign]):
    """An error analysis holds one model's learning curve, and its error split into bias and variance."""

    kind = "error analysis"
    activity = "Refitting"

    curve: Curve | None = None
    decomposition: Decomposition | None = None  # never for rows in time order, which cannot be resampled

    @classmethod
    def ask(cls, origin: ExperimentResult[Any], candidate: Candidate, metric: str) -> Self:
        """Set up the analysis on the rows on which `origin` scored the model."""
        origin.experiment.metric_or_own(metric).require_direction("show whether more rows would help")
        return cls(replace(origin.experiment.follow_up(origin, [candidate], NoDesign()), metric=metric))

    def _shrinking(self) -> list[Request]:
        experiment = self.experiment
        folds = follow_up_folds(experiment)
        plans = [_shrunk(experiment.rows, folds, share, experiment.seed) for share in TRAINING_SHARES]
        return [Request(experiment.recipes[0], plan, (experiment.metric,)) for plan in plans]

    def _resampling(self) -> list[Request]:
        experiment = self.experiment
        if not order_of(experiment.rows).is_exchangeable:
            return []
        return [Request(experiment.recipes[0], bootstrap(experiment.rows, _ROUNDS, experiment.seed))]

    def cost(self) -> Cost:
        """Return the fits and the seconds that the learning curve and the decomposition take together."""
        return cost_of(self.experiment.rows, self._shrinking() + self._resampling())

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Yield a copy with the learning curve and then, if the rows can be resampled, one with the decomposition."""
        rows = self.experiment.rows
        requests = self._shrinking()
        runs = run_all(rows, requests, runner, cache)
        require_some_fit(runs, self.experiment.recipes)
        sizes = [round(np.mean([len(split.train) for split in request.plan])) for request in requests]
        analysis = replace(self, curve=curve_of(Scorer(rows, self.experiment.metric_or_own(None)), sizes, runs))
        yield analysis
        if resampling := self._resampling():
            runs = run_all(rows, resampling, runner, cache)
            require_some_fit(runs, self.experiment.recipes)
            yield replace(analysis, decomposition=decompose(rows, runs[0]))

    @property
    def has_numbers(self) -> bool:
        """Say whether the learning curve has been computed."""
        return self.curve is not None
