"""Score each site by a fit on the others: internal-external cross-validation (Steyerberg and Harrell 2016).

A site's interval is that of fixed predictions on its own rows. Nothing is pooled, since a few sites cannot say how far
the next one may differ.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import optimize, stats

from ..data.columns.arrays import group_labels
from ..data.dataset import Dataset
from ..data.problem import Problem
from ..notices import listed, quoted
from ..predictions.amount_calibration import AMOUNT_CALIBRATION
from ..predictions.metrics import METRICS, Metric
from ..predictions.run import Block, Run
from ..resampling.plan import Plan
from ..resampling.sites import has_sites, leaves_each_site_out
from .estimate import Estimate, plain_number
from .fixed import estimate_of
from .paired import holm
from .scorecard import Line
from .scorer import Scorer
from .soundness import why_doubt_remains

FEWEST_ROWS_AT_A_SITE = 10
_FEWEST_IN_A_CLASS = 5
_OF_RISKS = ("roc-auc", "calibration-slope", "calibration-intercept")


@dataclass(frozen=True, eq=False)
class Site:
    """A site holds one group's rows, and their predictions by the fit that had not seen them."""

    name: str
    scorer: Scorer  # of its rows alone, which count as independent
    run: Run
    seed: int
    obstacle: str = ""  # why it has no score on any metric, as a clause in Markdown

    _lines: dict[str, Line] = field(default_factory=dict, init=False)

    @property
    def rows(self) -> int:
        """Count the site's rows."""
        return len(self.scorer.problem)

    @property
    def events(self) -> int | None:
        """Count the rows of the positive class, if there is such a class."""
        problem = self.scorer.problem
        return None if problem.positive is None else int(np.sum(problem.y == problem.positive))

    def _why_classes_fall_short(self, metric: Metric) -> str:
        problem = self.scorer.problem
        if not problem.classes or metric.per_row:
            return ""
        counts = np.bincount(problem.y, problem.weights_of(np.arange(self.rows)) > 0, len(problem.classes))
        named = dict(zip(map(quoted, problem.classes), counts))
        if metric.by_class and problem.positive is not None and len(counts) > 2:
            positives = counts[problem.positive]
            named = {quoted(problem.spec.positive): positives, "the other classes": counts.sum() - positives}
        label, count = min(named.items(), key=lambda pair: pair[1])
        if count >= _FEWEST_IN_A_CLASS:
            return ""
        return f"it has {f'only {count:.0f}' if count else 'none'} of {label}, and {_FEWEST_IN_A_CLASS} rows are needed"

    def _line(self, metric: Metric) -> Line:
        scorer = replace(self.scorer, metric=metric)
        if reason := self.obstacle or metric.why_ruled_out(scorer.problem) or self._why_classes_fall_short(metric):
            return Line(metric, Estimate(np.nan), np.nan, reason=reason)
        return Line.of(scorer, self.estimate(scorer), self.run)

    def estimate(self, scorer: Scorer) -> Estimate:
        """Estimate a scorer's metric on the site's predictions, which are taken as fixed."""
        return estimate_of(self.run, self.seed, scorer)

    def line(self, metric: Metric) -> Line:
        """Return the site's score with the interval that `score` gives its rows, or the reason that it has none."""
        if metric.name not in self._lines:
            self._lines[metric.name] = self._line(metric)
        return self._lines[metric.name]


