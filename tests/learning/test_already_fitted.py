"""No split may start from what an estimator learned before it was handed over."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from core import InputError, evaluate

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(200, 3))).add_prefix("x")
Y = pd.Series(RNG.choice(["yes", "no"], 200), name="y")


class Lookup:
    def __init__(self, otherwise="no"):
        self.answer = otherwise
        self.seen = {}

    def fit(self, X, y):
        self.seen.update(zip(map(tuple, np.asarray(X)), y))
        return self

    def predict(self, X):
        return np.array([self.seen.get(tuple(row), self.answer) for row in np.asarray(X)])

    def transform(self, X):
        return (self.predict(X) == "yes").astype(float)[:, None]


class Wrapper:
    def __init__(self, inner, columns=None):
        self.inner = inner
        self.names = columns

    def fit(self, X, y):
        self.inner.fit(X[self.names or X.columns], y)
        return self

    def predict(self, X):
        return self.inner.predict(X[self.names or X.columns])


class Descent:
    def __init__(self, width):
        self.width = width
        self.weights = np.zeros(width)

    def fit(self, X, y):
        self.weights += np.where(y == "yes", 1, -1) @ X.to_numpy()
        return self

    def predict(self, X):
        return np.where(X.to_numpy() @ self.weights > 0, "yes", "no")


class Holder(BaseEstimator):
    def __init__(self, inner=None):
        self.inner = inner
        self.classes_ = ["no", "yes"]

    fit = Wrapper.fit
    predict = Wrapper.predict
    names = None


class Network:
    """Its weights start at random, and it does not keep its argument."""

    def __init__(self, width):
        rng = np.random.default_rng(0)
        self.layers = [rng.normal(0, 3, (3, width)), rng.normal(size=width)]

    def fit(self, X, y):
        hidden = np.sin(X.to_numpy() @ self.layers[0])
        self.layers[1] += np.linalg.lstsq(hidden, np.where(y == "yes", 1, -1) - hidden @ self.layers[1])[0]
        return self

    def predict(self, X):
        return np.where(np.sin(X.to_numpy() @ self.layers[0]) @ self.layers[1] > 0, "yes", "no")


def forest():
    return RandomForestClassifier(5, warm_start=True)


def nearest():
    return KNeighborsClassifier(1).fit(X, Y)


def closure():
    inner = nearest()
    return make_pipeline(FunctionTransformer(lambda rows: inner.predict_proba(rows)), LogisticRegression())


CARRYING = {
    "plain": lambda: Lookup().fit(X, Y),
    "weights": lambda: Descent(3).fit(X, Y),
    "last step": lambda: make_pipeline(StandardScaler(), Lookup()).fit(X, Y),
    "first step": lambda: make_pipeline(Lookup().fit(X, Y), LogisticRegression()),
    "warm start in a wrapper": lambda: Wrapper(forest()).fit(X, Y),
    "in an estimator": lambda: Holder(Lookup().fit(X, Y)),
    "method": lambda: make_pipeline(FunctionTransformer(nearest().predict_proba), LogisticRegression()),
    "closure": closure,
    "frozen": lambda: FrozenEstimator(nearest()),
    "frozen part": lambda: CalibratedClassifierCV(FrozenEstimator(nearest())),
}
FRESH = {
    "plain": lambda: Lookup("yes"),
    "weights": lambda: Descent(3),
    "random weights": lambda: Network(300),
    "step": lambda: make_pipeline(Lookup(), LogisticRegression()),
    "wrapper": lambda: Wrapper(forest(), ["x0", "x1"]),
    "fitted warm start": lambda: make_pipeline(StandardScaler(), forest()).fit(X, Y),
    "fitted estimator": lambda: Holder(forest()).fit(X, Y),
}


@pytest.mark.parametrize("name", CARRYING)
def test_a_fit_that_cloning_keeps_is_refused(name):
    with pytest.raises(InputError, match="may already know the rows that test it"):
        evaluate(X, Y, CARRYING[name](), methods="holdout")


@pytest.mark.parametrize("name", FRESH)
def test_what_starts_afresh_runs_and_finds_nothing_in_noise(name):
    assert evaluate(X, Y, FRESH[name](), methods="kfold", k=3).estimates[0].score < 0.62


def test_weights_that_look_like_a_random_start_are_found_out_by_their_answers():
    with pytest.raises(InputError, match="knows these rows before it is fitted"):
        evaluate(X, Y, Network(300).fit(X, Y), methods="holdout")


def test_a_fitted_step_cannot_come_in_as_a_parameter():
    model = make_pipeline(StandardScaler(), LogisticRegression())
    with pytest.raises(InputError, match="carries an earlier fit"):
        evaluate(X, Y, model, {"standardscaler": Lookup().fit(X, Y)}, methods="holdout")
