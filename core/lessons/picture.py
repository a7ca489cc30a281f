"""Describe what a scene draws, as plain numbers. Colours are roles, which the chart turns into the theme's own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

TRAIN = "blue"
TEST = "orange"
GOOD = "green"
BAD = "red"
OTHER = "pink"
FAINT = "grey"
TRUTH = "ink"


@dataclass(frozen=True)
class Axis:
    """An axis has fixed ends, so that moving a control moves the marks and not the scale."""

    title: str
    low: float
    high: float
    format: str = ""  # d3's
    ticks: Mapping[float, str] | None = None  # empty for none
    log: bool = False


BLANK = Axis("", 0, 1, ticks={})


def named_axis(names: Sequence[str], title: str = "") -> Axis:
    """Make an axis with one name at each of 0, 1, 2 and so on."""
    return Axis(title, -0.6, len(names) - 0.4, ticks=dict(enumerate(names)))


@dataclass(frozen=True, eq=False)
class Mark:
    """A mark is one thing drawn on a panel.

    An `upright` or `level` rule has only x or only y. A `field` shades z, from 0 to 1, over the grid x by y.
    """

    kind: Literal["line", "dots", "bars", "area", "labels", "upright", "level", "field"]
    x: Any = ()
    y: Any = ()
    colour: str = TRAIN
    name: str = ""  # in the legend
    text: Sequence[str] = ()
    size: float = 1.0  # times the usual; of bars, their width on the axis
    opacity: float = 1.0
    style: str = ""  # a line's dash, a dot's symbol, a label's side, or the colour at a field's 0
    secret: bool = False  # hidden until the prediction is revealed
    z: Any = None


@dataclass(frozen=True, eq=False)
class Step:
    """A step is one frame of an animation. Every step of a panel has the same kinds of marks in the same order."""

    label: str
    caption: str
    marks: Sequence[Mark]


@dataclass(frozen=True, eq=False)
class Panel:
    """A panel is one chart. Its `marks` stay still, and its `steps`, if any, are played over them."""

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark] = ()
    steps: Sequence[Step] = ()
    opens_on_last: bool = True
    width: float = 1.0  # relative to the scene's other panels

    def hiding(self, kind: str) -> "Panel":
        """Return the panel with all marks of this kind kept secret."""
        return replace(self, marks=[replace(mark, secret=mark.kind == kind) for mark in self.marks])


def pieces(parts: Iterable[tuple[Any, Any]]) -> tuple[np.ndarray, np.ndarray]:
    """Join many lines or outlines into the x and y of one mark, with gaps between them."""
    joined = [np.c_[np.array(part, dtype=float), [np.nan, np.nan]] for part in parts]
    x, y = np.hstack([np.empty((2, 0)), *joined])
    return x, y


def boxes(sides: Iterable[Sequence[float]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the outlines of boxes, each of which is given as (left, right, bottom, top)."""
    return pieces(([a, b, b, a, a], [c, c, d, d, c]) for a, b, c, d in sides if b > a)


def band(x: Any, low: Any, high: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the outline of the area between two curves, either of which may be a constant."""
    low, high = np.broadcast_to(low, len(x)), np.broadcast_to(high, len(x))
    return np.r_[x, x[::-1]], np.r_[low, high[::-1]]


def piled(values: np.ndarray) -> np.ndarray:
    """Return each value's height in the pile of equal ones, counted from 1 in order of arrival."""
    return np.tril(np.isclose(values[:, None], values)).sum(axis=1)


def columns(values: Sequence[float], colours: Sequence[str], format: str, shown: int | None = None) -> list[Mark]:
    """Make labelled bars for a `named_axis`. Those after the first `shown` are secret."""
    return [
        Mark("bars", [at], [value], colour, text=[f"{value:{format}}"], size=0.6, secret=at >= (shown or len(values)))
        for at, (value, colour) in enumerate(zip(values, colours))
    ]
