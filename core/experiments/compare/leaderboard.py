"""Read a comparison of models on one metric: rank them, and test whether any lead is more than chance."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ...inference import splitting
from ...inference.baselines import LAST_KNOWN, baseline_score
from ...inference.caveats import Caveat, caveats_about
from ...inference.estimate import Estimate
from ...inference.own_splits import no_interval_sentence
from ...inference.paired import Difference, show_p
from ...inference.ranking import PairedTest, Ranking, best_first
from ...inference.scorecard import Scorecard
from ...inference.scorer import Scorer, View
from ...inference.soundness import why_doubt_remains, why_fits_fall_short, withheld
from ...learning.models import BASELINE
from ...notices import Notice, in_words, listed, quoted
from ...predictions.metrics import metrics_for
from ...predictions.run import Run
from ...resampling.order import order_of
from ..decisions import rule_key
from ..experiment import Candidate, Experiment
from ..fit_notices import fit_notices, leak_notices, weight_notices
from ..headlines import headline, nearest_to_ideal, span
from ..model_notices import model_notices
from ..sealing import rows_in_use
from ..tune.honest import estimate_for
from ..tune.tuned import TunedCandidate
from .comparison import Comparison
from .rules import FoldsRule, rule_of


def _column_notices(experiment: Experiment[Any]) -> list[Notice]:
    """Warn when own estimators, which pick their own columns, are handed some that the other models leave out."""
    given = experiment.problem.given_names
    raw = [each.name for each in experiment.candidates if each.recipe.takes_raw_columns]
    if not (raw and (extra := [name for name in given if name not in experiment.problem.features])):
        return []
    message = f"{listed(raw)} got every column, while the other models leave out {listed(extra)}."
    return [Notice("other-columns", message)]


@dataclass(frozen=True, eq=False)
class Entry:
    """An entry is one model's line on the leaderboard."""

    candidate: Candidate
    position: int  # among the experiment's candidates
    run: Run
    estimate: Estimate

    @property
    def name(self) -> str:
        """Return the candidate's name."""
        return self.candidate.name

    @property
    def is_baseline(self) -> bool:
        """Say whether this is the baseline, the model that ignores the features."""
        return self.candidate.recipe.name == BASELINE

    @property
    def mention(self) -> str:
        """Return the candidate's name in Markdown."""
        return self.candidate.in_markdown(self.name)


