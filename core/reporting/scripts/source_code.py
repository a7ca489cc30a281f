"""Writes values as Python source. Whatever a user wrote reaches a script through `literal`, and so through repr."""

import ast
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import all_estimators

from ...learning.models import MODELS
from ...notices import InputError, quoted

_WIDTH = 110

# A script imports those of these names that its own lines use. A copied function brings its module's imports.
USUAL_IMPORTS = """
import bz2, gzip, io, lzma, runpy, sys, warnings, zipfile
import numpy as np, pandas as pd
from importlib import import_module
from sklearn import set_config
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, LeaveOneOut, PredefinedSplit, RepeatedKFold, RepeatedStratifiedKFold
from sklearn.model_selection import ShuffleSplit, StratifiedKFold, StratifiedShuffleSplit, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, PolynomialFeatures
from sklearn.preprocessing import StandardScaler, TargetEncoder
""" + "\n".join(
    f"from {'.'.join(estimator.__module__.split('.')[:2])} import {estimator.__name__}"
    for model in MODELS.values()
    for estimator, _ in model.estimators.values()
)


class Source(str):
    """This text is source already, and is written as it is."""


def estimator_source(text: str) -> Source | None:
    """Turn the repr of one of scikit-learn's estimators into source that makes it. Text that is no call gives None.

    Only its classes' names and plain values are let through, since the text may come from a workspace file. Any
    other call raises `ValueError`.
    """
    if not (isinstance(tree := ast.parse(text, mode="eval").body, ast.Call) and "..." not in text):
        return None
    classes = dict(all_estimators())

    def source(node: ast.expr) -> str:
        if isinstance(node, ast.List | ast.Tuple):
            items = "".join(f"{source(item)}, " for item in node.elts)
            return f"[{items}]" if isinstance(node, ast.List) else f"({items})"
        if not isinstance(node, ast.Call):
            return literal(ast.literal_eval(node))
        if (name := ast.unparse(node.func)) not in classes or node.args or not all(each.arg for each in node.keywords):
            raise ValueError(name)
        module = classes[name].__module__.partition("._")[0]
        arguments = ", ".join(f"{each.arg}={source(each.value)}" for each in node.keywords)
        return f"import_module({module!r}).{name}({arguments})"

    return Source(source(tree))


def lines(*parts: str) -> str:
    """Join these lines of source, leaving out the empty ones."""
    return "\n".join(filter(None, parts))


def wrapped(opening: str, items: Iterable[str], closing: str, indent: int = 0) -> str:
    """Return the items between their brackets: on one line if that is short, or else on filled lines."""
    items = list(items)
    if len(line := opening + ", ".join(items) + closing) <= _WIDTH - 16 - indent:
        return line
    filled = [""]
    for item in items:
        if filled[-1] and len(filled[-1]) + len(item) + indent > _WIDTH - 6:
            filled.append("")
        filled[-1] += f" {item},"
    margin = " " * indent
    return "\n".join([opening, *(f"{margin}   {line}" for line in filled), margin + closing])


def literal(value: Any, indent: int = 0) -> str:
    """Return source that evaluates to this value. Only plain values and containers of them are accepted."""
    if isinstance(value, Source):
        return value
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return f"float({str(value)!r})"
    if value is None or type(value) in (bool, int, float, str):
        return repr(value)
    if isinstance(value, dict):
        return wrapped("{", (f"{literal(key)}: {literal(item)}" for key, item in value.items()), "}", indent)
    if isinstance(value, list):
        return wrapped("[", map(literal, value), "]", indent)
    if isinstance(value, tuple):
        closing = ",)" if len(value) == 1 else ")"
        return wrapped("(", map(literal, value), closing, indent)
    raise InputError(f"{quoted(value)} cannot be written into a script. Use numbers, words or lists as parameters.")


def call(name: str, *positional: str, indent: int = 0, **keywords: Any) -> str:
    """Return the source of a call. The `positional` arguments are source already, and the `keywords` are values."""
    named = [f"{key}={literal(value)}" for key, value in keywords.items()]
    return wrapped(f"{name}(", [*positional, *named], ")", indent)


def constructor(estimator: Any) -> str:
    """Return the source that makes this scikit-learn object, with the arguments that differ from its defaults."""
    if isinstance(estimator, Pipeline):
        return f"make_pipeline({', '.join(constructor(step) for _, step in estimator.steps)})"
    defaults = type(estimator)().get_params()
    changed = [
        f"{name}={literal(value)}"
        for name, value in estimator.get_params().items()
        if value is not defaults[name] and value != defaults[name]
    ]
    return f"{type(estimator).__name__}({', '.join(changed)})"
