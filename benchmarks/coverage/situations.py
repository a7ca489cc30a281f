"""The populations, sample sizes and models of the coverage benchmark."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from core.data.problem import Problem, build_problem
from core.data.reading.read import read_table
from core.data.spec import CLASSIFICATION, REGRESSION, Spec
from core.learning.recipe import Recipe
from core.predictions.metrics import METRICS, metrics_for
from core.resampling.plan import unit_classes
from core.studies.populations import Synthetic

SYNTHETIC = {
    "two classes": Synthetic(),
    "20 features": Synthetic(features=20),
    "near-perfect": Synthetic(noise=0.15),
    "pure noise": Synthetic(noise=1.0),
    "10% positive": Synthetic(positive_share=0.1),
    "groups of 5": Synthetic(group_rows=5),
    "linear": Synthetic(REGRESSION, noise=0.4),
    "linear, 20 features": Synthetic(REGRESSION, 20, noise=0.4),
    "linear, pure noise": Synthetic(REGRESSION, noise=1.0),
    "linear, groups of 5": Synthetic(REGRESSION, noise=0.4, group_rows=5),
    "linear, t(3) errors": Synthetic(REGRESSION, noise=0.4, tail_df=3),
}
REAL = {
    "card default": ("Default.xlsx", Spec("default", CLASSIFICATION)),
    "churn": ("Telco-Customer-Churn.csv", Spec("Churn", CLASSIFICATION)),
    "chess": ("kr-vs-kp.arff", Spec("class", CLASSIFICATION)),
    "coast, 4 classes": ("housing.csv", Spec("ocean_proximity", CLASSIFICATION)),
    "wine grades, 4 classes": ("winequality-red.csv", Spec("quality", CLASSIFICATION)),
    "housing": ("housing.csv", Spec("median_house_value", REGRESSION)),
    "red wine": ("winequality-red.csv", Spec("quality", REGRESSION)),
}

# How much each row of a population counts. The truth is then the weighted score.
WEIGHTS: dict[str, Callable[[Problem, np.random.Generator], np.ndarray]] = {
    "uneven": lambda problem, random: random.lognormal(size=len(problem)),  # as good as 37% of the rows
    "by class": lambda problem, random: np.where(problem.y == 0, 10.0, 1.0),  # as after a case-control study
    "by a feature": lambda problem, random: np.exp(-2 * np.abs(problem.numeric[:, 0])),  # heaviest where it is hard
}


@dataclass(frozen=True)
class Situation:
    command: str  # whose intervals are measured: evaluate, compare, tune, score, or forecast for time order
    population: str
    size: int  # rows, or groups
    model: str
    samples: int = 400
    params: dict[str, Any] = field(default_factory=dict)
    every_metric: bool = True  # or only accuracy, AUC and F1, or RMSE, MAE and R²
    optimism: bool = False  # also run Harrell's bootstrap
    nested: bool = True  # on small data, set the width against nested CV's too
    rival: str = ""  # the other model of a comparison
    trials: int = 0  # of a random search, whose winner is then judged
    weights: str = ""  # a key of WEIGHTS
    scorers: tuple[str, ...] = ()  # keys of `scorers.SCORERS`, to measure in place of the built-in metrics

    @property
    def name(self) -> str:
        return f"{self.command} {self._described} {self.size} {self.model} {self.rival}".strip() + ", scorers" * bool(
            self.scorers
        )

    @property
    def _described(self) -> str:
        return f"{self.population}, weights {self.weights}" if self.weights else self.population

    def line(self) -> dict[str, object]:
        return {"population": self._described, "n": self.size, "model": self.model, "rival": self.rival}

    def recipe(self, seed: int) -> Recipe:
        return Recipe(self.model, self.params, seed)

    @property
    def has_classes(self) -> bool:
        if self.population in SYNTHETIC:
            return SYNTHETIC[self.population].task == CLASSIFICATION
        if self.population in REAL:
            return REAL[self.population][1].task == CLASSIFICATION
        return self.model != "ridge"  # a series serves either task

    @property
    def metrics(self) -> list[str]:
        """Name the metrics to measure.

        Error rate and MSE are left out: their intervals are those of accuracy and RMSE.
        """
        if not self.every_metric:
            return ["accuracy", "roc-auc", "f1"] if self.has_classes else ["rmse", "mae", "r2"]
        task = CLASSIFICATION if self.has_classes else REGRESSION
        names = [name for name in metrics_for(task) if not METRICS[name].is_restatement]
        if self.population in REAL:
            return names
        # Generated amounts lie around 0, where a relative error means nothing.
        return [name for name in names if not METRICS[name].refused_targets]

    def problem(self, seed: int) -> Problem | None:
        """Return the population, or None for a real table that is not at hand."""
        problem = self._unweighted(seed)
        if problem is None or not self.weights:
            return problem
        return replace(problem, weights=WEIGHTS[self.weights](problem, np.random.default_rng(seed)))

    def _unweighted(self, seed: int) -> Problem | None:
        if self.population in SYNTHETIC:
            return SYNTHETIC[self.population].population(self.size, seed)
        if self.population == "eight classes":
            return _clusters(8, seed)
        name, spec = REAL[self.population]
        folder = os.environ.get("FOLDWISE_REAL_FILES")
        if not folder:
            return None
        frame = read_table(Path(folder, name)).frame
        if "classes" in self.population:  # most samples would lack the rarest, and so have no AUC or F1
            frame = frame[frame.groupby(spec.target)[spec.target].transform("size") > 0.02 * len(frame)]
        return build_problem(frame, spec)


def _clusters(classes: int, seed: int) -> Problem:
    """Generate overlapping normal classes in 8 features. The commonest is three times as common as the rarest."""
    random = np.random.default_rng(seed)
    shares = np.linspace(1, 3, classes)
    y = random.choice(classes, 40_000, p=shares / shares.sum())
    centres = random.normal(scale=0.8, size=(classes, 8))
    return Problem.from_arrays(centres[y] + random.normal(size=(len(y), 8)), y, classes)


def partner_rows(population: Problem, seed: int) -> np.ndarray:
    """Pair off the units within each class. An odd one is its own partner."""
    random = np.random.default_rng(seed)
    partners = np.arange(population.unit_count)
    classes = unit_classes(population) if population.classes else np.zeros(len(partners))
    for label in np.unique(classes):
        members = random.permutation(np.flatnonzero(classes == label))
        partners[members] = members[::-1]
    return np.arange(len(population)).reshape(len(partners), -1)[partners].ravel()


def twinned(population: Problem, seed: int) -> Problem:
    """Add a second set of features that is exactly as useful as the first: those of a partner, side by side."""
    rows = partner_rows(population, seed)
    return replace(
        population,
        y=population.y if population.classes else population.y + population.y[rows],
        numeric=np.hstack([population.numeric, population.numeric[rows]]),
        codes=np.hstack([population.codes, population.codes[rows]]),
    )


def halves(twins: Problem) -> list[Problem]:
    """Return the two problems that `twinned` put side by side."""
    sets = zip(np.hsplit(twins.numeric, 2), np.hsplit(twins.codes, 2))
    return [replace(twins, numeric=numeric, codes=codes) for numeric, codes in sets]


evaluate, compare, tune, score = (partial(Situation, command) for command in ("evaluate", "compare", "tune", "score"))
forecast = partial(Situation, "forecast", every_metric=False)
briefly = partial(compare, samples=200, every_metric=False)
costly = partial(evaluate, samples=200, every_metric=False, nested=False)
weighted = partial(evaluate, samples=300, every_metric=False, nested=False)
by_scorers = partial(Situation, samples=200, every_metric=False, nested=False)
_SMALL_BOOSTING = {"max_iter": 20, "learning_rate": 0.3}
_SMALL_NETWORK = {"hidden_layer_sizes": 20, "learning_rate_init": 0.02, "max_iter": 40}

SITUATIONS = (
    score("two classes", 50, "logistic"),
    score("two classes", 500, "logistic"),
    score("near-perfect", 200, "logistic"),
    score("10% positive", 100, "logistic"),
    score("card default", 1000, "logistic"),
    score("churn", 200, "forest"),
    score("groups of 5", 40, "logistic"),
    score("coast, 4 classes", 200, "logistic"),
    score("linear", 50, "ridge"),
    score("linear, groups of 5", 40, "ridge"),
    score("linear, t(3) errors", 200, "ridge"),
    score("housing", 500, "ridge"),
    compare("two classes", 50, "logistic"),
    compare("two classes", 500, "logistic"),
    compare("20 features", 100, "logistic", rival="naive-bayes"),
    compare("pure noise", 100, "logistic"),
    compare("10% positive", 300, "logistic"),
    compare("groups of 5", 40, "logistic"),
    compare("two classes", 200, "tree", 300),
    compare("two classes", 200, "knn", 300, rival="logistic"),
    compare("coast, 4 classes", 200, "logistic", 200),
    compare("linear", 50, "ridge"),
    compare("linear", 500, "ridge"),
    compare("linear, groups of 5", 40, "ridge"),
    compare("housing", 200, "ridge", 300, rival="tree"),
    briefly("two classes", 500, "logistic", rival="knn"),
    briefly("churn", 300, "logistic", rival="tree"),
    briefly("chess", 200, "tree", rival="logistic"),
    briefly("red wine", 200, "ridge", rival="knn"),
    briefly("linear, 20 features", 100, "ridge", rival="knn"),
    tune("pure noise", 100, "knn", 200, trials=20),
    tune("20 features", 100, "tree", 200, trials=15),
    tune("10% positive", 300, "logistic", 200, {"l1_ratio": 0}, trials=10),
    tune("groups of 5", 40, "knn", 200, trials=10),
    tune("linear, 20 features", 50, "ridge", trials=20),
    tune("housing", 100, "ridge", trials=20),
    evaluate("two classes", 30, "logistic", every_metric=False),
    evaluate("two classes", 50, "logistic"),
    evaluate("two classes", 2000, "logistic", 300),
    evaluate("20 features", 100, "logistic", optimism=True),
    evaluate("near-perfect", 50, "logistic", every_metric=False),
    evaluate("near-perfect", 500, "logistic"),
    evaluate("pure noise", 100, "logistic"),
    evaluate("pure noise", 500, "logistic", every_metric=False),
    evaluate("10% positive", 100, "logistic"),
    evaluate("10% positive", 500, "logistic", optimism=True),
    evaluate("groups of 5", 40, "logistic", 300),
    evaluate("card default", 500, "logistic"),
    evaluate("coast, 4 classes", 500, "logistic", 200),
    evaluate("wine grades, 4 classes", 100, "logistic", 200, every_metric=False),
    evaluate("linear", 50, "ridge"),
    evaluate("linear", 2000, "ridge"),
    evaluate("linear, 20 features", 50, "ridge"),
    evaluate("linear, pure noise", 100, "ridge"),
    evaluate("linear, groups of 5", 50, "ridge"),
    evaluate("linear, t(3) errors", 100, "ridge"),
    evaluate("linear, t(3) errors", 500, "ridge"),
    evaluate("housing", 100, "ridge"),
    evaluate("housing", 500, "ridge"),
    evaluate("red wine", 50, "ridge"),
    evaluate("chess", 100, "tree", 200, every_metric=False, optimism=True),
    evaluate("churn", 500, "tree", 200),
    evaluate("two classes", 500, "knn", 200),
    evaluate("housing", 2000, "knn", 200),
    evaluate("two classes", 500, "forest", 200, {"n_estimators": 10}),
    evaluate("eight classes", 200, "logistic", 200, nested=False),
    costly("eight classes", 600, "knn"),
    costly("two classes", 200, "svm"),
    costly("red wine", 200, "svm"),
    costly("two classes", 200, "boosting", params=_SMALL_BOOSTING),
    costly("red wine", 200, "boosting", params=_SMALL_BOOSTING),
    costly("20 features", 200, "mlp", params=_SMALL_NETWORK),
    costly("linear", 200, "mlp", params=_SMALL_NETWORK),
    weighted("two classes", 100, "logistic", weights="uneven"),
    weighted("two classes", 500, "logistic", weights="uneven"),
    weighted("two classes", 300, "logistic", weights="by class"),
    weighted("two classes", 300, "logistic", weights="by a feature"),
    weighted("groups of 5", 60, "logistic", weights="uneven"),
    weighted("linear", 100, "ridge", weights="uneven"),
    weighted("linear", 500, "ridge", weights="uneven"),
    weighted("red wine", 300, "ridge", weights="uneven"),
    by_scorers("evaluate", "10% positive", 200, "logistic", scorers=("F2", "cost")),
    by_scorers("evaluate", "two classes", 500, "tree", scorers=("F2", "cost")),
    by_scorers("evaluate", "two classes", 500, "logistic", weights="uneven", scorers=("F2",)),
    by_scorers("evaluate", "eight classes", 500, "naive-bayes", scorers=("top-2 accuracy",)),
    by_scorers("evaluate", "linear", 100, "ridge", scorers=("median error",)),
    by_scorers("evaluate", "housing", 500, "ridge", scorers=("median error", "pinball loss")),
    by_scorers("compare", "10% positive", 300, "logistic", scorers=("F2", "cost")),
    by_scorers("compare", "linear", 200, "ridge", scorers=("median error", "pinball loss")),
    by_scorers("tune", "20 features", 100, "knn", trials=8, scorers=("F2",)),
    by_scorers("tune", "linear, 20 features", 100, "ridge", trials=8, scorers=("median error",)),
    *(
        forecast(series, 500, model)
        for series in ("no memory", "memory", "memory and drift")
        for model in ("logistic", "ridge")
    ),
)
