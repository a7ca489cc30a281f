"""Describe search spaces as data. Strategies work in the unit cube, which is mapped here to values and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil, exp, floor, isfinite, log
from typing import Any

import numpy as np

from ..learning.hyperparameters import SCALES, Dimension, Hyperparameter, Value
from ..learning.models import Model
from ..learning.recipe import Recipe, show
from ..notices import InputError, look_up, quoted

Space = tuple[Dimension, ...]

_UNIFORM_SCALES = {"uniform": "linear", "loguniform": "log", "reciprocal": "log", "randint": "integer"}
# To scikit-learn a whole number counts rows or features, and a fraction is a share of them.
_COUNTS_OR_SHARES = (
    "max_features", "max_samples", "min_samples_leaf", "min_samples_split", "min_df", "max_df", "n_components",
    "n_features_to_select",
)  # fmt: skip
_LARGEST_COUNT = 1_000_000
_SMALLEST_SHARE = 1e-6
_QUANTILES = 501
_TAIL = 0.001  # of a distribution, cut off at each end


def default_space(model: Model, task: str) -> Space:
    """Return the space of the model's first two hyperparameters, over their usual ranges."""
    return tuple(entry.usual for entry in model.tunable(task).values())[:2]


def describe_range(dimension: Dimension) -> str:
    """Describe a dimension in words, as in "C from 0.1 to 10 on a log scale"."""
    if dimension.scale == "choice":
        return f"{dimension.name} among {', '.join(map(show, dimension.choices))}"
    span = f"{dimension.name} from {show(dimension.low)} to {show(dimension.high)}"
    if dimension.quantiles:
        return f"{span}, drawn from the distribution given"
    return f"{span} on a log scale" if dimension.is_log else span


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _distributed(name: str, distribution: Any) -> Dimension:
    """Turn a SciPy distribution into a dimension.

    The three uniform families become scales, and any other distribution is kept as its quantiles.
    """
    family = getattr(getattr(distribution, "dist", None), "name", "")
    if family in _UNIFORM_SCALES:
        low, high = distribution.support()
        return Dimension(name, _UNIFORM_SCALES[family], _plain(low), _plain(high))
    inverse = distribution.ppf if hasattr(distribution, "ppf") else distribution.icdf
    try:
        quantiles = inverse(np.linspace(_TAIL, 1 - _TAIL, _QUANTILES)).tolist()
    except TypeError:
        raise InputError(
            f"The distribution of {quoted(name)} lacks its arguments, as in `loguniform(0.01, 100)`."
        ) from None
    is_whole = all(float(each).is_integer() for each in quantiles)
    return Dimension(name, "integer" if is_whole else "linear", quantiles[0], quantiles[-1], quantiles=tuple(quantiles))


def _counts_or_shares(name: str) -> bool:
    return name.rpartition("__")[2] in _COUNTS_OR_SHARES


def _scale_between(recipe: Recipe, task: str, usual: Dimension, ends: list[Any]) -> str:
    """Choose the scale for a range that was given by its ends alone.

    Whole ends mean whole numbers, unless the parameter is an amount, as `C` is, or the ends span a share.
    """
    is_whole = all(isinstance(end, int) for end in ends)
    if _counts_or_shares(usual.name):
        if not is_whole or ends == [0, 1]:
            return "linear"
        return usual.scale if usual.is_whole else "integer"
    if usual.choices or usual.low < usual.high:
        return "linear" if usual.is_whole and not is_whole and not recipe.limits_are_known else usual.scale
    present = recipe.value_of(usual.name, task)
    is_amount = isinstance(present, float) or (ends == [0, 1] and not isinstance(present, bool))
    return "integer" if is_whole and not is_amount else "linear"


def entry_for(recipe: Recipe, task: str, dimension: Dimension) -> Hyperparameter:
    """Return the hyperparameter as this dimension means it. Some are a count when whole, and a share otherwise."""
    entry = recipe.hyperparameter(dimension.name, task)
    if not _counts_or_shares(dimension.name) or dimension.scale == "choice":
        return entry
    if dimension.is_whole:
        least = 2 if dimension.name.endswith("min_samples_split") else 1
        return replace(entry, usual=dimension, least=least, most=_LARGEST_COUNT)
    if entry.most != 1 and dimension.high <= 1:
        return replace(entry, usual=dimension, least=_SMALLEST_SHARE, most=1)
    return entry


