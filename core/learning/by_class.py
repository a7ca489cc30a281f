"""Parameters that name classes. Users write their own labels, and a fit sees each class as a number."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

from ..data.positive import class_named
from ..notices import InputError, quoted
from .costs import Params


def _weights_in(params: Params) -> Mapping[Any, Any] | None:
    """The command line and a workspace file hold a mapping as text."""
    weights = params.get("class_weight")
    if isinstance(weights, str) and weights.startswith("{"):
        with suppress(ValueError, SyntaxError, TypeError):
            weights = ast.literal_eval(weights)
    return weights if isinstance(weights, Mapping) else None


def _are_positions(keys: Sequence[Any], classes: tuple[str, ...]) -> bool:
    """Where no label is a number, 0 and 1 can only mean the first and the second class."""
    has_numbers = any(label.lstrip("-").isdecimal() for label in classes)
    return not has_numbers and all(isinstance(key, Integral) and key in range(len(classes)) for key in keys)


def _class_number(key: Any, keys: Sequence[Any], classes: tuple[str, ...]) -> int:
    return int(key) if _are_positions(keys, classes) else classes.index(class_named(classes, key))


def weights_by_position(params: Params, classes: tuple[str, ...]) -> dict[str, Any]:
    """Each label's weight, if the weights were keyed by position and not by label."""
    weights = _weights_in(params) or {}
    if not _are_positions(list(weights), classes):
        return {}
    return {classes[key]: weight for key, weight in weights.items() if not isinstance(key, bool)}


def keyed_for_fit(params: Params, classes: tuple[str, ...], seen_as: Sequence[Any] | None = None) -> Params:
    """With each class called as the fit will see it: by its number, unless `seen_as` says otherwise."""
    seen_as = range(len(classes)) if seen_as is None else seen_as
    if classes and params.get("constant") is not None:
        params = {**params, "constant": seen_as[_class_number(params["constant"], [params["constant"]], classes)]}
    if not classes or (weights := _weights_in(params)) is None:
        return params
    # With every class listed, a training set that lacks one is no error.
    keyed: dict[Any, Any] = dict.fromkeys(seen_as, 1)
    for key, weight in weights.items():
        if not (isinstance(weight, Real) and 0 <= float(weight) < float("inf")):
            raise InputError(f"The weight of class {quoted(key)} is {quoted(weight)}. Give a number of 0 or more.")
        keyed[seen_as[_class_number(key, list(weights), classes)]] = weight
    return {**params, "class_weight": keyed}
