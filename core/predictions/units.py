"""Refuse predicted amounts that are in another unit than the truth."""

import numpy as np
import pandas as pd

from ..data.columns.words import words_in
from ..data.table import Reading
from ..notices import InputError, quoted

# Each group holds the units of one quantity, as they end a column's name.
_QUANTITIES = (
    "mg g kg t lb lbs oz grams kilograms tonnes pounds",
    "mm cm m km in ft mi inches feet miles",
    "ms s sec min h seconds minutes hours days weeks months years",
    "ml dl l",
    "c f k celsius fahrenheit kelvin",
    "wh kwh mwh",
    "usd eur gbp chf cents",
)
_REMEDY = "Give both in one unit."


def _in_cells(reading: Reading, name: str) -> str:
    return reading.conversions[name].unit if name in reading.conversions else ""


def _explains(actual: np.ndarray, predicted: np.ndarray) -> bool:
    """Return whether the predictions do better than the truth's mean."""
    return bool(np.mean((actual - predicted) ** 2) < actual.var())


def _named_units(truth: str, name: str) -> tuple[str, str] | None:
    """Return the two units of one quantity that end both names, as in `Weight (kg)` and `guess_lb`."""
    first, second = ("".join(words_in(each)[1:][-1:]) for each in (truth, name))
    differ = first != second and any({first, second} <= set(units.split()) for units in _QUANTITIES)
    return (first, second) if differ else None


def _power_of_ten(actual: np.ndarray, predicted: np.ndarray) -> float | None:
    """Return the factor, of 100 or more either way, that alone stands between these predictions and good ones."""
    sizes = np.abs(predicted).mean(), np.abs(actual).mean()
    if not all(sizes):
        return None
    power = round(np.log10(sizes[0] / sizes[1]))
    is_rescued = abs(power) >= 2 and not _explains(actual, predicted) and _explains(actual, predicted / 10.0**power)
    return 10.0**power if is_rescued else None


def require_one_unit(truth: str, actual: np.ndarray, cells: pd.Series, reading: Reading) -> None:
    """Refuse where the cells, the names or the sizes show two units. `actual` is the truth in the rows of `cells`."""
    name = str(cells.name)
    predicted = cells.to_numpy(float)
    written = _in_cells(reading, truth), _in_cells(reading, name)
    units = None
    if all(written) and written[0].casefold() != written[1].casefold():
        units = written
    elif not _explains(actual, predicted):
        units = _named_units(truth, name)
    if units:
        raise InputError(
            f"{quoted(truth)} is in {quoted(units[0])} and {quoted(name)} in {quoted(units[1])}, so their difference "
            f"is no error of prediction. {_REMEDY}"
        )
    if factor := _power_of_ten(actual, predicted):
        size = f"{factor:,.0f} times as high" if factor > 1 else f"{1 / factor:,.0f} times as low"
        raise InputError(
            f"{quoted(name)} follows {quoted(truth)}, but runs about {size}, as it would in another unit. {_REMEDY}"
        )
