"""Work out every metric that applies to one model's predictions, each with its interval and beside the baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from ..notices import Notice
from ..predictions import calibration
from ..predictions.metrics import LABELS, METRICS, PROBABILITIES, RANKING, Metric
from ..predictions.run import Run
from . import bands
from .calibration_curve import Spline, smooth_calibration
from .caveats import caveats_about
from .estimate import Estimate, plain_number
from .scorer import Scorer
from .thresholds import Cuts

AnyBand = TypeVar("AnyBand", bound=bands.Band)


@dataclass(frozen=True, eq=False)
class Line:
    """A line is one figure of a scorecard."""

    metric: Metric
    estimate: Estimate
    baseline: float  # NaN where a model that ignores the features has no such score
    reason: str = ""  # why the figure is undefined
    caveat: str = ""  # why its interval is only a rough guide

    @classmethod
    def of(cls, scorer: Scorer, estimate: Estimate, run: Run, baseline: float = np.nan) -> Self:
        """Make a line, with whatever has to be said of an estimate from these predictions."""
        metric = scorer.metric
        if not estimate.defined:
            return cls(metric, estimate, baseline, reason=estimate.reason or metric.undefined)
        caveats = caveats_about(scorer, run) if estimate.interval and run.has_rows else []
        return cls(metric, estimate, baseline, caveat="; ".join(caveat.brief for caveat in caveats))

    def to_dict(self) -> dict[str, Any]:
        """Return plain values, under the keys of docs/reference.md."""
        return self.estimate.figures() | {
            "baseline": plain_number(self.baseline),
            "reason": self.reason or None,
            "caveat": self.caveat or None,
        }


@dataclass(frozen=True, eq=False)
class Scorecard:
    """A scorecard gives every metric for one model. Nothing is worked out until it is read, and nothing is refitted."""

    name: str
    scorer: Scorer  # gives the rows and the level; its own metric plays no part
    run: Run  # the held-out predictions that its curves are drawn from
    metrics: Sequence[str]
    estimate: Callable[[Scorer], Estimate]
    baseline: Callable[[Scorer], float] = lambda scorer: scorer.metric.score(scorer.constant_guess)
    caveat: str = ""  # that holds for all its figures
    position: int = 0  # among the models that it is compared with
    curve_caveat: str = ""  # in place of `caveat`, where `run` is not what the figures come from
    threshold: float | None = None  # that its decisions were made at, if that was stated
    no_interval: str = ""  # the sentence that says why a user's own splits allow neither intervals nor bands

    _lines: dict[str, Line] = field(default_factory=dict, init=False)
    _curves: dict[int, dict[str, bands.Band]] = field(default_factory=dict, init=False)
    _splines: dict[int, Spline | None] = field(default_factory=dict, init=False)

    def _line(self, scorer: Scorer) -> Line:
        if reason := scorer.metric.why_ruled_out(scorer.problem):
            return Line(scorer.metric, Estimate(np.nan), np.nan, reason=reason)
        baseline = self.baseline(scorer) if scorer.metric.ideal is None else np.nan
        return Line.of(scorer, self.estimate(scorer), self.run, baseline)

    def line(self, name: str) -> Line:
        """Return the line of one metric."""
        if name not in self._lines:
            self._lines[name] = self._line(self.scorer.on(name))
        return self._lines[name]

    @property
    def lines(self) -> dict[str, Line]:
        """Return every line, by its metric's name.

        With three classes or more, those about a class are means over the classes.
        """
        return {name: self.line(name) for name in self.metrics}

    def lines_of(self, label: int) -> dict[str, Line]:
        """Return the lines of one class against the rest."""
        scorer = self.scorer.for_class(label)
        return {name: self._line(scorer.on(name)) for name in self.metrics if METRICS[name].in_class_table}

    @cached_property
    def by_class(self) -> dict[str, dict[str, Line]]:
        """Return the lines of every class, if there are three or more."""
        classes = self.scorer.problem.classes
        return {label: self.lines_of(number) for number, label in enumerate(classes) if len(classes) > 2}

    def _has_metric_of(self, predictions: int) -> bool:
        return any(METRICS[name].needs == predictions for name in self.metrics)

    @property
    def has_decisions(self) -> bool:
        """Return whether the model calls each row a class or an amount, as ranking scores with no threshold do not."""
        return self._has_metric_of(LABELS)

    @property
    def has_probabilities(self) -> bool:
        """Return whether the model gives probabilities. Otherwise any scores that it has only rank the rows."""
        return self._has_metric_of(PROBABILITIES)

    @property
    def class_of_interest(self) -> int:
        """Return the positive class or, of three or more, the rarest."""
        problem = self.scorer.problem
        if problem.positive is not None:
            return problem.positive
        labels, counts = np.unique(problem.y, return_counts=True)
        return int(labels[counts.argmin()])

    def has_curves(self, label: int | None) -> bool:
        """Return whether curves can be drawn. They need scores, and held-out rows both of this class and of others."""
        if not self._has_metric_of(RANKING):
            return False
        actual = self.scorer.problem.y[self.run.rows] == label
        return bool(actual.any() and not actual.all())

    def as_allowed(self, estimate: Estimate) -> Estimate:
        """Return an estimate from these predictions, without its interval if their splits allow none."""
        return replace(estimate, interval=None, caveat=self.no_interval) if self.no_interval else estimate

    def _band_as_allowed(self, band: AnyBand) -> AnyBand:
        return band.without_intervals() if self.no_interval else band

    def curves(self, label: int) -> dict[str, bands.Band]:
        """Return the curves by title, for a class that `has_curves`."""
        if label not in self._curves:
            wanted = bands.OF_RANKINGS | (bands.OF_PROBABILITIES if self.has_probabilities else {})
            self._curves[label] = {
                title: self._band_as_allowed(curve(self.scorer.for_class(label), self.run))
                for title, curve in wanted.items()
            }
        return self._curves[label]

    def spline(self, label: int) -> Spline | None:
        """Return the smooth calibration curve of a class that `has_curves`, if its probabilities allow one."""
        if label not in self._splines:
            spline = smooth_calibration(self.scorer.for_class(label), self.run) if self.has_probabilities else None
            self._splines[label] = self._band_as_allowed(spline) if spline else None
        return self._splines[label]

    @cached_property
    def residuals(self) -> bands.Band:
        """Return the mean residuals of predicted amounts, with their band."""
        return self._band_as_allowed(bands.residuals(self.scorer, self.run))

    @cached_property
    def cuts(self) -> Cuts:
        """Return the thresholds that the scores of two classes could be cut at."""
        return Cuts(self.scorer, self.run)

    @cached_property
    def notices(self) -> list[Notice]:
        """Return the notices about figures that only a scorecard shows."""
        if not self.has_probabilities or not self.run.has_rows:
            return []
        return clipping_notices(self.scorer, self.run)

    def to_dict(self, key: str = "scorecard") -> dict[str, Any]:
        """Return the keys that `scorecard=True` adds."""

        def plain(lines: dict[str, Line]) -> dict[str, Any]:
            return {name: line.to_dict() for name, line in lines.items()}

        by_class = {label: plain(lines) for label, lines in self.by_class.items()}
        return {key: plain(self.lines)} | ({f"{key}_by_class": by_class} if by_class else {})


def clipping_notices(scorer: Scorer, run: Run) -> list[Notice]:
    """Say so if probabilities of 0 or 1 had to be moved, to have a logit."""
    if not len(run.rows) or not (share := calibration.certain_share(run.outcomes(scorer.problem))):
        return []
    some = f"{share:.0%}" if share >= 0.01 else "Under 1%"
    message = (
        f"{some} of the probabilities are 0 or 1. Calibration slope and intercept clip them by "
        f"{calibration.CLIP:g}, and depend on that choice."
    )
    return [Notice("clipped", message)]


def with_notices(values: dict[str, Any], cards: Sequence[Scorecard]) -> dict[str, Any]:
    """Return a result's JSON, with those notices of these scorecards that it lacks."""
    found = [notice.to_dict() for card in cards for notice in card.notices]
    return values | {"notices": list({each["message"]: each for each in values["notices"] + found}.values())}


def with_scorecard(values: dict[str, Any], card: Scorecard | None, key: str = "scorecard") -> dict[str, Any]:
    """Add a scorecard to the JSON of a result about one model."""
    return with_notices(values | card.to_dict(key), [card]) if card else values | {key: None}


def with_scorecards(values: dict[str, Any], cards: Sequence[Scorecard | None]) -> dict[str, Any]:
    """Add scorecards to the JSON of a result about several models, one for each of its `models`."""
    models = [model | (card.to_dict() if card else {"scorecard": None}) for model, card in zip(values["models"], cards)]
    return with_notices(values | {"models": models}, [card for card in cards if card])
