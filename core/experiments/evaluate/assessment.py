"""Read an evaluation on one metric, at one confidence level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...inference.baselines import baseline_score
from ...inference.bootstraps import MEMORISES
from ...inference.caveats import about_any_method
from ...inference.estimate import Estimate
from ...inference.fixed import estimate_of
from ...inference.methods import ALL_METHODS, CV, OWN_SPLITS, TRIO, Method
from ...inference.own_splits import no_interval_sentence
from ...inference.recommended import coverage_warnings, reason_for
from ...inference.scorecard import Scorecard, with_scorecard
from ...inference.scorer import Scorer, View
from ...inference.sites import Sites
from ...inference.soundness import why_doubt_remains, why_fits_fall_short, why_groups_fall_short, withheld
from ...notices import Notice, counted, quoted
from ...predictions.metrics import Metric
from ...predictions.run import Run
from ...resampling.plan import Plan
from ...resampling.sites import has_few_sites
from ..doubts import decisive_doubts
from ..fit_notices import fit_notices, leak_notices, weight_notices
from ..model_notices import INNER_SPLITS, leaks_under, model_notices
from ..risk_model import RiskModel, risk_model
from ..site_by_site import sites_of
from .evaluation import Evaluation, declined_notices
from .external import EXTERNAL, external_estimate, external_scorer


@dataclass(frozen=True, eq=False)
class Assessment:
    """An assessment holds the estimates of one evaluation on one metric. It is what `evaluate` returns."""

    evaluation: Evaluation
    view: View

    @cached_property
    def scorer(self) -> Scorer:
        """Return the scorer for the rows in use."""
        experiment = self.evaluation.experiment
        return Scorer(experiment.rows, experiment.metric_or_own(self.view.metric), self.view)

    @property
    def metric(self) -> Metric:
        """Return the metric that the evaluation is read on."""
        return self.scorer.metric

    def runs_of(self, plans: Sequence[Plan]) -> list[Run]:
        """Return the run of each plan. The plans must have finished."""
        return [self.evaluation.runs[plan.key] for plan in plans]

    def _applies(self, method: Method) -> bool:
        return not method.declines(self.scorer.problem, self.metric)

    def has_run(self, method: Method) -> bool:
        """Say whether a method applies to this metric and all of its plans have finished."""
        return self.evaluation.has_run(method, self.metric)

    def _estimate(self, method: Method) -> Estimate:
        method = method.on(self.scorer.problem)
        plans = self.evaluation.plans_of(method)
        runs = self.runs_of(plans)
        if all(run.sizes.any() for run in runs) or method.scores_training:
            estimate = method.estimate(self.scorer, plans, runs)
        else:
            estimate = Estimate(np.nan, None, np.full(runs[0].fits, np.nan))
        estimate = replace(
            withheld(estimate, why_fits_fall_short(self.scorer.problem, runs)),
            method=method.name,
            label=method.label,
            fits=sum(run.fits for run in runs),
            seconds=sum(run.seconds for run in runs),
            meaning=method.meaning.format(train=f"{plans[0].trained_share(self.scorer.problem):.0%}"),
            plans=plans,
        )
        if leaks_under(method, self.evaluation.candidate.recipe):
            caveat = "Copies of a row leak across the model's own inner splits."
            return replace(estimate, caveat=f"{estimate.caveat} {caveat}".strip(), warning="leaks", flatters=True)
        return estimate

    @cached_property
    def _by_method(self) -> dict[str, Estimate]:
        return {}

    def estimate_by(self, method: Method) -> Estimate:
        """Return the estimate of a method that has run. It is worked out when it is first asked for."""
        if method.name not in self._by_method:
            self._by_method[method.name] = self._estimate(method)
        return self._by_method[method.name]

    @cached_property
    def estimates(self) -> list[Estimate]:
        """Return the estimates of the chosen methods that apply and have finished."""
        methods = (ALL_METHODS[name] for name in self.evaluation.experiment.design.methods)
        return [self.estimate_by(method) for method in methods if self.has_run(method)]

    @cached_property
    def recommended(self) -> Estimate | None:
        """Return the number to report, or None unless it was asked for and its method has finished."""
        key, method = self.evaluation.experiment.design.recommended, self.evaluation.recommended
        if not (key and method and self.has_run(method)):
            return None
        recipe = self.evaluation.candidate.recipe
        problem = self.scorer.problem
        reason = reason_for(problem, key, recipe.cost_is_known, recipe.fewest_rows(problem.task))
        estimate = self._estimate(method)
        return withheld(replace(estimate, reason=estimate.reason or reason), self.objection)

    @property
    def objection(self) -> str:
        """Explain in Markdown why no method can give a sound number on these rows. The text is empty if one can."""
        problem = self.scorer.problem
        # Own splits of a few groups have a score, and themselves say why it has no interval.
        few_groups = "" if self.evaluation.experiment.own_splits else why_groups_fall_short(problem)
        return why_doubt_remains(problem) or few_groups

    @cached_property
    def by_site(self) -> Sites | None:
        """Return the scores site by site, or None unless the rows have sites and a run has left each out in turn."""
        evaluation = self.evaluation
        return sites_of(evaluation.experiment, evaluation.candidate, self.scorer, evaluation.finished_plans)

    @property
    def leading_sites(self) -> Sites | None:
        """Return the sites if they are the answer, being too few for one number. A tuned model's is its search's."""
        if self.evaluation.candidate.is_tuned or not has_few_sites(self.scorer.problem) or not self.by_site:
            return None
        return self.by_site if any(map(self.by_site.scored, self.by_site.metrics)) else None

    @property
    def leading_splits(self) -> Estimate | None:
        """Return the estimate on the user's own splits, if it stands in the place of the three usual methods."""
        methods = self.evaluation.experiment.design.methods
        if CV not in methods or set(TRIO) & set(methods) or not self.has_run(OWN_SPLITS):
            return None
        estimate = self.estimate_by(OWN_SPLITS)
        return estimate if len(estimate.known_scores) else None

    @cached_property
    def scorecard(self) -> Scorecard | None:
        """Return the scorecard of every metric, by the recommended method or else the first named one that has run.

        Among the named methods, those that test on unseen rows come first.
        """
        design = self.evaluation.experiment.design
        named = sorted((ALL_METHODS[name] for name in design.methods), key=lambda method: not method.tests_unseen_rows)
        usable = filter(self.has_run, filter(None, [self.evaluation.recommended, *named]))
        if (method := next(usable, None)) is None:
            return None
        estimate = partial(self._figure, method)
        plans = self.evaluation.plans_of(method)
        return Scorecard(
            self.evaluation.candidate.name,
            self.scorer,
            self.runs_of(plans)[0],
            self.evaluation.experiment.metrics,
            estimate,
            baseline=lambda scorer: baseline_score(scorer, plans),
            caveat=estimate(self.scorer).caveat,
            no_interval=no_interval_sentence(plans[0]),
        )

    def _figure(self, method: Method, scorer: Scorer) -> Estimate:
        """Estimate one line of the scorecard, or say why it has no value."""
        plans = self.evaluation.plans_of(method)
        runs = self.runs_of(plans)
        if reason := method.declines(scorer.problem, scorer.metric):
            return Estimate(np.nan, reason=reason)
        if not all(run.sizes.any() for run in runs):
            return Estimate(np.nan, reason="every fit failed")
        if reason := why_fits_fall_short(scorer.problem, runs) or self.objection:
            return Estimate(np.nan, reason=reason)
        kept = runs[0].blocks[0].training if method.scores_training else runs[0].blocks[0].tested
        if kept and scorer.metric.name not in kept:
            return Estimate(np.nan, reason="this method kept scores only on the metric that it was run for")
        return method.estimate(scorer, plans, runs)

    @cached_property
    def external_scorecard(self) -> Scorecard | None:
        """Return the scorecard of every metric on the second table, or None if that table has no sound score."""
        scorer = self.external_scorer
        if scorer is None or self.external is None or self.external.is_withheld:
            return None
        if (run := self.evaluation.runs[EXTERNAL]).errors:
            return None
        return Scorecard("Second table", scorer, run, self.evaluation.experiment.metrics, partial(estimate_of, run, 0))

    @cached_property
    def external_scorer(self) -> Scorer | None:
        """Return the scorer for the rows of the second table, or None until they have been predicted."""
        second = self.evaluation.experiment.design.second
        return external_scorer(self.scorer, second) if second and EXTERNAL in self.evaluation.runs else None

    @cached_property
    def external(self) -> Estimate | None:
        """Return the estimate on the second table, or None until its rows have been predicted."""
        scorer = self.external_scorer
        return external_estimate(self.scorer.problem, scorer, self.evaluation.runs[EXTERNAL]) if scorer else None

    @property
    def with_external(self) -> list[Estimate]:
        """Return the methods' estimates, followed by the one on the second table if there is one."""
        return [*self.estimates, *filter(None, [self.external])]

    @property
    def external_notices(self) -> list[Notice]:
        """Return notices on how the second table differs from the first, and on why it has no score if it has none."""
        second = self.evaluation.experiment.design.second
        notices = list(second.notices) if second else []
        if self.external and not self.external.defined and not self.external.is_withheld:
            errors = self.evaluation.runs[EXTERNAL].errors
            why = f"The model failed on it: {quoted(errors[0])}" if errors else f"In it, {self.metric.undefined}."
            notices.insert(0, Notice("undefined", f"The second table has no {self.metric.label}. {why}", serious=True))
        return notices

    def _undefined_notices(self, estimate: Estimate) -> list[Notice]:
        if estimate.is_withheld:
            return []
        run = self.runs_of(estimate.plans)[0]
        if ALL_METHODS[estimate.method].scores_training and self.metric.name not in run.blocks[0].training:
            return [Notice("method-not-run", f"{estimate.label} kept scores only on the metric that it was run for.")]
        what = f"{self.metric.label} is undefined where {self.metric.undefined}"
        if not estimate.defined and run.sizes.any():
            message = f"{estimate.label} has no estimate: {what}. Choose another metric."
            return [Notice("undefined", message, serious=True)]
        undefined = int(np.isnan(estimate.scores[run.sizes > 0]).sum())
        if not undefined or ALL_METHODS[estimate.method].pools:
            return []
        outcome = "the predictions were pooled instead" if estimate.pooled else "they are left out, not counted as 0"
        message = f"{estimate.label}: {what}, as in {undefined:,} of {counted(run.fits, 'split')}; {outcome}."
        return [Notice("undefined", message)]

    @property
    def absences(self) -> list[Notice]:
        """Return the notices that explain why some methods have no estimate."""
        experiment = self.evaluation.experiment
        chosen = [ALL_METHODS[name] for name in experiment.design.methods]
        left_off = [ALL_METHODS[name] for name in experiment.design.left_off]
        notices = declined_notices(chosen + left_off, experiment.rows, self.metric)
        left_off = [method for method in left_off if self._applies(method)]
        if leaking := [method.label for method in left_off if leaks_under(method, self.evaluation.candidate.recipe)]:
            notices.append(Notice("method-declined", f"{'; '.join(leaking)}: declined, because {INNER_SPLITS}."))
        if slow := [method.label for method in left_off if method.label not in leaking]:
            message = f"Off until asked for, being slow on this much data: {'; '.join(slow)}."
            notices.append(Notice("method-costly", message))
        own = experiment.metric_or_own(None)
        unfitted = [method for method in chosen if method.declines(experiment.rows, own) and not self.has_run(method)]
        if labels := [method.label for method in unfitted if self._applies(method)]:
            message = f"Not fitted, since this was run for {own.label}: {'; '.join(labels)}. Run again to add them."
            notices.append(Notice("method-not-run", message))
        return notices

    @cached_property
    def risk_model(self) -> RiskModel | None:
        """Return how a linear model of two classes stands on the criteria for a risk model's sample size."""
        named = (each for each in self.estimates if ALL_METHODS[each.method].tests_unseen_rows)
        # The optimism bootstrap predicts all rows, those that its fit has seen too.
        best = self.recommended or next((each for each in named if each.plans[0].test_share < 1), None)
        run = self.runs_of(best.plans)[0] if best else None
        return risk_model(
            self.evaluation.candidate.recipe, self.evaluation.experiment.problem, self.scorer.problem, run
        )

    @cached_property
    def own_notices(self) -> list[Notice]:
        """Return the notices about the methods and their fits."""
        notices = self.metric.notices + self.absences
        best = self.recommended
        if best is None and (too_few := why_groups_fall_short(self.scorer.problem)):
            notices.append(Notice("coverage", too_few, serious=True))
        if best and best.defined:
            notices += coverage_warnings(self.scorer, best, self.runs_of(best.plans))
        elif self.estimates:
            run = self.runs_of(self.estimates[0].plans)[0]
            notices += [caveat.notice for caveat in about_any_method(self.scorer, run)]
        for estimate in filter(None, [best, *self.estimates]):
            notices += [*estimate.plans[0].notices, *self._undefined_notices(estimate)]
        if any(estimate.caveat.startswith(MEMORISES) for estimate in self.estimates):
            notices.append(Notice("memorises", f"The optimism bootstrap fails here. {MEMORISES}", serious=True))
        notices += fit_notices([run for key, run in self.evaluation.runs.items() if key != EXTERNAL])
        bootstrapped = any(ALL_METHODS[estimate.method].resamples for estimate in self.estimates)
        notices += leak_notices(self.evaluation.candidate.recipe, self.scorer.problem, bootstrapped)
        notices += model_notices(self.evaluation.experiment.recipes, self.scorer.problem)
        notices += self.risk_model.notices if self.risk_model else []
        notices += weight_notices(self.evaluation.experiment.recipes, self.scorer.problem) + self.external_notices
        return list({notice.message: notice for notice in notices}.values())

    @property
    def notices_beside_sites(self) -> list[Notice]:
        """Return the notices that bear on the sites' scores, without those about the methods that pool them."""
        assert self.by_site is not None
        recipes, problem = self.evaluation.experiment.recipes, self.scorer.problem
        notices = self.metric.notices + fit_notices([self.by_site.run]) + leak_notices(recipes[0], problem)
        return notices + model_notices(recipes, problem) + weight_notices(recipes, problem) + self.external_notices

    @property
    def notices_at_any_level(self) -> list[Notice]:
        """Return the evaluation's own notices as they are read at the default level.

        They do not depend on the level, so a new level need not work out every method again.
        """
        return assess(self.evaluation, View(self.metric.name)).own_notices

    @property
    def notices(self) -> list[Notice]:
        """Return the notices about the data, and then the evaluation's own."""
        return [*self.evaluation.experiment.dataset.notices, *self.own_notices]

    def to_dict(self, splits: bool = False, scorecard: bool = False) -> dict[str, Any]:
        """Return the assessment as plain values, under the keys of docs/reference.md."""
        experiment = self.evaluation.experiment
        problem = experiment.rows
        rows = problem.rows if splits else None
        estimates = [estimate.to_dict(rows) for estimate in self.estimates]
        if self.external and self.external_scorer:
            sides = [{"train": problem.rows.tolist(), "test": self.external_scorer.problem.rows.tolist()}]
            estimates.append(self.external.to_dict() | ({"splits": sides} if splits else {}))
        values = {
            "metric": str(self.metric.name),
            "task": problem.task,
            "model": self.evaluation.candidate.recipe.model.name,
            "positive": problem.spec.positive,
            "level": self.view.level,
            "seed": int(experiment.seed),
            "rows": len(problem),
            "features": list(problem.features),
            "estimates": estimates,
            "recommended": self.recommended and self.recommended.to_dict(rows),
            "sites": self.by_site and self.by_site.to_dict(),
            "doubts": decisive_doubts(problem, self.metric),
            "notices": [notice.to_dict() for notice in self.notices],
        }
        if scorecard:
            values = with_scorecard(values, self.scorecard)
        if scorecard and experiment.design.second:
            values = with_scorecard(values, self.external_scorecard, "external_scorecard")
        return values


def assess(evaluation: Evaluation, view: View = View()) -> Assessment:  # noqa: B008 (it is frozen)
    """Read an evaluation on any metric and at any level, with no new fit."""
    view = replace(view, metric=evaluation.experiment.metric_or_own(view.metric).name)
    return evaluation.remembered(view, partial(Assessment, evaluation, view))
