"""Write a calculation line by line, so that a calculator gives the same digits.

Each line is computed from the rounded numbers above it, as a student would do. `solve` then takes the fewest digits
with which that rounding changes no answer.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple, Self

import numpy as np

from ....inference.scorer import Scorer

FEWEST_DIGITS = 3
ALL_DIGITS = 12
_TABLE_DIGITS = 4  # of z and t, as printed tables give them
_HAIR = 1e-10


class Number(float):
    """This is a number as it stands on the board: its value is exactly what its text says."""

    text: str

    def __new__(cls, value: float, digits: int) -> Self:
        """Round to so many significant digits. A half goes up, as on a calculator."""
        exact = Decimal(f"{value:.{ALL_DIGITS}g}")
        rounded = exact.quantize(Decimal(1).scaleb(exact.adjusted() + 1 - digits), ROUND_HALF_UP)
        shorter = exact.normalize() if rounded == exact else rounded
        number = super().__new__(cls, rounded)
        number.text = format(shorter, ",f" if abs(exact.adjusted()) < ALL_DIGITS else "e").replace("-", "−")
        return number

    def __str__(self) -> str:
        """Return the number as it is written."""
        return self.text


class Step(NamedTuple):
    """A step is one line of the board, in plain text."""

    name: str
    calculation: str


@dataclass
class Part:
    """A part is a few steps under a title. One that works out an interval has its `ends`."""

    title: str
    steps: list[Step] = field(default_factory=list)
    ends: tuple[float, float] | None = None


class Board:
    """A board collects the parts of a calculation, whose numbers have so many significant digits."""

    def __init__(self, scorer: Scorer, digits: int) -> None:
        self.scorer = scorer
        self.digits = digits
        self.parts: list[Part] = []
        self._answers: list[float] = []

    def begin(self, title: str) -> None:
        """Start the next part."""
        self.parts.append(Part(title))

    def say(self, name: str, text: str) -> None:
        """Write a line that gives no number to go on with."""
        self.parts[-1].steps.append(Step(name, text))

    def rounded(self, value: float) -> Number:
        """Return a value as the board would write it."""
        return Number(value, self.digits)

    def step(self, name: str, formula: str, value: float) -> Number:
        """Write "formula = value", and return the value as it was written."""
        number = self.rounded(value)
        self.say(name, f"{formula} = {number}")
        return number

    def score(self, name: str, formula: str, value: float) -> Number:
        """Write a step whose value is a score, which must come out as the page shows it."""
        number = self.step(name, formula, value)
        self._answers.append(number)
        return number

    def quantile(self, letter: str, value: float, df: int | None = None) -> Number:
        """Write z, or t with its degrees of freedom."""
        number = Number(Number(value, max(self.digits, _TABLE_DIGITS)), ALL_DIGITS)
        name = f"For {self.scorer.view.level:.0%}" + (f", with {df:,} degrees of freedom" if df else "")
        self.say(name, f"{letter} = {number}")
        return number

    def conclude(self, formula: str, low: float, high: float) -> None:
        """End a part with its interval, cut to the range that the metric has."""
        ends = self.scorer.clip(low), self.scorer.clip(high)
        text = " to ".join(self.scorer.metric.format(end) for end in ends)
        is_cut = not np.allclose(ends, (low, high), rtol=0, atol=_HAIR)
        self.say("Interval, cut to the possible range" if is_cut else "Interval", f"{formula} = {text}")
        self.parts[-1].ends = ends
        self._answers += ends

    @property
    def answers(self) -> list[str]:
        """Return the answers as they are shown, a hair below and above, which tells a half from what is near one."""
        return [self.scorer.metric.format(each * (1 + hair)) for each in self._answers for hair in (-_HAIR, _HAIR)]


def solve(scorer: Scorer, write: Callable[[Board], None]) -> tuple[Board, Board]:
    """Write a calculation with the fewest digits that give the right answers. Return that board, and the exact one."""
    exact = Board(scorer, ALL_DIGITS)
    write(exact)
    for digits in range(FEWEST_DIGITS, ALL_DIGITS):
        board = Board(scorer, digits)
        write(board)
        if board.answers == exact.answers:
            return board, exact
    return exact, exact
