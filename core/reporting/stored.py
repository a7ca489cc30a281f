"""Records to JSON and back, by their declared types. Nothing in a file names a class or a function."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from cattrs import Converter
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from ..data.problem import Problem
from ..learning.hyperparameters import Value

DTYPES = ("bool", "int16", "int32", "int64", "float32", "float64")
_NOT_FINITE = ("nan", "inf", "-inf")


def require(condition: object) -> None:
    if not condition:
        raise ValueError("not what a workspace file holds")


def _plain(value: Any) -> Any:
    """A value of no declared type. What JSON has no word for is wrapped in an object that names it."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if isinstance(value, tuple):
        return {"tuple": [*map(_plain, value)]}
    if isinstance(value, dict):
        return {"dict": {key: _plain(item) for key, item in value.items()}}
    return [*map(_plain, value)] if isinstance(value, list) else value


def _unwrapped(value: Any, _: Any = None) -> Any:
    if isinstance(value, list):
        return [*map(_unwrapped, value)]
    if not isinstance(value, dict):
        return value
    ((kind, inner),) = value.items()
    if kind == "float":
        require(inner in _NOT_FINITE)
        return float(inner)
    require((kind, type(inner)) in (("tuple", list), ("dict", dict)))
    return tuple(map(_unwrapped, inner)) if kind == "tuple" else {key: _unwrapped(item) for key, item in inner.items()}


def _exactly(*kinds: type) -> Any:
    def structure(value: Any, _: Any) -> Any:
        require(type(value := _unwrapped(value)) in kinds)
        return value

    return structure


def _converter() -> Converter:
    converter = Converter(forbid_extra_keys=True, detailed_validation=False)
    # A whole number in a float's place stays whole: ranges and cache keys print it.
    accepted: dict[Any, tuple[type, ...]] = {str: (str,), int: (int,), bool: (bool,), float: (float, int)}
    for kind, kinds in accepted.items():
        converter.register_structure_hook(kind, _exactly(*kinds))
        converter.register_unstructure_hook(kind, _plain)
    converter.register_structure_hook(Value, _exactly(bool, int, float, str, type(None)))
    converter.register_structure_hook_func(lambda kind: kind is Any, _unwrapped)
    converter.register_unstructure_hook_func(lambda kind: kind is Any or kind == Value, _plain)
    return converter


class Writer:
    """Arrays are laid end to end, one column for each dtype. They and problems are stored once, and referred to."""

    def __init__(self) -> None:
        self.problems: list[dict[str, Any]] = []
        self._problem_numbers: dict[str, int] = {}
        self._parts: dict[str, list[np.ndarray]] = defaultdict(list)
        self._lengths: dict[str, int] = defaultdict(int)
        self._places: dict[int, dict[str, Any]] = {}
        self._converter = _converter()
        self._converter.register_unstructure_hook(np.ndarray, self._array)
        self._problem_fields = make_dict_unstructure_fn(Problem, self._converter)
        self._converter.register_unstructure_hook(Problem, self._problem)

    def _array(self, array: np.ndarray) -> dict[str, Any]:
        if not array.size:
            return {"dtype": array.dtype.name, "start": 0, "shape": list(array.shape)}
        if id(array) not in self._places:
            dtype = array.dtype.name
            require(dtype in DTYPES)
            self._places[id(array)] = {"dtype": dtype, "start": self._lengths[dtype], "shape": list(array.shape)}
            self._parts[dtype].append(array)
            self._lengths[dtype] += array.size
        return self._places[id(array)]

    def _problem(self, problem: Problem) -> int:
        key = repr((problem.fingerprint, problem.levels))
        if key not in self._problem_numbers:
            self._problem_numbers[key] = len(self.problems)
            self.problems.append(self._problem_fields(problem))
        return self._problem_numbers[key]

    def write(self, record: object) -> Any:
        return self._converter.unstructure(record)

    def columns(self) -> dict[str, np.ndarray]:
        return {dtype: np.concatenate([part.ravel() for part in parts]) for dtype, parts in self._parts.items()}


class Reader:
    def __init__(self, columns: Mapping[str, np.ndarray], problems: list[Any]) -> None:
        self._columns, self._converter = {dtype: np.empty(0, dtype) for dtype in DTYPES} | dict(columns), _converter()
        self._arrays: dict[tuple[Any, ...], np.ndarray] = {}
        self._converter.register_structure_hook(np.ndarray, self._array)
        fields = make_dict_structure_fn(Problem, self._converter)
        self.problems: list[Problem] = [fields(problem, Problem) for problem in problems]
        self._converter.register_structure_hook(Problem, lambda number, _: dict(enumerate(self.problems))[number])

    def _array(self, place: dict[str, Any], _: Any) -> np.ndarray:
        start, shape = place["start"], place["shape"]
        require(all(type(number) is int and number >= 0 for number in (start, *shape)))
        array = self._columns[place["dtype"]][start : start + math.prod(shape)].reshape(shape)
        return self._arrays.setdefault((place["dtype"], start, *shape), array)

    def read(self, data: Any, kind: Any) -> Any:
        return self._converter.structure(data, kind)
