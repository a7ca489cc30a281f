"""Read the logistic regressions of files that were saved while Foldwise still took `penalty` and `n_jobs`."""

from collections.abc import Sequence
from math import inf
from typing import Any

from sklearn.linear_model import LogisticRegression
from typing_extensions import override

from ...data.problem import Problem
from ...learning.costs import Params
from ...learning.hyperparameters import Hyperparameter, unlisted
from ...learning.models import MODELS
from ...learning.recipe import Recipe
from .schema import StoredModel

_DEFAULTS: Params = {"penalty": "l2", "n_jobs": None}
_MEANINGS: dict[str | None, Params] = {"l2": {"l1_ratio": 0}, "l1": {"l1_ratio": 1}, None: {"C": inf}}


class OldLogistic(Recipe):
    """This recipe shows its parameters as they were saved, and fits the model that they meant.

    They cannot simply be rewritten: a search over `penalty` is no search over any one parameter of today.
    """

    def _modern(self) -> Recipe:
        params = {name: value for name, value in self.params.items() if name not in _DEFAULTS}
        if "penalty" in self.params:
            params |= _MEANINGS.get(self.params["penalty"], {})  # `elasticnet` leaves it to `l1_ratio`
            if self.params["penalty"] is None:
                params.pop("alpha", None)
        return Recipe(self.name, params, self.seed)

    @override
    def settings(self, task: str) -> Params:
        return self._modern().settings(task)

    @override
    def check(self, problem: Problem) -> None:
        self._modern().check(problem)

    @override
    def value_of(self, name: str, task: str) -> Any:
        if name in _DEFAULTS:
            return self.params.get(name, _DEFAULTS[name])
        return super().value_of(name, task)

    @override
    def hyperparameter(self, name: str, task: str) -> Hyperparameter:
        if name in _DEFAULTS:
            return unlisted(name)
        return super().hyperparameter(name, task)


def stored_recipe(stored: StoredModel, task: str, searched: Sequence[str]) -> Recipe:
    """Return the recipe of a stored model of the catalogue. `searched` names the parameters that its trials set."""
    estimator, _ = MODELS[stored.model].estimators[task]
    if estimator is LogisticRegression and _DEFAULTS.keys() & {*stored.params, *searched}:
        return OldLogistic(stored.model, stored.params, stored.seed)
    return Recipe(stored.model, stored.params, stored.seed)
