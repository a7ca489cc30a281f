"""Provide the tables that scenes run on: built-in ones, and the user's own cut down to a size that stays quick."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, wraps
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from ..data.dataset import Dataset, Source
from ..data.problem import Problem, build_problem
from ..data.samples import SAMPLES, load_sample
from ..data.spec import MOST_LEVELS, Spec
from ..experiments.examination import Examination
from ..inference.soundness import why_doubt_remains
from ..learning.models import models_for
from ..learning.recipe import Recipe
from ..notices import InputError, counted, quoted
from ..predictions.metrics import METRICS, Metric
from ..predictions.run import Run
from ..resampling.holdouts import holdouts
from ..resampling.order import order_of
from ..resampling.plan import Plan, Split, unit_classes, unit_noun
from ..running.fits import Request, run_all
from ..running.runner import Runner
from .picture import Axis
from .worlds import scores_of, two_clouds

MOST_ROWS = 200
MOST_COLUMNS = 40
MOST_CLASSES = 10
FEWEST_UNITS = 20
FEWEST_IN_A_CLASS = 10
_MOST_WEIGHTS = 120  # of a logistic regression that is quick enough for a slider
_NEW_ROWS = 4000
_FEWEST_RANKING_ROWS = 50
_MOST_RANKING_ROWS = 2000
AMOUNTS_FOR_CLASSES = "This scene needs classes, and your target is an amount."


@dataclass(frozen=True, eq=False)
class Data:
    """This holds the rows that a scene runs on, with short ways to fit, score and show them."""

    problem: Problem
    note: str  # Markdown: what the rows are
    world: Problem | None = None  # of a simulation: the same rows, followed by new ones

    @property
    def metric(self) -> Metric:
        """Return accuracy or MAE. Both are means over rows, so that a fold of one row has a score."""
        return METRICS["accuracy" if self.problem.classes else "mae"]

    @property
    def noun(self) -> str:
        """Return what sentences call a value of the metric. A "score" would suggest that more is better."""
        return "score" if self.metric.higher_is_better else "error"

    def learner(self, flexible: bool = False) -> Recipe:
        """Return a deep tree if `flexible`, or else a linear model."""
        if flexible:
            return Recipe("tree")
        return Recipe("logistic" if self.problem.classes else "ridge")

    def run(self, learner: Recipe, plan: Plan, with_training: bool = False) -> Run:
        """Fit a plan in this thread. One failed fit refuses the whole scene, whose picture would have holes."""
        training_metrics = (self.metric.name,) if with_training else ()
        [run] = run_all(self.problem, [Request(learner, plan, training_metrics)])
        if run.errors:
            raise InputError(
                f"{learner.model.label} could not be fitted to these rows: {quoted(run.errors[0])} "
                "Choose other features on the Data page, or use the built-in table."
            )
        return run

    def scores(self, learner: Recipe, plan: Plan) -> np.ndarray:
        """Return the learner's score on each split of the plan."""
        return self.run(learner, plan).scores(self.problem, self.metric)

    def truth(self, learner: Recipe) -> float | None:
        """Return how the fit on all rows scores on new rows, or None where no new rows can be had."""
        if self.world is None:
            return None
        split = Split(*np.split(np.arange(len(self.world)), [len(self.problem)]))
        return float(scores_of(self.world, learner, [split], self.metric.name)[0])

    def show(self, score: float) -> str:
        """Write a score for prose, in the metric's usual format."""
        return self.metric.format(score)

    def tex(self, score: float) -> str:
        """Write a score for LaTeX, where a bare % would start a comment."""
        return rf"\text{{{self.show(score)}}}".replace("%", r"\%")

    def gap(self, difference: float) -> str:
        """Write the size of a difference between two scores, without its sign."""
        return self.metric.format(abs(difference), signed=True).lstrip("+")

    @cached_property
    def pilot(self) -> np.ndarray:
        """Return both learners' scores on fixed splits. Axes come from these, so that no control can move them."""
        plan = holdouts(self.problem, share=0.3, repeats=20, seed=0, stratify=False)
        return np.array([self.scores(self.learner(flexible), plan) for flexible in (False, True)])

    @cached_property
    def axis(self) -> Axis:
        """Return an axis for scores on this table, with room for all that the `pilot` saw."""
        if self.problem.classes:
            low = max(np.floor((self.pilot.min() - 0.08) * 10) / 10, 0)
            return Axis(self.metric.label, low - 0.02, 1.03, ".0%")
        high = 1.5 * self.pilot.max() or 1.0
        return Axis(f"{self.metric.label} (in units of {self.problem.spec.target[:24]})", -0.03 * high, high)

    @cached_property
    def recall(self) -> Callable[..., Any]:
        """Return the cache behind `kept`, which is called with a function and that function's other arguments."""
        return lru_cache(64)(lambda compute, *arguments: compute(self, *arguments))


