"""Refits a model on all rows, as a plain scikit-learn Pipeline."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ...data.callers_terms import callers_classes
from ...data.columns.arrays import as_numbers
from ...data.columns.kinds.cells import MISSING
from ...data.dataset import Dataset
from ...data.problem import Problem
from ...data.table import Conversion, as_label
from ...experiments.decisions import Cut
from ...learning.own import OwnRecipe
from ...learning.preprocessing import feature_frame, for_labels, for_many_labels, for_numbers, for_ranks, target_encoded
from ...learning.recipe import Recipe, shared_for
from ...notices import InputError, first_line, quoted
from ...running.runner import Failed, Runner, Task
from ...running.unit import fitter_for
from ..scripts.source_code import literal

FILE_NAME = "model.skops"

Spellings = dict[str | float, str | float]  # a cell, and what it stands for


@dataclass(frozen=True, eq=False)
class FinalModel:
    """A final model is a pipeline that was fitted on all rows, with the file that holds it."""

    dataset: Dataset
    recipe: Recipe
    pipeline: Any
    file: bytes  # empty unless its recipe `has_file`
    trusted: list[str]  # the types that skops asks its user to vouch for

    @property
    def problem(self) -> Problem:
        """Return the rows that the model was fitted on."""
        return self.dataset.problem

    def usage(self) -> str:
        """Return the code that loads the model's file."""
        return (
            f"import skops.io\n\ntrusted = {literal(self.trusted)}\n"
            f"model = skops.io.load({FILE_NAME!r}, trusted=trusted)\n"
            "model.predict(new_rows)  # a DataFrame with the features' columns"
        )

    def predictions(self, features: pd.DataFrame) -> pd.DataFrame:
        """Return the predicted values and any classes' probabilities. `features` are typed as the table is."""
        if not self.recipe.takes_raw_columns:
            features = features.assign(**{name: as_numbers(features[name]) for name in self.problem.numeric_names})
            features = features.astype(dict.fromkeys(self.problem.levels, object))
        try:
            columns = {f"predicted {self.problem.spec.target}": np.ravel(self.pipeline.predict(features))}
            if hasattr(self.pipeline, "predict_proba") and hasattr(self.pipeline, "classes_"):
                chances = self.pipeline.predict_proba(features).T
                columns |= {f"probability of {label}": each for label, each in zip(self.pipeline.classes_, chances)}
        except Exception as error:
            raise InputError(f"The model failed on these rows: {quoted(first_line(error))} Correct them.") from None
        return pd.DataFrame(columns)


def _labels(problem: Problem) -> list[Any]:
    """Return the classes as the caller spelled them. Fractions become text, as scikit-learn takes them for amounts."""
    labels = callers_classes(problem).tolist() if problem.classes else []
    has_fractions = any(isinstance(label, float) and not label.is_integer() for label in labels)
    return list(problem.classes) if has_fractions else labels


def _label_spellings(levels: tuple[str, ...], how: Conversion) -> Spellings:
    """Map the spellings that `pd.read_csv` leaves to the labels: it keeps markers, and a gap turns 1 into 1.0."""
    spellings: Spellings = {f"{level}.0": level for level in levels if level.lstrip("-").isdecimal()}
    spellings.update(dict.fromkeys(how.markers, np.nan).items())
    spellings.update(how.renamed.items())
    return {cell: value for cell, value in spellings.items() if cell and cell not in levels}


def _number_spellings(how: Conversion) -> Spellings:
    """Map each marker to a gap, since `pd.read_csv` does not know that `?` or -200 is one."""
    markers = sorted({*MISSING, *how.markers, *map(as_label, how.missing_values)})
    after_a_space = [f" {marker}" for marker in markers]
    return dict.fromkeys([*markers, *after_a_space, *how.missing_values], np.nan)


def _after(calls: list[methodcaller], transformer: Any) -> Pipeline:
    return make_pipeline(*(FunctionTransformer(call, feature_names_out="one-to-one") for call in calls), transformer)


