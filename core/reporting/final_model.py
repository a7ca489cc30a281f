"""The model refitted on all rows, as a plain scikit-learn Pipeline."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ..data.problem import Problem
from ..learning.preprocessing import feature_frame, plain_pipeline
from ..learning.recipe import Recipe
from ..notices import InputError, quoted
from ..running.runner import Failed, Runner, Task
from .source_code import literal

FILE_NAME = "model.skops"


@dataclass(frozen=True, eq=False)
class FinalModel:
    problem: Problem
    pipeline: Pipeline
    file: bytes
    trusted: list[str]  # the types that skops asks its user to vouch for

    def usage(self) -> str:
        return (
            f"import skops.io\n\ntrusted = {literal(self.trusted)}\n"
            f"model = skops.io.load({FILE_NAME!r}, trusted=trusted)\n"
            "model.predict(new_rows)  # a DataFrame with the features' columns"
        )

    def predictions(self, features: pd.DataFrame) -> pd.DataFrame:
        columns = {f"predicted {self.problem.spec.target}": self.pipeline.predict(features)}
        if hasattr(self.pipeline, "predict_proba"):
            chances = self.pipeline.predict_proba(features).T
            columns |= {f"probability of {label}": column for label, column in zip(self.pipeline.classes_, chances)}
        return pd.DataFrame(columns)


def _original_target(problem: Problem, whole_numbers: bool) -> np.ndarray:
    if not problem.classes:
        return problem.y
    return np.array([int(label) for label in problem.classes] if whole_numbers else problem.classes)[problem.y]


def _fit(problem: Problem, recipe: Recipe, whole_numbers: bool) -> tuple[Pipeline, bytes, list[str]] | Failed:
    import skops.io  # slow to import: it lists all of scikit-learn

    try:
        with warnings.catch_warnings(action="ignore"):
            features = feature_frame(problem)
            pipeline = plain_pipeline(problem, recipe).fit(features, _original_target(problem, whole_numbers))
            pipeline.predict(features.head(1))
    except ValueError as error:
        return Failed(quoted(str(error).partition("\n")[0]))
    file = skops.io.dumps(pipeline, compression=8)
    return pipeline, file, skops.io.get_untrusted_types(data=file)


def refit(problem: Problem, recipe: Recipe, target_kind: str, runner: Runner) -> Iterator[FinalModel]:
    """Classes that were whole numbers in the table are predicted as numbers; all others as text."""
    recipe.check(problem)
    whole_numbers = target_kind == "numeric" and all(label.lstrip("-").isdecimal() for label in problem.classes)
    task = Task(_fit, (recipe, whole_numbers), 1, recipe.seconds(problem))
    runner.expect(task.fits, task.seconds)
    for _, result in runner.map(problem, [task]):
        if isinstance(result, Failed):
            raise InputError(f"The model could not be fitted on all rows. {result.reason} Change its settings.")
        yield FinalModel(problem, *result)
