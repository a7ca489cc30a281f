"""Measure how often the gate passes a model that is worse by exactly the margin, and one that is equally good.

Run it with `python -m benchmarks.gate`. Two equally common classes differ in three normal features.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.base import BaseEstimator, ClassifierMixin

from core import compare, score

SHIFTS = np.array([0.8, 0.37, 0.37])  # each class's mean lies this far from 0
FEATURES = {"old": (0, 1), "equal": (0, 2), "worse": (0,)}


class Centroids(ClassifierMixin, BaseEstimator):
    """This calls each row the class whose mean is nearer in some of the features. Its true accuracy has a formula."""

    def __init__(self, features: tuple[int, ...] = (0,)) -> None:
        self.features = features

    def fit(self, X: np.ndarray, y: np.ndarray) -> "Centroids":
        """Find the plane halfway between the two means."""
        first, second = (np.asarray(X)[np.asarray(y) == label].mean(axis=0) for label in (0, 1))
        self.classes_ = np.array([0, 1])
        self.slopes_ = (second - first) * np.isin(range(len(SHIFTS)), self.features)
        self.cut_ = self.slopes_ @ (first + second) / 2
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return each row's side of that plane."""
        return (np.asarray(X) @ self.slopes_ > self.cut_).astype(int)

    def true_accuracy(self) -> float:
        """Return the accuracy on the whole population."""
        distances = self.slopes_ @ SHIFTS + np.array([self.cut_, -self.cut_])
        return float(ndtr(distances / np.linalg.norm(self.slopes_)).mean())


def sample(rows: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Draw the features and the classes of some rows."""
    y = random.integers(2, size=rows)
    return random.normal(size=(rows, len(SHIFTS))) + np.outer(2 * y - 1, SHIFTS), y


def true_gap(rows: int, random: np.random.Generator) -> float:
    """Return by how much the worse model is worse, on average, when both are fitted on so many rows."""
    samples = (sample(rows, random) for _ in range(2000))
    accuracies = [
        [Centroids(FEATURES[name]).fit(*each).true_accuracy() for name in ("old", "worse")] for each in samples
    ]
    return float(-np.diff(accuracies).mean())


def passes(verb: str, rows: int, samples: int) -> dict[str, float]:
    """Return the margin, and the share of the samples in which each new model passes."""
    random = np.random.default_rng(0)
    # Stored predictions come from the best planes, whose accuracies are known exactly.
    best = {name: SHIFTS * np.isin(range(len(SHIFTS)), features) for name, features in FEATURES.items()}
    margin = float(ndtr(np.linalg.norm(best["old"])) - ndtr(np.linalg.norm(best["worse"])))
    if verb == "compare":
        margin = true_gap(rows * 4 // 5, random)  # a fifth is sealed
    passed = []
    for seed in range(samples):
        features, y = sample(rows, random)
        if verb == "compare":
            result = compare(features, y, {name: Centroids(each) for name, each in FEATURES.items()}, seed=seed)
            gate = result.no_worse_than("old", margin)
        else:
            frame = pd.DataFrame({name: (features @ slopes > 0).astype(int) for name, slopes in best.items()})
            gate = score(frame, y, list(best)).no_worse_than("old", margin)
        passed.append({each.new: each.outcome == "no-worse" for each in gate.challenges})
    return {"margin": margin, **pd.DataFrame(passed).mean().to_dict()}


if __name__ == "__main__":
    for cell in (("score", 500, 500), ("score", 5000, 300), ("compare", 500, 150), ("compare", 5000, 100)):
        print(*cell, {name: round(value, 4) for name, value in passes(*cell).items()}, flush=True)