@dataclass(frozen=True, eq=False)
class Pair:
    """A pair holds two entries, the better first, and the test of their difference."""

    first: Entry
    second: Entry
    difference: Difference
    adjusted_p: float


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """A leaderboard holds the models that have been scored, and the tests between them."""

    comparison: Comparison
    view: View
    chosen_rope: float | None = None

    @cached_property
    def scorer(self) -> Scorer:
        """Return the scorer for the rows outside the test set."""
        experiment = self.comparison.experiment
        return Scorer(experiment.rows, experiment.metric_or_own(self.view.metric), self.view)

    @property
    def rule(self) -> FoldsRule:
        """Return the rule that gives the intervals and the tests."""
        return rule_of(self.comparison)

    def estimate_of(self, scorer: Scorer, run: Run) -> Estimate:
        """Estimate one model's score from its predictions, on the scorer's metric. An unsound number is withheld."""
        estimate = self.rule.estimate(scorer, run)
        return withheld(estimate, why_fits_fall_short(scorer.problem, [run]) or why_doubt_remains(scorer.problem))

    @cached_property
    def entries(self) -> list[Entry]:
        """Return the entries, best first, with those whose score is undefined last.

        On a calibration metric the baseline is no rival, so it is left out unless it is the only entry.
        """
        candidates = self.comparison.experiment.candidates
        metric = self.scorer.metric
        entries = [
            Entry(candidates[position], position, run, self.estimate_of(self.scorer, run))
            for position, run in sorted(self.comparison.runs.items())
            if run.sizes.any()
        ]
        if metric.ideal is not None:
            entries = [entry for entry in entries if not entry.is_baseline] or entries
        return [entries[place] for place in best_first(self.scorer, [entry.estimate for entry in entries])]

    @property
    def scored(self) -> list[Entry]:
        """Return the entries whose score is defined."""
        return [entry for entry in self.entries if entry.estimate.defined]

    @property
    def scorecards(self) -> list[Scorecard]:
        """Return the models' scorecards, best first. The baseline stands beside each, and needs none of its own."""
        cards = scorecards_of(self.comparison, self.view.level)
        rivals = [entry for entry in self.entries if not entry.is_baseline] or self.entries
        return [cards[entry.position] for entry in rivals]

    @property
    def by_rule(self) -> dict[str, Scorecard]:
        """Return the scorecards under the keys of their models' rules for a threshold."""
        candidates = self.comparison.experiment.candidates
        return {rule_key(self.scorer.problem, candidates[card.position].describe()): card for card in self.scorecards}

    @property
    def rope(self) -> float:
        """Return the region of practical equivalence (ROPE): differences smaller than this do not matter.

        Unless one was chosen it is 0.01, or 1% of the no-skill loss where the metric has a unit, or 0.1 where the
        metric has an ideal value.
        """
        if self.chosen_rope is not None:
            return self.chosen_rope
        if self.scorer.metric.ideal is not None:
            return 0.1
        return 0.01 if 0 < self.scorer.metric.high <= 2 else float(f"{0.01 * self.scorer.scale:.2g}")

    @cached_property
    def _differences(self) -> dict[tuple[int, int], Difference]:
        """Test every two scored entries that share at least two folds, and key the tests by the entries' places.

        There are no tests until all the candidates have had their turn.
        """
        if not self.comparison.has_answer:
            return {}
        runs = [entry.run for entry in self.scored]
        scores = [entry.estimate.score for entry in self.scored]
        return dict(self.rule.differences(self.scorer, runs, scores, self.rope))

    @cached_property
    def _ranking(self) -> Ranking:
        tests = {places: PairedTest(each.mean, each.p) for places, each in self._differences.items()}
        return Ranking(self.scorer, [entry.estimate for entry in self.scored], tests)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Return every two models that could be tested against each other, the better first."""
        return [
            Pair(self.scored[first], self.scored[second], difference, self._ranking.adjusted_p[first, second])
            for (first, second), difference in self._differences.items()
        ]

    @property
    def unbeaten(self) -> list[Entry]:
        """Return the scored rivals that the leader is not clearly better than."""
        return [self.scored[place] for place in self._ranking.unbeaten]

    @property
    def winner(self) -> Entry | None:
        """Return the leader if every model has a score and it clearly beats them all, or else None."""
        place = self._ranking.winner
        return None if place is None or self._without_score() else self.scored[place]

    def _lead(self) -> str:
        leader = self.scored[0]
        if leader.candidate.is_tuned:
            lead = f"{leader.mention} leads, but it was tuned on these rows, which flatters it."
        else:
            lead = f"{leader.mention} leads ({self.scorer.figure(leader.estimate.score)})."
        if self.scorer.metric.why_no_interval:
            return f"{lead} On this metric, a lead cannot be tested."
        if self.unbeaten:
            return f"{lead} Its lead over {in_words(entry.mention for entry in self.unbeaten)} could be chance."
        others = "the others" if self.winner else "the others that have a score"
        return f"{lead} It beats each of {others} by more than chance explains."

    def _without_score(self) -> str:
        """Explain why some models have no score to compare. The text is empty if all have one."""
        metric = self.scorer.metric
        reasons = []
        # The baseline's one answer never has a precision or an MCC, which says nothing about the others.
        contestants = [entry for entry in self.entries if not entry.is_baseline or len(self.scored) < 2]
        unscored = [entry for entry in contestants if not entry.estimate.defined]
        reasons += [f"{entry.mention}: {entry.estimate.reason}" for entry in unscored if entry.estimate.is_withheld]
        if undefined := [entry.mention for entry in unscored if not entry.estimate.is_withheld]:
            reasons.append(f"{metric.label} is undefined for {in_words(undefined)}, where {metric.undefined}.")
        candidates = self.comparison.experiment.candidates
        if failed := [candidates[position] for position, run in self.comparison.runs.items() if not run.sizes.any()]:
            reasons.append(f"Every fit of {in_words(each.in_markdown(each.name) for each in failed)} failed.")
        return " ".join(reasons)

    def verdict(self) -> str:
        """Say in Markdown whether a model wins, with the answer first."""
        finished = len(self.comparison.runs)
        planned = len(self.comparison.experiment.candidates)
        if finished < planned:
            return f"**No verdict:** the run stopped after {finished} of {planned} models. Run it again to get one."
        if doubt := why_doubt_remains(self.scorer.problem):
            return f"**No verdict.** {doubt}"
        if reasons := self._without_score():
            among_the_rest = (
                f" Among the rest, {self._lead()}" if self.pairs and self.scorer.metric.ideal is None else ""
            )
            return f"**No verdict.** {reasons}{among_the_rest}"
        if self.scorer.metric.ideal is not None:
            return nearest_to_ideal(self.scored[0].mention, self.scored[0].estimate, self.scorer)
        if reason := self.comparison.plan.no_interval:
            return f"**No verdict.** {self._lead()} There is no interval and no test, because {reason}."
        if self.winner is None:
            return f"**No clear winner.** {self._lead()}"
        if self.winner.candidate.is_tuned:
            rows = "the test set" if self.comparison.experiment.sealed else "new rows"
            return f"**Clear lead, to be confirmed on {rows}.** {self._lead()}"
        return f"**{self.winner.mention} wins.** {self._lead()}"

    def tuning_remarks(self) -> list[str]:
        """Return a remark on each tuned model: the estimate from its own search, with that estimate's caveat."""
        remarks = []
        for entry in self.entries:
            if isinstance(entry.candidate, TunedCandidate):
                search = entry.candidate.search
                honest = estimate_for(search, entry.candidate.trial, self.view.level)
                figure = headline(honest, search.scorer, self.view.level)
                model = entry.candidate.in_markdown(entry.candidate.describe())
                remarks.append(f"{model}. Corrected for that: {figure}. {honest.caveat}".strip())
        return remarks

    def method_note(self) -> str:
        """Say how the intervals were made, and on which rows and splits."""
        interval = next((entry.estimate.interval.name for entry in self.entries if entry.estimate.interval), "none")
        baseline = LAST_KNOWN if self.comparison.experiment.design.last_known else ""
        return (
            f"{self.view.level:.0%} intervals: {interval}. On the {len(self.scorer.problem):,} "
            f"{rows_in_use(self.comparison.experiment.sealed)}, by {self.comparison.plan.splitter}. {baseline}"
        ).strip()

    @property
    def caveats(self) -> list[Caveat]:
        """Return the caveats about the intervals of the models and of their differences."""
        rivals = [entry for entry in self.scored if not entry.is_baseline]
        return list(dict.fromkeys(caveat for entry in rivals for caveat in caveats_about(self.scorer, entry.run)))

    @property
    def notices(self) -> list[Notice]:
        """Return the notices about the splits, the models and their fits."""
        experiment = self.comparison.experiment
        metric = self.scorer.metric
        notices = [*metric.notices, *self.comparison.plan.notices]
        for position, run in sorted(self.comparison.runs.items()):
            candidate = experiment.candidates[position]
            name = candidate.in_markdown(candidate.name)
            notices += leak_notices(candidate.recipe, experiment.rows)
            notices += [replace(notice, message=f"{name}: {notice.message}") for notice in fit_notices([run])]
        for entry in self.scored:
            if undefined := int(np.isnan(entry.estimate.scores).sum()) - len(entry.run.errors):
                message = f"{entry.mention}: {metric.label} is undefined in {undefined} of {entry.run.fits} folds"
                notices.append(Notice("undefined", f"{message}, where {metric.undefined}."))
        notices += weight_notices(experiment.recipes, experiment.problem)
        notices += model_notices(experiment.recipes, experiment.problem)
        notices += [caveat.notice for caveat in self.caveats] + _column_notices(experiment)
        if caveat := order_of(experiment.problem).caveat:
            time = quoted(experiment.problem.spec.time)
            notices.append(Notice("coverage", f"{caveat} The tests on {time} order are a guide only."))
        return notices

    def pair_table(self) -> pd.DataFrame:
        """Return a table of text with a row for each pair of models."""
        show = self.scorer.metric.format

        table = pd.DataFrame(
            {
                "Model": pair.first.name,
                "Against": pair.second.name,
                "Difference": show(pair.difference.mean, signed=True),
                f"{self.view.level:.0%} interval": span(pair.difference.low, pair.difference.high, self.scorer.metric),
                "Holm p": show_p(pair.adjusted_p),
                "Better": f"{pair.difference.better:.0%}",
                "Equal": f"{pair.difference.equal:.0%}",
                "Worse": f"{pair.difference.worse:.0%}",
            }
            for pair in self.pairs
        )
        return table if self.scorer.metric.ideal is None else table.iloc[:, :5]  # neither direction is the better


