"""Turn one run of a scene into what the player shows: charts, a sentence and formulas."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from latex2mathml.converter import convert

from ..charts.lessons import panel_chart
from ..lessons.lesson import Result
from ..notices import InputError
from ..reporting.markup import as_html

View = dict[str, Any]


@lru_cache(4096)
def _mathml(latex: str) -> str:
    # Browsers set MathML themselves. The converter leaves the backslash of a percent sign within \text.
    return str(convert(rf"\displaystyle {latex}")).replace(r"\%", "%")


def view_of(run: Callable[[Mapping[str, Any]], Result], settings: Mapping[str, Any]) -> View:
    """Run a scene and return its view. Settings that make no sense give a view that holds only the refusal."""
    try:
        result = run(settings)
    except InputError as error:
        return {"settings": dict(settings), "refusal": as_html(str(error))}
    return {
        "settings": dict(settings),
        "charts": [panel_chart(panel) for panel in result.panels],
        "takeaway": as_html(result.takeaway),
        "formula": [_mathml(part) for part in result.formula],
        "answer": result.answer,
    }
