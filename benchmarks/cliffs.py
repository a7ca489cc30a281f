"""Sweep columns, classes and levels for a shortcut that is slower than the plain Pipeline, or a cost that jumps.

Run it with `python -m benchmarks.cliffs`. All times are CPU time in this one process. A miss makes it exit with 1.
"""

import argparse
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core import evaluate, read_table
from core.data.problem import Problem, build_problem
from core.data.spec import CLASSIFICATION, REGRESSION, Spec
from core.learning.preprocessing import feature_frame, widened
from core.learning.recipe import Recipe
from core.learning.shortcuts import compiled
from core.resampling.folds import kfold
from core.resampling.plan import Plan
from core.running.fits import Request, run_all
from core.running.threads import one_thread

NO_SLOWER = 0.95  # the speed-up that noise alone can give
MOST_GROWTH = 12  # for ten times the columns or classes
FOLDS = 3  # so few that what a shortcut prepares once is hardly shared

Line = tuple[list[str], bool]


@dataclass(frozen=True)
class Shape:
    """A shape describes a generated table."""

    rows: int
    columns: int
    classes: int = 2  # 0 for a numeric target
    levels: int = 0  # of each of three further columns of labels
    encode: str = "auto"

    def __str__(self) -> str:
        classes = f", {self.classes} classes" if self.classes > 2 else ""
        levels = f", {self.levels} levels ({self.encode})" if self.levels else ""
        return f"{self.rows:,} × {self.columns:,}{classes}{levels}"

    def table(self) -> pd.DataFrame:
        """Make the table. Its columns are correlated, as real ones are, which slows iterative solvers."""
        random = np.random.default_rng(0)
        shared = random.normal(size=(self.rows, 5)) @ random.normal(size=(5, self.columns))
        numbers = random.normal(size=shared.shape) + 0.5 * shared
        telling = numbers[:, :8]
        outputs = max(self.classes, 1)
        margins = 0.7 * telling @ random.normal(size=(telling.shape[1], outputs))
        margins += random.gumbel(size=margins.shape)
        labels = {}
        for name in "abc" if self.levels else "":
            codes = random.integers(self.levels, size=self.rows)
            margins += random.normal(size=(self.levels, outputs))[codes]
            labels[name] = [f"level {code}" for code in codes]
        drawn = margins.argmax(axis=1)
        drawn[: 3 * self.classes] = np.repeat(range(self.classes), 3)  # so that no class is missing
        y = [f"class {code}" for code in drawn] if self.classes else margins[:, 0]
        return pd.concat([pd.DataFrame(numbers).add_prefix("x"), pd.DataFrame({**labels, "y": y})], axis=1)

    def problem(self) -> Problem:
        """Make the table ready to fit."""
        table = self.table()
        task = CLASSIFICATION if self.classes else REGRESSION
        return build_problem(table, Spec("y", task, features=tuple(table.columns.drop("y")), encode=self.encode))


SHAPES = [
    *(Shape(500, columns) for columns in (5, 18, 25, 70, 71, 150, 295, 305, 600, 2_000)),
    *(Shape(60, columns) for columns in (5, 70, 295, 2_000)),
    *(Shape(5_000, columns) for columns in (5, 35, 70, 295)),
    *(Shape(500, columns, classes) for columns, classes in ((23, 3), (66, 3), (99, 3), (11, 6), (20, 10), (31, 10))),
    *(Shape(500, columns, 30) for columns in (2, 10, 25)),
    *(Shape(5_000, 10, classes) for classes in (6, 30)),
    *(Shape(500, 5, 2, levels) for levels in (2, 20, 30, 100)),
    *(Shape(5_000, 5, 2, levels, encode) for levels in (20, 500) for encode in ("auto", "onehot")),
    Shape(500, 5, 10, 100),
]


class Contender(NamedTuple):
    """A contender is a model with a shortcut. Several recipes share their fits."""

    recipes: list[Recipe]
    is_regression: bool = False
    suits: Callable[[Shape], bool] = lambda shape: True

    def shapes(self) -> list[Shape]:
        """Return the shapes to try it on."""
        if self.is_regression:
            return [replace(shape, classes=0) for shape in SHAPES if shape.classes == 2 and self.suits(shape)]
        return list(filter(self.suits, SHAPES))


def _is_small(shape: Shape) -> bool:
    """Leave out the tables on which the plain Pipeline of a slow model would take many seconds."""
    return shape.rows * shape.columns * shape.classes <= 300_000 and shape.columns <= 305


def _suits_saga(shape: Shape) -> bool:
    return shape.rows <= 500 and _is_small(shape)


CONTENDERS = {
    "logistic": Contender([Recipe("logistic")]),
    "weak-penalty": Contender([Recipe("logistic", {"C": 1000.0})], suits=_is_small),
    "elastic-net": Contender([Recipe("logistic", {"l1_ratio": 0.5})], suits=_suits_saga),
    "sparse-net": Contender([Recipe("logistic", {"l1_ratio": 0.5, "C": 0.1})], suits=_suits_saga),
    "polynomial": Contender(
        [Recipe("polynomial")], suits=lambda shape: shape.columns <= 25 and shape.levels <= 2 and shape.classes <= 6
    ),
    "ridge": Contender([Recipe("ridge")], is_regression=True),
    "linear": Contender([Recipe("linear")], is_regression=True),
    "lasso": Contender([Recipe("lasso", {"alpha": 0.1})], is_regression=True),
    "naive-bayes": Contender([Recipe("naive-bayes")]),
    "knn": Contender([Recipe("knn", {"n_neighbors": count}) for count in (1, 15)]),
    "tree": Contender([Recipe("tree")], suits=lambda shape: shape.rows * shape.columns < 1_200_000),
    "forest": Contender([Recipe("forest", {"n_estimators": 10})]),
}


