"""Score a strategy's configurations on the same splits, with the test set kept out."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from ... import limits
from ...data.dataset import Dataset
from ...data.problem import Problem
from ...inference import splitting
from ...inference.bbc_cv import Rounds, resample_search
from ...inference.scorer import Scorer
from ...learning.recipe import Recipe
from ...notices import InputError, quoted
from ...predictions.run import Block, Run
from ...resampling.folds import kfold
from ...resampling.holdouts import holdouts
from ...resampling.own_splits import OwnSplits
from ...resampling.plan import Plan, fixed
from ...running.fits import Cache, Cost, Request, cost_of, run_all, run_requests
from ...running.runner import Runner
from ...search.lists import place_among
from ...search.settings import SearchSettings
from ...search.space import Space, check_space
from ...search.strategies import Configuration
from ..differences import differences
from ..examination import Examination, corners
from ..experiment import Candidate, Experiment, metric_for
from ..experiment_result import ExperimentResult
from ..sealing import TEST_SHARE, seal
from .design import SearchDesign

OUTER_FOLDS = 5
_DEVELOPMENT_SHARE = 0.1 / (1 - TEST_SHARE)
_SAMPLED_FOR_COST = 8


@dataclass(frozen=True, eq=False)
class Trial:
    """A trial is one configuration, with how it did."""

    number: int  # in the order proposed, from 1; 0 for the default settings
    params: Configuration
    score: float  # NaN if it failed
    error: str | None = None
    run: Run | None = None


@dataclass(frozen=True, eq=False)
class Search(ExperimentResult[SearchDesign]):
    """A search of one model's hyperparameters holds the trials that have finished."""

    kind = "search"
    activity = "Searching"

    default: Trial | None = None
    trials: tuple[Trial, ...] = ()
    boxes: tuple[Space, ...] = ()  # the parts of the space that later rounds were drawn from
    outer: Run | None = None  # the predictions of the winners of the searches inside the outer splits
    outer_default: Run | None = None  # those of the default settings, if the outer splits are not the trials' own
    only: frozenset[int] = frozenset()  # if any, the numbers of the only trials to run, as in a search cut short

    @classmethod
    def ask(
        cls,
        dataset: Dataset,
        recipe: Recipe,
        design: SearchDesign,
        seed: int = 0,
        metric: str | None = None,
        test_share: float = TEST_SHARE,
        own_splits: OwnSplits | None = None,
    ) -> Self:
        """Set up a search without running it.

        `recipe` holds the parameters that stay fixed. A `test_share` of 0 seals no test set.
        """
        limits.require_seed(seed)
        chosen = metric_for(dataset.problem, [recipe], metric)
        chosen.require_direction("steer a search")
        sealed = seal(dataset.problem, seed, test_share)
        ask_of = partial(cls.ask, recipe=recipe, design=design, seed=seed, metric=metric, test_share=test_share)
        experiment = Experiment(dataset, (Candidate(recipe),), design, seed, chosen.name, sealed, own_splits=own_splits)
        return cls(experiment, ask_of=partial(ask_of, own_splits=own_splits))

    def again_over(self, space: Space) -> Self:
        """Return a new search that differs from this one only in its ranges."""
        experiment = self.experiment
        design = SearchDesign(space, self.settings, informed=True)
        ask_of = partial(self.ask, recipe=self.recipe, design=design, seed=experiment.seed, metric=experiment.metric)
        ask_of = partial(ask_of, test_share=experiment.sealed.share if experiment.sealed else 0)
        ask_of = partial(ask_of, own_splits=experiment.own_splits)
        return type(self)(replace(experiment, design=design, origin=self), ask_of=ask_of)

    def nested(self) -> Self:
        """Return a nested search that takes over these trials, and has only the outer splits left to run."""
        design = replace(self.experiment.design, nested=True)
        return type(self)(replace(self.experiment, design=design, origin=self))

    @property
    def _repeated(self) -> "Search | None":
        """Return the search whose trials this one takes over, however far they had come, or else None."""
        origin = self.experiment.origin
        return origin if self.experiment.design.nested and isinstance(origin, Search) else None

    @property
    def recipe(self) -> Recipe:
        """Return the model, with any parameters that stay fixed."""
        return self.experiment.recipes[0]

    @property
    def space(self) -> Space:
        """Return the space that is searched."""
        return self.experiment.design.space

    @property
    def listed(self) -> tuple[Space, ...]:
        """Return the spaces of a list, whose trials each set only some of the parameters. One space gives none."""
        return self.experiment.design.listed

    def space_of(self, trial: Trial) -> Space:
        """Return the space that a trial came from."""
        return self.experiment.design.spaces[place_among(self.listed, trial.params)]

    @property
    def settings(self) -> SearchSettings:
        """Return the search's strategy, budget and scoring."""
        return self.experiment.design.settings

    @property
    def rows(self) -> Problem:
        """Return the rows outside the test set."""
        return self.experiment.rows

    @cached_property
    def plan(self) -> Plan:
        """Return the splits on which every trial is scored."""
        if plan := self.experiment.own_plan:
            return plan
        if self.settings.scoring == "dev":
            return holdouts(self.rows, _DEVELOPMENT_SHARE, 1, self.experiment.seed)
        return kfold(self.rows, min(self.settings.k, self.rows.unit_count), self.experiment.seed)

    @cached_property
    def outer_plan(self) -> Plan:
        """Return the splits inside which a nested search is repeated."""
        return kfold(self.rows, min(OUTER_FOLDS, self.rows.unit_count), self.experiment.seed)

    @cached_property
    def scorer(self) -> Scorer:
        """Return the scorer for the metric that picks the winner. A search cannot be read on another metric."""
        return Scorer(self.rows, self.experiment.metric_or_own(None))

    @cached_property
    def size(self) -> int:
        """Return the number of trials that the search has when it runs to the end."""
        if self.only:
            return len(self.only)
        if self.settings.strategy == "grid":
            return len(next(self.experiment.design.proposals("grid", self.settings.trials, 0)).candidates)
        return self.settings.trials

    @cached_property
    def ranked(self) -> list[Trial]:
        """Return the trials with the best first and the failed ones last."""
        return sorted(self.trials, key=lambda trial: np.inf if trial.error else -self.scorer.metric.sign * trial.score)

    @property
    def scored(self) -> list[Trial]:
        """Return the trials that did not fail."""
        return [trial for trial in self.trials if not trial.error]

    @property
    def best(self) -> Trial | None:
        """Return the winning trial, or None until a trial has a score."""
        return self.ranked[0] if self.scored else None

    @property
    def has_numbers(self) -> bool:
        """Say whether any trial has a score or, for a nested repeat, whether its outer splits have run.

        A repeat that was cut short adds nothing to the search that it repeats.
        """
        return self.outer is not None if self._repeated else bool(self.scored)

    def recipe_for(self, params: Configuration) -> Recipe:
        """Return the model at one point of the space."""
        return replace(self.recipe, params={**self.recipe.params, **params})

    def differences(self, wanted: Self) -> list[str]:
        """Describe how another search differs.

        The metric counts too: it picked the winner, so another metric needs a new search.
        """
        metrics = [{"the metric": search.scorer.metric.label} for search in (self, wanted)]
        is_same_data = self.experiment.dataset.is_same_as(wanted.experiment.dataset)
        return super().differences(wanted) + (differences(*metrics) if is_same_data else [])

    def comparable_with(self, other: "Search") -> bool:
        """Say whether the scores of the two searches can stand on one axis."""
        same_data = self.experiment.dataset.is_same_as(other.experiment.dataset)
        same_data &= self.experiment.problem.scope == other.experiment.problem.scope
        return same_data and self.experiment.metric == other.experiment.metric

    @cached_property
    def resampled(self) -> Rounds:
        """Return BBC-CV's rounds, with the default settings as the rival. At least one trial must have a score."""
        runs = [trial.run for trial in self.scored if trial.run]
        return resample_search(self.scorer, runs, self.experiment.seed, self.default.run if self.default else None)

    def inner_searches(self) -> Iterator["Search"]:
        """Yield a search for each outer training set.

        If this search was cut short, each runs only the trials that finished here. A smaller budget would not do,
        since it would give another grid, or other rounds.
        """
        experiment = self.experiment
        design = SearchDesign(self.space, replace(self.settings, seconds=None), listed=self.listed)
        finished = frozenset(trial.number for trial in self.trials)
        for train, _ in self.outer_plan:
            dataset = Dataset.without_table(self.rows.subset(train))
            inner = Search.ask(dataset, self.recipe, design, experiment.seed, experiment.metric, test_share=0)
            yield replace(inner, only=finished)

    def _request(self, params: Configuration) -> Request:
        recipe = self.recipe_for(params)
        recipe.check(self.rows)
        metric_for(self.rows, [recipe], self.experiment.metric)
        return Request(recipe, self.plan)

    def examination(self, runner: Runner, cache: Cache) -> Examination:
        """Return an examination with the settings that a search might well pick.

        The default settings would not do alone, since they may not memorise as the winner does.
        """
        recipes = [self.recipe]
        for params in (corner for space in self.experiment.design.spaces for corner in corners(space)):
            with suppress(InputError):
                recipes.append(self._request(params).recipe)
        return replace(super().examination(runner, cache), recipes=recipes).with_best_model(self.scorer.metric)

    @cached_property
    def _cost_of_trials(self) -> Cost:
        default = self._request({})
        design = self.experiment.design
        for space in [*filter(None, design.listed)] or [design.space]:  # in a list, an empty one is the defaults
            check_space(space, self.recipe, self.rows.task)
        design.proposals(self.settings.strategy, self.settings.trials, 0)
        sample = [default]
        for params in next(design.proposals("random", _SAMPLED_FOR_COST, 0)).candidates:
            with suppress(InputError):
                sample.append(self._request(params))
        fits = cost_of(self.rows, [default] * (self.size + 1)).fits
        return Cost(fits, fits * float(np.mean([request.fit_seconds(self.rows) for request in sample])))

    def cost(self) -> Cost:
        """Return the cost of what is left to run, guessed from a sample of configurations."""
        own = Cost(0, 0.0) if self._repeated else self._cost_of_trials
        if not self.experiment.design.nested:
            return own
        if self.experiment.own_splits:
            raise InputError(
                "A search on your own splits cannot be nested, since the outer splits would not follow them. Its "
                "estimate already allows for the luck of being picked; or `evaluate` a `GridSearchCV` with your `cv`."
            )
        inner = next((self._repeated or self).inner_searches()).cost()
        count = self.outer_plan.count
        default = cost_of(self.rows, self._outer_default_requests())
        return Cost(own.fits + count * inner.fits + default.fits, own.seconds + count * inner.seconds + default.seconds)

    @property
    def is_on_outer_splits(self) -> bool:
        """Say whether the trials, with that of the default settings, are scored on the very outer splits."""
        return self.plan.key == self.outer_plan.key

    def _outer_default_requests(self) -> list[Request]:
        return [] if self.is_on_outer_splits else [Request(self.recipe, self.outer_plan)]

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Yield a copy after each trial and, if the search is nested, one more after all the outer splits."""
        runner.expect(*self.cost())
        search = self
        if earlier := self._repeated:
            search = replace(self, default=earlier.default, trials=earlier.trials, boxes=earlier.boxes)
        else:
            for search in self._try_all(runner, cache):
                yield search
        if self.experiment.design.nested:
            for _, run in run_requests(self.rows, self._outer_default_requests(), runner, cache):
                search = replace(search, outer_default=run)
            yield replace(search, outer=search._outer_run(runner))

    def _trial(self, number: int, params: Configuration, run: Run) -> Trial:
        if run.errors:
            return Trial(number, params, np.nan, run.errors[0])
        metric = self.scorer.metric
        score, _ = splitting.centre_of(self.scorer, run, run.scores(self.rows, metric))
        if np.isnan(score):
            return Trial(number, params, score, f"{metric.label} is undefined: {metric.undefined}.")
        return Trial(number, params, score, None, run)

    def _try(
        self, numbered: Sequence[tuple[int, Configuration]], runner: Runner, cache: Cache | None
    ) -> Iterator[Trial]:
        accepted = []
        requests = []
        for number, params in numbered:
            try:
                requests.append(self._request(params))
                accepted.append((number, params))
            except InputError as error:
                runner.spare(self.plan.count, 0)
                yield Trial(number, params, np.nan, str(error).replace("`", ""))
        # These were announced at the mean cost of a sample of trials. Now their own is known.
        announced = len(numbered) * self._cost_of_trials.seconds / (self.size + 1)
        runner.expect(0, sum(request.seconds(self.rows) for request in requests) - announced)
        for position, run in run_requests(self.rows, requests, runner, cache):
            yield self._trial(*accepted[position], run)

    def _with(self, trial: Trial) -> Self:
        if trial.number == 0:
            return replace(self, default=trial)
        return replace(self, trials=tuple(sorted((*self.trials, trial), key=lambda each: each.number)))

    def _try_all(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        deadline = time.monotonic() + (self.settings.seconds or np.inf)
        proposals = self.experiment.design.proposals(self.settings.strategy, self.settings.trials, self.experiment.seed)
        proposed = next(proposals)
        search = self
        while True:
            done = len(search.trials)
            numbered = list(enumerate(proposed.candidates, done + 1))
            if self.only:
                numbered = [(number, params) for number, params in numbered if number in self.only]
            if search.default is None:
                numbered.insert(0, (0, {}))
            if proposed.box:
                search = replace(search, boxes=(*search.boxes, proposed.box))
            for trial in self._try(numbered, runner, cache):
                search = search._with(trial)
                yield search
                if time.monotonic() > deadline and search.default and search.scored:
                    return
            if len(search.trials) == self.size:
                break
            try:
                proposed = proposals.send([self.scorer.metric.sign * trial.score for trial in search.trials[done:]])
            except StopIteration:
                break
        if not search.scored:
            error = search.default.error if search.default else ""
            if error and (remedy := self.recipe.remedy_for(error)):
                raise InputError(f"Every trial failed: {quoted(error)} {remedy}")
            raise InputError(
                f"Every trial failed: {quoted(search.trials[0].error)} Change the ranges, the metric or the model."
            )

    def _outer_run(self, runner: Runner) -> Run:
        """Search afresh on each outer training set, and predict rows that this inner search never saw."""
        blocks: list[Block] = []
        for index, inner in enumerate(self.inner_searches()):
            finished = deque(inner._try_all(runner, None), maxlen=1).pop()
            plan = fixed(f"outer({index})", "", [self.outer_plan.split(index)], len(self.rows))
            winner = self.recipe_for(finished.ranked[0].params)
            blocks += run_all(self.rows, [Request(winner, plan)], runner)[0].blocks
        return Run(tuple(blocks))
