"""Several models on identical splits, and whether one of them is really better."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from ..data.problem import Problem
from ..inference import intervals, splitting
from ..inference.estimate import Estimate, Scorer, View
from ..learning.recipe import Recipe
from ..notices import InputError, Notice, quoted
from ..predictions.run import Run
from ..resampling.folds import kfold
from ..resampling.plan import Plan
from ..running.fits import Cache, Cost, Request, cost_of, run_requests
from ..running.runner import Runner
from .comparison import fit_notices, metric_for
from .final_test import Opening, development, mcnemar

BASELINE = "baseline"
_REPEATS = 3
_AFFORDABLE_SECONDS = 60


@dataclass(frozen=True)
class Difference:
    """The first model's score minus the second's. `better` and `worse` speak of the first."""

    mean: float
    low: float
    high: float
    p: float
    better: float
    equal: float
    worse: float


def paired_difference(
    differences: np.ndarray, test_to_train: float, rope: float, level: float = 0.95, sign: int = 1
) -> Difference:
    """The corrected t, and its Bayesian reading (Benavoli et al.) for a region of practical equivalence of ± `rope`."""
    mean, df = float(differences.mean()), len(differences) - 1
    error = max(intervals.corrected_error(differences, test_to_train), 1e-150)
    worse, not_better = (float(special.stdtr(df, (end - sign * mean) / error)) for end in (-rope, rope))
    half_width, p = intervals.t_value(level, df) * error, 2 * float(special.stdtr(df, -abs(mean) / error))
    return Difference(mean, mean - half_width, mean + half_width, p, 1 - not_better, not_better - worse, worse)


def holm(p_values: Sequence[float]) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def names_of(recipes: Sequence[Recipe]) -> list[str]:
    names = [recipe.model.label + (" (tuned)" if recipe.tuned else "") for recipe in recipes]
    return [
        name if Counter(names)[name] == 1 else f"{name} #{names[: index + 1].count(name)}"
        for index, name in enumerate(names)
    ]


@dataclass(frozen=True, eq=False)
class Contest:
    """What to compare and, as they finish, the runs by the recipe's position. The test set stays out."""

    problem: Problem
    recipes: tuple[Recipe, ...]
    seed: int = 0
    runs: tuple[Run | None, ...] = ()

    @property
    def rows(self) -> Problem:
        return development(self.problem, self.seed)

    @property
    def k(self) -> int:
        """Ten, or fewer if that would leave folds too small to score."""
        return int(np.clip(min(len(self.rows) // 5, self.rows.unit_count), 2, 10))

    @cached_property
    def plan(self) -> Plan:
        for recipe in self.recipes:
            recipe.check(self.rows)
        seconds = sum(recipe.seconds(self.rows) for recipe in self.recipes) * self.k * _REPEATS
        return kfold(self.rows, self.k, self.seed, _REPEATS if seconds < _AFFORDABLE_SECONDS else 1)

    def cost(self) -> Cost:
        if len(self.recipes) < 2:
            raise InputError("Choose at least one model to set against the baseline.")
        return cost_of(self.rows, [Request(recipe, self.plan) for recipe in self.recipes])

    def run(self, runner: Runner, cache: Cache | None = None) -> Iterator["Contest"]:
        cost, runs = self.cost(), dict[int, Run]()
        runner.expect(cost.fits, cost.seconds)
        order = sorted(range(len(self.recipes)), key=lambda position: self.recipes[position].seconds(self.rows))
        for index, run in run_requests(
            self.rows, [Request(self.recipes[position], self.plan) for position in order], runner, cache
        ):
            runs[order[index]] = run
            yield replace(self, runs=tuple(map(runs.get, range(len(self.recipes)))))

    @property
    def least_giving(self) -> Recipe:
        """Only metrics that this one supports can rank them all."""
        return min(self.recipes, key=lambda recipe: recipe.gives(self.problem.task))

    def read(self, view: View | None = None, rope: float | None = None) -> "Standings":
        view = view or View()
        return Standings(self, Scorer(self.rows, metric_for(self.rows, self.least_giving, view.metric), view), rope)


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    recipe: Recipe
    position: int
    run: Run
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Pair:
    first: Entry
    second: Entry
    difference: Difference
    adjusted_p: float


@dataclass(frozen=True, eq=False)
class Standings:
    contest: Contest
    scorer: Scorer
    chosen_rope: float | None = None

    @cached_property
    def entries(self) -> list[Entry]:
        """Best first."""
        contest, scorer, entries = self.contest, self.scorer, []
        for position, (name, recipe, run) in enumerate(zip(names_of(contest.recipes), contest.recipes, contest.runs)):
            if run is not None and run.sizes.any():
                in_time = scorer.problem.time is not None
                estimate = (
                    splitting.forward_chaining(scorer, run)
                    if in_time
                    else splitting.corrected_t(scorer, contest.plan, run, guarded=True)
                )
                entries.append(Entry(name, recipe, position, run, estimate))
        return sorted(entries, key=lambda entry: np.nan_to_num(-scorer.metric.sign * entry.estimate.score, nan=np.inf))

    @property
    def rope(self) -> float:
        """Differences smaller than this do not matter: 0.01, or 1% of the no-skill loss where the metric has a unit."""
        if self.chosen_rope is not None:
            return self.chosen_rope
        return 0.01 if self.scorer.metric.high <= 2 else float(f"{0.01 * self.scorer.no_skill:.2g}")

    @cached_property
    def pairs(self) -> list[Pair]:
        plan, scorer, found = self.contest.plan, self.scorer, []
        for first, second in combinations(self.entries, 2):
            differences = splitting.known(first.estimate.scores - second.estimate.scores)
            if len(differences) > 1:
                ratio = plan.test_share / plan.train_share
                found.append(
                    (
                        first,
                        second,
                        paired_difference(differences, ratio, self.rope, scorer.view.level, scorer.metric.sign),
                    )
                )
        return [Pair(*pair, float(p)) for pair, p in zip(found, holm([difference.p for _, _, difference in found]))]

    @property
    def unbeaten(self) -> list[Entry]:
        """The rivals that the leader is not clearly better than."""
        beaten = [
            pair.second
            for pair in self.pairs
            if pair.first is self.entries[0] and pair.adjusted_p < 1 - self.scorer.view.level
        ]
        return [entry for entry in self.entries[1:] if entry not in beaten]

    @property
    def winner(self) -> Entry | None:
        return self.entries[0] if len(self.entries) > 1 and not self.unbeaten else None

    def verdict(self) -> str:
        if len(self.entries) < 2 or not self.entries[0].estimate.defined:
            return "**No verdict:** fewer than two models have a score."
        leader, metric = self.entries[0], self.scorer.metric
        if leader.recipe.tuned:
            lead = f"{leader.name} leads, but it was tuned on these rows, which flatters it"
            opening = "**Clear lead, to be confirmed on the test set.**" if self.winner else "**No clear winner.**"
        else:
            lead = f"{leader.name} leads ({metric.label} {metric.format(leader.estimate.score)})"
            opening = f"**{leader.name} wins.**" if self.winner else "**No clear winner.**"
        if self.winner:
            return f"{opening} {lead}. It beats each of the others by more than chance explains."
        return f"{opening} {lead}. Its lead over {' or '.join(entry.name for entry in self.unbeaten)} could be chance."

    def method_note(self) -> str:
        interval = next((entry.estimate.interval.name for entry in self.entries if entry.estimate.interval), "none")
        return (
            f"{self.scorer.view.level:.0%} intervals: {interval}. On the {len(self.scorer.problem):,} rows outside "
            f"the test set, by {self.contest.plan.splitter}."
        )

    @property
    def notices(self) -> list[Notice]:
        contest, notices = self.contest, list(self.contest.plan.notices)
        for name, run in zip(names_of(contest.recipes), contest.runs):
            notices += [
                replace(notice, message=f"{name}: {notice.message}") for notice in fit_notices([run] if run else [])
            ]
        for entry in self.entries:
            if undefined := int(np.isnan(entry.estimate.scores).sum()) - len(entry.run.errors):
                metric = self.scorer.metric
                message = f"{entry.name}: {metric.label} is undefined in {undefined} of {entry.run.fits} folds"
                notices.append(Notice("undefined", f"{message}, where {metric.undefined}."))
        if contest.problem.time is not None:
            notices.append(
                Notice(
                    "coverage",
                    f"{splitting.IN_TIME} The tests on {quoted(contest.problem.spec.time)} order are a guide only.",
                )
            )
        return notices

    def pair_table(self) -> pd.DataFrame:
        show = self.scorer.metric.format

        def span(difference: Difference) -> str:
            return f"{show(difference.low, True).removesuffix(' points')} to {show(difference.high, True)}"

        return pd.DataFrame(
            {
                "Model": pair.first.name,
                "Against": pair.second.name,
                "Difference": show(pair.difference.mean, signed=True),
                f"{self.scorer.view.level:.0%} corrected t": span(pair.difference),
                "Holm p": show_p(pair.adjusted_p),
                "Better": f"{pair.difference.better:.0%}",
                "Equal": f"{pair.difference.equal:.0%}",
                "Worse": f"{pair.difference.worse:.0%}",
            }
            for pair in self.pairs
        )


def show_p(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def mcnemar_table(opening: Opening) -> pd.DataFrame:
    """For regression, and with groups, the same test counts who errs less on each unit: a sign test."""
    names, pairs = names_of(opening.recipes), list(combinations(range(len(opening.recipes)), 2))
    counts = [opening.disagreement(*pair) for pair in pairs]
    exact = [mcnemar(*count) for count in counts]
    return pd.DataFrame(
        {
            "Model": names[first],
            "Against": names[second],
            "Only it does better": wins,
            "Only the other": losses,
            "Exact p": show_p(p),
            "Holm p": show_p(adjusted),
        }
        for (first, second), (wins, losses), p, adjusted in zip(pairs, counts, exact, holm(exact))
    )
