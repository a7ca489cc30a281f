"""Say whether a table has events enough for the number of terms in a linear model of two classes."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, SGDClassifier

from ..data.problem import Problem
from ..data.spec import MOST_LEVELS
from ..inference import riley
from ..learning.recipe import Recipe
from ..notices import Notice, counted, quoted
from ..predictions.metrics import METRICS, PROBABILITIES
from ..predictions.run import Run
from ..resampling.order import order_of

USUAL, HELD_OUT = "15% of the maximum", "held-out predictions"


def is_risk_model(recipe: Recipe, problem: Problem) -> bool:
    """Say whether this is a linear model of two classes from the catalogue, whose terms can be counted."""
    return len(problem.classes) == 2 and recipe.model.estimators[problem.task][0] in (LogisticRegression, SGDClassifier)


def count_parameters(problem: Problem, degree: int = 1) -> int:
    """Count a linear model's parameters besides the intercept: one for a number, and a category's levels less one.

    A gap is a level. Target encoding learns a value for each level, so it saves none. A higher `degree` adds the
    powers and products that differ from one another.
    """
    # For each column, how many terms it gives of degree 0, 1, 2 and so on.
    columns = [[1] * min(pd.Series(values).nunique(), degree + 1) or [1] for values in problem.numeric.T]
    for codes in problem.codes.T:
        levels = int(np.count_nonzero(np.bincount(codes)))
        if problem.spec.encode == "ordinal":
            columns.append([1] * min(levels, degree + 1))
        else:
            columns.append([1, (min(levels, MOST_LEVELS) if problem.spec.encode == "onehot" else levels) - 1])
    by_degree = np.ones(1)
    for terms in columns:
        by_degree = np.convolve(by_degree, terms)[: degree + 1]
    return int(by_degree[1:].sum())


@dataclass(frozen=True, eq=False)
class RiskModel:
    """This sets a table against the criteria of Riley et al., for a model that `is_risk_model`.

    The criteria need an anticipated R². The paper's default is far too low for a table with a strong signal, and the
    held-out one is noisy, so they are worked out at both.
    """

    recipe: Recipe
    table: Problem  # with any test set, since the final model is fitted on all rows
    scored: Problem  # without it
    run: Run | None  # held-out predictions of `scored`

    @cached_property
    def parameters(self) -> int:
        """Return the number of parameters besides the intercept."""
        return count_parameters(self.table, self.recipe.degree(self.table.task) or 1)

    @property
    def events(self) -> int:
        """Return the number of rows of the positive class."""
        return int(np.sum(self.table.y == self.table.positive))

    @property
    def prevalence(self) -> float:
        """Return the positive class's share of the rows."""
        return self.events / len(self.table)

    @cached_property
    def held_out_r2(self) -> float:
        """Return the Cox-Snell R² of the held-out predictions. It is NaN unless they are risks for rows like these."""
        run, recipe, scored = self.run, self.recipe, self.scored
        are_risks = recipe.gives(scored.task) == PROBABILITIES and not recipe.is_balanced and scored.weights is None
        if not (are_risks and run and run.has_rows and len(run.rows)):
            return np.nan
        outcomes = run.outcomes(scored)
        share = float(outcomes.y.mean())
        return riley.cox_snell(METRICS["log-loss"].score(outcomes), share) if 0 < share < 1 else np.nan

    @property
    def anticipated(self) -> dict[str, float]:
        """Return each anticipated R² by its source. One that is shown as 0.00, or less, gives no finite answer."""
        usual = {USUAL: riley.USUAL_SHARE * riley.cox_snell(0, self.prevalence)}
        return usual | ({HELD_OUT: self.held_out_r2} if self.held_out_r2 >= 0.005 else {})

    def criteria(self, source: str) -> riley.Criteria:
        """Return the rows that each criterion asks for, at the R² from this source."""
        return riley.criteria(self.parameters, self.prevalence, self.anticipated[source])

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each anticipated R², with each criterion's rows, and the rows and events that meet all."""
        lines = {}
        for source, r2 in self.anticipated.items():
            criteria = self.criteria(source)
            needed = {"rows": max(criteria), "events": ceil(max(criteria) * self.prevalence)}
            lines[source] = dict(r2=r2, parameters=self.parameters, **criteria._asdict(), **needed)
        return pd.DataFrame.from_dict(lines, orient="index")

    def table_of_criteria(self) -> pd.DataFrame:
        """Return the criteria as text, with a column for each anticipated R²."""
        names = [
            f"Shrinkage of {riley.SHRINKAGE} or more",
            f"Optimism in Nagelkerke's R² of {riley.OPTIMISM} or less",
            f"Overall risk within ±{100 * riley.MARGIN:g} points",
        ]
        columns = {
            f"Rows at R² {r2:.3f} ({source})": [f"{rows:,}" for rows in self.criteria(source)]
            for source, r2 in self.anticipated.items()
        }
        return pd.DataFrame({"Criterion": names, **columns})

    def _demand(self, source: str) -> str:
        rows = max(self.criteria(source))
        origin = f"{USUAL}, the paper's default" if source == USUAL else f"that of the {HELD_OUT}"
        verdict = "met" if len(self.table) >= rows else "not met"
        return (
            f"{rows:,} rows ({counted(ceil(rows * self.prevalence), 'event')}) at a Cox-Snell R² of "
            f"{self.anticipated[source]:.3f} ({origin}), which is {verdict}"
        )

    def paragraph(self) -> str:
        """Say in Markdown what the criteria ask for and whether the table meets them, as a paper would."""
        table = self.table
        sentences = [
            f"The table has {len(table):,} rows, {self.events:,} of them events ({quoted(table.spec.positive)}, "
            f"{self.prevalence:.1%}), for {counted(self.parameters, 'parameter')} besides the intercept.",
            f"The criteria of Riley et al. (2020) ask for {'; and '.join(map(self._demand, self.anticipated))}.",
        ]
        if HELD_OUT not in self.anticipated and not np.isnan(self.held_out_r2):
            sentences.append("The held-out predictions explain next to nothing, so the default may be too hopeful.")
        if not (table.has_plain_rows and order_of(table).is_exchangeable):
            sentences.append(
                "The criteria assume independent rows that count alike. With groups, weights or time order, more may "
                "be needed."
            )
        return " ".join(sentences)

    @property
    def notices(self) -> list[Notice]:
        """Return a quiet notice if the model is expected to overfit even at the more hopeful R².

        The other criteria raise none: the overall risk alone asks for up to 385 rows, however few the terms are.
        """
        if any(len(self.table) >= self.criteria(source).shrinkage for source in self.anticipated):
            return []
        source = max(self.anticipated, key=self.anticipated.__getitem__)
        message = (
            f"{self.recipe.model.label} has {counted(self.parameters, 'parameter')} for {len(self.table):,} rows with "
            f"{counted(self.events, 'event')} ({quoted(self.table.spec.positive)}), so its weights may be overfitted. "
            f"For a risk model, Riley et al. (2020) ask for {max(self.criteria(source)):,} rows, at a Cox-Snell R² of "
            f"{self.anticipated[source]:.3f} ({source}). Use fewer columns or levels, or more rows."
        )
        return [Notice("few-events", message)]


def risk_model(recipe: Recipe, table: Problem, scored: Problem, run: Run | None) -> RiskModel | None:
    """Return the model's standing on the criteria, or None if they are not for such a model."""
    return RiskModel(recipe, table, scored, run) if is_risk_model(recipe, table) else None
