"""Apply a rule for the threshold to a model's held-out predictions, and say what to expect of it on new rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import NamedTuple

import pandas as pd

from ..data.problem import Problem
from ..data.spec import CLASSIFICATION
from ..inference.estimate import Estimate
from ..inference.scorecard import Line, Scorecard
from ..inference.thresholds import BY_COSTS, BY_HAND, BY_RECALL, Rule
from ..notices import quoted
from ..predictions.metrics import LABELS, METRICS, metrics_for
from ..predictions.run import Run
from .scorecard_tables import about_the_intervals, cell, further_caveat, notes_on


def _shown_metrics() -> list[str]:
    """Name the metrics that follow a threshold, with the four rates of the confusion matrix first."""
    metrics = [METRICS[name] for name in metrics_for(CLASSIFICATION, LABELS) if not METRICS[name].is_restatement]
    return [metric.name for metric in sorted(metrics, key=lambda metric: metric.among or inf)]


class Cut(NamedTuple):
    """A cut is all that a fitted model needs to know of a decision."""

    threshold: float
    on_probabilities: bool  # or else on margins


def rule_key(problem: Problem, model: str) -> str:
    """Name a rule among a table's. Another target or positive class has rules of its own."""
    return f"{model!r} for {problem.spec.target!r} = {problem.spec.positive!r}"


def can_be_cut(card: Scorecard) -> bool:
    """Return whether a threshold can be chosen. That needs scores for one class of two, and held-out rows of both."""
    return len(card.scorer.problem.classes) == 2 and card.has_curves(card.scorer.problem.positive)


