"""`evaluate` and `tune` return these results, which are about one model."""

from dataclasses import replace
from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ..charts import evaluation as evaluation_charts
from ..charts import search as search_charts
from ..charts.sites import forest_plot
from ..experiments import headlines, outlooks, site_by_site
from ..experiments.evaluate import summary
from ..experiments.evaluate.assessment import Assessment
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.evaluate.external import EXTERNAL
from ..experiments.experiment import Candidate
from ..experiments.rows_needed import Outlook
from ..experiments.tune import insights
from ..experiments.tune.honest import honest_estimates, winners_scorecard
from ..experiments.tune.search import Search
from ..experiments.tune.tuned import TunedCandidate
from ..experiments.tune.tuning import Tuning
from ..inference.estimate import Estimate
from ..inference.methods import ALL_METHODS, RECOMMENDED
from ..inference.scorecard import Scorecard
from ..inference.scorer import Scorer
from ..inference.sites import Sites
from ..notices import Notice, quoted
from ..predictions.metrics import Metric
from . import plots
from .fitted_result import FittedResult, HeldOut
from .sealed_result import SealedResult

_SHOWN_TRIALS = 10


class EvaluateResult(FittedResult, Assessment):
    """`evaluate` returns this: each method's estimate of one model's score."""

    def sentences(self) -> list[str]:
        """Give the model, the number to report, and the score on a second table."""
        candidate = self.evaluation.candidate
        sentences = [f"{candidate.in_markdown(candidate.describe())} on {len(self.scorer.problem):,} rows."]
        if sites := self.leading_sites:
            sentences += [
                *site_by_site.sentences(sites),
                f"{len(sites.each)} sites are too few for one number to report.",
            ]
        elif best := self.recommended:
            headline = headlines.headline(best, self.scorer, self.view.level)
            sentences += [
                f"**{headline}**",
                f"{headlines.against_no_skill(best, self.scorer)} {headlines.provenance(best)}".strip(),
            ]
        elif self.scorer.full_title != self.metric.label:
            sentences.append(f"The scores are {self.scorer.full_title}.")
        return [*sentences, *filter(None, [summary.on_second_table(self)])]

    def tables(self) -> list[pd.DataFrame]:
        """Return a table with a line for each of a few sites, and otherwise, or if they were named, for each method."""
        methods = summary.estimate_table(self).iloc[:, : summary.FIGURE_COLUMNS]
        if sites := self.leading_sites:
            return [site_by_site.table(sites), *([] if self.recommended else [methods])]
        return [methods]

    def remarks(self) -> list[Notice]:
        """Return the notices about the data and the methods."""
        if not (sites := self.leading_sites):
            return self.notices
        gaps = [Notice("sites", note) for note in site_by_site.notes(sites, sites.metrics)]
        return gaps + ([*self._dataset.notices, *self.notices_beside_sites] if self.recommended else self.notices)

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
        """Draw every method's estimate and interval or, if there are few sites, theirs."""
        return forest_plot(self.leading_sites) if self.leading_sites else evaluation_charts.interval_bars(self)

    def _sites(self, model: str | None) -> Sites | None:
        self._model_name(model)
        return self.by_site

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

    @property
    def _level(self) -> float:
        return self.view.level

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

    def _outlooks(self) -> dict[str, Outlook]:
        return dict.fromkeys(self._candidates(), outlooks.of_assessment(self))

    def _held_out(self, model: str) -> dict[str, HeldOut]:
        # The optimism bootstrap predicts all rows, those that its fit has seen too.
        unseen = [each for each in self.estimates if each.plans[0].test_share < 1]
        named = {each.method: each for each in unseen if ALL_METHODS[each.method].tests_unseen_rows}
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

    def _outlooks(self) -> dict[str, Outlook]:
        return dict.fromkeys(self._candidates(), outlooks.of_tuned(TunedCandidate.of(self.search), self.level))

    def _held_out(self, model: str) -> dict[str, HeldOut]:
        run = self.search.ranked[0].run
        assert run is not None
        return {self.search.settings.scoring: (self.search.rows, run)}

    def _charts(self, model: str | None) -> plots.Charts:
        return super()._charts(model) | plots.of_search(self.search, self._log)