def kept(compute: Callable[..., Any]) -> Callable[..., Any]:
    """Cache a function on the table itself, so that results on a user's rows live and die with their workspace."""
    return wraps(compute)(lambda data, *arguments: data.recall(compute, *arguments))


@cache
def patients(rows: int = 100) -> Data:
    """Simulate a table of patients, with thousands more rows behind it to give the true score."""
    world = two_clouds(np.random.default_rng(5), rows + _NEW_ROWS, features=5, apart=2.3)
    note = f"{rows} simulated patients, ill or well, with {len(world.features)} measurements each."
    return Data(world.subset(np.arange(rows)), note, world)


@cache
def noisy_corner(rows: int = 200) -> Data:
    """Simulate classes that two splits tell apart, so that a deeper tree has only wrong labels left to learn."""
    rng = np.random.default_rng(0)
    points = rng.uniform(size=(rows, 2))
    y = (points > 0.3).all(axis=1) ^ (rng.random(rows) < 0.2)
    note = f"{rows} simulated rows. Two thresholds decide the class, but a fifth of the labels are wrong."
    return Data(Problem.from_arrays(points, y, classes=2), note)


@cache
def sample(name: str) -> Data:
    """Load one of the Data page's sample tables, with its usual target."""
    problem = build_problem(load_sample(name).frame, Spec(SAMPLES[name].target))
    return Data(problem, f"{SAMPLES[name].label}, {len(problem)} rows.")


def _in_drawing_order(problem: Problem) -> tuple[np.ndarray, bool]:
    """Return the units in random order, and whether some were moved up because a class would have had too few."""
    order = np.random.default_rng(0).permutation(problem.unit_count)
    if not problem.classes:
        return order, False
    is_needed = pd.Series(order).groupby(unit_classes(problem)[order]).cumcount().to_numpy() < FEWEST_IN_A_CLASS
    is_drawn = np.cumsum(np.bincount(problem.units)[order]) <= MOST_ROWS
    return np.r_[order[is_needed], order[~is_needed]], bool((is_needed & ~is_drawn).any())


def _drawn_rows(problem: Problem, order: np.ndarray) -> np.ndarray:
    """Mark the rows that the scenes run on."""
    chosen = order[np.cumsum(np.bincount(problem.units)[order]) <= MOST_ROWS]
    if len(chosen) < FEWEST_UNITS:
        raise InputError(
            f"Lessons need {FEWEST_UNITS} {unit_noun(problem)} within {MOST_ROWS} rows; your table gives {len(chosen)}."
        )
    return np.isin(problem.units, chosen)


def _by_usefulness(problem: Problem, rows: np.ndarray) -> list[str]:
    """Rank the features by how much a small forest on these rows leans on each."""
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_RANKING_ROWS]
    # Ranks keep all that a tree uses, and no value is too large for it.
    columns = pd.DataFrame(np.c_[problem.numeric[rows], problem.codes[rows]]).rank()
    kind = RandomForestClassifier if problem.classes else RandomForestRegressor
    forest = kind(20, max_depth=6, max_features=0.3, random_state=0).fit(columns, problem.y[rows])
    importance = dict(zip([*problem.numeric_names, *problem.levels], forest.feature_importances_))
    return sorted(problem.features, key=lambda name: -importance[name])