@dataclass(frozen=True, eq=False)
class Sites:
    """These are one model's scores on each site that it had not seen, in the order of the sites' labels."""

    dataset: Dataset
    model: str
    scorer: Scorer
    offered: Sequence[str]  # the metrics that the model can be scored on
    plan: Plan
    run: Run
    seed: int
    is_tuned: bool = False  # on these same sites

    def _obstacle(self, positions: np.ndarray, was_predicted: bool) -> str:
        problem = self.scorer.problem
        if problem.classes and len(own := np.setdiff1d(problem.y[positions], np.delete(problem.y, positions))):
            return f"no other site has {listed(problem.classes[label] for label in own)}, so no fit could learn it"
        if not was_predicted:
            return "the fit on the other sites failed"
        if (counted := np.count_nonzero(problem.weights_of(positions))) < FEWEST_ROWS_AT_A_SITE:
            return f"it has only {counted} of the {FEWEST_ROWS_AT_A_SITE} rows that are needed"
        return ""

    def _site(self, split: int) -> Site:
        problem = self.scorer.problem
        positions = np.sort(self.plan.split(split).test)
        places = np.flatnonzero(self.run.segments == split)
        part = self.run.outcomes(problem).take(places[np.argsort(self.run.rows[places])])
        block = Block(np.array([len(part)]), np.arange(len(part)), part.predicted, part.scores, margins=part.margins)
        own = replace(problem.subset(positions), groups=None)
        column = self.dataset.table.frame[problem.spec.group].iloc[own.rows]
        # Sites that share copies of a row are one group, if copies are kept together.
        name = " + ".join(group_labels(column, problem.spec.group_by_prefix).unique())
        obstacle = self._obstacle(positions, len(part) > 0)
        return Site(name, replace(self.scorer, problem=own), Run((block,)), self.seed, obstacle)

    @cached_property
    def each(self) -> list[Site]:
        """Return the sites."""
        problem = self.scorer.problem
        first_rows = [self.plan.split(split).test[0] for split in range(problem.unit_count)]
        return [self._site(split) for split in np.argsort(problem.sorted_groups[first_rows]).tolist()]

    @cached_property
    def metrics(self) -> list[Metric]:
        """Return the metric in view and then, as far as the model allows, its discrimination and calibration."""
        classes = self.scorer.problem.classes
        wanted = _OF_RISKS if len(classes) == 2 else _OF_RISKS[:1]
        further = [METRICS[name] for name in wanted if name in self.offered] if classes else AMOUNT_CALIBRATION
        return [self.scorer.metric, *(each for each in further if each.name != self.scorer.metric.name)]

    def scored(self, metric: Metric) -> list[tuple[Site, Estimate]]:
        """Return the sites that have a score on this metric, each with its estimate."""
        return [(site, site.line(metric).estimate) for site in self.each if site.line(metric).estimate.defined]

    def _p_of_no_difference(self, metric: Metric) -> float:
        """Test that one value lies behind all the sites' scores, by Cochran's Q.

        The intervals are lopsided, so each site's standard error is read from the side that faces the common value.
        """
        known = [
            (each.score, each.interval.low, each.interval.high, site.rows)
            for site, each in self.scored(metric)
            if each.interval and not site.line(metric).caveat  # a rough guide cannot carry a test
        ]
        if len(known) < 2:
            return np.nan
        scores, lows, highs, rows = np.array(known).T
        # A site's luck also calibrates the others' fits the opposite way, which stretches the gaps by 1 / (1 − share).
        shrink = 1 if metric.ideal is None else 1 - rows / len(self.scorer.problem)

        def q(place: float) -> float:
            common = scores.min() + place * np.ptp(scores)
            errors = np.where(common < scores, scores - lows, highs - scores) / self.scorer.z
            return float(np.sum((shrink * (scores - common) / errors.clip(1e-9 * (highs - lows))) ** 2))

        return float(stats.chi2.sf(optimize.minimize_scalar(q, bounds=(0, 1)).fun, len(known) - 1))

    @cached_property
    def p_values(self) -> dict[str, float]:
        """Return, by metric, the p of no difference between the sites, after Holm's adjustment for these metrics."""
        found = {metric.name: self._p_of_no_difference(metric) for metric in self.metrics}
        found = {name: p for name, p in found.items() if np.isfinite(p)}
        return dict(zip(found, holm(list(found.values())).tolist())) if found else {}

    def differ_in(self, metric: Metric) -> bool | None:
        """Say whether the sites differ by more than their intervals explain. It is None if that cannot be tested."""
        p = self.p_values.get(metric.name)
        return None if p is None else p < 1 - self.scorer.view.level

    def to_dict(self) -> dict[str, Any]:
        """Return plain values, under the keys of docs/papers.md."""

        def figures(line: Line) -> dict[str, Any]:
            return line.estimate.figures() | {"reason": line.reason or None, "caveat": line.caveat or None}

        return {
            "column": self.scorer.problem.spec.group,
            "each": [
                {"site": site.name, "rows": site.rows, "events": site.events}
                | {"scores": {str(metric.name): figures(site.line(metric)) for metric in self.metrics}}
                for site in self.each
            ],
            "differences": {
                str(metric.name): {"p": plain_number(self.p_values.get(metric.name)), "differ": self.differ_in(metric)}
                for metric in self.metrics
            },
        }


def run_by_site(problem: Problem, runs: Iterable[tuple[Plan, Run]]) -> tuple[Plan, Run] | None:
    """Return the first of these runs that left each site out in turn, if the rows have sites and no open doubt."""
    if not has_sites(problem) or why_doubt_remains(problem):
        return None
    usable = ((plan, run) for plan, run in runs if run.has_rows and len(run.rows))
    return next(((plan, run) for plan, run in usable if leaves_each_site_out(problem, plan)), None)
