"""Translate Plotly's text, number formats and colours for Matplotlib."""

import html
import json
import re
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib.colors import to_rgba
from matplotlib.font_manager import fontManager, get_font

FONT = "DejaVu Sans"  # it comes with Matplotlib

Colour = tuple[float, float, float, float]


@cache
def _family_with(character: str) -> str | None:
    """Return an installed font that has this character, if there is one."""
    fonts = sorted(fontManager.ttflist, key=lambda font: (font.name != FONT, font.name, font.fname))
    for font in fonts:
        is_plain = font.style == "normal" and font.weight == 400 and "Last" not in font.name  # "Last Resort" has boxes
        if is_plain and get_font(font.fname).get_char_index(ord(character)):
            return str(font.name)
    return None


def fonts_for(figure: go.Figure) -> dict[str, Any]:
    """Return the setting that adds fonts for the scripts, such as Chinese, that the usual font lacks."""
    characters = set(json.dumps(figure.to_dict(), ensure_ascii=False, default=_list_or_text))
    families = {_family_with(character) for character in characters if not character.isascii()}
    return {"font.family": [FONT, *sorted(family for family in families if family and family != FONT)]}


def _list_or_text(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else str(value)


def plain(markup: object) -> str:
    """Return Plotly's markup as plain text.

    A character that no installed font has is written as its code, since a row of empty boxes would make names alike.
    """
    lines = [html.unescape(re.sub(r"</?\w[^>]*>", "", line)) for line in str(markup).split("<br>")]
    return "\n".join("".join(map(_printable, line)) for line in lines)


def _printable(character: str) -> str:
    if character.isspace():
        return " "
    return character if _family_with(character) else f"[U+{ord(character):04X}]"


def weight(markup: object) -> str:
    """Return the weight of a text. Matplotlib has one for a whole text, so it is bold only if all of it is."""
    return "bold" if re.fullmatch(r"\s*<b>((?!</b>).)*</b>\s*", str(markup)) else "normal"


def number(value: float, d3_format: str) -> str:
    """Write a number in one of D3's formats, such as ".1~%". They are Python's, but for "~" and "r"."""
    if not (parts := re.fullmatch(r"(\+?,?)(?:\.(\d+))?(~?)([%defgr]?)", d3_format)):
        raise NotImplementedError(f"The number format {d3_format!r} cannot be drawn on paper.")
    flags, digits, trims, kind = parts.groups()
    value = float(f"{value:.12g}") + 0.0  # adding zero turns -0.0 into 0.0
    if kind == "r":
        text = format(float(f"{value:.{digits or 6}g}"), f"{flags}.12g")
    elif kind == "d":
        text = format(value, f"{flags}.0f")
    else:
        text = format(value, f"{flags}.{digits or (6 if kind else 12)}{kind or 'g'}")
    if trims and "." in text:
        text = re.sub(r"\.?0*(?=%|e|$)", "", text, count=1)
    return text.replace("-", "−")


def filled_in(template: str, **values: Any) -> str:
    """Fill in one of Plotly's text templates, such as "%{x:.0%}"."""

    def field(match: re.Match[str]) -> str:
        value = values[match[1]]
        return value if isinstance(value, str) else number(value, match[2] or "")

    return re.sub(r"%\{(\w+)(?::([^}]*))?\}", field, template)


def colour(css: str) -> Colour:
    """Return a colour of CSS as four shares: red, green, blue and opacity."""
    if not css.startswith("rgb"):
        return to_rgba(css)
    red, green, blue, opacity = [*map(float, re.findall(r"[\d.]+", css)), 1.0][:4]
    return red / 255, green / 255, blue / 255, opacity
