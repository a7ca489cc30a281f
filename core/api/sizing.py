"""A result's `rows_needed` returns this answer."""

import sys
from dataclasses import dataclass, field

import pandas as pd

from ..experiments.rows_needed import Outlook
from ..notices import InputError
from ..printing import printable
from ..reporting.markup import as_plain_text
from ..resampling.plan import unit_noun

_NO_CRITERIA = (
    "Riley et al.'s criteria for a risk model are left out: they need the terms of a linear model that Foldwise "
    "builds, such as `logistic`."
)


@dataclass(frozen=True, repr=False, eq=False)
class RowsNeeded:
    """This holds forecasts of the whole table's size, in rows or else in groups. Print it for what they assume.

    A forecast is None where there is none, and infinite where not even a billion are enough.
    """

    unit: str  # "rows" or "groups"
    for_width: float | None
    for_difference: float | None
    for_fitting: pd.DataFrame | None  # Riley et al.'s criteria, always in rows
    _paragraphs: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        """Return the forecasts in sentences."""
        return printable("\n\n".join(map(as_plain_text, filter(None, self._paragraphs))), sys.stdout)


def rows_needed(
    outlook: Outlook, width: float | None, difference: float | None, power: float, against: str | None
) -> RowsNeeded:
    """Make the answer about one model, and about the rival named `against` or else its best."""
    for_width = outlook.for_width(width)
    for_difference = None
    if outlook.leads:
        for_difference = outlook.for_difference(against, difference, power)
    elif (difference is not None or against is not None) and not outlook.refusal:
        raise InputError("A difference needs two models that were tested on the same rows. Use `compare` or `score`.")
    paragraphs = [for_width.text, for_difference.text if for_difference else "", outlook.assumptions]
    if risk := outlook.risk_model:
        paragraphs.append(risk.paragraph())
    elif len(outlook.table.classes) == 2:
        paragraphs.append(_NO_CRITERIA)
    return RowsNeeded(
        unit=unit_noun(outlook.table),
        for_width=for_width.units,
        for_difference=for_difference.units if for_difference else None,
        for_fitting=risk.to_frame() if risk else None,
        _paragraphs=list(dict.fromkeys(paragraphs)),
    )
