"""Judge predictions that already exist. Nothing is fitted, so there is nothing to run, and nothing to go stale."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from .. import limits
from ..data.arrays import FEWEST_ROWS
from ..data.dataset import Dataset, Source
from ..data.problem import build_problem
from ..data.spec import Spec
from ..inference.estimate import Estimate, plain_number
from ..inference.fixed import Gap, estimates_of, gaps_between
from ..inference.paired import holm, show_p
from ..inference.recommended import coverage_warnings
from ..inference.scorecard import Scorecard, with_scorecards
from ..inference.scorer import Scorer, View
from ..notices import InputError, Notice, counted, in_words, listed, quoted
from ..predictions.columns import (
    CHANCES,
    CLASSES,
    SCORES,
    Column,
    against_the_rest,
    as_predictions,
    kind_of_predictions,
    read_column,
)
from ..predictions.metrics import METRICS, choose_metric
from ..resampling.plan import unit_noun
from . import summary
from .decisions import rule_key
from .scorecards import of_column

MOST_COLUMNS = 50
MEANING = "the score of these predictions on new rows from the same source"
UNSEEN = "That holds only if whatever made them never learned from these rows."


@dataclass(frozen=True)
class ScoredPair:
    """Two columns, in the order given."""

    first: Column
    second: Column
    gap: Gap
    adjusted_p: float


def _complete_rows(source: Source, spec: Spec) -> Dataset:
    """The columns of predictions take the place of features. All are scored on the same rows."""
    problem = build_problem(source.table.frame, spec, source.table.reading)
    has_gap = np.isnan(problem.numeric).any(axis=1)
    has_gap |= (problem.codes == [len(levels) for levels in problem.levels.values()]).any(axis=1)
    if (complete := int((~has_gap).sum())) < FEWEST_ROWS:
        raise InputError(
            f"Only {counted(complete, 'row has', 'rows have')} the truth and a value in each of "
            f"{listed(problem.features)}; at least {FEWEST_ROWS} are needed. Fill the gaps, or choose other columns."
        )
    return Dataset(source, problem.subset(np.flatnonzero(~has_gap)) if has_gap.any() else problem)


def _require_columns(spec: Spec) -> None:
    names = spec.features or ()
    if not 1 <= len(names) <= MOST_COLUMNS:
        raise InputError(f"Choose from 1 to {MOST_COLUMNS} columns of predictions.")
    if spec.target in names:
        raise InputError(
            f"{quoted(spec.target)} is the truth, so it cannot also be a prediction. Choose another column."
        )


@dataclass(frozen=True, eq=False)
class Scoring:
    """One or more columns of predictions for the same rows, read on one metric at one level."""

    dataset: Dataset
    columns: tuple[Column, ...]
    scorer: Scorer
    threshold: float | None  # as it was given
    seed: int

    @classmethod
    def of(cls, source: Source, spec: Spec, view: View, threshold: float | None = None, seed: int = 0) -> Self:
        """`spec.features` are the predictions. With no metric: the task's usual one, or the AUC for ranking scores."""
        limits.require_seed(seed)
        if threshold is not None and not (isinstance(threshold, Real) and isfinite(threshold)):
            raise InputError(f"The threshold must be a number, not {quoted(threshold)}.")
        _require_columns(spec)
        dataset = _complete_rows(source, spec)
        problem = dataset.problem
        units = {name: how.unit for name, how in source.table.reading.conversions.items()}
        frame = source.table.frame.iloc[problem.rows]
        cells = [as_predictions(problem, frame[name], units.get(name, "")) for name in problem.features]
        problem, cells = against_the_rest(problem, cells)
        name = view.metric
        if name is None and threshold is None and SCORES in [kind_of_predictions(problem, each) for each in cells]:
            name = "roc-auc"
        metric = choose_metric(name, problem.task, len(problem.classes))
        threshold = None if threshold is None else float(threshold)
        columns = tuple(
            replace(read_column(problem, each, metric, threshold), in_percent=units.get(each.name) == "%")
            for each in cells
        )
        return cls(dataset, columns, Scorer(problem, metric, View(metric.name, view.level)), threshold, seed)

    @property
    def has_rest(self) -> bool:
        """Whether the classes other than the positive one were taken as one."""
        return self.scorer.problem.classes != self.dataset.problem.classes

    @cached_property
    def estimates(self) -> list[Estimate]:
        """One for each column."""
        found = estimates_of(self.scorer, [column.run for column in self.columns], self.seed)
        return [replace(estimate, method="predictions", meaning=MEANING, reason=UNSEEN) for estimate in found]

    @property
    def ranked(self) -> list[tuple[Column, Estimate]]:
        """Best first, and those whose score is undefined last."""
        merit = self.scorer.metric.merit
        scored = zip(self.columns, self.estimates)
        return sorted(scored, key=lambda each: -merit(each[1].score) if each[1].defined else np.inf)

    @cached_property
    def scorecards(self) -> list[Scorecard]:
        """One for each column."""
        return [
            of_column(self.scorer, column, self.seed, position, self.threshold)
            for position, column in enumerate(self.columns)
        ]

    @property
    def ranked_scorecards(self) -> list[Scorecard]:
        """Best first."""
        return [self.scorecards[self.columns.index(column)] for column, _ in self.ranked]

    @property
    def by_rule(self) -> dict[str, Scorecard]:
        """Best first, by the keys of their rules for a threshold."""
        return {rule_key(self.scorer.problem, f"column {card.name}"): card for card in self.ranked_scorecards}

    @cached_property
    def pairs(self) -> list[ScoredPair]:
        """Every two columns, with Holm's adjustment for testing them all."""
        gaps = gaps_between(self.scorer, [column.run for column in self.columns], self.seed)
        adjusted = holm([np.nan_to_num(gap.p, nan=1) for gap in gaps.values()])
        return [
            ScoredPair(self.columns[first], self.columns[second], gap, float(p))
            for ((first, second), gap), p in zip(gaps.items(), adjusted)
        ]

    @property
    def unbeaten(self) -> list[Column]:
        """The columns that the leader is not clearly better than."""
        leader = self.ranked[0][0]
        unclear = [pair for pair in self.pairs if pair.adjusted_p >= 1 - self.scorer.view.level]
        met = [(pair.first, pair.second) for pair in unclear]
        return [column for column in self.columns if (leader, column) in met or (column, leader) in met]

    @property
    def winner(self) -> Column | None:
        """The leader, if there are rivals and it clearly beats them all."""
        return self.ranked[0][0] if self.pairs and not self.unbeaten and self.scorer.metric.ideal is None else None

    def verdict(self) -> str:
        """In Markdown, the answer first."""
        metric = self.scorer.metric
        leader, estimate = self.ranked[0]
        name = quoted(leader.name)
        if undefined := [column.name for column, each in self.ranked if not each.defined]:
            why = f"{metric.label} is undefined for {listed(undefined)}, where {metric.undefined}"
            return f"**No verdict.** {why}. Choose another metric."
        figure = summary.headline(estimate, self.scorer, self.scorer.view.level)
        skill = summary.against_no_skill(estimate, self.scorer)
        if not self.pairs:
            return f"**{name}: {figure}.** {skill}".strip()
        if metric.ideal is not None:
            return summary.nearest_to_ideal(name, estimate, self.scorer)
        if self.winner:
            others = quoted(self.ranked[1][0].name) if len(self.columns) == 2 else "each of the others"
            return f"**{name} wins:** {figure}. It beats {others} by more than chance explains. {skill}".strip()
        rivals = " or ".join(quoted(column.name) for column in self.unbeaten)
        return f"**No clear winner.** {name} leads: {figure}. Its lead over {rivals} could be chance. {skill}".strip()

    def method_note(self) -> str:
        """What was scored, and what the intervals mean, in Markdown."""
        problem = self.scorer.problem
        names = dict.fromkeys(estimate.interval.name for estimate in self.estimates if estimate.interval)
        groups = "" if problem.groups is None else f" in {problem.unit_count:,} {unit_noun(problem)}"
        return (
            f"{self.scorer.view.level:.0%} intervals: {in_words(names or ['none'])}. On {len(problem):,} rows{groups}. "
            f"They estimate {MEANING}. {UNSEEN}"
        )

    def read_as(self, column: Column) -> str:
        """What a column's cells were taken for, in plain text."""
        if column.kind not in (CHANCES, SCORES):
            return column.kind
        cut = "" if column.threshold is None else f", cut at {column.threshold:g}"
        kind = "percentages" if column.in_percent else column.kind
        return f"{kind} for “{self.scorer.problem.spec.positive}”{cut}"

    def table(self) -> pd.DataFrame:
        """A line for each column, as text."""
        metric = self.scorer.metric
        return pd.DataFrame(
            {
                "Predictions": column.name,
                metric.label: metric.format(estimate.score),
                f"{self.scorer.view.level:.0%} interval": estimate.interval_text(metric),
                "Read as": self.read_as(column),
            }
            for column, estimate in self.ranked
        )

    def pair_table(self) -> pd.DataFrame:
        """A line for each pair, as text."""
        show = self.scorer.metric.format
        return pd.DataFrame(
            {
                "Predictions": pair.first.name,
                "Against": pair.second.name,
                "Difference": show(pair.gap.difference, signed=True),
                f"{self.scorer.view.level:.0%} interval": summary.span(pair.gap.low, pair.gap.high, self.scorer.metric),
                "Holm p": show_p(pair.adjusted_p),
                "Test": pair.gap.test,
            }
            for pair in self.pairs
        )

    def _column_notices(self, column: Column) -> list[Notice]:
        problem = self.scorer.problem
        metric = self.scorer.metric
        name = quoted(column.name)
        outcomes = column.run.outcomes(problem)
        messages = []
        if column.kind in (CHANCES, SCORES) and (auc := METRICS["roc-auc"].score(outcomes)) < 0.5:
            message = (
                f"{name} seems reversed: its AUC is {auc:.3f}, so higher values go with the class that is not "
                f"{quoted(problem.spec.positive)}. It is scored as given. Check the positive class."
            )
            messages.append(("reversed", message, True))
        if column.kind == CLASSES and metric.ranks_rows:
            message = f"{name} holds only labels, which rank the rows coarsely. Its probabilities would do better."
            messages.append(("labels-as-ranking", message, True))
        if column.threshold is not None and np.ptp(outcomes.predicted) == 0:
            message = f"At the threshold {column.threshold:g}, {name} puts every row in one class. Choose another."
            messages.append(("threshold", message, True))
        if metric.name == "log-loss" and (
            certain := int((outcomes.class_scores[np.arange(len(problem)), outcomes.y] == 0).sum())
        ):
            message = (
                f"{name} gives the true class no chance in {counted(certain, 'row')}. Each counts as a loss of 36."
            )
            messages.append(("certain-and-wrong", message, True))
        return [Notice(code, message, column.name, serious=serious) for code, message, serious in messages]

    @cached_property
    def notices(self) -> list[Notice]:
        """About the rows, each column, and the intervals."""
        problem = self.scorer.problem
        total = len(self.dataset.table.frame)
        used = {None, problem.spec.target, problem.spec.group, *problem.features}
        notices = [notice for notice in self.dataset.table.notices if notice.column in used]
        if lost := total - len(problem):
            message = f"{lost:,} of {total:,} rows lack the truth or a prediction, and are left out for every column."
            notices.append(Notice("missing-prediction", message, serious=lost > total / 5))
        if ranking := [column.name for column in self.columns if column.kind == SCORES]:
            message = (
                f"Read as ranking scores, not as probabilities, for having values outside 0 to 1: {listed(ranking)}."
            )
            notices.append(Notice("ranking-score", message, ranking[0]))
        if self.threshold is not None and not any(column.kind in (CHANCES, SCORES) for column in self.columns):
            notices.append(Notice("threshold", "The threshold is not used: no column holds probabilities or scores."))
        if problem.positive is None and self.scorer.metric.by_class:
            message = f"With {len(problem.classes)} classes none is positive: {self.scorer.metric.label} is their mean."
            notices.append(Notice("macro-average", message))
        if self.has_rest:
            message = f"Every figure is for {quoted(problem.spec.positive)} against the other classes taken as one."
            notices.append(Notice("against-the-rest", message, problem.spec.target))
        notices += self.dataset.scoring_notices
        for column, estimate in zip(self.columns, self.estimates):
            notices += self._column_notices(column) + coverage_warnings(self.scorer, estimate, [column.run])
        return list({notice.message: notice for notice in notices}.values())

    def to_dict(self, scorecard: bool = False) -> dict[str, Any]:
        """Plain values, under the keys of docs/reference.md."""
        problem = self.scorer.problem
        values = {
            "metric": self.scorer.metric.name,
            "task": problem.task,
            "positive": problem.spec.positive,
            "level": self.scorer.view.level,
            "rows": len(problem),
            "models": [
                {"name": column.name, **estimate.figures(), "kind": column.kind, "threshold": column.threshold}
                for column, estimate in zip(self.columns, self.estimates)
            ],
            "pairs": [pair_dict(pair.first.name, pair.second.name, pair.gap, pair.adjusted_p) for pair in self.pairs],
            "winner": self.winner and self.winner.name,
            "notices": [notice.to_dict() for notice in self.notices],
        }
        return with_scorecards(values, self.scorecards) if scorecard else values


def pair_dict(first: str, second: str, gap: Gap, adjusted_p: float) -> dict[str, Any]:
    """One of the `pairs` of `score` and `compare`."""
    numbers = {"difference": gap.difference, "low": gap.low, "high": gap.high, "p": gap.p, "adjusted_p": adjusted_p}
    return {"a": first, "b": second, **{key: plain_number(value) for key, value in numbers.items()}, "test": gap.test}
