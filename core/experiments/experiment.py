"""Record what was asked in one frozen object, from which a result can be computed again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Protocol, TypeVar

from ..data.dataset import Dataset
from ..data.problem import Problem
from ..learning.models import BASELINE
from ..learning.recipe import Recipe
from ..notices import InputError, quoted
from ..predictions.metrics import METRICS, PROBABILITIES, Metric, WantedMetric, choose_metric, metrics_for, name_for
from ..resampling.own_splits import OwnSplits
from ..resampling.plan import Plan
from .differences import Facts, dataset_differences, differences
from .result import Result
from .sealing import SealedRows


@dataclass(frozen=True)
class Candidate:
    """A candidate is a model that is to be scored."""

    is_tuned: ClassVar[bool] = False

    recipe: Recipe
    title: str = ""  # the name that a program gave it

    def in_markdown(self, text: str) -> str:
        """Return a text that names this model as Markdown. What a user has named must stay text."""
        return quoted(text) if self.title else self.recipe.in_markdown(text)

    @property
    def name(self) -> str:
        """Return a name that tells apart any two candidates that one workspace offers."""
        return self.title or self.recipe.model.label

    @property
    def short_name(self) -> str:
        """Return a name for a narrow list, which cuts names short, so what tells the model apart comes first."""
        return self.name

    def describe(self) -> str:
        """Name the model with its parameters."""
        return self.recipe.describe()


class Design(Protocol):
    """A design is the part of an experiment that is particular to its kind, such as its splits or its search."""

    def facts(self) -> Facts:
        """Return what a user can change about the design, by name."""


@dataclass(frozen=True)
class NoDesign:
    """This empty design serves a follow-up that has nothing to choose."""

    def facts(self) -> Facts:
        """Return no facts, since there is nothing to choose."""
        return {}


OtherDesign = TypeVar("OtherDesign", bound=Design)
KindOfDesign = TypeVar("KindOfDesign", bound=Design, covariant=True)


@dataclass(frozen=True, eq=False)
class Experiment(Generic[KindOfDesign]):
    """An experiment holds everything that decides a result's numbers."""

    dataset: Dataset
    candidates: tuple[Candidate, ...]
    design: KindOfDesign
    seed: int
    metric: str  # the one that it was run for; its predictions can be read on others too
    sealed: SealedRows | None = None
    origin: Result | None = None  # the result that it follows up
    own_splits: OwnSplits | None = None  # the user's, which take the place of Foldwise's folds

    @property
    def problem(self) -> Problem:
        """Return all the usable rows, including the sealed ones."""
        return self.dataset.problem

    @property
    def rows(self) -> Problem:
        """Return the rows in use, which are all but the sealed ones."""
        return self.sealed.development if self.sealed else self.problem

    @property
    def own_plan(self) -> Plan | None:
        """Return the plan of the user's own splits on the rows in use, if any were given."""
        return self.own_splits.plan(self.rows) if self.own_splits else None

    @property
    def recipes(self) -> list[Recipe]:
        """Return the recipe of each candidate."""
        return [candidate.recipe for candidate in self.candidates]

    @property
    def metrics(self) -> list[str]:
        """Name the metrics on which every candidate can be scored."""
        task = self.problem.task
        return metrics_for(task, min(recipe.gives(task) for recipe in self.recipes))

    def metric_or_own(self, name: str | None) -> Metric:
        """Return the named metric if the candidates can be scored on it, or else the one that this was run for."""
        problem = self.problem
        if name not in self.metrics or METRICS[name].why_ruled_out(problem):
            name = self.metric
        return choose_metric(name, problem.task, len(problem.classes))

    def follow_up(
        self, origin: Result, candidates: Sequence[Candidate], design: OtherDesign
    ) -> "Experiment[OtherDesign]":
        """Return another kind of experiment on the same rows, with the same seed, metric and test set."""
        return Experiment(
            self.dataset, tuple(candidates), design, self.seed, self.metric, self.sealed, origin, self.own_splits
        )

    def facts(self) -> Facts:
        """Return what a user can change about the experiment, apart from the data."""
        names = ", ".join(candidate.describe() for candidate in self.candidates)
        models = {"the models" if len(self.candidates) > 1 else "the model": names}
        return {**models, "the seed": str(self.seed), **self.own_split_facts(), **self.design.facts()}

    def own_split_facts(self) -> Facts:
        """Return the user's own splits as a fact, which changes with any of their positions."""
        own = self.own_splits
        return {"the own splits": f"{own.describe()} #{own.checksum}" if own else "none"}

    def differences(self, wanted: "Experiment[Design]") -> list[str]:
        """Describe how another experiment of this kind differs. If the data differ, nothing else is mentioned."""
        if changes := dataset_differences(self.dataset, wanted.dataset):
            return changes
        changes = differences(self.facts(), wanted.facts())
        if not changes and self.recipes != wanted.recipes:
            return ["the model's settings"]  # by less than their descriptions show
        return changes


def metric_for(problem: Problem, recipes: list[Recipe], wanted: WantedMetric) -> Metric:
    """Return the wanted metric, or else the task's usual one. Refuse a metric that a model cannot be scored on."""
    weakest = min(recipes, key=lambda recipe: recipe.gives(problem.task))
    model = weakest.in_markdown(weakest.model.label) if len(recipes) > 1 else "this model"
    name = name_for(wanted, problem)
    metric = choose_metric(name, problem.task, len(problem.classes), weakest.gives(problem.task), model)
    for recipe in recipes if metric.needs_margins else []:
        if recipe.name != BASELINE and recipe.gives(problem.task) == PROBABILITIES:
            raise InputError(
                f"The scorer reads the values of `decision_function`, and of {recipe.in_markdown(recipe.model.label)} "
                "only the probabilities are kept. Use `predict_proba` in it, or a model without them, such as `svm`."
            )
    metric.require_targets(problem)
    return metric