def leaderboard_of(comparison: Comparison, view: View = View(), rope: float | None = None) -> Leaderboard:  # noqa: B008
    """Read a comparison on any metric and at any level, with no new fit. Differences under `rope` count as none."""
    view = View(comparison.experiment.metric_or_own(view.metric).name, view.level)
    return comparison.remembered((view, rope), partial(Leaderboard, comparison, view, rope))


def scorecards_of(comparison: Comparison, level: float) -> dict[int, Scorecard]:
    """Return each scored candidate's scorecard, by its position. A change of metric keeps them."""
    return comparison.remembered(
        ("scorecards", level), lambda: _scorecards(leaderboard_of(comparison, View(level=level)))
    )


def _scorecards(board: Leaderboard) -> dict[int, Scorecard]:
    """Build the scorecards by candidate position, each beside the baseline that was fitted on the same folds."""
    comparison = board.comparison
    task = board.scorer.problem.task
    baselines: dict[tuple[str, int | None], float] = {}

    def baseline(scorer: Scorer) -> float:
        if comparison.baseline_run is None:
            return baseline_score(scorer, [comparison.plan])
        figure = scorer.metric.name, scorer.problem.positive
        if figure not in baselines:
            pooled = comparison.experiment.design.pooled
            baselines[figure] = splitting.score_over_folds(scorer, comparison.plan, comparison.baseline_run, pooled)
        return baselines[figure]

    def card(position: int, run: Run) -> Scorecard:
        candidate = comparison.experiment.candidates[position]
        metrics = metrics_for(task, candidate.recipe.gives(task))
        caveat = order_of(board.scorer.problem).caveat
        if candidate.is_tuned:
            caveat = f"Optimistic: it was tuned on these rows. {caveat}".strip()
        estimate = partial(board.estimate_of, run=run)
        no_interval = no_interval_sentence(comparison.plan)
        return Scorecard(
            candidate.name, board.scorer, run, metrics, estimate, baseline, caveat, position, no_interval=no_interval
        )

    return {position: card(position, run) for position, run in comparison.runs.items() if run.sizes.any()}