def _dimension(recipe: Recipe, task: str, name: str, values: Any) -> Dimension:
    usual = recipe.hyperparameter(name, task).usual  # refuses a name that the model does not take
    if isinstance(values, list | range | np.ndarray):
        return Dimension(name, "choice", choices=tuple(map(_plain, values)))
    has_usual_range = bool(usual.choices) or usual.low < usual.high
    if hasattr(values, "ppf") or hasattr(values, "icdf"):
        return _distributed(name, values)
    if values is None and has_usual_range:
        return usual
    if not (isinstance(values, tuple) and len(values) in (2, 3)):
        raise InputError(
            f"Give {quoted(name)} a list of choices, a tuple (low, high) or (low, high, scale), or a distribution."
        )
    ends = [_plain(end) for end in values[:2]]
    scale = _scale_between(recipe, task, usual, ends)
    if values[2:] == ("log",) and scale in ("integer", "log-integer") and _counts_or_shares(name):
        scale = "log-integer"
    elif values[2:]:
        scale = values[2]
    return replace(usual, low=ends[0], high=ends[1], scale=scale)


def with_its_steps(recipe: Recipe, choices: Mapping[str, Any]) -> Recipe:
    """Return the recipe with each step in place whose own parameters are searched too, as in `clf` and `clf__C`."""
    steps = {
        name: values[0]
        for name, values in choices.items()
        if isinstance(values, list) and values and any(str(other).startswith(f"{name}__") for other in choices)
    }
    return replace(recipe, params={**recipe.params, **steps}) if steps else recipe


def space_from(recipe: Recipe, task: str, wanted: Mapping[str, Any]) -> Space:
    """Build a space from a mapping of parameter names to ranges.

    A range is None (the usual one), a list of choices, (low, high), (low, high, scale) or a SciPy distribution.
    """
    if not isinstance(wanted, Mapping):
        raise InputError("`space` must map parameter names to ranges, as in `{'C': (0.01, 100, 'log')}`.")
    recipe = with_its_steps(recipe, wanted)
    return tuple(_dimension(recipe, task, name, values) for name, values in wanted.items())


def parse_value(text: str) -> Value:
    """Read a parameter's value as it was typed: a number, true, false, none, or else a word."""
    words: dict[str, Value] = {"true": True, "false": False, "none": None, "null": None}
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return words.get(text.strip().lower(), text.strip())


def parse_values(text: str) -> tuple[Value, ...]:
    """Read several values with commas between them, and drop any repeats."""
    return tuple(dict.fromkeys(parse_value(part) for part in text.split(",") if part.strip()))


def scales_for(entry: Hyperparameter) -> list[str]:
    """Name the scales that a hyperparameter can be searched on.

    Whole numbers have scales of their own, and any hyperparameter can take a list of values.
    """
    return ["integer", "log-integer", "choice"] if entry.usual.is_whole else ["linear", "log", "choice"]


def on_scale(dimension: Dimension, entry: Hyperparameter, scale: str) -> Dimension:
    """Move a dimension to another scale.

    A range becomes the list of its two ends. A list goes back to the range that it came from, or to the usual one.
    """
    if scale == "choice":
        return replace(dimension, scale=scale, choices=(dimension.low, dimension.high))
    ends = dimension if dimension.low < dimension.high else entry.usual
    return Dimension(dimension.name, scale, ends.low, ends.high)


def with_end(dimension: Dimension, text: str, end: str) -> Dimension:
    """Return the dimension with its "low" or "high" end set to the typed text.

    Whether the ends are in order is judged when the search is to run.
    """
    value = parse_value(text)
    if isinstance(value, bool) or not isinstance(value, int | float) or not isfinite(value):
        raise InputError(f"A range must end at a number, not at {quoted(text)}. Type one, such as `0.1`.")
    return replace(dimension, low=value) if end == "low" else replace(dimension, high=value)


def check_space(space: Space, recipe: Recipe, task: str) -> None:
    """Refuse a space that is empty, or whose ranges the model cannot take, before any trial runs."""
    if not space:
        hint = "Pick at least one." if recipe.model.tunable(task) else "Name some in `space`, or choose another model."
        raise InputError(f"{recipe.in_markdown(recipe.model.label)} has no hyperparameter to search. {hint}")
    recipe = with_its_steps(recipe, {dimension.name: list(dimension.choices) for dimension in space})
    for dimension in space:
        name = quoted(dimension.name)
        look_up(dict.fromkeys(SCALES), dimension.scale, "scale")
        if dimension.scale == "choice":
            if not dimension.choices:
                raise InputError(f"{name} has no values to choose from. Give it at least one.")
            continue
        low, high = dimension.low, dimension.high
        if not all(isinstance(end, int | float) and isfinite(end) for end in (low, high)) or low >= high:
            raise InputError(
                f"The range of {name} must run from a lower number to a higher one; "
                f"it is {quoted(low)} to {quoted(high)}."
            )
        if dimension.is_log and low <= 0:
            raise InputError(f"A log scale cannot reach {low:g}. Start {name} above 0, or use a linear scale.")
        entry = entry_for(recipe, task, dimension)
        if not recipe.limits_are_known:
            continue  # a trial that the estimator refuses will fail
        if low < entry.least or high > entry.most:
            raise InputError(f"{name} must stay between {entry.least:g} and {entry.most:g}. Narrow its range.")
        if entry.usual.is_whole and not dimension.is_whole:
            raise InputError(f"{name} takes whole numbers. Use the integer or log-integer scale.")


