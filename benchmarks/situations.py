"""The populations, sample sizes and models of the coverage benchmark."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.data.problem import Problem, build_problem
from core.data.read import read_table
from core.data.spec import CLASSIFICATION, REGRESSION, Spec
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
    "linear, t(5) errors": Synthetic(REGRESSION, noise=0.4, tail_df=5),
    "linear, t(3) errors": Synthetic(REGRESSION, noise=0.4, tail_df=3),
}
REAL = {
    "card default": ("Default.xlsx", Spec("default")),
    "churn": ("Telco-Customer-Churn.csv", Spec("Churn")),
    "chess": ("kr-vs-kp.arff", Spec("class")),
    "coast, 4 classes": ("housing.csv", Spec("ocean_proximity")),
    "wine grades, 4 classes": ("winequality-red.csv", Spec("quality", CLASSIFICATION)),
    "housing": ("housing.csv", Spec("median_house_value", REGRESSION)),
    "red wine": ("winequality-red.csv", Spec("quality", REGRESSION)),
}


@dataclass(frozen=True)
class Situation:
    population: str
    size: int  # rows, or groups
    model: str
    samples: int = 400
    params: dict[str, Any] = field(default_factory=dict)
    nested_samples: int = 400  # the first so many also get plain nested CV, for its width
    every_metric: bool = False
    trials: int = 0  # of a random search, whose winner is then judged

    @property
    def name(self) -> str:
        return f"{self.population} {self.size} {self.model}{' tuned' * bool(self.trials)}"

    @property
    def metrics(self) -> list[str]:
        task = SYNTHETIC[self.population].task if self.population in SYNTHETIC else REAL[self.population][1].task
        usual = ["rmse", "mae", "r2"] if task == REGRESSION else ["accuracy", "roc-auc", "f1"]
        rarer = ["balanced-accuracy", "precision", "recall", "log-loss", "brier"]
        return usual[:1] if self.trials else usual + rarer * self.every_metric

    def problem(self, seed: int) -> Problem | None:
        """None for a real table that is not at hand."""
        if self.population in SYNTHETIC:
            return SYNTHETIC[self.population].population(self.size, seed)
        name, spec = REAL[self.population]
        folder = os.environ.get("FOLDWISE_REAL_FILES")
        if not folder:
            return None
        frame = read_table(Path(folder, name)).frame
        if "classes" in self.population:  # most samples would lack the rarest, and so have no AUC or F1
            frame = frame[frame.groupby(spec.target)[spec.target].transform("size") > 0.02 * len(frame)]
        return build_problem(frame, spec)


SITUATIONS = (
    Situation("two classes", 30, "logistic"),
    Situation("two classes", 50, "logistic"),
    Situation("two classes", 2000, "logistic", nested_samples=40),
    Situation("20 features", 100, "logistic", every_metric=True),
    Situation("near-perfect", 50, "logistic"),
    Situation("near-perfect", 500, "logistic", nested_samples=40),
    Situation("pure noise", 100, "logistic"),
    Situation("pure noise", 500, "logistic", nested_samples=40),
    Situation("10% positive", 100, "logistic"),
    Situation("10% positive", 500, "logistic", nested_samples=40, every_metric=True),
    Situation("groups of 5", 50, "logistic"),
    Situation("card default", 500, "logistic", nested_samples=40),
    Situation("coast, 4 classes", 100, "logistic", 200),
    Situation("coast, 4 classes", 500, "logistic", nested_samples=20),
    Situation("wine grades, 4 classes", 100, "logistic", 200),
    Situation("linear", 50, "ridge"),
    Situation("linear", 2000, "ridge", nested_samples=40),
    Situation("linear, 20 features", 50, "ridge"),
    Situation("linear, pure noise", 100, "ridge"),
    Situation("linear, pure noise", 500, "ridge", nested_samples=40),
    Situation("linear, groups of 5", 50, "ridge"),
    Situation("linear, t(5) errors", 100, "ridge"),
    Situation("linear, t(3) errors", 100, "ridge"),
    Situation("linear, t(3) errors", 500, "ridge"),
    Situation("housing", 100, "ridge"),
    Situation("housing", 500, "ridge"),
    Situation("red wine", 50, "ridge"),
    Situation("two classes", 100, "tree", 200),
    Situation("chess", 100, "tree", 200),
    Situation("churn", 500, "tree", 200, nested_samples=10),
    Situation("two classes", 50, "knn", 200),
    Situation("two classes", 500, "knn", 200, nested_samples=10),
    Situation("housing", 2000, "knn", 200, nested_samples=5),
    Situation("two classes", 100, "forest", 200, {"n_estimators": 55}, nested_samples=0),  # just counts as slow
    Situation("two classes", 500, "forest", 200, {"n_estimators": 10}, nested_samples=5),
)
TUNED = (
    Situation("pure noise", 100, "knn", 200, trials=60),
    Situation("20 features", 100, "tree", 200, trials=20),
    Situation("two classes", 500, "knn", 200, trials=10),
    Situation("linear, 20 features", 50, "ridge", trials=20),
    Situation("housing", 100, "ridge", trials=20),
)
