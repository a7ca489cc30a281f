"""Turn one run of a scene into what the player shows: charts, a sentence and formulas."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from latex2mathml.converter import convert

from ..charts.lessons import panel_chart
from ..lessons.lesson import Guess, Result
from ..notices import InputError
from ..reporting.markup import as_html

View = dict[str, Any]


def _pieces(latex: str) -> list[str]:
    """Split a formula before each = or ≈ that no braces enclose. Browsers break no line within MathML."""
    pieces = [""]
    for part in re.split(r"(?= = | \\approx )", latex):
        if pieces[-1].count("{") == pieces[-1].count("}"):
            pieces.append("")
        pieces[-1] += part
    return [piece for piece in pieces if piece]


@lru_cache(4096)
def _mathml(latex: str) -> str:
    """Return a formula as MathML, which browsers set themselves."""
    markup = "".join(convert(rf"\displaystyle {piece}") for piece in _pieces(latex))
    # Firefox leaves no room around a sign that only text stands beside, so each piece opens with an empty symbol.
    markup = re.sub("(<mstyle[^>]*>)(?=<mo>)", r"\1<mi></mi>", markup)
    # The converter takes ± for a letter, and leaves the backslash of a percent sign within \text.
    return markup.replace("<mi>&#x000B1;</mi>", "<mo>&#x000B1;</mo>").replace(r"\%", "%")


def guess_entry(guess: Guess | None) -> dict[str, Any] | None:
    """Return a guess as the player reads it."""
    return None if guess is None else {"prompt": as_html(guess.prompt), "options": list(guess.options)}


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
        "guess": guess_entry(result.guess),
    }
