"""Awkward tables, and a plain Pipeline to hold Foldwise's fits to. It shares no code with the product."""

import warnings

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder

from core.data.problem import build_problem
from core.data.spec import Spec
from core.resampling.plan import Split

# Each adds columns to a table. `signal` is what the target follows; row 0 is tested in the first split.
TROUBLES = {
    "gaps": lambda rng, n, signal: {"gaps": np.where(rng.random(n) < 0.3, np.nan, rng.integers(6, size=n))},
    "one known value": lambda rng, n, signal: {"lonely": np.r_[3.0, np.full(n - 1, np.nan)]},
    "missing level": lambda rng, n, signal: {"port": rng.choice(np.array(["C", "S", np.nan], dtype=object), n)},
    "unseen level": lambda rng, n, signal: {"deck": ["m", *rng.choice(["a", "z"], n - 1)]},
    "unseen gap": lambda rng, n, signal: {"berth": [np.nan, *rng.choice(["a", "z"], n - 1)]},
    "pooled levels": lambda rng, n, signal: {"cabin": [f"c{level}" for level in rng.permutation(n) % 36]},
    "constant": lambda rng, n, signal: {"flat": np.full(n, 0.1), "flat in training": np.r_[5, np.full(n - 1, 0.3)]},
    "collinear": lambda rng, n, signal: {"once": (x := rng.normal(size=n)), "twice": 2 * x + 1},
    "separable": lambda rng, n, signal: {"tell": signal},
    "wide": lambda rng, n, signal: {f"w{column}": rng.normal(size=n) for column in range(n + 3)},
    "offset": lambda rng, n, signal: {"stamp": 1e7 + rng.normal(size=n)},
    "outlier": lambda rng, n, signal: {"spike": np.r_[1e4, rng.normal(size=n - 1)]},
}


def table(seed, classes, troubles=(), rows=48, rare_class=False):
    rng = np.random.default_rng(seed)
    columns = {"a": rng.normal(size=rows), "b": rng.exponential(3, rows), "kind": rng.choice(["p", "q", "r"], rows)}
    signal = columns["a"] + (columns["kind"] == "p") + rng.normal(size=rows)
    y = signal.argsort().argsort() * classes // rows if classes else 10 * signal + 50
    if rare_class and classes:
        y = np.r_[0, y[1:] + 1]
    for name in sorted(troubles):
        columns |= TROUBLES[name](rng, rows, signal)
    return pd.DataFrame(columns | {"y": y})


def problem_of(frame, **options):
    task = "regression" if frame.y.dtype == float else "classification"
    return build_problem(frame, Spec("y", task, features=tuple(frame.columns.drop("y")), **options))


def some_splits(rows, seed=0):
    """A holdout, a bootstrap and one row left out."""
    every, drawn = np.arange(rows), np.sort(np.random.default_rng(seed).integers(rows, size=rows))
    return [
        Split(every[rows // 5 :], every[: rows // 5]),
        Split(drawn, np.setdiff1d(every, drawn)),
        Split(every[:-1], every[-1:]),
    ]


def inner_folds(train):
    """Five, and a row's copies share theirs."""
    distinct = sorted(set(train))
    fold_of = dict(zip(distinct, np.random.default_rng(0).permutation(len(distinct)) % 5))
    return PredefinedSplit([fold_of[row] for row in train])


def preparation(frame, train, impute="median", scale="standard", encode="auto"):
    features = frame.drop(columns="y")
    numeric = list(features.select_dtypes("number"))
    scaler = {"standard": StandardScaler(), "minmax": MinMaxScaler(), "none": "passthrough"}[scale]
    encoder = {
        "auto": OneHotEncoder(handle_unknown="ignore", sparse_output=False),
        "onehot": OneHotEncoder(handle_unknown="ignore", max_categories=30, sparse_output=False),
        "onehot-all": OneHotEncoder(handle_unknown="ignore", sparse_output=False),
        "ordinal": OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2),
    }[encode]
    numbers = make_pipeline(SimpleImputer(strategy=impute, keep_empty_features=True), scaler)
    labels = features.columns.drop(numeric)
    many = [name for name in labels if encode == "auto" and features[name].nunique() > 30]
    by_target = TargetEncoder(
        target_type="continuous" if frame.y.dtype == float else "auto", smooth=1, cv=inner_folds(train)
    )
    return ColumnTransformer(
        [
            ("n", numbers, numeric),
            ("c", encoder, list(labels.drop(many))),
            ("m", make_pipeline(by_target, scaler), many),
        ]
    )


def fitted(frame, estimator, train, **options):
    with warnings.catch_warnings(action="ignore"):
        return make_pipeline(preparation(frame, train, **options), clone(estimator)).fit(
            frame.iloc[train], frame.y[train]
        )


def outputs(frame, estimator, splits, **options):
    """End to end over the splits: amounts, or probabilities with a column for every class."""
    parts = []
    for train, test in splits:
        pipeline = fitted(frame, estimator, train, **options)
        if hasattr(pipeline, "predict_proba"):
            parts.append(np.zeros((len(test), frame.y.nunique())))
            parts[-1][:, pipeline.classes_] = pipeline.predict_proba(frame.iloc[test])
        else:
            parts.append(pipeline.predict(frame.iloc[test]))
    return np.concatenate(parts)


def outputs_of(block):
    assert not block.errors
    return block.predicted if block.scores is None else block.scores
