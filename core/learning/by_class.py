"""Translate the parameters that name classes: users write their own labels, and a fit sees each class as a number."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

from ..data.columns.positive import class_named
from ..notices import InputError, quoted
from .costs import Params


def _weights_in(params: Params) -> Mapping[Any, Any] | None:
    """Return `class_weight` if it is a mapping, which the command line and a workspace file hold as text."""
    weights = params.get("class_weight")
    if isinstance(weights, str) and weights.startswith("{"):
        with suppress(ValueError, SyntaxError, TypeError):
            weights = ast.literal_eval(weights)
    return weights if isinstance(weights, Mapping) else None


def _class_number(key: Any, classes: tuple[str, ...], parameter: str) -> int:
    """Return the number of the class that `key` names.

    A numeric key is a label and never a position, since the user does not choose which class comes first.
    """
    if classes == ("False", "True") and key in (0, 1):  # to Python these are the same keys
        return int(key)
    try:
        return classes.index(class_named(classes, key))
    except InputError as refusal:
        raise InputError(f"{quoted(parameter)} goes by the target's own labels. {refusal}") from None


def keyed_for_fit(params: Params, classes: tuple[str, ...], seen_as: Sequence[Any] | None = None) -> Params:
    """Return the parameters with each class named as the fit will see it: by its number, or as in `seen_as`."""
    seen_as = range(len(classes)) if seen_as is None else seen_as
    if classes and params.get("constant") is not None:
        params = {**params, "constant": seen_as[_class_number(params["constant"], classes, "constant")]}
    if not classes or (weights := _weights_in(params)) is None:
        return params
    # With every class listed, a training set that lacks one is no error.
    keyed: dict[Any, Any] = dict.fromkeys(seen_as, 1)
    for key, weight in weights.items():
        if not (isinstance(weight, Real) and 0 <= float(weight) < float("inf")):
            raise InputError(f"The weight of class {quoted(key)} is {quoted(weight)}. Give a number of 0 or more.")
        keyed[seen_as[_class_number(key, classes, "class_weight")]] = weight
    return {**params, "class_weight": keyed}