def _seconds(work: Callable[[], Any]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _ours(problem: Problem, recipes: list[Recipe], plan: Plan) -> None:
    for run in run_all(problem, [Request(recipe, plan) for recipe in recipes]):
        if run.errors:  # a fit that fails is quick
            raise RuntimeError(run.errors[0])


def _plain(problem: Problem, features: pd.DataFrame, recipes: list[Recipe], plan: Plan) -> None:
    for train, test in plan:
        for recipe in recipes:
            fitted = recipe.pipeline(problem, train).fit(features.iloc[train], widened(problem.y[train]))
            (fitted.predict_proba if problem.classes else fitted.predict)(features.iloc[test])


def _speed_up(recipes: list[Recipe], shape: Shape) -> float:
    """Time both sides on the same splits. A close race is run three times, and each side's best time counts."""
    ours = plain = np.inf
    for _ in range(3):
        problem = shape.problem()  # a new one, for which no shortcut has prepared anything
        plan = kfold(problem, FOLDS, seed=0)
        ours = min(ours, _seconds(partial(_ours, problem, recipes, plan)))
        plain = min(plain, _seconds(partial(_plain, problem, feature_frame(problem), recipes, plan)))
        if plain > 1.1 * ours:
            break
    return plain / ours


def _sweep(name: str, is_verbose: bool) -> Line:
    contender = CONTENDERS[name]
    found = {shape: _speed_up(contender.recipes, shape) for shape in contender.shapes()}
    for shape, speed_up in found.items():
        if is_verbose or speed_up < NO_SLOWER:
            print(f"{name}, {shape}: {speed_up:.2f}×", file=sys.stderr)
    worst = min(found, key=found.__getitem__)
    median = np.median(list(found.values()))
    return [name, str(len(found)), f"{median:.1f}×", f"**{found[worst]:.1f}×**", str(worst)], found[worst] >= NO_SLOWER


def _defaults(table: Any, target: Any = "y") -> float:
    return _seconds(lambda: evaluate(table, target, progress=False).to_dict())


def _growth() -> Iterator[Line]:
    _defaults(Shape(60, 5).table())  # the first call loads libraries
    for what, shapes in (
        ("Two classes", [Shape(500, columns) for columns in (25, 250, 2_500)]),
        ("Regression", [Shape(500, columns, classes=0) for columns in (25, 250, 2_500)]),
        ("Classes", [Shape(500, 25, classes) for classes in (3, 30)]),
    ):
        seconds = [_defaults(shape.table()) for shape in shapes]
        for small, large, before, after in zip(shapes, shapes[1:], seconds, seconds[1:]):
            result = f"{before:.1f} → {after:.1f} s, **{after / before:.1f}×**"
            yield [f"{what}: {small} → {large}", result, f"at most {MOST_GROWTH}×"], after / before <= MOST_GROWTH


def _real() -> Iterator[Line]:
    if folder := os.environ.get("FOLDWISE_REAL_FILES"):
        for file, target, most in (("soybean.arff", "class", 28), ("adult_first2000.data", 14, 18)):
            seconds = _defaults(read_table(Path(folder, file)), target)
            yield [file, f"**{seconds:.1f} s**", f"under {most} s"], seconds < most


DEFAULTS = {"growth": _growth, "real": _real}


def _print_table(header: list[str], lines: Iterator[Line]) -> int:
    """Print the lines as they come, and return the number of misses."""
    misses = 0
    print(f"\n| {' | '.join(header)} | Met |\n{'|---' * (len(header) + 1)}|")
    for cells, met in lines:
        print(f"| {' | '.join(cells)} | {'yes' if met else '**no**'} |", flush=True)
        misses += not met
    return misses


def main() -> int:
    """Print a table of the sweeps, and one of the defaults."""
    names = [*CONTENDERS, *DEFAULTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=names, help=f"any of: {', '.join(names)}")
    parser.add_argument("--verbose", action="store_true", help="print the speed-up on every table")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"no such row: {', '.join(unknown)}")
    os.environ["FOLDWISE_WORKERS"] = "0"
    os.environ.pop("FOLDWISE_SCHEDULER", None)
    warnings.simplefilter("ignore")  # the plain Pipeline's, on convergence and rare classes
    compiled.warm_up().join()
    with one_thread():
        sweeps = (_sweep(name, options.verbose) for name in options.names if name in CONTENDERS)
        misses = _print_table(["Model", "Tables", "Median speed-up", "Least", "On"], sweeps)
        defaults = (line for name in options.names if name in DEFAULTS for line in DEFAULTS[name]())
        misses += _print_table(["The defaults", "CPU time", "Target"], defaults)
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