def _reading(pipeline: Pipeline, dataset: Dataset) -> Pipeline:
    """Fit out Foldwise's preprocessing for columns as `pd.read_csv` makes them, with pandas's own methods."""
    problem = dataset.problem
    conversions = dataset.table.reading.conversions
    as_objects = methodcaller("astype", "object")

    numbers = {name: _number_spellings(conversions[name]) for name in problem.numeric_names}
    if numbers:
        calls = [as_objects, methodcaller("replace", numbers), methodcaller("astype", "float")]
        pipeline.set_params(prepare__numbers=_after(calls, for_numbers(problem.spec)))

    labels = {name: _label_spellings(levels, conversions[name]) for name, levels in problem.levels.items()}
    if labels:
        as_text = methodcaller("astype", "str")  # TRUE and FALSE are read as booleans, and codes as numbers
        stripped = methodcaller("map", methodcaller("strip"), "ignore")
        calls = [as_text, stripped, as_objects, methodcaller("replace", labels)]
        pipeline.set_params(prepare__labels=_after(calls, for_labels(problem.spec)))
        if problem.orders:
            pipeline.set_params(prepare__ranks=_after(calls, for_ranks(problem)))
        if target_encoded(problem):
            pipeline.set_params(prepare__means=_after(calls, for_many_labels(problem, np.arange(len(problem)))))
    return pipeline


def _cutting(estimator: Any, cut: Cut | None, problem: Problem, target: Any) -> Any:
    """Return the unfitted estimator, with any threshold built into its `predict`."""
    if cut is None:
        return estimator
    positive = np.asarray(target)[problem.y == problem.positive][:1].tolist()[0]
    response = "predict_proba" if cut.on_probabilities else "decision_function"
    return FixedThresholdClassifier(estimator, threshold=cut.threshold, pos_label=positive, response_method=response)


def _fit(
    problem: Problem, recipe: Recipe, unfitted: Pipeline, labels: list[Any], cut: Cut | None, with_file: bool
) -> tuple[Pipeline, bytes, list[str]] | Failed:
    try:
        with warnings.catch_warnings(action="ignore"):
            features = feature_frame(problem)
            target = np.array(labels)[problem.y] if labels else problem.y
            arguments = recipe.fit_arguments(problem, unfitted, np.arange(len(problem)))
            # Only the last step is wrapped, so that the others can still be looked at.
            pipeline = unfitted.set_params(model=_cutting(unfitted["model"], cut, problem, target))
            pipeline.fit(features, target, **arguments)
            pipeline.predict(features.head(1))
    except ValueError as error:
        return Failed(quoted(str(error).partition("\n")[0]))
    if not with_file:
        return pipeline, b"", []
    import skops.io  # slow to import: it lists all of scikit-learn

    file = skops.io.dumps(pipeline, compression=8)
    return pipeline, file, skops.io.get_untrusted_types(data=file)


def _fit_own(problem: Problem, recipe: Recipe, prepare: Any, cut: Cut | None) -> tuple[Any, bytes, list[str]] | Failed:
    fitter = fitter_for(problem, recipe)
    rows = np.arange(len(problem))
    estimator = recipe.pipeline(problem)
    if prepare is not None:
        estimator.set_params(prepare=prepare)
    estimator = _cutting(estimator, cut, problem, fitter.target(rows))
    try:
        with warnings.catch_warnings(action="ignore"), fitter.surroundings():
            estimator = recipe.fitted(problem, estimator, fitter.features(rows), fitter.target(rows), rows)
    except Exception as error:
        return Failed(quoted(first_line(error)))
    return estimator, b"", []


def has_file(recipe: Recipe) -> bool:
    """Say whether the refitted model can be downloaded. An own estimator's code is the server's, so it cannot."""
    return not isinstance(recipe, OwnRecipe)


def _refitting(dataset: Dataset, recipe: Recipe, cut: Cut | None, with_file: bool) -> Task:
    """Return the task that fits the model."""
    problem = dataset.problem
    if isinstance(recipe, OwnRecipe):
        prepare = None if recipe.takes_raw_columns else _reading(recipe.pipeline(problem), dataset)["prepare"]
        return Task(_fit_own, (recipe, prepare, cut), fits=1, seconds=recipe.seconds(problem), cost_is_known=False)
    labels = _labels(problem)
    estimator = recipe.for_fit(problem, labels).estimator(problem.task)
    unfitted = _reading(recipe.pipeline(problem).set_params(model=estimator), dataset)
    return Task(_fit, (recipe, unfitted, labels, cut, with_file), fits=1, seconds=recipe.seconds(problem))


def refit(
    dataset: Dataset, recipe: Recipe, runner: Runner, cut: Cut | None = None, with_file: bool = True
) -> Iterator[FinalModel]:
    """Fit the recipe on all usable rows, the test set too, and yield the final model."""
    problem = dataset.problem
    recipe.check(problem)
    task = _refitting(dataset, recipe, cut, with_file)
    runner.expect(task.fits, task.seconds)
    for _, result in runner.map(shared_for(problem, [recipe]), [task]):
        if isinstance(result, Failed):
            raise InputError(f"The model could not be fitted on all rows. {result.reason} Change its settings.")
        yield FinalModel(dataset, recipe, *result)
