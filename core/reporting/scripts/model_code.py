"""Writes the part of a script that makes the model, and chooses the functions that fit it and predict with it."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

import numpy as np

from ...data.columns.untouched import ALONE, ROW_OF_X
from ...data.problem import Problem
from ...data.spec import REGRESSION
from ...learning.hyperparameters import as_value
from ...learning.numbered import fit_labels_or_numbers
from ...learning.own import OwnRecipe
from ...learning.preprocessing import for_labels, for_many_labels, for_numbers, target_encoded, unordered
from ...learning.recipe import Recipe, arguments_for
from ...learning.shortcuts.solvers import solver_for
from ...notices import InputError, quoted
from ...predictions.metrics import LABELS, PROBABILITIES, Metric
from ...resampling.plan import Plan
from .linking import Parts
from .parts import fitting, own, weighted
from .problem_code import needs_groups
from .source_code import call, constructor, estimator_source, lines, literal

Planned = Sequence[tuple[Problem, Plan]]

_SCANNED_ROWS = 20_000_000
_RANKS = """make_pipeline(
        OrdinalEncoder(categories=[*ORDERS.values()], handle_unknown="use_encoded_value", unknown_value=np.nan),
        SimpleImputer(strategy={}, keep_empty_features=True),
    )"""


def _fewest_classes(planned: Planned) -> int:
    """Return the fewest classes in any training set. Where looking would take long, assume one: guards are harmless."""
    if sum(len(problem) * plan.count for problem, plan in planned) > _SCANNED_ROWS:
        return 1
    return min(len(np.unique(problem.y[train])) for problem, plan in planned for train, _ in plan)


def _exact_l1(problem: Problem, recipe: Recipe) -> bool:
    """Return whether Foldwise finds this fit's true minimum. SAGA stops short, which the fourth decimal can show."""
    return recipe.settings(problem.task).get("solver") == "saga" and solver_for(problem, recipe) is not None


def _as_it_was(value: Any) -> Any:
    """Return a parameter's value. A workspace file keeps only the repr of what is not a plain value."""
    value = as_value(value) if hasattr(value, "get_params") else value
    if not (isinstance(value, str) and value.endswith((")", "]", "}", ">"))):
        return value
    try:
        return estimator_source(value) or ast.literal_eval(value)
    except (ValueError, SyntaxError):
        raise InputError(
            f"The parameter {quoted(value)} is an object, which cannot be written into a script."
        ) from None


def _own_source(recipe: OwnRecipe) -> str:
    """Return source that loads the estimator. A workspace file names no code, so its model must be written anew."""
    if not (recipe.template and recipe.template.source):
        return 'runpy.run_path("own_model.py")["model"]'
    kind, place, name, is_called = recipe.template.source
    found = {
        "module": f"getattr(import_module({literal(place)}), {literal(name)})",
        "file": f"runpy.run_path({literal(place)})[{literal(name)}]",
        "models": f'runpy.run_path({literal(place)})["MODELS"][{literal(name)}]',
    }[kind]
    return f"{found}()" if is_called else found


def _preparation_code(problem: Problem) -> str:
    """Return the lines that define `prepare`, which preprocesses each kind of column."""
    many = target_encoded(problem)
    steps = []
    if problem.numeric_names:
        steps.append(("numbers", constructor(for_numbers(problem.spec)), "NUMBERS"))
    if few := unordered(problem):
        columns = literal(few, 4) if problem.orders or many else "LABELS"
        steps.append(("labels", constructor(for_labels(problem.spec)), columns))
    if problem.orders:
        steps.append(("ranks", _RANKS.format(literal(problem.spec.impute)), "[*ORDERS]"))
    if many:
        steps.append(("means", constructor(for_many_labels(problem)), literal(many, 4)))
    return lines(
        "# The model. Preprocessing is inside the pipeline, so each fit learns it from its own training rows.",
        "prepare = ColumnTransformer([",
        *(f'    ("{name}", {transformer}, {columns}),' for name, transformer, columns in steps),
        "])",
    )


def _predictor(problem: Problem, recipes: Sequence[Recipe], metric: Metric, planned: Planned) -> Callable[..., Any]:
    """Return the simplest `predict` that serves the metric on all of these training sets."""
    fewest = _fewest_classes(planned) if problem.classes else 2
    if metric.needs != LABELS:
        have_probabilities = all(each.gives(problem.task) == PROBABILITIES for each in recipes)
        if have_probabilities and fewest == len(problem.classes):
            return fitting.predict_probabilities
        return fitting.predict_each_class
    if fewest == 1:
        return fitting.predict_even_from_one_class
    return (
        fitting.predict_plainly if problem.weights is None and not target_encoded(problem) else fitting.predict_values
    )


