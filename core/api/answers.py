"""A result's `threshold` and `open_test_set` return these answers, which print as the dashboard shows them."""

import sys
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from ..charts.heading import headed, titled
from ..charts.models import final_test_bars
from ..charts.scorecard import threshold_chart
from ..data.dataset import Dataset
from ..experiments.decisions import Decision
from ..experiments.follow_ups.final_test import FinalTest, repeated_looks_warning
from ..inference.scorer import View
from ..printing import printable
from ..reporting.markup import as_plain_text


def _printed(sentence: str, tables: list[pd.DataFrame], notes: list[str]) -> str:
    shown = [table.to_string(index=False) for table in tables if not table.empty]
    parts = [as_plain_text(sentence), *shown, "\n".join(map(as_plain_text, filter(None, notes)))]
    return printable("\n\n".join(filter(None, parts)), sys.stdout)


@dataclass(frozen=True, eq=False, repr=False)
class Threshold:
    """A threshold is the score from which a row is called positive, with what to expect of it on new rows."""

    _decision: Decision
    _dataset: Dataset

    @property
    def value(self) -> float:
        """Return the threshold: a probability or, for a model that gives none, a score."""
        return self._decision.threshold

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each metric. `naive` is on the rows that chose the threshold; `score` is corrected."""
        decision = self._decision
        rows = {
            name: {"naive": decision.naive(name), **line.estimate.figures()} for name, line in decision.lines.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("metric")

    def plot(self) -> go.Figure:
        """Draw the recall, precision and specificity that each threshold would give."""
        return headed(titled(threshold_chart(self._decision), table=self._dataset))

    def __repr__(self) -> str:
        """Return the rule, its figures and their notes."""
        decision = self._decision
        return _printed(decision.sentence(), [decision.table()], [*decision.notes(), decision.card.curve_caveat])


@dataclass(frozen=True, eq=False, repr=False)
class OpenedTestSet:
    """This holds each model's score on the test set. `looks` counts how often that set has been opened."""

    _look: FinalTest
    _view: View
    _names: list[str]
    looks: int

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each model, with its score and interval."""
        estimates = self._look.estimates(self._view)
        return pd.DataFrame({"name": name, **each.figures()} for name, each in zip(self._names, estimates))

    def plot(self) -> go.Figure:
        """Draw each model's score and interval."""
        return headed(final_test_bars(self._look, self._view))

    def __repr__(self) -> str:
        """Return the scores, the tests between the models, and any warnings."""
        look, view = self._look, self._view
        metric = look.scorer(view).metric
        intervals = [each.interval_text(metric) for each in look.estimates(view)]
        models = pd.DataFrame({"Model": look.names(view), f"{view.level:.0%} interval": intervals})
        notes = [*look.notes(view), repeated_looks_warning(self.looks)]
        return _printed(look.summary(view), [models, look.pair_table(view)], notes)
