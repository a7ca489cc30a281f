"""Judge predictions that already exist. Nothing is fitted, so there is nothing to run, and nothing to go stale."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from ... import limits
from ...data.dataset import Dataset
from ...inference.estimate import Estimate, plain_number
from ...inference.fixed import Gap, estimate_of, gaps_between, on_rows
from ...inference.paired import show_p
from ...inference.ranking import PairedTest, Ranking
from ...inference.scorecard import Scorecard
from ...inference.scorer import Scorer, View
from ...inference.soundness import why_groups_fall_short, withheld
from ...notices import in_words, listed, quoted
from ...predictions.columns import Column, for_the_other_class
from ...predictions.forms import BY_CLASS
from ...predictions.metrics import LABELS, Metric, choose_metric
from ...resampling.plan import unit_noun
from .. import headlines
from ..decisions import rule_key
from .prediction_table import PredictionTable, Thresholds
from .repeats import with_subjects_measured

MEANING = "the score of these predictions on new rows from the same source"
UNSEEN = "That holds only if whatever made them never learned from these rows."


def scorecard_of(scorer: Scorer, column: Column, seed: int, position: int = 0) -> Scorecard:
    """Return a column's scorecard, on its own rows and on the metrics that its kind of predictions allows."""
    run = column.run
    if len(run.rows) < len(scorer.problem):
        scorer, (run,) = on_rows(scorer, [run], run.rows)
    threshold = column.threshold
    if threshold is not None and column.is_turned:
        threshold = float(for_the_other_class(np.array(threshold), column.form))
    estimate = partial(estimate_of, run, seed)
    metrics = column.metrics(scorer.problem)
    return Scorecard(column.name, scorer, run, metrics, estimate, position=position, threshold=threshold)


@dataclass(frozen=True)
class ScoredPair:
    """This is the paired test of two columns, in the order given."""

    first: Column
    second: Column
    gap: Gap
    adjusted_p: float