@dataclass(frozen=True)
class CatalogueWriter:
    """This writes a model of the catalogue out in full. Of a search's recipes, the first is the base."""

    problem: Problem
    recipes: Sequence[Recipe]

    def settings(self) -> dict[str, Any]:
        """Return the estimator's arguments as a script writes them. A fit that is solved exactly needs no SAGA."""
        problem, recipe = self.problem, self.recipes[0]
        estimator, usual = recipe.model.estimators[problem.task]
        settings = arguments_for(estimator, recipe.for_fit(problem).settings(problem.task))
        if _exact_l1(problem, recipe):
            return settings | {name: usual[name] for name in ("solver", "tol")}
        return settings

    def code(self, searching: bool) -> str:
        """Return the section that defines `model`, or `make_model` for a search."""
        problem, recipe = self.problem, self.recipes[0]
        settings = self.settings()
        steps, parameters = "estimator", "**changes"
        if degree := recipe.degree(problem.task):
            del settings["degree"]
            steps = f"PolynomialFeatures({'degree' if searching else degree}, include_bias=False), estimator"
            parameters = f"degree={degree}, **changes"
        elif recipe.model.scales_target and problem.task == REGRESSION:
            steps = "TransformedTargetRegressor(estimator, transformer=StandardScaler())"
        name = recipe.model.estimators[problem.task][0].__name__
        if any(_exact_l1(problem, each) for each in self.recipes):
            name = fitting.ExactLogistic.__name__
        if searching:
            return lines(
                _preparation_code(problem),
                f"\n\ndef make_model({parameters}):",
                f"    estimator = {call(name, indent=4, **settings)}.set_params(**changes)",
                f"    return make_pipeline(prepare, {steps})",
            )
        estimator = call(name, **settings)
        return lines(_preparation_code(problem), f"estimator = {estimator}", f"model = make_pipeline(prepare, {steps})")

    def parts(self, metric: Metric, planned: Planned) -> Parts:
        """Return the functions that fit these recipes and predict with them, on the splits that are `planned`."""
        fit = fitting.fit_copy if self.problem.weights is None else weighted.fit_copy
        return {
            "fit": fitting.fit_with_inner_folds if target_encoded(self.problem) else fit,
            "fit_copy": fit,
            "predict": _predictor(self.problem, self.recipes, metric, planned),
            "X_of": own.rows_of_table,
            "FitError": "FitError = ValueError",
        }


@dataclass(frozen=True)
class OwnWriter:
    """This writes code that loads a user's own estimator from where it is defined."""

    problem: Problem
    recipe: OwnRecipe
    variants: Sequence[Any] = ()  # the recipes that a search made of it

    def settings(self) -> dict[str, Any]:
        """Return the parameters that the script sets on the estimator."""
        return {name: _as_it_was(value) for name, value in self.recipe.settings(self.problem.task).items()}

    def code(self, searching: bool) -> str:
        """Return the section that loads the estimator and defines `model`, or `make_model` for a search."""
        problem, recipe = self.problem, self.recipe
        printable = "".join(each if each.isprintable() else " " for each in recipe.description.text)
        code = ["# Your own estimator, which was:", *(f"#   {line}" for line in wrap(printable, 100))]
        if not (recipe.template and recipe.template.source):
            code.append("# Foldwise keeps no estimator. Write own_model.py, so that it defines this one as `model`.")
        code.append('sys.path.insert(0, "")  # also look for modules in the working folder')
        if recipe.is_routed:
            code.append("set_config(enable_metadata_routing=True)")
        code.append(f"own = clone({_own_source(recipe)}, safe=False)")
        if params := self.settings():
            code.append(f"own = own.set_params(**{literal(params)})")
        if problem.features == (ROW_OF_X,):
            code.append(
                'MATRIX = runpy.run_path("own_model.py")["X"]  # no table holds these, so define them there too'
            )
        model = "clone(own).set_params(**changes)" if searching else "own"
        if recipe.preprocess:
            code.insert(0, _preparation_code(problem))
            model = f"make_pipeline(prepare, {model})"
        if searching:
            return lines(*code, "\n\ndef make_model(**changes):", f"    return {model}")
        return lines(*code, f"model = {model}")

    def _arguments(self) -> Callable[..., Any]:
        """Return the function that gives `fit` its further arguments."""
        has_weights = self.problem.weights is not None
        if not self.recipe.is_routed:
            return weighted.fit_arguments if has_weights else own.no_arguments
        if needs_groups(self.problem, self.recipe):
            return own.routed_groups_and_weights if has_weights else own.routed_groups
        return own.routed_weights if has_weights else own.no_arguments

    def _may_number(self, planned: Planned) -> bool:
        """Say whether some fit may need its classes numbered, because they are not 0, 1, 2 and so on as it is."""
        classes = self.problem.classes
        if not (classes and any(each.may_want_numbers for each in (self.recipe, *self.variants))):
            return False
        return classes != tuple(map(str, range(len(classes)))) or _fewest_classes(planned) < len(classes)

    def parts(self, metric: Metric, planned: Planned) -> Parts:
        """Return the functions that fit the estimator and predict with it, on the splits that are `planned`."""
        problem, recipe = self.problem, self.recipe
        if not problem.classes:
            predict = own.predict_own_values
        elif metric.needs == LABELS:
            predict = own.predict_own_labels
        elif metric.ranks_rows:
            predict = own.predict_own_ranks
        else:
            predict = own.predict_own_probabilities
        if problem.features == (ROW_OF_X,):
            features = own.rows_of_matrix
        elif not recipe.preprocess and ALONE in problem.given_forms.values():
            features = own.rows_of_series
        else:
            features = own.rows_of_table
        fit_estimator = fit_labels_or_numbers if self._may_number(planned) else own.fit_as_it_is
        arguments = self._arguments()
        fit = own.fit_own if (fit_estimator, arguments) == (own.fit_as_it_is, own.no_arguments) else own.fit_own_in_full
        if needs_groups(problem, recipe) and not recipe.is_routed:
            fit = own.fit_own_by_groups
        return {
            "fit_estimator": fit_estimator,
            "fit_arguments": arguments,
            "fit": own.fit_own_with_inner_folds if recipe.preprocess and target_encoded(problem) else fit,
            "fit_own": fit,
            "predict": predict,
            "X_of": features,
            "FIT_SEED": f"FIT_SEED = {literal(recipe.seed)}",
            "FitError": "FitError = Exception  # an own estimator may raise anything",
        }


def writer_for(problem: Problem, base: Recipe, *variants: Recipe) -> CatalogueWriter | OwnWriter:
    """Return what writes this model into a script. `variants` are the recipes that a search made of it."""
    if isinstance(base, OwnRecipe):
        return OwnWriter(problem, base, variants)
    return CatalogueWriter(problem, (base, *variants))
