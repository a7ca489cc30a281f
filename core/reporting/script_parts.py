"""What both scripts share: the problem, the model, the metric and scikit-learn's splitters, as source."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import sklearn

from ..data.problem import GROUP_SUFFIX, Problem
from ..data.samples import SAMPLES, load_sample, sample_csv
from ..data.spec import REGRESSION
from ..data.table import Table
from ..learning.learner import Learner, arguments_for
from ..learning.metrics import LABELS, PROBABILITIES, Metric
from ..learning.preprocessing import MOST_LEVELS
from ..learning.solvers import solver_for
from ..logistic import TAKES_ALPHA
from ..resampling.plan import Plan, unit_classes
from .script_reading import reading_code
from .source_code import call

_SCANNED_ROWS = 20_000_000
_HITS = "mean((actual == c) & (predicted == c))"
_RECALL = f"return np.mean([{_HITS} / mean(actual == c) for c in JUDGED])"
_SQUARES = "mean((actual - predicted) ** 2)"
_FORMULAS = {
    "accuracy": "return mean(predicted == actual)",
    "error": "return mean(predicted != actual)",
    "balanced-accuracy": _RECALL,
    "precision": f"return np.mean([{_HITS} / mean(predicted == c) for c in JUDGED])",
    "recall": _RECALL,
    "specificity": "return np.mean([mean((actual != c) & (predicted != c)) / mean(actual != c) for c in JUDGED])",
    "f1": "if not np.isin(JUDGED, actual).all():\n        return np.nan\n    "
    f"return np.mean([2 * {_HITS} / (mean(actual == c) + mean(predicted == c)) for c in JUDGED])",
    "roc-auc": "return np.mean([auc(actual == c, predicted[:, c]) for c in JUDGED])",
    "log-loss": "return mean(-np.log(predicted[np.arange(len(actual)), actual].clip(np.finfo(float).eps)))",
    "brier": "squares = (predicted - np.eye(len(classes))[actual]) ** 2\n    "
    "return mean(squares[:, 1] if len(classes) == 2 else squares.sum(axis=1))",
    "rmse": f"return np.sqrt({_SQUARES})",
    "mse": f"return {_SQUARES}",
    "mae": "return mean(np.abs(actual - predicted))",
    "r2": f"return 1 - {_SQUARES} / mean((actual - mean(actual)) ** 2) if len(set(actual)) > 1 else np.nan",
}
_SCALERS = {"standard": ", StandardScaler()", "minmax": ", MinMaxScaler()", "none": ""}


def _last(count: int, of: int) -> str:
    return f"PredefinedSplit([-1] * {of - count} + [0] * {count})"


def _holdouts(problem: Problem, tested: int, repeats: int, seed: int, stratified: bool, shuffle: bool) -> str:
    if not shuffle:
        return _last(tested, problem.unit_count)
    return f"{'Stratified' * stratified}ShuffleSplit({repeats}, test_size={tested}, random_state=SEED)"


def _kfold(problem: Problem, k: int, repeats: int, seed: int, stratified: bool, shuffle: bool) -> str:
    name = "Stratified" * stratified + "KFold"
    if repeats > 1:
        return f"Repeated{name}(n_splits={k}, n_repeats={repeats}, random_state=SEED)"
    return f"{name}({k}, shuffle=True, random_state=SEED)" if shuffle else f"{name}({k})"


def _latest(problem: Problem, cut: int, seed: int) -> str:
    moments = len(np.unique(np.asarray(problem.time)))
    return _last(moments - cut, moments)


_SPLITTERS: dict[str, Any] = {
    "holdouts": _holdouts,
    "kfold": _kfold,
    "latest": _latest,
    "forward": lambda problem, steps, seed: f"TimeSeriesSplit({steps})",
    "leave-one-out": lambda problem: "LeaveOneOut()",
}


def splitter_code(problem: Problem, plan: Plan) -> str:
    """The scikit-learn splitter that gives this plan's splits. A plan's key is its scheme and its arguments."""
    scheme, _, arguments = plan.key.partition("(")
    return str(_SPLITTERS[scheme](problem, *ast.literal_eval(f"[{arguments[:-1]}]")))


def _fewest_classes(planned: Sequence[tuple[Problem, Plan]]) -> int:
    """In any training set. Where looking would take long, assume the worst: the guards are harmless."""
    if sum(len(problem) * plan.count for problem, plan in planned) > _SCANNED_ROWS:
        return 1
    return min(len(np.unique(problem.y[train])) for problem, plan in planned for train, _ in plan)


def _source_of(table: Table, path: str | Path | None) -> bytes | None:
    if (sample := table.name.removesuffix(".csv")) in SAMPLES and load_sample(sample).sha256 == table.sha256:
        return sample_csv(sample)
    return Path(path).read_bytes() if path and Path(path).is_file() else None


def _exact_l1(problem: Problem, learner: Learner) -> bool:
    """Foldwise finds this fit's true minimum. SAGA stops short of it, and the fourth decimal can show that."""
    return learner.settings(problem.task).get("solver") == "saga" and solver_for(problem, learner) is not None


