"""Turn any scikit-learn estimator into a recipe. Foldwise knows only what the estimator says of itself."""

import re
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import StackingClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from typing_extensions import override

from .. import logistic
from ..data.problem import Problem
from ..data.spec import CLASSIFICATION, REGRESSION, TASKS
from ..notices import InputError, first_line, look_up, quoted
from ..predictions.metrics import LABELS, PROBABILITIES, RANKING
from . import anatomy
from .costs import Params
from .fresh import require_unfitted
from .hyperparameters import Hyperparameter, Value, as_value, unlisted
from .inner_groups import routes_groups, with_group_splits
from .models import Model
from .numbered import fit_labels_or_numbers
from .own_text import known_by, text_of
from .preprocessing import preprocessor
from .recipe import Recipe, show
from .template import Template
from .weighting import SAMPLE_WEIGHT, weight_argument

PREFIX = "own:"  # keeps an own model's name apart from the catalogue's

_ABOUT_COLUMNS = re.compile(r"convert|NaN|dtype|column|KeyError|feature", re.IGNORECASE)


class NotKept(InputError):
    """The model is known only from a workspace file."""


@dataclass(frozen=True)
class Description:
    """A description is all that a workspace keeps of an own model."""

    name: str
    text: str = ""  # its repr
    tasks: tuple[str, ...] = TASKS
    gives: int = LABELS
    tunable: dict[str, Value] = field(default_factory=dict)  # the hyperparameters with a usual range, and their values
    splitters: tuple[str, ...] = ()  # the classes in it that split the rows themselves
    frozen: bool = False  # part of it was never refitted; only a workspace from before that was refused has this
    group_splitters: tuple[str, ...] = ()  # the classes in it that split by group, which are not among `splitters`

    def matches(self, other: "Description") -> bool:
        """Say whether both describe the same model, however much of its repr each spells out."""
        return replace(self, text=known_by(self.text)) == replace(other, text=known_by(other.text))


