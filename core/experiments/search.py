"""Score a strategy's candidates on the same splits, with the test set kept out."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod

import numpy as np

from .. import limits
from ..data.problem import Problem
from ..inference import splitting
from ..inference.bbc_cv import bbc_cv
from ..inference.estimate import Estimate, Scorer, View
from ..learning.recipe import Recipe
from ..notices import InputError, look_up, quoted
from ..predictions.run import Block, Run
from ..resampling.folds import kfold
from ..resampling.holdouts import holdouts
from ..resampling.plan import Plan, fixed
from ..running.fits import Cache, Cost, Request, cost_of, run_all, run_requests
from ..running.runner import Runner
from ..search.space import Space, check_space
from ..search.strategies import STRATEGIES, Configuration, grid_axes
from .comparison import metric_for
from .final_test import TEST_SHARE, development

SCORINGS = {"kfold": "K-fold", "dev": "Development set (70/10/20)"}
OUTER_FOLDS = 5
_DEVELOPMENT_SHARE = 0.1 / (1 - TEST_SHARE)
_MEANING = "the score on new rows of the model that this search picks"


@dataclass(frozen=True)
class SearchSettings:
    strategy: str = "random"
    trials: int = 40
    scoring: str = "kfold"
    k: int = 5
    seed: int = 0
    seconds: float | None = None  # stop early after this long

    def __post_init__(self) -> None:
        look_up(STRATEGIES, self.strategy, "strategy")
        look_up(SCORINGS, self.scoring, "scoring")
        limits.require_whole(self.trials, "The number of trials", 1, limits.TRIALS)
        limits.require_whole(self.k, "k", 2, 100)
        limits.require_seed(self.seed)
        if self.seconds is not None and not (isinstance(self.seconds, int | float) and self.seconds > 0):
            raise InputError(f"The time budget must be a number of seconds above 0, not {quoted(self.seconds)}.")


@dataclass(frozen=True, eq=False)
class Trial:
    number: int  # in the order proposed, from 1; 0 for the default settings
    params: Configuration
    score: float  # NaN if it failed
    error: str | None = None
    run: Run | None = None


@dataclass(frozen=True, eq=False)
class Search:
    """What to search and, as they finish, the trials."""

    problem: Problem  # all rows; the search sees `rows` only
    recipe: Recipe  # the model, with any parameters that stay fixed
    space: Space
    settings: SearchSettings = field(default_factory=SearchSettings)
    metric: str | None = None
    sealed: bool = True  # False inside an outer split, which is its own test set
    informed: bool = False  # its ranges were set after seeing an earlier search of these rows
    default: Trial | None = None
    trials: tuple[Trial, ...] = ()
    boxes: tuple[Space, ...] = ()
    outer: Run | None = None  # the whole search, repeated inside each outer split

    @cached_property
    def rows(self) -> Problem:
        return development(self.problem, self.settings.seed) if self.sealed else self.problem

    @cached_property
    def plan(self) -> Plan:
        if self.settings.scoring == "dev":
            return holdouts(self.rows, _DEVELOPMENT_SHARE, 1, self.settings.seed)
        return kfold(self.rows, min(self.settings.k, self.rows.unit_count), self.settings.seed)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.rows, metric_for(self.rows, self.recipe, self.metric))

    @property
    def size(self) -> int:
        """The number of trials in the finished search."""
        settings = self.settings
        return (
            prod(map(len, grid_axes(self.space, settings.trials))) if settings.strategy == "grid" else settings.trials
        )

    @cached_property
    def ranked(self) -> list[Trial]:
        """Best first, and failed trials last."""
        return sorted(self.trials, key=lambda trial: np.inf if trial.error else -self.scorer.metric.sign * trial.score)

    @property
    def scored(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.error]

    @property
    def best(self) -> Trial | None:
        return self.ranked[0] if self.scored else None

    def recipe_for(self, params: Configuration) -> Recipe:
        return replace(self.recipe, params={**self.recipe.params, **params}, tuned=bool(params))

    def answers(self, wanted: "Search") -> bool:
        return all(getattr(self, name) == getattr(wanted, name) for name in ("recipe", "space", "settings", "metric"))

    def after(self, earlier: Sequence["Search"]) -> "Search":
        """Marked as informed if the same model was searched on these rows over other ranges."""
        same = (other for other in earlier if other.problem.fingerprint == self.problem.fingerprint)
        return replace(
            self, informed=any(other.recipe.name == self.recipe.name and other.space != self.space for other in same)
        )

    def comparable_with(self, other: "Search") -> bool:
        return (self.problem.fingerprint, self.scorer.metric) == (other.problem.fingerprint, other.scorer.metric)

    def _request(self, params: Configuration) -> Request:
        recipe = self.recipe_for(params)
        recipe.check(self.rows)
        metric_for(self.rows, recipe, self.metric)
        return Request(recipe, self.plan)

    def cost(self) -> Cost:
        """Judged from a sample of the candidates. Refuses a search that cannot run."""
        default = self._request({})
        check_space(self.space, self.recipe.model, self.problem.task)
        sample = [default]
        for params in next(STRATEGIES["random"].propose(self.space, 8, 0)).candidates:
            with suppress(InputError):
                sample.append(self._request(params))
        fits = cost_of(self.rows, [default] * (self.size + 1)).fits
        return Cost(fits, fits * float(np.mean([request.fit_seconds(self.rows) for request in sample])))

    def _trial(self, number: int, params: Configuration, run: Run) -> Trial:
        if run.errors:
            return Trial(number, params, np.nan, run.errors[0])
        metric = self.scorer.metric
        score = splitting.centre_of(self.scorer, run, run.scores(self.rows, metric))[0]
        if np.isnan(score):
            return Trial(number, params, score, f"{metric.label} is undefined: {metric.undefined}.")
        return Trial(number, params, score, None, run)

    def _score(
        self, numbered: Sequence[tuple[int, Configuration]], runner: Runner, cache: Cache | None
    ) -> Iterator[Trial]:
        accepted = []
        for number, params in numbered:
            try:
                accepted.append((number, params, self._request(params)))
            except InputError as error:
                runner.count(self.plan.count, 0)
                yield Trial(number, params, np.nan, str(error).replace("`", ""))
        for position, run in run_requests(self.rows, [request for _, _, request in accepted], runner, cache):
            yield self._trial(*accepted[position][:2], run)

    def run(self, runner: Runner, cache: Cache | None = None, announced: bool = False) -> Iterator["Search"]:
        """Yield the search again after each trial."""
        settings, started, cost = self.settings, time.monotonic(), self.cost()
        if not announced:
            runner.expect(cost.fits, cost.seconds)
        proposals = STRATEGIES[settings.strategy].propose(self.space, settings.trials, settings.seed)
        search, proposed = self, next(proposals)
        numbered: list[tuple[int, Configuration]] = [(0, {})]
        while True:
            first = len(search.trials)
            numbered += enumerate(proposed.candidates, first + 1)
            search = replace(search, boxes=search.boxes + ((proposed.box,) if proposed.box else ()))
            for trial in self._score(numbered, runner, cache):
                trials = tuple(sorted((*search.trials, trial), key=lambda trial: trial.number))
                search = replace(search, trials=trials) if trial.number else replace(search, default=trial)
                yield search
                if (
                    settings.seconds
                    and time.monotonic() - started > settings.seconds
                    and search.default
                    and search.scored
                ):
                    return
            try:
                proposed, numbered = (
                    proposals.send([self.scorer.metric.sign * trial.score for trial in search.trials[first:]]),
                    [],
                )
            except StopIteration:
                break
        if not search.scored:
            raise InputError(
                f"Every trial failed: {quoted(search.trials[0].error)} Change the ranges, the metric or the model."
            )

    def completed(self, runner: Runner | None = None) -> "Search":
        """Run to the end; with no runner, in this thread."""
        return list(self.run(runner or Runner(workers=False)))[-1]

    @cached_property
    def outer_plan(self) -> Plan:
        return kfold(self.rows, min(OUTER_FOLDS, self.rows.unit_count), self.settings.seed)

    def repeated_in_outer_splits(self, runner: Runner) -> Iterator["Search"]:
        """Search afresh on each outer training set, and score its winner on rows that the search never saw."""
        # A time budget would make the inner searches differ by chance; they get the trials that this one got.
        settings = replace(
            self.settings, seconds=None, trials=len(self.trials) if self.settings.seconds else self.settings.trials
        )
        cost, blocks = replace(self, settings=settings).cost(), list[Block]()
        runner.expect(
            cost.fits * self.outer_plan.count, cost.seconds * self.outer_plan.count * self.outer_plan.train_share
        )
        for index, split in enumerate(self.outer_plan):
            inner = Search(self.rows.subset(split.train), self.recipe, self.space, settings, self.metric, sealed=False)
            winner = list(inner.run(runner, announced=True))[-1].ranked[0]
            plan = fixed(f"outer({index})", "", [split], len(self.rows))
            blocks += run_all(self.rows, [Request(self.recipe_for(winner.params), plan)], runner)[0].blocks
        yield replace(self, outer=Run(tuple(blocks)))

    @cached_property
    def _honest(self) -> dict[float, list[Estimate]]:
        return {}

    def honest_estimates(self, level: float = 0.95) -> list[Estimate]:
        """Free of selection bias; the most trustworthy comes first."""
        if level not in self._honest:
            self._honest[level] = self._estimate(replace(self.scorer, view=View(level=level))) if self.scored else []
        return self._honest[level]

    def _estimate(self, scorer: Scorer) -> list[Estimate]:
        inherited = "Still somewhat optimistic: the ranges follow an earlier search of these rows." * self.informed
        caveat = inherited = splitting.IN_TIME if self.rows.time is not None else inherited
        if STRATEGIES[self.settings.strategy].adaptive and not caveat:
            caveat = "Still somewhat optimistic: this strategy chose its candidates with all the search rows."
        estimates = [
            replace(
                bbc_cv(scorer, [trial.run for trial in self.scored if trial.run], self.settings.seed),
                method="bbc-cv",
                label="BBC-CV",
                fits=len(self.scored) * self.plan.count,
                meaning=_MEANING,
                caveat=caveat,
                reason="The winner is picked again on each resample of the rows, and scored on the rows left out.",
            )
        ]
        if self.outer is not None and self.outer.sizes.any():
            if self.rows.time is None:
                estimate = splitting.corrected_t(scorer, self.outer_plan, self.outer, guarded=True)
            else:
                estimate = splitting.forward_chaining(scorer, self.outer)
            nested = replace(
                estimate,
                method="search-in-each-split",
                label="Search inside each split",
                meaning=_MEANING,
                fits=self.outer.fits * (estimates[0].fits + 1),
                plans=(self.outer_plan,),
                caveat=inherited,
                reason="The whole search was repeated on each outer training set, and its winner scored on the rest.",
            )
            estimates.insert(0, nested)
        return estimates

    @property
    def recommended(self) -> Estimate | None:
        return next(iter(self.honest_estimates()), None)


def search_behind(recipe: Recipe, searches: Sequence[Search]) -> Search | None:
    """The latest search that tried this tuned recipe."""
    tried = (
        search
        for search in reversed(searches)
        if recipe.tuned and any(search.recipe_for(trial.params) == recipe for trial in search.scored)
    )
    return next(tried, None)
