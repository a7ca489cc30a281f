"""The public functions return these readings of a result, one class for each verb."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..charts import evaluation as evaluation_charts
from ..charts import models as model_charts
from ..charts import search as search_charts
from ..data.dataset import Dataset
from ..experiments import headlines
from ..experiments.compare.comparison import Comparison
from ..experiments.compare.gate import gate_of_leaderboard
from ..experiments.compare.leaderboard import Entry, Leaderboard, scorecards_of
from ..experiments.doubts import decisive_doubts
from ..experiments.evaluate import summary
from ..experiments.evaluate.assessment import Assessment
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.evaluate.external import EXTERNAL
from ..experiments.experiment import Candidate
from ..experiments.fit_notices import require_some_fit
from ..experiments.result import Status
from ..experiments.score.gate import gate_of_scoring
from ..experiments.score.notices import notices_of
from ..experiments.score.scoring import Scoring, pair_dict
from ..experiments.score.values import plain_values
from ..experiments.tune import insights
from ..experiments.tune.honest import honest_estimates, winners_scorecard
from ..experiments.tune.search import Search
from ..experiments.tune.tuned import TunedCandidate
from ..experiments.tune.tuning import Tuning
from ..inference.estimate import Estimate
from ..inference.fixed import Gap
from ..inference.methods import METHODS, RECOMMENDED
from ..inference.non_inferiority import Gate
from ..inference.scorecard import Scorecard, with_scorecards
from ..inference.scorer import Scorer
from ..learning.models import BASELINE
from ..notices import Notice, quoted
from ..predictions.metrics import Metric
from ..resampling.plan import Plan
from . import plots
from .fitted_result import FittedResult, HeldOut, SealedResult
from .public_result import PublicResult

_SHOWN_TRIALS = 10


class EvaluateResult(FittedResult, Assessment):
    """`evaluate` returns this: each method's estimate of one model's score."""

    def sentences(self) -> list[str]:
        """Give the model, the number to report, and the score on a second table."""
        candidate = self.evaluation.candidate
        sentences = [f"{candidate.in_markdown(candidate.describe())} on {len(self.scorer.problem):,} rows."]
        if best := self.recommended:
            headline = headlines.headline(best, self.scorer, self.view.level)
            sentences += [
                f"**{headline}**",
                f"{headlines.against_no_skill(best, self.scorer)} {headlines.provenance(best)}".strip(),
            ]
        elif self.scorer.full_title != self.metric.label:
            sentences.append(f"The scores are {self.scorer.full_title}.")
        return [*sentences, *filter(None, [summary.on_second_table(self)])]

    def tables(self) -> list[pd.DataFrame]:
        """Return a table with a line for each method."""
        return [summary.estimate_table(self).iloc[:, : summary.FIGURE_COLUMNS]]

    def remarks(self) -> list[Notice]:
        """Return the notices about the data and the methods."""
        return self.notices

    def claims(self) -> tuple[Metric, dict[str, Estimate]]:
        """Return the recommended estimate or else each method's, and that on a second table."""
        internal = [self.recommended] if self.recommended else self.estimates
        return self.metric, {each.label: each for each in filter(None, [*internal, self.external])}

    def subject(self) -> Scorer:
        """Return the rows in use, on the metric that it is read on."""
        return self.scorer

    def objections(self) -> list[str]:
        """Object if the rows allow no sound number, or if every method that was named flatters."""
        if self.recommended:
            return []
        if self.objection:
            return [self.objection]
        if all(estimate.flatters for estimate in self.estimates):
            faults = " ".join(f"{estimate.label}: {estimate.caveat}" for estimate in self.estimates)
            return [f"{faults} Add the method `recommended` or `kfold`."]
        return []

    def cards(self) -> list[list[Scorecard]]:
        """Return the first table's scorecard, and the second's."""
        return [[card] for card in (self.scorecard, self.external_scorecard) if card]

    def _main_chart(self) -> go.Figure:
        """Draw every method's estimate and interval."""
        return evaluation_charts.interval_bars(self)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each method, the recommended one first."""
        estimates = [*filter(None, [self.recommended]), *self.with_external]
        return pd.DataFrame(
            {"method": each.method, **each.figures(), "fits": each.fits, "recommended": each is self.recommended}
            for each in estimates
        )

    @property
    def _record(self) -> Evaluation:
        return self.evaluation

    def _candidates(self) -> dict[str, Candidate]:
        candidate = self.evaluation.candidate
        return {candidate.recipe.model.name: candidate}

    @cached_property
    def _held_out_card(self) -> Scorecard | None:
        """Return the scorecard, with predictions of unseen rows even where its own method has none."""
        runs = [run for name, (_, run) in self._held_out("").items() if name != EXTERNAL]
        if not (runs and self.scorecard):
            return None
        return self.scorecard if self.scorecard.run in runs else replace(self.scorecard, run=runs[0])

    def _models(self) -> dict[str, Scorecard | None]:
        return dict.fromkeys(self._candidates(), self._held_out_card)

    def _held_out(self, model: str) -> dict[str, HeldOut]:
        # The optimism bootstrap predicts all rows, those that its fit has seen too.
        unseen = [each for each in self.estimates if each.plans[0].test_share < 1]
        named = {each.method: each for each in unseen if METHODS[each.method].tests_unseen_rows}
        # K-fold tests every row once, which suits a table of predictions best.
        estimates: dict[str, Estimate] = {name: named[name] for name in ("cv", "kfold") if name in named}
        if best := self.recommended:
            estimates |= {RECOMMENDED: best, best.method: best}
        found = {name: (self.scorer.problem, self.runs_of(each.plans)[0]) for name, each in (estimates | named).items()}
        if self.external_scorer:
            found[EXTERNAL] = self.external_scorer.problem, self.evaluation.runs[EXTERNAL]
        return {name: (rows, run) for name, (rows, run) in found.items() if run.has_rows and len(run.rows)}

    def _charts(self, model: str | None) -> plots.Charts:
        return super()._charts(model) | plots.of_evaluation(self)


class TuneResult(SealedResult, Tuning):
    """`tune` returns this: the trials, the winner and its estimated score."""

    def sentences(self) -> list[str]:
        """Give the number to report, the winner, and the score of the default settings."""
        search = self.search
        recipe = search.recipe
        metric = search.scorer.metric
        honest = honest_estimates(search, self.level)[0]
        best = search.ranked[0]
        winner = quoted(insights.describe_params(best))
        rest = "; the rest are sealed as a test set" if search.experiment.sealed else ""
        return [
            f"{recipe.in_markdown(recipe.describe())}, tuned on {len(search.rows):,} rows{rest}.",
            f"**{headlines.headline(honest, search.scorer, self.level)}**",
            headlines.provenance(honest),
            insights.gain_sentence(search, self.level),
            f"Winner: {winner}. Its own score, {metric.format(best.score)}, is optimistic.",
            f"Default settings: {metric.format(search.default.score if search.default else None)}.",
        ]

    def tables(self) -> list[pd.DataFrame]:
        """Return a table of the best trials."""
        metric = self.search.scorer.metric
        trials = insights.trial_table(self.search).head(_SHOWN_TRIALS)
        return [trials.assign(**{metric.label: trials[metric.label].map(metric.format)})]

    def remarks(self) -> list[Notice]:
        """Return the notices about the data and the search."""
        return self.notices

    def claims(self) -> tuple[Metric, dict[str, Estimate]]:
        """Return the estimate that is free of the selection."""
        honest = honest_estimates(self.search, self.level)[0]
        return self.search.scorer.metric, {honest.label: honest}

    def subject(self) -> Scorer:
        """Return the rows outside the test set, on the metric that picked the winner."""
        return self.search.scorer

    def cards(self) -> list[list[Scorecard]]:
        """Return the winner's scorecard."""
        return [[winners_scorecard(self.search, self.level)]]

    def _main_chart(self) -> go.Figure:
        """Draw the trials on the first two hyperparameters."""
        return search_charts.trial_scatter(self.search)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each trial, best first."""
        return insights.trial_table(self.search).rename(columns={self.search.scorer.metric.label: "score"})

    @property
    def _record(self) -> Search:
        return self.search

    @property
    def _level(self) -> float:
        return self.level

    def _candidates(self) -> dict[str, Candidate]:
        return {self.search.recipe.model.name: TunedCandidate.of(self.search)}

    def _models(self) -> dict[str, Scorecard | None]:
        return dict.fromkeys(self._candidates(), winners_scorecard(self.search, self.level))

    def _held_out(self, model: str) -> dict[str, HeldOut]:
        run = self.search.ranked[0].run
        assert run is not None
        return {self.search.settings.scoring: (self.search.rows, run)}

    def _charts(self, model: str | None) -> plots.Charts:
        return super()._charts(model) | plots.of_search(self.search, self._log)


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
        return [*self.comparison.experiment.dataset.notices, *self.notices]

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

    def _held_out(self, model: str) -> dict[str, HeldOut]:
        return {"repeated-kfold": (self.scorer.problem, self.comparison.runs[list(self._contestants()).index(model)])}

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