@dataclass(frozen=True, kw_only=True)
class OwnRecipe(Recipe):
    """An own recipe is the user's estimator with `params` set on it.

    Reopened from a workspace, it has no `template` until it is given that of the same model.
    """

    description: Description
    preprocess: bool = False
    template: Template | None = field(default=None, compare=False)
    obstacle: str = field(default="", compare=False)  # why it did not get the template of the model of its name

    cost_is_known = False
    limits_are_known = False  # what a name allows differs between libraries
    takes_raw_target = True
    preprocessing_is_optional = True
    is_named_by_user = True

    @property
    @override
    def takes_raw_columns(self) -> bool:
        return not self.preprocess

    @property
    @override
    def can_be_fitted(self) -> bool:
        return self.template is not None

    @property
    @override
    def inner_splitters(self) -> tuple[str, ...]:
        return self.description.splitters

    @property
    @override
    def inner_group_splitters(self) -> tuple[str, ...]:
        return self.description.group_splitters

    @property
    def is_routed(self) -> bool:
        """Say whether scikit-learn's metadata routing was on when the estimator was handed over."""
        return bool(self.template and self.template.config["enable_metadata_routing"])

    @cached_property
    def may_want_numbers(self) -> bool:
        """Say whether a classifier that refuses the user's labels is given their numbers instead."""
        return self.template is None or anatomy.may_want_numbers(self._configured)

    @property
    @override
    def has_frozen_part(self) -> bool:
        return self.description.frozen

    @override
    def remedy_for(self, error: str) -> str:
        if "'groups' parameter" in error:
            return (
                "A splitter inside your estimator needs groups. Name them with `group`. If it lies inside another "
                "wrapper than a Pipeline, also call `sklearn.set_config(enable_metadata_routing=True)`."
            )
        if self.takes_raw_columns and _ABOUT_COLUMNS.search(error):
            return (
                "Your estimator gets the columns as they are. Check which are features, or put Foldwise's "
                "preprocessing in front: `preprocess=True`, `--preprocess`, or **Preprocess** in the sidebar."
            )
        return (
            "Make `fit(X, y)` and `predict(X)` work on this table: your labels are passed as they are, "
            "and nothing more."
        )

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the fields. The cached values hold the estimator, which has to travel inside its template."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    @cached_property
    def model(self) -> Model:
        """Return an entry for the estimator, like those of the catalogue."""
        return Model(
            name=self.description.name,
            label=self.description.name,
            explanation="An estimator of your own.",
            estimators=dict.fromkeys(self.description.tasks, (BaseEstimator, {})),
            seconds=lambda size, params: anatomy.seconds(self._parts, size),
            hyperparameters=tuple(anatomy.hyperparameter(name) for name in self.description.tunable),
        )

    @cached_property
    def key(self) -> str:
        """Return a key that is equal only for the very same estimator with the same settings."""
        return f"{self._kept.key} {self.preprocess} {super().key}"

    @property
    def _kept(self) -> Template:
        if self.template is None:
            raise NotKept(
                self.obstacle
                or f"{quoted(self.description.name)} came from a saved workspace, which keeps a model's predictions "
                "but not the model. To run again, choose another model, or start Foldwise with `--models`."
            )
        return self.template

    @cached_property
    def _parts(self) -> list[anatomy.Part]:
        return anatomy.parts_of(self._configured)

    @cached_property
    def _configured(self) -> Any:
        estimator = self._kept.estimator
        if not self.params:
            return estimator
        estimator = clone(estimator, safe=False)
        # A step is replaced before its own parameters are set.
        for name, value in sorted(self.settings("").items(), key=lambda setting: setting[0].count("__")):
            self._require_parameter(name, estimator)
            try:
                estimator.set_params(**{name: clone(value, safe=False)})
            except Exception as error:
                raise InputError(f"{quoted(name)} cannot be set: {quoted(first_line(error))} Change it.") from None
        require_unfitted(list(map(anatomy.parameters(estimator).get, self.params)), self.description.name)
        return estimator

    def _require_parameter(self, name: str, estimator: Any) -> Any:
        """Return a parameter's value, and refuse a name that the estimator does not list.

        LightGBM and XGBoost would take any name, and ignore those that they do not know.
        """
        if not anatomy.parameters(estimator):
            raise InputError(
                f"{quoted(self.description.name)} lists no parameters in `get_params`, so {quoted(name)} cannot be "
                "set. Pass it as you make the estimator, or inherit from scikit-learn's `BaseEstimator`."
            )
        if anatomy.is_argument_of_fit(estimator, name):
            raise InputError(
                f"{quoted(name)} is an argument of `fit`, and only the estimator's parameters can be set. "
                "Leave it out. To weight the rows, pass `weight`; to weight the classes, set `class_weight`."
            )
        try:
            return look_up(anatomy.parameters(estimator), name, f"parameter of {quoted(self.description.name)}")
        except InputError as refusal:
            raise InputError(f"{refusal} To use any other, pass it as you make the estimator.") from None

    @override
    def describe(self) -> str:
        return super().describe() + (", after Foldwise's preprocessing" if self.preprocess else "")

    @override
    def describe_estimator(self, task: str) -> str:
        changes = ", ".join(f"{name}={show(value)}" for name, value in self.params.items())
        return self.description.text + (f", with {changes}" if changes else "")

    @override
    def credit_estimator(self, task: str) -> str:
        return self.describe_estimator(task)

    @override
    def describe_decision(self, task: str) -> str:
        return "the estimator's own `predict`"

    @override
    def label_of(self, entry: Hyperparameter) -> str:
        return entry.name  # two steps of a pipeline may each have a "Tree depth"

    @override
    def settings(self, task: str) -> Params:
        if not (self.template and self.params):
            return dict(self.params)
        return logistic.with_one_strength(self.params, anatomy.parts_by_prefix(self._kept.estimator))

    @override
    def value_of(self, name: str, task: str) -> Any:
        known = {**self.description.tunable, **self.params}
        if name in known:
            return known[name]
        value = self._require_parameter(name, self._configured)
        return as_value(logistic.strengths(anatomy.parts_by_prefix(self._configured)).get(name, value))

    @override
    def hyperparameter(self, name: str, task: str) -> Hyperparameter:
        """Return the entry of a parameter. Any parameter can be searched, over a range that the caller gives."""
        if name in self.description.tunable:
            return self.model.tunable(task)[name]
        if self.template:
            self._require_parameter(name, self._configured)
        return anatomy.hyperparameter(name) if anatomy.is_known(name) else unlisted(name)

    @override
    def final_estimator(self, task: str) -> Any:
        return clone(self._configured, safe=False)

    @override
    def pipeline(self, problem: Problem, train: np.ndarray | None = None) -> Any:
        """Return the unfitted estimator alone, or behind Foldwise's preprocessing if that was asked for."""
        estimator = self.final_estimator(problem.task)
        if not self.preprocess:
            return estimator
        return Pipeline([("prepare", preprocessor(problem, train)), ("model", estimator)])

    @override
    def fit_arguments(self, problem: Problem, unfitted: Any, train: np.ndarray) -> dict[str, Any]:
        """Return the weights as they are, as `cross_validate` would pass them, and any groups that are routed."""
        arguments = {}
        if problem.weights is not None:
            arguments[SAMPLE_WEIGHT if self.is_routed else str(weight_argument(unfitted))] = problem.weights[train]
        if problem.groups is not None and self.is_routed and routes_groups(unfitted):
            arguments["groups"] = problem.sorted_groups[train]
        return arguments

    @override
    def fitted(self, problem: Problem, unfitted: Any, features: Any, target: Any, train: np.ndarray) -> Any:
        """Fit the estimator with its inner splitters following any groups, on labels of the kind that it takes."""
        if problem.groups is not None and not self.is_routed:
            inner = unfitted.estimator if isinstance(unfitted, FixedThresholdClassifier) else unfitted
            with_group_splits(inner, features, target, problem.sorted_groups[train])
        if problem.classes and self.may_want_numbers:
            return fit_labels_or_numbers(unfitted, features, target, **self.fit_arguments(problem, unfitted, train))
        return super().fitted(problem, unfitted, features, target, train)

    @override
    def gives(self, task: str) -> int:
        if task == REGRESSION:
            return LABELS
        return _gives(self._configured) if self.params and self.template else self.description.gives

    @override
    def check(self, problem: Problem) -> None:
        """Refuse a wrong task or parameter name. The estimator's size and time are unknown, so they are not judged."""
        if problem.task not in self.description.tasks:
            raise InputError(
                f"{quoted(self.description.name)} is a model for {self.description.tasks[0]}, and this task is "
                f"{problem.task}. Change the task, or choose another model."
            )
        self.final_estimator(problem.task)
        self._require_weighting(problem)