@dataclass(frozen=True, eq=False)
class Scoring:
    """A scoring reads one or more columns of predictions for one truth, on one metric at one level."""

    predictions: PredictionTable
    columns: tuple[Column, ...]
    scorer: Scorer  # for the rows that any column predicts
    seed: int
    has_idle_threshold: bool = False  # one was given, and no column can be cut at it

    @classmethod
    def of(cls, predictions: PredictionTable, view: View, threshold: Thresholds = None, seed: int = 0) -> Self:
        """Score the columns.

        With no metric, take the task's usual one, or the AUC for ranking scores that have no threshold.
        """
        limits.require_seed(seed)
        problem = predictions.judged
        thresholds = predictions.thresholds(threshold)
        name = view.metric
        if name is None and any(predictions.only_ranks(each) for each in predictions.forms if each not in thresholds):
            name = "roc-auc"
        metric = choose_metric(name, problem.task, len(problem.classes))
        metric.require_targets(problem)
        columns = tuple(predictions.column(each, metric, thresholds.get(each)) for each in predictions.forms)
        is_idle = threshold not in (None, {}) and not thresholds
        scorer = Scorer(problem, metric, View(metric.name, view.level))
        predictions = with_subjects_measured(predictions, scorer, [column.run for column in columns])
        return cls(predictions, columns, replace(scorer, problem=predictions.judged), seed, is_idle)

    def on(self, metric: str) -> Self:
        """Return the same columns, read on another metric that they allow."""
        return replace(self, scorer=self.scorer.on(metric))

    @property
    def dataset(self) -> Dataset:
        """Return the file, the truth and the rows."""
        return self.predictions.dataset

    @property
    def has_gaps(self) -> bool:
        """Return whether some column lacks rows that another has."""
        return any(len(column.run.rows) < len(self.scorer.problem) for column in self.columns)

    @property
    def has_rest(self) -> bool:
        """Return whether the classes other than the positive one were taken as one."""
        return self.scorer.problem.classes != self.dataset.problem.classes

    @cached_property
    def estimates(self) -> list[Estimate]:
        """Return each column's estimate, on the rows that it predicts."""
        found = [card.estimate(card.scorer) for card in self.scorecards]
        named = [replace(estimate, method="predictions", meaning=MEANING, reason=UNSEEN) for estimate in found]
        return [withheld(estimate, why_groups_fall_short(self.scorer.problem)) for estimate in named]

    def _pairs_of(self, column: Column) -> dict[Column, ScoredPair]:
        """Return the pairs that a column is in, by its rival."""
        ahead = {pair.first: pair for pair in self.pairs if pair.second is column}
        return ahead | {pair.second: pair for pair in self.pairs if pair.first is column}

    @cached_property
    def _gaps(self) -> dict[tuple[int, int], Gap]:
        return gaps_between(self.scorer, [column.run for column in self.columns], self.seed)

    @cached_property
    def _ranking(self) -> Ranking:
        tests = {places: PairedTest(gap.difference, gap.p) for places, gap in self._gaps.items()}
        return Ranking(self.scorer, self.estimates, tests, rows_differ=self.has_gaps)

    @cached_property
    def ranked(self) -> list[tuple[Column, Estimate]]:
        """Return the columns with their estimates, the best first and those whose score is undefined last."""
        return [(self.columns[place], self.estimates[place]) for place in self._ranking.order]

    @cached_property
    def scorecards(self) -> list[Scorecard]:
        """Return each column's scorecard."""
        return [scorecard_of(self.scorer, column, self.seed, position) for position, column in enumerate(self.columns)]

    @property
    def ranked_scorecards(self) -> list[Scorecard]:
        """Return the scorecards, best first."""
        return [self.scorecards[self.columns.index(column)] for column, _ in self.ranked]

    @property
    def by_rule(self) -> dict[str, Scorecard]:
        """Return the scorecards, best first, by the keys of their rules for a threshold."""
        cards = {}
        for card in self.ranked_scorecards:
            # A threshold that was dragged on a score from 0 to 100 means nothing for its probabilities.
            is_rescaled = card.has_probabilities and self.predictions.could_be_percent(card.name)
            name = f"column {card.name}{' in percent' if is_rescaled else ''}"
            cards[rule_key(self.scorer.problem, name)] = card
        return cards

    @cached_property
    def pairs(self) -> list[ScoredPair]:
        """Return every two columns, with Holm's adjustment for testing them all."""
        return [
            ScoredPair(self.columns[first], self.columns[second], gap, self._ranking.adjusted_p[first, second])
            for (first, second), gap in self._gaps.items()
        ]

    @property
    def unbeaten(self) -> list[Column]:
        """Return the columns that the leader is not clearly better than."""
        return [self.columns[place] for place in self._ranking.unbeaten]

    @property
    def winner(self) -> Column | None:
        """Return the leader, if there are rivals and it clearly beats them all."""
        place = self._ranking.winner
        return None if place is None else self.columns[place]

    def verdict(self) -> str:
        """Say which column is best, in Markdown and with the answer first."""
        metric = self.scorer.metric
        leader, estimate = self.ranked[0]
        name = quoted(leader.name)
        if estimate.is_withheld:
            return f"**No number to report.** {estimate.reason}"
        if undefined := [column.name for column, each in self.ranked if not each.defined]:
            why = f"{metric.label} is undefined for {listed(undefined)}, where {metric.undefined}"
            return f"**No verdict.** {why}. Choose another metric."
        figure = headlines.headline(estimate, self.scorer, self.scorer.view.level)
        skill = headlines.against_no_skill(estimate, self.ranked_scorecards[0].scorer)
        if not self.pairs:
            return f"**{name}: {figure}.** {skill}".strip()
        if metric.ideal is not None:
            return headlines.nearest_to_ideal(name, estimate, self.scorer)
        shared = " on the rows that both predict" if self.has_gaps else ""
        if self.winner:
            others = quoted(self.ranked[1][0].name) if len(self.columns) == 2 else "each of the others"
            return f"**{name} wins:** {figure}. It beats {others} by more than chance explains{shared}. {skill}".strip()
        gaps = {rival.name: pair.gap for rival, pair in self._pairs_of(leader).items()}
        if apart := [rival for rival, gap in gaps.items() if np.isnan(gap.difference)]:
            return f"**No verdict.** {name} shares too few rows with {listed(apart)} to be compared. Fill the gaps."
        if tied := [rival for rival, gap in gaps.items() if abs(gap.difference) <= 1e-12 * abs(estimate.score)]:
            names = in_words(map(quoted, [leader.name, *tied]))
            whose = f"{name} has " if self.has_gaps else ""
            return f"**No clear winner.** {names} tie{shared}: {whose}{figure}. {skill}".strip()
        rivals = " or ".join(quoted(column.name) for column in self.unbeaten)
        lead = f"Its lead over {rivals}{shared} could be chance."
        return f"**No clear winner.** {name} leads: {figure}. {lead} {skill}".strip()

    def method_note(self) -> str:
        """Say what was scored, and what the intervals mean, in Markdown."""
        problem = self.scorer.problem
        names = dict.fromkeys(estimate.interval.name for estimate in self.estimates if estimate.interval)
        groups = "" if problem.groups is None else f" in {problem.unit_count:,} {unit_noun(problem)}"
        rows = f"{'up to ' if self.has_gaps else ''}{len(problem):,} rows"
        return (
            f"{self.scorer.view.level:.0%} intervals: {in_words(names or ['none'])}. On {rows}{groups}. "
            f"They estimate {MEANING}. {UNSEEN}"
        )

    def spoken_for(self, column: Column) -> str:
        """Return the class that high values of a column of probabilities or scores stand for."""
        problem = self.scorer.problem
        assert problem.positive is not None
        return problem.classes[1 - problem.positive if column.is_turned else problem.positive]

    def stated_cut(self, column: Column) -> float | None:
        """Return a column's threshold, if the user fixed it or the metric depends on it."""
        return column.cut if self.scorer.metric.needs == LABELS else column.threshold

    def read_as(self, column: Column) -> str:
        """Say what a column's cells were taken for, in plain text."""
        form = column.form
        if form.kind == BY_CLASS and column.threshold is None:
            return "class percentages" if form.in_percent else form.kind
        if not (form.is_graded or form.kind == BY_CLASS):
            return form.kind
        kind = "percentages" if form.in_percent else form.kind
        if form.bands:
            kind = f"bands ({' < '.join(form.bands)})"
        text = f"{kind} for “{self.spoken_for(column)}”"
        if (cut := self.stated_cut(column)) is None:
            return text
        return f"{text}, cut at {100 * cut:g}%" if form.in_percent else f"{text}, cut at {cut:g}"

    def table(self) -> pd.DataFrame:
        """Return a line for each column, as text."""
        metric = self.scorer.metric
        table = pd.DataFrame(
            {
                "Predictions": column.name,
                "Rows": len(column.run.rows),
                metric.label: metric.format(estimate.score),
                f"{self.scorer.view.level:.0%} interval": estimate.interval_text(metric),
                "Read as": self.read_as(column),
            }
            for column, estimate in self.ranked
        )
        return table if self.has_gaps else table.drop(columns="Rows")

    def pair_table(self) -> pd.DataFrame:
        """Return a line for each pair, as text."""
        return pd.DataFrame(
            {"Predictions": pair.first.name, "Against": pair.second.name}
            | ({"Shared rows": pair.gap.rows} if self.has_gaps else {})
            | gap_cells(pair.gap, pair.adjusted_p, self.scorer.metric, self.scorer.view.level)
            for pair in self.pairs
        )


def gap_cells(gap: Gap, adjusted_p: float, metric: Metric, level: float) -> dict[str, str]:
    """Return a paired test as the cells of a table's line."""
    is_tested = np.isfinite(gap.p)
    return {
        "Difference": metric.format(gap.difference, signed=True),
        f"{level:.0%} interval": headlines.span(gap.low, gap.high, metric) if is_tested else "",
        "Holm p": show_p(adjusted_p) if is_tested else "",
        "Test": gap.test if is_tested else "",
    }


def pair_dict(first: str, second: str, gap: Gap, adjusted_p: float) -> dict[str, Any]:
    """Return one of the `pairs` of `score` and `compare`."""
    numbers = {"difference": gap.difference, "low": gap.low, "high": gap.high, "p": gap.p, "adjusted_p": adjusted_p}
    return {"a": first, "b": second, **{key: plain_number(value) for key, value in numbers.items()}, "test": gap.test}
