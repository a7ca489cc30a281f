"""Search a list of spaces, as scikit-learn does. Each candidate comes from one, and sets only its parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..learning.hyperparameters import Dimension
from ..learning.recipe import Recipe
from ..notices import InputError, in_words
from .space import Space, describe_range, space_from


def spaces_from(recipe: Recipe, task: str, wanted: Any) -> tuple[Space, ...]:
    """Build the spaces of one mapping, or of a list of them. Those of a list are in `ParameterGrid`'s order."""
    if not isinstance(wanted, list | tuple):
        return (space_from(recipe, task, wanted),)
    if not wanted:
        raise InputError("`space` is an empty list. Give at least one space, as in `[{'C': [1, 10]}]`.")
    return tuple(tuple(sorted(space_from(recipe, task, each), key=lambda part: part.name)) for each in wanted)


def _spanning(dimensions: list[Dimension]) -> Dimension:
    """Return one axis for a parameter that several spaces search."""
    choices = {repr(value): value for each in dimensions for value in each.choices}.values()
    if not (ranges := [each for each in dimensions if each.scale != "choice"]):
        return replace(dimensions[0], choices=tuple(choices))
    ends = [end for each in ranges for end in (each.low, each.high)]
    ends += [value for value in choices if isinstance(value, int | float)]
    is_log = min(ends) > 0 and any(each.is_log for each in ranges)
    return Dimension(dimensions[0].name, "log" if is_log else "linear", min(ends), max(ends))


def axes_of(spaces: Sequence[Space]) -> Space:
    """Return a dimension for each parameter of any of the spaces, on which charts and tables place the trials."""
    by_name: dict[str, list[Dimension]] = {}
    for space in spaces:
        for dimension in space:
            by_name.setdefault(dimension.name, []).append(dimension)
    return tuple(each[0] if len(each) == 1 else _spanning(each) for each in by_name.values())


def _holds(dimension: Dimension, value: Any) -> bool:
    if dimension.scale == "choice":
        return value in dimension.choices
    return isinstance(value, int | float) and dimension.low <= value <= dimension.high


def place_among(spaces: Sequence[Space], params: Mapping[str, Any]) -> int:
    """Return the position of the first space that holds this candidate."""
    for place, space in enumerate(spaces):
        if params.keys() == {each.name for each in space} and all(_holds(each, params[each.name]) for each in space):
            return place
    return 0


def describe_spaces(spaces: Sequence[Space]) -> str:
    """Describe a list of spaces in words, each under its number."""
    described = (in_words(map(describe_range, space)) if space else "the default settings" for space in spaces)
    return "; ".join(f"({number}) {text}" for number, text in enumerate(described, 1))