def script_settings(problem: Problem, learner: Learner) -> dict[str, Any]:
    estimator, usual = learner.model.estimators[problem.task]
    settings = arguments_for(estimator, learner.settings(problem.task))
    return settings | {name: usual[name] for name in ("solver", "tol")} if _exact_l1(problem, learner) else settings


def _model(problem: Problem, learners: Sequence[Learner], metric: Metric, searching: bool) -> dict[str, Any]:
    learner, task = learners[0], problem.task
    settings, steps = script_settings(problem, learner), "estimator"
    if degree := learner.degree(task):
        del settings["degree"]
        steps = f"PolynomialFeatures({'degree' if searching else degree}, include_bias=False), estimator"
    elif learner.model.scales_target and task == REGRESSION:
        steps = "TransformedTargetRegressor(estimator, transformer=StandardScaler())"
    exact_l1 = any(_exact_l1(problem, each) for each in learners)
    name = "ExactLogistic" if exact_l1 else learner.model.estimators[task][0].__name__
    outputs = {"predict_proba" if each.gives(task) == PROBABILITIES else "decision_function" for each in learners}
    return {
        "estimator": call(name, indent=4 * searching, **settings),
        "exact_l1": exact_l1,
        "strength": "1 / self.alpha" if TAKES_ALPHA else "self.C",
        "steps": steps,
        "degree": degree,
        "output": "predict" if metric.needs == LABELS else outputs.pop() if len(outputs) == 1 else "either",
    }


def shared_values(
    table: Table, path: str | Path | None, source: bytes | None, learners: Sequence[Learner], metric: Metric,
    planned: Sequence[tuple[Problem, Plan]], searching: bool = False, weighs: bool = False,
) -> dict[str, Any]:  # fmt: skip
    """What problem.py.jinja needs. The first of `planned` is on all rows, and the first learner is the base."""
    problem, formula = planned[0][0], _FORMULAS[metric.name]
    fewest = _fewest_classes(planned) if problem.classes else 2
    stratified = [rows for rows, plan in planned if plan.key.startswith("holdouts") and rows.classes]
    judged = "all" if problem.positive is None or metric.name == "balanced-accuracy" else "positive"
    return _model(problem, learners, metric, searching) | {
        "problem": problem,
        "metric": metric,
        "searching": searching,
        "sklearn_version": sklearn.__version__,
        "reading_code": reading_code(table, problem, str(path or table.name), source or _source_of(table, path)),
        "kinds": table.kinds,
        "loses_rows": len(problem) < len(table.frame),
        "date_features": [name for name in problem.numeric_names if table.kinds[name] == "date"],
        "group_suffix": GROUP_SUFFIX,
        "scaler": _SCALERS[problem.spec.scale],
        "most_levels": MOST_LEVELS,
        "one_class": fewest == 1,
        "lost_class": fewest < len(problem.classes),
        "lone_class": any(1 in np.bincount(unit_classes(rows)) for rows in stratified),
        "weighs": weighs,
        "formula": formula if weighs else re.sub(r"(?<!\.)\bmean\(", "np.mean(", formula),
        "judged": "JUDGED" in formula and judged,
    }
