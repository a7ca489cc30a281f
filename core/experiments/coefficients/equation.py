"""Write a linear model as an equation that a calculator can follow, and work one row through it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.problem import Problem
from ...notices import quoted
from .fitting import chances_of, checked_rows, filled
from .model import Coefficients
from .terms import INTERCEPT, Term

_FEWEST_DIGITS, _MOST_DIGITS = 4, 17
_TOLERANCE = 1e-4  # in log-odds, or as a share of the predicted amounts' sd


def _written(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}') + 0:.15g}"


def _rounded(values: np.ndarray, digits: int) -> np.ndarray:
    return np.reshape([float(_written(value, digits)) for value in values.ravel()], values.shape)


def _typical(term: Term, problem: Problem) -> float:
    """Return a term's value in a made-up row of medians and commonest labels. A report must show no real row."""
    if term.column in problem.levels:
        codes = problem.codes[:, list(problem.levels).index(term.column)]
        return float(np.bincount(codes).argmax() == codes[term.row])
    values = problem.numeric[:, problem.numeric_names.index(term.column)]
    return 0.0 if term.is_gap else float(np.nanmedian(values))


@dataclass(frozen=True, eq=False)
class Equation:
    """An equation has its coefficients rounded only as far as leaves the predictions as they are."""

    source: Coefficients
    coefficients: np.ndarray  # terms × equations, with the intercept first
    fills: dict[str, float]
    example: np.ndarray  # 1, and then each term's value

    @property
    def _sums(self) -> list[str]:
        """Name each equation's sum."""
        count = self.coefficients.shape[1]
        if count > 1:
            return [f"z{number}" for number in range(1, count + 1)]
        return ["z" if self.source.classes else "prediction"]

    def text(self) -> str:
        """Return the equation as plain text, with a term to a line."""
        lines = []
        for name, (intercept, *slopes) in zip(self._sums, self.coefficients.T):
            lines.append(f"{name} = {intercept:.15g}")
            for term, slope in zip(self.source.terms, slopes):
                value = term.name if term.is_number else f"[{term.name}]"
                lines += [f"    {'-' if slope < 0 else '+'} {abs(slope):.15g} × {value}"] if slope else []
        return "\n".join([*lines, *self.last_steps()])

    def last_steps(self) -> list[str]:
        """Return the lines of plain text that lead from the sums to the prediction."""
        classes, target = self.source.classes, self.source.target
        if not classes:
            return []
        if not self.source.has_odds:
            return [f"{target} is {classes[1]} if z > 0, and otherwise {classes[0]}"]
        if len(classes) == 2:
            return [f"P({target} = {classes[1]}) = 1 / (1 + exp(-z))"]
        powers = [f"exp({name})" for name in self._sums]
        shares = [f"P({target} = {label}) = {power} / total" for label, power in zip(classes, ["1", *powers])]
        return [f"total = 1 + {' + '.join(powers)}", *shares]

    def how_to_read(self) -> str:
        """Say in Markdown what to put in for labels, dates and gaps."""
        terms = self.source.terms
        parts = []
        if not all(term.is_number for term in terms):
            parts.append("A label's term is 1 where it applies and otherwise 0, so a reference level adds nothing.")
        if any(term.is_date for term in terms):
            parts.append("A date counts the days since 1 January 1970.")
        if any(term.is_gap and not term.reference for term in terms):
            parts.append("A missing number that has a term of its own counts as 0.")
        return " ".join(parts)

    def table(self) -> pd.DataFrame:
        """Return a line of text for each term: its coefficient, what fills a gap, and its value in the example."""
        terms = self.source.terms
        fills = [self.fills.get(term.column) for term in terms]
        columns = {"Term": [INTERCEPT, *(term.name for term in terms)]}
        for name, values in zip(self._sums, self.coefficients.T):
            columns["Coefficient" if len(self._sums) == 1 else f"In {name}"] = [f"{each:.15g}" for each in values]
        if any(fill is not None for fill in fills):
            columns["If missing, use"] = ["", *("" if fill is None else f"{fill:.15g}" for fill in fills)]
        columns["Example"] = [f"{value:.15g}" for value in self.example]
        if len(self._sums) == 1:
            columns["Product"] = [f"{value + 0:.6g}" for value in self.example * self.coefficients[:, 0]]
        return pd.DataFrame(columns)

    def worked(self) -> str:
        """Give in Markdown the example's sums, and the prediction that follows."""
        classes = self.source.classes
        sums = self.example @ self.coefficients
        start = "The example is a made-up row of each column's median or commonest label. Its products add up to"
        if not classes:
            return f"{start} {sums[0]:.6g}, the predicted {quoted(self.source.target)}."
        start += " " + ", ".join(f"{name} = {value:.4f}" for name, value in zip(self._sums, sums))
        if not self.source.has_odds:
            return f"{start}, so it is called {quoted(classes[int(sums[0] > 0)])}."
        shares = [f"{chance:.1%} for {quoted(label)}" for label, chance in zip(classes, chances_of(sums[None])[0])]
        return f"{start}, which gives a probability of {', '.join(shares[len(classes) == 2 :])}."


def equation_of(source: Coefficients, problem: Problem) -> Equation | None:
    """Return the equation, or None if the rows leave some coefficient undetermined."""
    if np.isnan(source.estimates).any():
        return None
    exact = source.whole.coefficients if source.is_scored else source.estimates
    rows = checked_rows(problem)
    wanted = filled(source.terms, source.whole.fills, problem, rows) @ exact
    tolerance = _TOLERANCE * (1 if source.classes else wanted.std())
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        fills = {name: float(_written(fill, digits + 2)) for name, fill in source.whole.fills.items()}
        if np.abs(filled(source.terms, fills, problem, rows) @ _rounded(exact, digits) - wanted).max() <= tolerance:
            break
    example = _rounded(np.array([1, *(_typical(term, problem) for term in source.terms)]), digits + 2)
    return Equation(source, _rounded(exact, digits), fills, example)
