"""Values as Python source. Whatever a user wrote reaches a script through `literal`, and so through repr."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from sklearn.pipeline import Pipeline

from ...learning.models import MODELS
from ...notices import InputError, quoted

_WIDTH = 110
_STANDARD = ("bz2", "gzip", "io", "lzma", "re", "runpy", "sys", "warnings", "zipfile", "importlib", "itertools")
_WHOLE_MODULES = {name: name for name in (*_STANDARD, "arff", "pyreadstat", "rdata")}
_WHOLE_MODULES |= {"np": "numpy as np", "pd": "pandas as pd", "pq": "pyarrow.parquet as pq"}
_NAMES = {
    "importlib": "import_module",
    "itertools": "combinations",
    "python_calamine": "CalamineWorkbook",
    "scipy.optimize": "minimize",
    "scipy.special": "expit log_softmax logit",
    "scipy.sparse": "coo_array csgraph",
    "scipy.stats": "rankdata",
    "sklearn.base": "clone",
    "sklearn.compose": "ColumnTransformer TransformedTargetRegressor",
    "sklearn.impute": "SimpleImputer",
    "sklearn.metrics": "average_precision_score matthews_corrcoef",
    "sklearn.model_selection": "KFold LeaveOneOut PredefinedSplit RepeatedKFold RepeatedStratifiedKFold ShuffleSplit "
    "StratifiedKFold StratifiedShuffleSplit TimeSeriesSplit",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.preprocessing": "MinMaxScaler OneHotEncoder OrdinalEncoder PolynomialFeatures StandardScaler "
    "TargetEncoder",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()} | {
    estimator.__name__: ".".join(estimator.__module__.split(".")[:2])
    for model in MODELS.values()
    for estimator, _ in model.estimators.values()
}


def wrapped(opening: str, items: Iterable[str], closing: str, indent: int = 0) -> str:
    """On one line if that is short, else on filled lines of their own."""
    items = list(items)
    if len(line := opening + ", ".join(items) + closing) <= _WIDTH - 16 - indent:
        return line
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) + indent > _WIDTH - 6:
            lines.append("")
        lines[-1] += f" {item},"
    margin = " " * indent
    return "\n".join([opening, *(f"{margin}   {line}" for line in lines), margin + closing])


def literal(value: Any, indent: int = 0) -> str:
    """Source that evaluates to this value. Refuses all but plain values and containers of them."""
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
    """`positional` are source already; `keywords` are values."""
    named = [f"{key}={literal(value)}" for key, value in keywords.items()]
    return wrapped(f"{name}(", [*positional, *named], ")", indent)


def constructor(estimator: Any) -> str:
    """The source that makes this scikit-learn object, with the arguments that differ from its class's defaults."""
    if isinstance(estimator, Pipeline):
        return f"make_pipeline({', '.join(constructor(step) for _, step in estimator.steps)})"
    defaults = type(estimator)().get_params()
    changed = [
        f"{name}={literal(value)}"
        for name, value in estimator.get_params().items()
        if value is not defaults[name] and value != defaults[name]
    ]
    return f"{type(estimator).__name__}({', '.join(changed)})"


def _imports(body: str) -> str:
    used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
    by_module = defaultdict(list)
    for name in sorted(used & set(_HOMES)):
        by_module[_HOMES[name]].append(name)
    lines = [f"import {module}" for name, module in _WHOLE_MODULES.items() if name in used]
    lines += [f"from {module} import {', '.join(names)}" for module, names in sorted(by_module.items())]
    blocks = ([line for line in lines if (line.split()[1] in _STANDARD) == standard] for standard in (True, False))
    return "\n\n".join("\n".join(block) for block in blocks if block)


_TEMPLATES = Environment(
    loader=PackageLoader(str(__package__)), trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True,
    undefined=StrictUndefined,
)  # fmt: skip
_TEMPLATES.filters["literal"] = literal


def render(template: str, **values: Any) -> str:
    """Fill in a template of Python source. Nothing is escaped, so a user's text must pass through `literal`."""
    return _TEMPLATES.get_template(template).render(values)


def with_imports(script: str) -> str:
    """Below the opening docstring, import exactly what the script uses."""
    docstring, body = script.split('"""\n\n', 1)
    return f'{docstring}"""\n\n{_imports(body)}\n\n{body}'