def _gives(estimator: Any) -> int:
    if candidates := anatomy.searched_candidates(estimator):
        return min(map(_gives, candidates))
    if type(estimator) is Pipeline:
        return _gives(estimator[-1])
    stacks_by_default = isinstance(estimator, StackingClassifier) and estimator.final_estimator is None
    if hasattr(estimator, "predict_proba") or stacks_by_default:
        return PROBABILITIES
    return RANKING if hasattr(estimator, "decision_function") else LABELS


def takes_pairs(estimator: Any) -> bool:
    """Say whether an estimator's features are kernels or distances, with a column for each row."""
    try:
        return bool(get_tags(estimator).input_tags.pairwise)
    except AttributeError:
        return False


def _tasks(estimator: Any) -> tuple[str, ...]:
    try:
        kind = get_tags(estimator).estimator_type
    except AttributeError:  # a class that does not inherit from scikit-learn's
        return TASKS
    return {"classifier": (CLASSIFICATION,), "regressor": (REGRESSION,)}.get(kind, TASKS)


def _require_estimator(model: Any) -> None:
    if isinstance(model, type):
        raise InputError(f"{quoted(model.__name__)} is a class. Pass an instance: {quoted(model.__name__ + '()')}.")
    kind = quoted(type(model).__name__)
    if not callable(getattr(model, "fit", None)):
        raise InputError(
            f"A {kind} is no estimator: it has no `fit`. Pass a scikit-learn estimator, or a name such as `logistic`. "
            "For predictions that already exist, use `score`."
        )
    last = model[-1] if isinstance(model, Pipeline) and model.steps else model
    if not (hasattr(last, "predict") or hasattr(type(last), "predict")):  # some have it only once they are fitted
        raise InputError(f"This {kind} has no `predict`. End it with a classifier or a regressor.")


def own_recipe(model: Any, name: str | None = None, source: tuple[str, ...] = ()) -> OwnRecipe:
    """Make a recipe of a user's estimator, and refuse anything else. The caller's object is never fitted or changed."""
    _require_estimator(model)
    name = type(model).__name__ if name is None else name
    try:
        estimator = clone(model, safe=False)
        if settings := anatomy.settings_for_workers(estimator):
            estimator.set_params(**settings)
    except Exception as error:
        raise InputError(
            f"{quoted(name)} cannot be cloned, which every split needs: {quoted(first_line(error))} "
            "Its `__init__` must only store each argument, under the argument's name."
        ) from error
    require_unfitted(estimator, name)
    description = Description(
        name=name,
        text=text_of(model),
        tasks=_tasks(estimator),
        gives=_gives(estimator),
        tunable=anatomy.tunable(estimator),
        splitters=anatomy.splitters(estimator),
        group_splitters=anatomy.splitters(estimator, by_group=True),
    )
    return OwnRecipe(PREFIX + name, description=description, template=Template(estimator, source))
