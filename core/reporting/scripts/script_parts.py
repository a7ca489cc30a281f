"""What both scripts share: the problem, the model, the metric and scikit-learn's splitters, as source."""

import ast
from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap
from typing import Any

import numpy as np
import sklearn

from ...data.columns.arrays import GROUP_SUFFIX, copied_columns
from ...data.columns.untouched import ALONE, CATEGORY, ROW_OF_X, holds_booleans
from ...data.dataset import Source
from ...data.problem import Problem
from ...data.spec import REGRESSION
from ...learning.own import OwnRecipe
from ...learning.preprocessing import INNER_FOLDS, for_labels, for_many_labels, for_numbers, target_encoded, unordered
from ...learning.recipe import Recipe, arguments_for
from ...learning.shortcuts.solvers import solver_for
from ...logistic import TAKES_ALPHA
from ...notices import InputError, quoted
from ...predictions.metrics import LABELS, PROBABILITIES, Metric
from ...resampling.plan import Plan, unit_classes
from .metric_code import metric_values
from .script_reading import reading_code
from .source_code import call, constructor, literal

_SCANNED_ROWS = 20_000_000


def splitter_code(problem: Problem, plan: Plan) -> str:
    """The scikit-learn splitter that gives this plan's splits."""
    scheme = plan.scheme
    stratified = "Stratified" if scheme.stratified else ""
    if scheme.name == "leave-one-out":
        return "LeaveOneOut()"
    if scheme.name == "forward":
        return f"TimeSeriesSplit({scheme.size})"
    if scheme.name == "kfold" and scheme.repeats > 1:
        return f"Repeated{stratified}KFold(n_splits={scheme.size}, n_repeats={scheme.repeats}, random_state=SEED)"
    if scheme.name == "kfold":
        shuffling = ", shuffle=True, random_state=SEED" if scheme.shuffled else ""
        return f"{stratified}KFold({scheme.size}{shuffling})"
    if scheme.name == "holdouts" and scheme.shuffled:
        return f"{stratified}ShuffleSplit({scheme.repeats}, test_size={scheme.size}, random_state=SEED)"
    parts = problem.unit_count if problem.time is None else len(np.unique(problem.time))
    return f"PredefinedSplit([-1] * {parts - scheme.size} + [0] * {scheme.size})"


def _fewest_classes(planned: Sequence[tuple[Problem, Plan]]) -> int:
    """In any training set. Where looking would take long, assume the worst: the guards are harmless."""
    if sum(len(problem) * plan.count for problem, plan in planned) > _SCANNED_ROWS:
        return 1
    return min(len(np.unique(problem.y[train])) for problem, plan in planned for train, _ in plan)


def file_of(source: Source, path: str | Path | None) -> bytes | None:
    """The content of the file that the script will read, if it is at hand."""
    return Path(path).read_bytes() if path and Path(path).is_file() else source.file


def _exact_l1(problem: Problem, recipe: Recipe) -> bool:
    """Foldwise finds this fit's true minimum. SAGA stops short of it, and the fourth decimal can show that."""
    return recipe.settings(problem.task).get("solver") == "saga" and solver_for(problem, recipe) is not None


def _as_it_was(value: Any) -> Any:
    """A workspace file keeps only the repr of what is not a plain value."""
    if not (isinstance(value, str) and value.endswith((")", "]", "}", ">"))):
        return value
    try:
        return ast.literal_eval(value)
    except (ValueError, SyntaxError):
        raise InputError(
            f"The parameter {quoted(value)} is an object, which cannot be written into a script."
        ) from None


def script_settings(problem: Problem, recipe: Recipe) -> dict[str, Any]:
    """The estimator's arguments as a script writes them. A fit that the script solves exactly needs no SAGA."""
    if recipe.is_own:
        return {name: _as_it_was(value) for name, value in recipe.settings(problem.task).items()}
    estimator, usual = recipe.model.estimators[problem.task]
    settings = arguments_for(estimator, recipe.for_fit(problem).settings(problem.task))
    if _exact_l1(problem, recipe):
        return settings | {name: usual[name] for name in ("solver", "tol")}
    return settings


def _output_method(recipes: Sequence[Recipe], task: str, metric: Metric) -> str:
    """The estimator's method that the metric reads, or "either" if the candidates differ in that."""
    if metric.needs == LABELS:
        return "predict"
    methods = {"predict_proba" if each.gives(task) == PROBABILITIES else "decision_function" for each in recipes}
    return methods.pop() if len(methods) == 1 else "either"