def value_at(dimension: Dimension, position: float) -> Value:
    """Return the value at a position from 0 to 1. Floats keep four digits, so what is shown is what was fitted."""
    if dimension.scale == "choice":
        return dimension.choices[min(int(position * len(dimension.choices)), len(dimension.choices) - 1)]
    # Whole numbers each get the stretch that rounds to them, the two ends included.
    margin = 0.499 if dimension.is_whole else 0
    low, high = dimension.low - margin, dimension.high + margin
    if dimension.quantiles:
        value = float(np.interp(position, np.linspace(0, 1, len(dimension.quantiles)), dimension.quantiles))
    elif dimension.is_log and low > 0:
        value = exp(log(low) + position * log(high / low))
    else:
        value = low + position * (high - low)
    if dimension.is_whole:
        return round(value)
    return min(max(float(f"{value:.4g}"), float(low)), float(high))


def position_of(dimension: Dimension, value: Any) -> float:
    """Return a value's position, from 0 at the low end to 1 at the high one.

    A choice stands in the middle of its stretch.
    """
    if dimension.scale == "choice":
        return (dimension.choices.index(value) + 0.5) / len(dimension.choices)
    if dimension.quantiles:
        return float(np.interp(value, dimension.quantiles, np.linspace(0, 1, len(dimension.quantiles))))
    if dimension.is_log:
        return log(value / dimension.low) / log(dimension.high / dimension.low)
    return float((value - dimension.low) / (dimension.high - dimension.low))


def candidate_at(space: Space, positions: Sequence[float]) -> dict[str, Value]:
    """Return the settings at one point of the unit cube."""
    return {dimension.name: value_at(dimension, float(position)) for dimension, position in zip(space, positions)}


def part_of(dimension: Dimension, start: float, stop: float) -> Dimension:
    """Return the stretch of a dimension between two positions. A list of choices stays whole."""
    if dimension.scale == "choice":
        return dimension
    return replace(dimension, low=value_at(dimension, start), high=value_at(dimension, stop), quantiles=())  # type: ignore[arg-type]


def has_place(dimension: Dimension, settings: Mapping[str, Value]) -> bool:
    """Say whether another search's settings can be drawn on this dimension's axis."""
    if dimension.name not in settings:
        return False
    value = settings[dimension.name]
    if dimension.choices:
        return value in dimension.choices
    return isinstance(value, int | float) and (value > 0 or not dimension.is_log)


def spanning(dimension: Dimension, others: Sequence[Mapping[str, Value]]) -> Dimension:
    """Widen a range to hold other searches' settings too."""
    if dimension.choices:
        return dimension
    values = [settings[dimension.name] for settings in others if has_place(dimension, settings)]
    ends = np.array([dimension.low, dimension.high, *values], dtype=float)
    return replace(dimension, low=float(ends.min()), high=float(ends.max()))


def within(
    space: Space, box: Mapping[str, Sequence[float]], others: Sequence[Mapping[str, Value]] = ()
) -> Space | None:
    """Return the space inside a box drawn on a chart, or None if the box holds fewer than two settings.

    Choices stand at 0, 1, 2 and so on. The chart reaches as far as the `others`, the settings overlaid on it.
    """
    parts = [_between(spanning(part, others), *box[part.name]) if part.name in box else part for part in space]
    inside = tuple(filter(None, parts))
    is_one_setting = all(len(part.choices) == 1 for part in inside)
    return None if len(inside) < len(space) or is_one_setting else inside


def _between(dimension: Dimension, first: float, second: float) -> Dimension | None:
    low, high = sorted((first, second))
    if dimension.scale == "choice":
        inside = tuple(value for index, value in enumerate(dimension.choices) if low <= index <= high)
        return replace(dimension, choices=inside) if inside else None
    low, high = max(low, dimension.low), min(high, dimension.high)
    if dimension.is_whole:
        low, high = ceil(low), floor(high)
    if low > high:
        return None
    if not dimension.is_whole:
        low, high = float(f"{low:.3g}"), float(f"{high:.3g}")
    if low < high:
        return replace(dimension, low=low, high=high, quantiles=())
    return Dimension(dimension.name, "choice", choices=(low,))
