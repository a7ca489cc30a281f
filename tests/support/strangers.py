"""A table with every kind of column, and estimators as users write them."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def patients(rows=120, seed=0, age=50):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": np.arange(rows) + 1000 * seed,
            "age": random.normal(age, 10, rows).round(2),
            "dose": random.gamma(2, 1, rows).round(3),
            "ward": pd.Categorical(random.choice(["north", "south", "east"], rows)),
        },
    )
    risk = (frame["age"] - age) / 10 + (frame["ward"] == "east") + random.normal(0, 1, rows)
    frame["note"] = [f"{'pale' if each > 1 else 'well'} visit {number}" for number, each in enumerate(risk)]
    frame["ill"] = np.where(risk + random.normal(0, 0.5, rows) > 0.5, "yes", "no")
    frame.loc[::13, "dose"] = np.nan
    return frame.set_axis(random.permutation(rows) + 500)


def pipeline():
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["age", "dose"]),
        (OneHotEncoder(handle_unknown="ignore"), ["ward"]),
        (TfidfVectorizer(), "note"),
    )
    return Pipeline([("prepare", prepare), ("clf", LogisticRegression())])


class Cautious(ClassifierMixin, BaseEstimator):
    """Its `predict` is not the likeliest class."""

    def __init__(self, cut=0.2, stretch=1.0):
        self.cut = cut
        self.stretch = stretch

    def fit(self, X, y):
        self.inner_ = LogisticRegression().fit(X[["age"]], y)
        self.classes_ = self.inner_.classes_
        return self

    def predict_proba(self, X):
        return self.inner_.predict_proba(X[["age"]]) * self.stretch

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] > self.cut).astype(int)]


def splits_of(estimate):
    return [(np.array(split["train"]), np.array(split["test"])) for split in estimate["splits"]]


def by_method(result, **options):
    return {estimate["method"]: estimate for estimate in result.to_dict(**options)["estimates"]}


def codes(result):
    return [notice["code"] for notice in result.to_dict()["notices"]]