@dataclass(frozen=True, eq=False)
class Decision:
    """A decision applies a rule for the threshold to a scorecard that `can_be_cut`. Nothing is refitted."""

    card: Scorecard
    rule: Rule

    @property
    def usual(self) -> float:
        """Return the threshold at which the model cuts by itself."""
        if self.card.threshold is not None:
            return self.card.threshold
        if self.card.has_probabilities:
            return 0.5
        # A margin changes sides at 0. A score of points has no such place, so its slider starts in the middle.
        candidates = self.card.cuts.candidates
        is_margin = self.card.has_decisions or candidates[0] < 0 < candidates[-1]
        return 0.0 if is_margin else float(candidates[len(candidates) // 2])

    @cached_property
    def threshold(self) -> float:
        """Return the score from which a row is called positive."""
        if self.rule.way != BY_HAND:
            return self.card.cuts.threshold_for(self.rule)
        return self.usual if self.rule.threshold is None else self.rule.threshold

    @property
    def cut(self) -> Cut:
        """Return the threshold in the form that the refitted model needs."""
        return Cut(self.threshold, self.card.has_probabilities)

    @property
    def span(self) -> tuple[float, float, float]:
        """Return the lowest and highest threshold worth trying, and a step between them."""
        cuts = self.card.cuts
        ends = (0.0, 1.0) if self.card.has_probabilities else cuts.candidates[[0, -1]].tolist()
        return min(ends[0], self.threshold), max(ends[1], self.threshold), 10.0**-cuts.decimals

    @property
    def is_chosen(self) -> bool:
        """Return whether a threshold was chosen here. Otherwise these are the decisions that the scorecard counts."""
        return self.rule.is_set or not self.card.has_decisions

    @cached_property
    def run(self) -> Run:
        """Return the predictions, as they are called."""
        return self.card.cuts.at(self.threshold) if self.is_chosen else self.card.run

    def naive(self, name: str) -> float:
        """Score a metric on the rows that the threshold was chosen on."""
        return METRICS[name].score(self.run.outcomes(self.card.scorer.problem))

    def corrected(self, name: str) -> Estimate:
        """Estimate a metric without the luck of choosing the threshold.

        A hand may have looked for a peak, so it is credited with no more than the search for that peak is worth.
        """
        cuts = self.card.cuts
        if self.rule.way != BY_HAND:
            return cuts.corrected(self.rule, name)
        fixed = cuts.fixed(self.threshold, name)
        metric = METRICS[name]
        if metric.counts_one_class:  # a rate only rises or falls with the threshold, so it has no peak to find by luck
            return fixed
        searched = cuts.corrected(metric, name)
        return searched if metric.merit(searched.score) < metric.merit(fixed.score) else fixed

    def _may_shift_when_refitted(self) -> bool:
        """Return whether the model may have no signal. With no signal, a fit's scores are its own noise, and the
        refitted model's fall elsewhere around a cut.
        """
        if self.card.run.fits == 1:
            return False
        auc = self.card.line("roc-auc").estimate.interval
        return auc is not None and auc.low <= 0.5

    def line(self, name: str) -> Line:
        """Return what to expect of one metric on new rows."""
        if not self.is_chosen:
            return self.card.line(name)
        line = Line.of(self.card.scorer.on(name), self.card.as_allowed(self.corrected(name)), self.run)
        if line.metric.is_within_a_class and not line.caveat and self._may_shift_when_refitted():
            return replace(line, caveat="the model ranks rows no better than chance might")
        return line

    @cached_property
    def lines(self) -> dict[str, Line]:
        """Return the line of every metric that follows the threshold."""
        return {name: self.line(name) for name in _shown_metrics()}

    def table(self) -> pd.DataFrame:
        """Return a line for each metric, as text."""
        labels = [line.metric.label for line in self.lines.values()]
        cells = [*map(cell, self.lines.values())]
        if not self.is_chosen:
            return pd.DataFrame({"Metric": labels, "Score": cells})
        naive = [line.metric.format(self.naive(name)) for name, line in self.lines.items()]
        return pd.DataFrame({"Metric": labels, "On these rows": naive, "Corrected": cells})

    def _why(self) -> str:
        rule = self.rule
        tried = f"Of the {len(self.card.cuts.candidates)} thresholds tried, that is the"
        if rule.way == BY_COSTS:
            naive, corrected = self.card.cuts.cost(rule)
            return (
                f"{tried} cheapest where a miss costs {rule.miss_cost:g} and a false alarm {rule.alarm_cost:g}: "
                f"{naive:.3g} for each of these rows, or {corrected:.3g} corrected for the choice."
            )
        if rule.way == BY_RECALL:
            return f"{tried} highest to reach a recall of {100 * rule.recall:g}% on these rows."
        if rule.is_set:
            return "It was set by hand."
        return "No threshold has been chosen." if self.card.threshold is None else "It was fixed beforehand."

    def sentence(self) -> str:
        """Return the rule and its reason, in Markdown."""
        score = "probability" if self.card.has_probabilities else "score"
        positive = quoted(self.card.scorer.problem.spec.positive)
        if self.card.has_probabilities and not 0 < self.threshold <= 1:
            rows = "No row" if self.threshold > 1 else "Every row"
            return f"**{rows} is called {positive}, whatever its probability.** {self._why()}"
        return f"**A row is called {positive} from a {score} of {self.threshold:g} on.** {self._why()}"

    def notes(self) -> list[str]:
        """Return the notes for under the table, in Markdown."""
        level = about_the_intervals(self.card)
        how = "A threshold chosen on these rows flatters them. The correction is BBC-CV over the thresholds"
        if self.rule.way == BY_HAND:
            how += ": no score is credited beyond what a search for its best threshold is worth"
        first = f"{level} {how}." if self.is_chosen else level
        return [
            first,
            *notes_on((line.metric.label, line) for line in self.lines.values()),
            *filter(None, [further_caveat(self.card)]),
        ]


def decisions_for(cards: Mapping[str, Scorecard], rules: Mapping[str, Rule]) -> list[Decision]:
    """Return the decisions of those scorecards for which a threshold has been chosen.

    Both mappings are by `rule_key`.
    """
    chosen = [(card, rules[key]) for key, card in cards.items() if key in rules and rules[key].is_set]
    return [Decision(card, rule) for card, rule in chosen if can_be_cut(card)]
