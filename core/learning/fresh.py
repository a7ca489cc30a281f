"""Make sure that every split starts from a copy of the user's estimator that has learned nothing.

`clone` forgets a fit only where it can rebuild an object from `get_params`. It copies anything else as it is, and
what that has learned may include the rows that are about to test it.
"""

import inspect
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import islice
from math import prod
from numbers import Number
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from ..notices import InputError, quoted

_MOST_ITEMS = 1_000  # of one container; a longer one holds data, and no estimators
_FEWEST_VALUES = 10  # in which rows could be remembered


def _can_learn(thing: Any) -> bool:
    return callable(getattr(type(thing), "fit", None))


def _state(part: Any) -> dict[str, Any]:
    slots = {name: getattr(part, name, None) for name in getattr(type(part), "__slots__", ())}
    return slots | getattr(part, "__dict__", {})


def _held_by(thing: Any) -> list[Any]:
    """Return the objects that an estimator, a container or a function refers to."""
    if _can_learn(thing):
        return list(_state(thing).values())
    if isinstance(thing, Mapping):
        return list(islice(thing.values(), _MOST_ITEMS))
    if isinstance(thing, list | tuple):
        return list(thing[:_MOST_ITEMS])
    if isinstance(thing, partial):
        return [thing.func, thing.args, thing.keywords]
    if inspect.ismethod(thing):
        return [thing.__self__]
    if inspect.isfunction(thing):
        used = inspect.getclosurevars(thing)
        return [value for value in (*used.nonlocals.values(), *used.globals.values()) if _can_learn(value)]
    return []


def _parts(estimator: Any) -> Iterator[Any]:
    """Yield everything in an estimator that has a `fit`, the outermost first."""
    found = {id(estimator): estimator}
    waiting = [estimator]
    for thing in waiting:
        if _can_learn(thing):
            yield thing
        for held in _held_by(thing):
            if id(held) not in found:
                found[id(held)] = held
                waiting.append(held)


def _size(value: Any) -> int | None:
    """Count the items of a container or an array, and return None for anything else."""
    if isinstance(value, Mapping | Sequence | Set):
        return len(value)
    if isinstance(shape := getattr(value, "shape", None), tuple):
        return prod(shape)
    return None


def _is_blank(value: Any) -> bool:
    """Tell whether a value is what a constructor leaves for `fit` to fill: None, zeros or an empty container."""
    if isinstance(value, np.ndarray | Number):
        return np.count_nonzero(np.asarray(value)) == 0
    return value is None or _size(value) == 0


def _made_anew(part: Any) -> Any | None:
    """Build a new object with the same arguments, or return None if this one does not show what they were."""
    if hasattr(part, "get_params"):
        return clone(part)
    state = {name.lstrip("_"): value for name, value in _state(part).items()}
    arguments = {}
    for name, parameter in inspect.signature(type(part)).parameters.items():
        if name in state:
            arguments[name] = state[name]
        elif parameter.default is parameter.empty or _is_blank(parameter.default):
            return None
    with suppress(Exception):  # a constructor need not take back what it stored
        return type(part)(**clone(arguments, safe=False))
    return None


def _learned(part: Any) -> list[str]:
    """Name the attributes that hold something which they would not hold in a new object."""
    filled = [name for name, value in _state(part).items() if not _is_blank(value)]
    new = _made_anew(part)
    if new is None or new is part:
        return [name for name in filled if name.endswith("_") and not name.startswith("__")]  # scikit-learn's custom
    return [name for name in filled if _is_blank(_state(new).get(name))]


def holds_data(estimator: Any) -> bool:
    """Tell whether a user's class in the estimator holds many values.

    They may be settings, starting weights or an earlier fit.
    """
    parts = [part for part in _parts(estimator) if not type(part).__module__.startswith("sklearn.")]
    values = [value for part in parts for value in _state(part).values() if not isinstance(value, str)]
    return any((_size(value) or 0) >= _FEWEST_VALUES or _holds_arrays(value) for value in values)


def _holds_arrays(value: Any) -> bool:
    return any(isinstance(held, np.ndarray) for held in _held_by(value))


def require_unfitted(estimator: Any, name: str) -> None:
    """Refuse a clone in which some part still knows what it learned before."""
    for part in _parts(estimator):
        if isinstance(part, FrozenEstimator):
            cause = f"holds a frozen {quoted(type(part.estimator).__name__)}, which no split would refit"
            remedy = "Pass it without `FrozenEstimator`."
        elif learned := _learned(part):
            cause = f"carries an earlier fit into every split, in {quoted(f'{type(part).__name__}.{learned[0]}')}"
            remedy = "Pass a new object that has never been fitted, and give it its settings through `__init__`."
        else:
            continue
        raise InputError(
            f"{quoted(name)} {cause}, so it may already know the rows that test it. {remedy} If that fit was made on "
            "other rows, apply it beforehand: use its output as features, or judge its predictions with `score`."
        )
