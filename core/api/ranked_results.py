"""`compare` and `score` return these results, which rank several models and test their pairs."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..charts import models as model_charts
from ..data.dataset import Dataset
from ..experiments import outlooks
from ..experiments.compare.comparison import Comparison
from ..experiments.compare.gate import gate_of_leaderboard
from ..experiments.compare.leaderboard import Entry, Leaderboard, scorecards_of
from ..experiments.doubts import decisive_doubts
from ..experiments.experiment import Candidate
from ..experiments.fit_notices import require_some_fit
from ..experiments.result import Status
from ..experiments.rows_needed import Outlook
from ..experiments.score.gate import gate_of_scoring
from ..experiments.score.notices import notices_of
from ..experiments.score.scoring import Scoring, pair_dict
from ..experiments.score.values import plain_values
from ..experiments.site_by_site import sites_of
from ..inference.estimate import Estimate
from ..inference.fixed import Gap
from ..inference.non_inferiority import Gate
from ..inference.scorecard import Scorecard, with_scorecards
from ..inference.scorer import Scorer
from ..inference.sites import Sites
from ..learning.models import BASELINE
from ..notices import Notice
from ..predictions.metrics import Metric
from ..resampling.plan import Plan
from ..resampling.sites import has_few_sites
from . import plots
from .fitted_result import HeldOut
from .public_result import PublicResult
from .sealed_result import SealedResult


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CompareResult(SealedResult, Leaderboard):
    """`compare` returns this: each model's estimate, and a test of each pair."""

    names: tuple[str, ...]  # of the models that were given; the baseline may follow them

    def __post_init__(self) -> None:
        """Refuse a comparison in which no given model could be fitted: the baseline alone answers nothing."""
        if self.comparison.status is Status.COMPLETE:
            given = [self.comparison.runs[position] for position in range(len(self.names))]
            require_some_fit(given, self.comparison.experiment.recipes)

    def _estimate(self, position: int) -> Estimate:
        return next((entry.estimate for entry in self.entries if entry.position == position), Estimate(float("nan")))

    def _is_given(self, entry: Entry) -> bool:
        return entry.position < len(self.names)

    def sentences(self) -> list[str]:
        """Give the verdict, and how it was reached."""
        return [self.verdict(), self.method_note()]

    def tables(self) -> list[pd.DataFrame]:
        """Return a table of the models, and one of the pairs."""
        metric = self.scorer.metric
        interval = f"{self.view.level:.0%} interval"
        models = pd.DataFrame(
            {
                "Model": each.name,
                metric.label: metric.format(each.estimate.score),
                interval: each.estimate.interval_text(metric),
            }
            for each in self.entries
        )
        return [models, self.pair_table().iloc[:, :5]]

    def remarks(self) -> list[Notice]:
        """Return the notices about the data and the fits."""
        risks = [each.risk_model for each in self._outlooks().values() if each.risk_model]
        few_events = [notice for risk in risks for notice in risk.notices]
        notices = [*self.comparison.experiment.dataset.notices, *self.notices, *few_events]
        if has_few_sites(self.scorer.problem):
            notices.append(Notice("sites", "The sites are few, so report each one's scores, as `evaluate` gives them."))
        return notices

    def claims(self) -> tuple[Metric, dict[str, Estimate]]:
        """Return the estimate of every model that was given."""
        return self.scorer.metric, {name: self._estimate(position) for position, name in enumerate(self.names)}

    def subject(self) -> Scorer:
        """Return the rows outside the test set, on the metric that it is read on."""
        return self.scorer

    def cards(self) -> list[list[Scorecard]]:
        """Return the models' scorecards, the best first."""
        return [self.scorecards]

    def _main_chart(self) -> go.Figure:
        """Draw every model's estimate and interval."""
        return model_charts.leaderboard(self)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each model, in the order given."""
        return pd.DataFrame({"name": name, **estimate.figures()} for name, estimate in self.claims()[1].items())

    def no_worse_than(self, old: str, margin: float) -> Gate:
        """Test that every other model is no worse than the one named `old` by more than `margin`, in the metric's unit.

        The answer is true only if the paired difference's whole interval shows that. Print it for the reason.
        """
        return gate_of_leaderboard(self, self.names, old, margin)

    @property
    def _record(self) -> Comparison:
        return self.comparison

    @property
    def _level(self) -> float:
        return self.view.level

    @property
    def _shared_plan(self) -> Plan:
        return self.comparison.plan

    def _contestants(self) -> dict[str, Candidate]:
        added = BASELINE if BASELINE not in self.names else f"{BASELINE} (added)"
        return dict(zip([*self.names, added], self.comparison.experiment.candidates))

    def _models(self) -> dict[str, Scorecard | None]:
        names = list(self._contestants())
        return {names[card.position]: card for card in self.scorecards}

    def _candidates(self) -> dict[str, Candidate]:
        contestants = self._contestants()
        return {name: contestants[name] for name in self._models()}

    def _outlooks(self) -> dict[str, Outlook]:
        return outlooks.of_leaderboard(self, list(self._contestants()))

    def _held_out(self, model: str) -> dict[str, HeldOut]:
        method = "cv" if self.comparison.experiment.own_splits else "repeated-kfold"
        return {method: (self.scorer.problem, self.comparison.runs[list(self._contestants()).index(model)])}

    def _sites(self, model: str | None) -> Sites | None:
        ((_, run),) = self._held_out(self._model_name(model)).values()
        return sites_of(self.comparison.experiment, self._candidate(model), self.scorer, [(self.comparison.plan, run)])

    def _charts(self, model: str | None) -> plots.Charts:
        return super()._charts(model) | {"pairs": plots.whole(partial(model_charts.paired_lines, self))}

    def _pair_dicts(self) -> list[dict[str, Any]]:
        found = {}
        for pair in self.pairs:
            if self._is_given(pair.first) and self._is_given(pair.second):
                first, second = sorted((pair.first.position, pair.second.position))
                sign = 1 if first == pair.first.position else -1
                low, high = sorted((sign * pair.difference.low, sign * pair.difference.high))
                gap = Gap(sign * pair.difference.mean, low, high, pair.difference.p, self.rule.test)
                found[first, second] = pair_dict(self.names[first], self.names[second], gap, pair.adjusted_p)
        return [found[positions] for positions in sorted(found)]

    def to_dict(self, scorecard: bool = False) -> dict[str, Any]:
        """Return plain values, under the keys of docs/reference.md."""
        experiment = self.comparison.experiment
        winner = self.winner
        values = {
            "metric": str(self.scorer.metric.name),
            "task": experiment.problem.task,
            "positive": experiment.problem.spec.positive,
            "level": self.view.level,
            "seed": int(experiment.seed),
            "rows": len(experiment.problem),
            "test_rows": len(experiment.problem) - len(experiment.rows),
            "models": [{"name": name, **estimate.figures()} for name, estimate in self.claims()[1].items()],
            "pairs": self._pair_dicts(),
            "winner": self.names[winner.position] if winner and self._is_given(winner) else None,
            "doubts": decisive_doubts(experiment.rows, self.scorer.metric),
            "notices": [notice.to_dict() for notice in self.remarks()],
        }
        cards = scorecards_of(self.comparison, self.view.level)
        return with_scorecards(values, [*map(cards.get, range(len(self.names)))]) if scorecard else values


class ScoreResult(PublicResult, Scoring):
    """`score` returns this: each column's score, and a test of each pair."""

    def sentences(self) -> list[str]:
        """Give the verdict, and how it was reached."""
        return [self.verdict(), self.method_note()]

    def tables(self) -> list[pd.DataFrame]:
        """Return a table of the columns, and one of the pairs."""
        return [self.table(), self.pair_table()]

    def no_worse_than(self, old: str, margin: float) -> Gate:
        """Test that every other model is no worse than the one named `old` by more than `margin`, in the metric's unit.

        The answer is true only if the paired difference's whole interval shows that. Print it for the reason.
        """
        return gate_of_scoring(self, old, margin)

    def remarks(self) -> list[Notice]:
        """Return the notices about the rows and the columns."""
        return notices_of(self)

    def claims(self) -> tuple[Metric, dict[str, Estimate]]:
        """Return the estimate of every column."""
        return self.scorer.metric, {column.name: each for column, each in zip(self.columns, self.estimates)}

    def subject(self) -> Scorer:
        """Return the scored rows, on the metric that they are judged by."""
        return self.scorer

    def cards(self) -> list[list[Scorecard]]:
        """Return the columns' scorecards, in the order given."""
        return [self.scorecards]

    def _main_chart(self) -> go.Figure:
        """Draw every column's score and interval."""
        return model_charts.prediction_bars(self)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each column, in the order given."""
        return pd.DataFrame(self.to_dict()["models"])

    def to_dict(self, scorecard: bool = False) -> dict[str, Any]:
        """Return plain values, under the keys of docs/reference.md."""
        return plain_values(self, scorecard)

    @property
    def _dataset(self) -> Dataset:
        return self.dataset

    def _models(self) -> dict[str, Scorecard | None]:
        return {card.name: card for card in self.ranked_scorecards}

    def _outlooks(self) -> dict[str, Outlook]:
        return outlooks.of_scoring(self)
