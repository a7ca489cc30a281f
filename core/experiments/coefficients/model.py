"""Hold a linear model's coefficients with their intervals, and tabulate them."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np
import pandas as pd

from ...inference.intervals import t_value
from ...notices import Notice, listed
from .fitting import LOG_ODDS, WholeFit
from .terms import INTERCEPT, Term

_LEAST_SEEN = 0.9  # the share of the resamples that must give a coefficient, for it to have an interval
_NO_VALUE = "–"


@dataclass(frozen=True, eq=False)
class Wald:
    """Wald's intervals reach a multiple of the standard error to each side."""

    errors: np.ndarray
    degrees: float  # of freedom, of Student's t; infinity gives the normal quantile
    name: str

    def ends(self, estimates: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the lower and the upper ends."""
        reach = t_value(level, self.degrees) * self.errors
        return estimates - reach, estimates + reach


@dataclass(frozen=True, eq=False)
class Percentiles:
    """Percentile intervals hold the middle of the coefficients that bootstrap resamples give."""

    draws: np.ndarray  # resamples × terms × equations
    name: str

    @property
    def is_rare(self) -> np.ndarray:
        """Say of each coefficient whether too many resamples lack it."""
        return np.asarray(np.isfinite(self.draws).mean(axis=0) < _LEAST_SEEN)

    def ends(self, estimates: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the lower and the upper ends."""
        ends = np.nanquantile(np.where(self.is_rare, 0, self.draws), [0.5 - level / 2, 0.5 + level / 2], axis=0)
        is_stuck = ends[0] == ends[1]  # as at a lasso's 0, which is no certainty that there is no effect
        low, high = np.where(self.is_rare | is_stuck | np.isnan(estimates), np.nan, ends)
        return low, high


def _decimals(size: float) -> int:
    return 2 if not size > 0 else max(2, 1 - floor(log10(size)))


def _odds_ratios(logs: np.ndarray) -> list[str]:
    """Write an odds ratio and its ends with enough decimals to tell them from 1, as one per day or per gram needs."""
    decimals = min(_decimals(np.nan_to_num(np.abs(logs)).max()), 12)
    with np.errstate(over="ignore"):
        return [f"{ratio:.{decimals}f}" if 0.1 <= ratio < 1000 else f"{ratio:.2g}" for ratio in np.exp(logs)]


def _amount(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0:.4g}"


@dataclass(frozen=True, eq=False)
class Coefficients:
    """These are the coefficients of one fit. Arrays are terms × equations, with the intercept first."""

    whole: WholeFit
    target: str
    classes: tuple[str, ...]  # the reference class, and then the one of each equation
    model: str  # its name, in plain text
    estimates: np.ndarray  # NaN where the rows determine none
    intervals: Wald | Percentiles | None
    folds: np.ndarray  # folds × terms × equations
    steps: np.ndarray  # for each term, a round number near its column's sd; 1 for a label
    remarks: np.ndarray  # a few words on each coefficient that needs them
    is_penalised: bool
    is_scored: bool  # False for the fit without penalty that stands beside the model that was scored
    about: str  # how it was fitted, in Markdown
    notices: list[Notice]

    @property
    def terms(self) -> list[Term]:
        """Return the terms, without the intercept."""
        return self.whole.terms

    @property
    def has_odds(self) -> bool:
        """Say whether the coefficients are the logarithms of odds ratios."""
        return bool(self.classes) and (self.whole.output == LOG_ODDS or not self.is_scored)

    @property
    def title(self) -> str:
        """Name the numbers in plain text, and say whether they are penalised."""
        kind = "odds ratios" if self.has_odds else "coefficients"
        if self.is_penalised:
            return f"Penalised {kind}"
        return kind.capitalize() if self.is_scored else f"Unpenalised {kind}"

    @property
    def outcome(self) -> str:
        """Say in plain text what the coefficients are effects on."""
        if not self.classes:
            return self.target
        if len(self.classes) > 2:
            return f"each {self.target} against {self.classes[0]}"
        return f"{self.target} = {self.classes[1]} against {self.classes[0]}"

    @property
    def names(self) -> list[str]:
        """Name every coefficient, equation by equation. With over two classes, each name begins with its class."""
        names = [INTERCEPT, *(term.name for term in self.terms)]
        return [f"{label}: {name}" for label in self.classes[1:] for name in names] if len(self.classes) > 2 else names

    def frame(self, level: float) -> pd.DataFrame:
        """Return a row of numbers for each term."""
        gaps = np.full_like(self.estimates, np.nan)
        low, high = self.intervals.ends(self.estimates, level) if self.intervals else (gaps, gaps)
        folds = np.ma.masked_invalid(self.folds)
        arrays = {"estimate": self.estimates, "low": low, "high": high}
        if self.has_odds:
            with np.errstate(over="ignore"):
                arrays |= dict(zip(["odds_ratio", "odds_low", "odds_high"], np.exp([self.estimates, low, high])))
        references = np.array(["", *(term.reference for term in self.terms)], dtype=object)
        arrays |= {
            "reference": np.broadcast_to(references[:, None], gaps.shape),
            "fold_sd": folds.std(axis=0, ddof=1).filled(np.nan),
            "note": self.remarks,
        }
        columns = {name: values.T.ravel() for name, values in arrays.items()}
        return pd.DataFrame(columns, index=pd.Index(self.names, name="term")).assign(penalised=self.is_penalised)

    def table(self, level: float) -> pd.DataFrame:
        """Return the table of a paper, as text: each term, what it is compared with, its effect and the interval."""
        frame = self.frame(level)
        terms = [None, *self.terms] * self.estimates.shape[1]
        effect = "Odds ratio" if self.has_odds else "Coefficient"
        lines = []
        for name, term, numbers, note in zip(frame.index, terms, frame.iloc[:, :3].to_numpy(), frame.note):
            if term is None and self.has_odds:
                continue  # the intercept is no ratio; the equation has it
            texts = _odds_ratios(numbers) if self.has_odds else [*map(_amount, numbers)]
            lines.append(
                {
                    "Term": name,
                    "Reference": _compared_with(term),
                    effect: _NO_VALUE if np.isnan(numbers[0]) else texts[0],
                    f"{level:.0%} interval": _NO_VALUE if np.isnan(numbers[1]) else f"{texts[1]} to {texts[2]}",
                    "Note": note,
                }
            )
        table = pd.DataFrame(lines)
        return table if table.Note.any() else table.drop(columns="Note")

    def steadiness(self) -> str:
        """Say in Markdown which coefficients point one way in some folds and the other way in others."""
        is_torn = np.asarray((self.folds > 0).any(axis=0) & (self.folds < 0).any(axis=0))
        is_torn[0] = False  # the intercept's sign means nothing
        is_compared = (np.isfinite(self.folds).sum(axis=0) > 1) & np.isfinite(self.estimates)
        if not (count := int(is_compared[1:].sum())):
            return ""
        torn = np.array(self.names)[(is_torn & is_compared).T.ravel()]
        if not len(torn):
            return f"**No coefficient changes its sign** between the {len(self.folds)} folds."
        verb = "changes its" if len(torn) == 1 else "change their"
        return (
            f"**{len(torn):,} of {count:,} coefficients {verb} sign** between the {len(self.folds)} folds: "
            f"{listed(torn, 4)}."
        )


def _compared_with(term: Term | None) -> str:
    if term is None:
        return ""
    if term.is_number:
        return "per day" if term.is_date else "per unit"
    return term.reference or "a value of 0"