def _own_source(recipe: OwnRecipe) -> str:
    """Only a model that this very program was told of is named. A workspace file names no code."""
    if not (recipe.template and recipe.template.source):
        return 'runpy.run_path("own_model.py")["model"]'
    kind, place, name, is_called = recipe.template.source
    found = {
        "module": f"getattr(import_module({literal(place)}), {literal(name)})",
        "file": f"runpy.run_path({literal(place)})[{literal(name)}]",
        "models": f'runpy.run_path({literal(place)})["MODELS"][{literal(name)}]',
    }[kind]
    return f"{found}()" if is_called else found


def _own_model(problem: Problem, recipe: OwnRecipe, metric: Metric) -> dict[str, Any]:
    printable = "".join(each if each.isprintable() else " " for each in recipe.description.text)
    own = {
        "text": wrap(printable, 100),
        "code": _own_source(recipe),
        "is_lost": not (recipe.template and recipe.template.source),
        "params": script_settings(problem, recipe),
        "seed": recipe.seed,
        "stand_in": problem.features == (ROW_OF_X,),
        "categories": [name for name in problem.given_names if problem.given_forms.get(name) == CATEGORY],
        "is_series": ALONE in problem.given_forms.values(),
    }
    raw = None if recipe.preprocess else list(problem.given_names)
    return {"own": own, "raw": raw, "exact_l1": False, "output": "predict" if metric.needs == LABELS else "either"}


def _model(problem: Problem, recipes: Sequence[Recipe], metric: Metric, searching: bool) -> dict[str, Any]:
    recipe = recipes[0]
    if isinstance(recipe, OwnRecipe):
        return _own_model(problem, recipe, metric)
    task = problem.task
    settings = script_settings(problem, recipe)
    steps = "estimator"
    if degree := recipe.degree(task):
        del settings["degree"]
        steps = f"PolynomialFeatures({'degree' if searching else degree}, include_bias=False), estimator"
    elif recipe.model.scales_target and task == REGRESSION:
        steps = "TransformedTargetRegressor(estimator, transformer=StandardScaler())"
    exact_l1 = any(_exact_l1(problem, each) for each in recipes)
    name = "ExactLogistic" if exact_l1 else recipe.model.estimators[task][0].__name__
    return {
        "own": None,
        "raw": None,
        "estimator": call(name, indent=4 if searching else 0, **settings),
        "exact_l1": exact_l1,
        "strength": "1 / self.alpha" if TAKES_ALPHA else "self.C",
        "steps": steps,
        "degree": degree,
        "output": _output_method(recipes, task, metric),
    }


def shared_values(
    source: Source, path: str | Path | None, recipes: Sequence[Recipe], metric: Metric,
    planned: Sequence[tuple[Problem, Plan]], searching: bool = False, weighs: bool = False,
) -> dict[str, Any]:  # fmt: skip
    """What problem.py.jinja needs. The first of `planned` is on all rows, and the first recipe is the base."""
    table = source.table
    problem, _ = planned[0]
    fewest = _fewest_classes(planned) if problem.classes else 2
    stratified = [rows for rows, plan in planned if plan.scheme.name == "holdouts" and rows.classes]
    model = _model(problem, recipes, metric, searching)
    return {
        **model,
        **metric_values(problem, metric, weighs),
        "problem": problem,
        "searching": searching,
        "sklearn_version": sklearn.__version__,
        "reading_code": reading_code(table, problem, str(path or table.name), file_of(source, path)),
        "kinds": table.kinds,
        "booleans": [name for name in (problem.spec.target, *problem.given_names) if holds_booleans(table.frame[name])],
        "loses_rows": len(problem) < len(table.frame),
        "date_features": [name for name in problem.numeric_names if table.kinds[name] == "date"],
        "group_suffix": GROUP_SUFFIX,
        "has_blank_groups": problem.spec.group is not None and table.frame[problem.spec.group].hasnans,
        "copied": problem.spec.keep_copies_together and copied_columns(table.frame.iloc[problem.rows], problem.spec),
        "for_numbers": constructor(for_numbers(problem.spec)),
        "unordered": unordered(problem),
        "time_order": table.reading.orders.get(problem.spec.time or ""),
        "for_labels": constructor(for_labels(problem.spec)),
        "many_labels": [] if model["raw"] else target_encoded(problem),
        "for_many_labels": constructor(for_many_labels(problem)),
        "inner_folds": INNER_FOLDS,
        "one_class": fewest == 1,
        "lost_class": fewest < len(problem.classes),
        "lone_class": any(1 in np.bincount(unit_classes(rows)) for rows in stratified),
    }
