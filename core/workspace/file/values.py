"""Convert stored records to JSON and back, by their declared types. Nothing in a file names a class or a function."""

import math
from dataclasses import fields
from typing import Any

import numpy as np
from cattrs import Converter
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from ...learning.hyperparameters import Value
from .schema import KEYS


class Unsound(ValueError):
    """The file holds something that Foldwise never writes."""


def require(condition: object) -> None:
    """Raise `Unsound` unless the condition holds."""
    if not condition:
        raise Unsound


def _plain(value: Any) -> Any:
    """Write a value of no declared type. What JSON has no word for is wrapped in an object that names it."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if isinstance(value, tuple):
        return {"tuple": [*map(_plain, value)]}
    if isinstance(value, dict):
        return {"dict": {key: _plain(item) for key, item in value.items()}}
    return [*map(_plain, value)] if isinstance(value, list) else value


def unwrapped(value: Any, _: Any = None) -> Any:
    """Read a value of no declared type, undoing `_plain`."""
    match value:
        case list():
            return [*map(unwrapped, value)]
        case {"float": "nan" | "inf" | "-inf" as name}:
            return float(name)
        case {"tuple": list(items)}:
            return tuple(map(unwrapped, items))
        case {"dict": dict(items)}:
            return {key: unwrapped(item) for key, item in items.items()}
        case dict():
            raise Unsound
    return value


def _exactly(*kinds: type) -> Any:
    def structure(stored: Any, _: Any) -> Any:
        value = unwrapped(stored)
        require(type(value) in kinds)
        return value

    return structure


def _unlisted(kind: type) -> dict[str, Any]:
    return {entry.name: override(omit=True) for entry in fields(kind) if entry.name not in KEYS[kind].split()}


def converter() -> Converter:
    """Make a converter that is strict about types and keys. The caller says how to store arrays, tables and bytes."""
    made = Converter(forbid_extra_keys=True)
    # A whole number in a float's place stays whole: ranges print it.
    accepted: dict[Any, tuple[type, ...]] = {str: (str,), int: (int,), bool: (bool,), float: (float, int)}
    for kind, kinds in accepted.items():
        made.register_structure_hook(kind, _exactly(*kinds))
        made.register_unstructure_hook(kind, _plain)
    made.register_structure_hook(Value, _exactly(bool, int, float, str, type(None)))
    made.register_structure_hook_func(lambda kind: kind is Any, unwrapped)
    made.register_unstructure_hook_func(lambda kind: kind is Any or kind == Value, _plain)
    made.register_structure_hook_factory(
        KEYS.__contains__, lambda kind: make_dict_structure_fn(kind, made, **_unlisted(kind))
    )
    made.register_unstructure_hook_factory(
        KEYS.__contains__, lambda kind: make_dict_unstructure_fn(kind, made, **_unlisted(kind))
    )
    return made