def _that_fit(problem: Problem, names: Sequence[str]) -> Sequence[str]:
    """Return as many of these features, from the first on, as leave the scenes quick."""
    widths = [min(len(problem.levels[name]), MOST_LEVELS) if name in problem.levels else 1 for name in names]
    most = max(min(MOST_COLUMNS, _MOST_WEIGHTS // max(len(problem.classes), 1)), widths[0])
    return [name for name, total in zip(names, np.cumsum(widths)) if total <= most]


def _chosen_features(problem: Problem, unused_rows: np.ndarray) -> tuple[Sequence[str], str]:
    """Return the features to keep, and words that say which they are.

    They are judged only on rows that no scene uses, since choosing them on a scene's rows would flatter its scores.
    """
    features = counted(len(problem.features), "feature")
    first = _that_fit(problem, problem.features)
    if len(first) == len(problem.features):
        return first, features
    if len(unused_rows) < _FEWEST_RANKING_ROWS:
        return first, f"the first {len(first)} of {features} (leave some out to bring others in)"
    best = _that_fit(problem, _by_usefulness(problem, unused_rows))
    return best, f"the {len(best)} of {features} that help most on the other rows"


def _with_features(problem: Problem, chosen: Sequence[str]) -> Problem:
    names = tuple(name for name in problem.features if name in chosen)
    return replace(
        problem,
        spec=replace(problem.spec, features=names),
        numeric_names=tuple(name for name in problem.numeric_names if name in names),
        numeric=problem.numeric[:, [name in names for name in problem.numeric_names]],
        levels={name: levels for name, levels in problem.levels.items() if name in names},
        orders={name: order for name, order in problem.orders.items() if name in names},
        codes=problem.codes[:, np.array([name in names for name in problem.levels], dtype=bool)],
    )


def cautious_rows(dataset: Dataset) -> Problem:
    """Return the user's problem, with its doubts measured by the kinds of model that the lessons fit."""
    if not dataset.doubts:
        return dataset.problem
    recipes = [Recipe(name) for name in ("tree", models_for(dataset.problem.task)[0])]
    examination = Examination(dataset, recipes, dataset.problem.rows, 0, Runner(workers=False), {})
    return examination.examined().problem


def _name_of(source: Source | None) -> str:
    if source is None:
        return "Your table"
    return f"{'The sample' if source.sample else 'Your table'} {quoted(source.name)}"


def own_table(problem: Problem, source: Source | None = None) -> Data:
    """Prepare the user's table for the lessons, or raise `InputError` if they would mislead on it."""
    if doubt := why_doubt_remains(problem):
        raise InputError(doubt)
    if not order_of(problem).is_exchangeable:
        raise InputError("Your rows are in time order, and this lesson shuffles rows.")
    if len(problem.classes) > MOST_CLASSES:
        raise InputError(f"Lessons show up to {MOST_CLASSES} classes; your table has {len(problem.classes)}.")
    order, is_topped_up = _in_drawing_order(problem)
    is_drawn = _drawn_rows(problem, order)
    names, features = _chosen_features(problem, np.flatnonzero(~is_drawn))
    small = _with_features(problem.subset(np.flatnonzero(is_drawn)), names)
    if np.ptp(small.y) == 0:
        raise InputError(f"A sample of {len(small)} of your rows holds only one value of the target.")
    rows = f"all {len(small)}" if len(small) == len(problem) else f"a random {len(small)} of {len(problem):,}"
    groups = "" if small.groups is None else ", groups kept whole"
    note = f"{_name_of(source)}, predicting {quoted(problem.spec.target)}: {rows} rows, {features}{groups}."
    if source and source.sample:
        note += " To use a table of your own, upload it on the Data page."
    if problem.scope:
        note += f" Scores are {problem.scope}."
    if is_topped_up:
        note += (
            f" Rare classes got up to {FEWEST_IN_A_CLASS} {unit_noun(problem)} each, which is more than their share."
        )
    return Data(small, note)
