"""Score several models on identical splits of the rows outside the test set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from ... import limits
from ...data.dataset import Dataset
from ...inference.baselines import LAST_KNOWN, last_known_run, repeats_itself
from ...inference.repeated import FEWEST_REPEATS, FOLDS, REPEATS
from ...learning.models import BASELINE
from ...learning.recipe import Recipe
from ...notices import InputError
from ...predictions.run import Run
from ...resampling.folds import kfold
from ...resampling.order import order_of
from ...resampling.own_splits import OwnSplits
from ...resampling.plan import Plan
from ...running.fits import Cache, Cost, Request, cost_of, run_requests
from ...running.runner import Runner
from ..differences import Facts
from ..experiment import Candidate, Experiment, metric_for
from ..experiment_result import ExperimentResult
from ..sealing import TEST_SHARE, SealedRows, seal
from ..tune.tuned import searches_behind

_REPEATED_SECONDS = 100  # for all models together; past it, the folds are shuffled only twice
_SMALLEST_FOLD = 5


@dataclass(frozen=True)
class FoldsDesign:
    """A comparison uses repeated k-fold, as large as the rows allow and the models can afford."""

    k: int
    repeats: int
    pooled: bool = True  # as the confusion matrix counts; workspaces before format 4 took the mean over the folds
    corrected_t: bool = False  # read the folds' scores: in time order, and in workspaces before format 7
    last_known: bool = False  # the baseline repeats the last known value, and not a constant

    def facts(self) -> Facts:
        """Return no facts, since Foldwise and not the user chooses the folds and the repeats."""
        return {}


def _common_dataset(dataset: Dataset, candidates: Sequence[Candidate]) -> Dataset:
    """Return the dataset that all the candidates can be scored on.

    A tuned model can only be compared under the verdicts of its own search, on which its test set rests.
    """
    for search in searches_behind(candidates):
        tuned_on = search.experiment.dataset
        if not dataset.problem.doubts:
            dataset = tuned_on
        elif dataset.problem.fingerprint != tuned_on.problem.fingerprint:
            scope = dataset.problem.scope or tuned_on.problem.scope
            raise InputError(
                f"Some of these models must be scored {scope}, which search {search.number} and they do not share. "
                "Take its model off the list, or answer the question on the Data page and search again."
            )
    return dataset


def _common_test_set(dataset: Dataset, candidates: Sequence[Candidate], seed: int, share: float) -> SealedRows | None:
    """Return the test set that all the candidates can share.

    A tuned model has seen every row outside its own search's test set, so that set is the only one it can keep.
    """
    searches = searches_behind(candidates)
    by_seed = {search.experiment.sealed.seed: search for search in searches if search.experiment.sealed}
    if len(by_seed) > 1:
        first, second, *_ = by_seed.values()
        raise InputError(
            f"Searches {first.number} and {second.number} ran with different seeds, so each has seen the other's test "
            "set. Compare tuned models of one seed at a time."
        )
    test_sets = [search.experiment.sealed for search in searches]
    if len({sealed and sealed.share for sealed in test_sets}) > 1:
        raise InputError(
            "These models were tuned with different test shares, so one has seen rows of another's test set. "
            "Compare tuned models of one share at a time."
        )
    return test_sets[0] if searches else seal(dataset.problem, seed, share)


@dataclass(frozen=True, eq=False)
class Comparison(ExperimentResult[FoldsDesign]):
    """A comparison of models holds a run for each finished candidate, under that candidate's position."""

    kind = "model comparison"
    activity = "Comparing models"

    runs: dict[int, Run] = field(default_factory=dict)

    @classmethod
    def ask(
        cls,
        dataset: Dataset,
        candidates: Sequence[Candidate],
        seed: int = 0,
        metric: str | None = None,
        test_share: float = TEST_SHARE,
        own_splits: OwnSplits | None = None,
    ) -> Self:
        """Set up a comparison of the candidates without running it. The baseline is added, unless it is among them."""
        limits.require_seed(seed)
        if not candidates:
            raise InputError("Choose at least one model to set against the baseline.")
        ask_of = partial(cls.ask, candidates=candidates, seed=seed, metric=metric, test_share=test_share)
        dataset = _common_dataset(dataset, candidates)
        candidates = tuple(candidates)
        if not any(candidate.recipe.name == BASELINE for candidate in candidates):
            candidates += (Candidate(Recipe(BASELINE, seed=seed)),)
        sealed = _common_test_set(dataset, candidates, seed, test_share)
        rows = sealed.development if sealed else dataset.problem
        recipes = [candidate.recipe for candidate in candidates]
        for recipe in recipes:
            recipe.check(rows)
        k = int(np.clip(min(len(rows) // _SMALLEST_FOLD, rows.unit_count), 2, FOLDS))
        seconds = sum(recipe.seconds(rows) for recipe in recipes) * k * REPEATS
        repeats = REPEATS if seconds < _REPEATED_SECONDS else FEWEST_REPEATS
        design = FoldsDesign(
            k, repeats, corrected_t=not order_of(rows).is_exchangeable, last_known=repeats_itself(rows)
        )
        metric = metric_for(dataset.problem, recipes, metric).name
        experiment = Experiment(dataset, candidates, design, seed, metric, sealed, own_splits=own_splits)
        return cls(experiment, ask_of=partial(ask_of, own_splits=own_splits))

    @cached_property
    def plan(self) -> Plan:
        """Return the splits that all candidates share."""
        experiment = self.experiment
        if plan := experiment.own_plan:
            return plan
        return kfold(experiment.rows, experiment.design.k, experiment.seed, experiment.design.repeats)

    def cost(self) -> Cost:
        """Return the fits and the seconds that all the candidates take together."""
        return cost_of(self.experiment.rows, [Request(recipe, self.plan) for recipe in self.experiment.recipes])

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Score the candidates, the quickest first, and yield a copy after each one."""
        runner.expect(*self.cost())
        rows = self.experiment.rows
        recipes = self.experiment.recipes
        order = sorted(range(len(recipes)), key=lambda position: recipes[position].seconds(rows))
        runs = {}
        for turn, run in run_requests(rows, [Request(recipes[at], self.plan) for at in order], runner, cache):
            position = order[turn]
            runs[position] = last_known_run(rows, self.plan) if self.repeats_last_known(recipes[position]) else run
            yield replace(self, runs=dict(runs))

    def repeats_last_known(self, recipe: Recipe) -> bool:
        """Say whether this recipe is the baseline, and stands for the last known value in this comparison."""
        return self.experiment.design.last_known and recipe.name == BASELINE

    def explanation_of(self, recipe: Recipe) -> str:
        """Say in a sentence how one of the compared models predicts."""
        return LAST_KNOWN if self.repeats_last_known(recipe) else recipe.model.explanation

    @property
    def has_numbers(self) -> bool:
        """Say whether any candidate has been scored."""
        return any(run.sizes.any() for run in self.runs.values())

    @property
    def has_answer(self) -> bool:
        """Say whether every candidate has had its turn, and at least one has been scored."""
        return self.has_numbers and len(self.runs) == len(self.experiment.candidates)

    @property
    def baseline_run(self) -> Run | None:
        """Return the baseline's run, or None until the baseline has been scored."""
        recipes = self.experiment.recipes
        runs = (run for position, run in self.runs.items() if recipes[position].name == BASELINE)
        return next((run for run in runs if run.sizes.any()), None)
