"""Run resampling methods on one model, and read the result on any metric."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import limits
from ..data.problem import Problem
from ..learning.learner import Learner
from ..learning.metrics import Metric, choose_metric, metrics_for
from ..notices import InputError, Notice, counted, look_up, quoted
from ..resampling.plan import Plan
from ..running.fits import Cache, Cost, Request, cost_of, run_requests
from ..running.predictions import Run
from ..running.runner import Runner
from .estimate import Estimate, Judge, Settings, View
from .methods import METHODS, RECOMMENDED, Method
from .recommend import coverage_warnings, recommend

_DEFAULT_SECONDS = 100  # on one core, for any one method that nobody asked for by name
_DEFAULT_FITS = 1_000
_DEFAULT_NUMBERS = 70_000_000  # of stored predictions
_KEPT_BYTES = 256 * limits.MB  # past this, predictions that no chosen method reads are not kept


def metric_for(problem: Problem, learner: Learner, name: str | None) -> Metric:
    return choose_metric(name, problem.task, len(problem.classes), learner.gives(problem.task))


@dataclass(frozen=True, eq=False)
class Comparison:
    """What to run and, as they finish, the runs, by the key of their plan."""

    problem: Problem
    learner: Learner
    methods: tuple[str, ...]
    settings: Settings = field(default_factory=Settings)
    metric: str | None = None  # the one it was run for; others can be read from it too
    runs: dict[str, Run] = field(default_factory=dict)

    def method(self, name: str, metric: Metric) -> Method:
        if name == RECOMMENDED:
            return recommend(self.problem, self.learner, metric).method
        return look_up({**METHODS, RECOMMENDED: METHODS["kfold"]}, name, "method")

    def requests(self, every_metric: bool = False) -> list[Request]:
        """Each plan once, however many methods share it. The recommended method's come first."""
        self.learner.check(self.problem)
        metric, task = metric_for(self.problem, self.learner, self.metric), self.problem.task
        training = tuple(metrics_for(task, self.learner.gives(task))) if every_metric else (metric.name,)
        methods = [self.method(name, metric) for name in sorted(self.methods, key=lambda name: name != RECOMMENDED)]
        requests: dict[str, Request] = {}
        read_by_row = set()
        for method in methods:
            for plan in () if method.declines(self.problem, metric) else method.plans(self.problem, self.settings):
                if method.scores_training or plan.key not in requests:
                    requests[plan.key] = Request(self.learner, plan, training if method.scores_training else ())
                if method.needs_rows:
                    read_by_row.add(plan.key)
        for key, request in requests.items():
            if key not in read_by_row and request.nbytes(self.problem) > _KEPT_BYTES:
                requests[key] = replace(request, only_scores=training)
        if not requests:
            reasons = " ".join(
                _declined(method, str(method.declines(self.problem, metric))).message for method in methods
            )
            raise InputError(f"{reasons} Choose a method that applies, such as `kfold`.".strip())
        return list(requests.values())

    def cost(self) -> Cost:
        return cost_of(self.problem, self.requests())

    def run(self, runner: Runner, cache: Cache | None = None, every_metric: bool = False) -> Iterator["Comparison"]:
        """Yield the comparison again each time a plan is finished."""
        requests, runs = self.requests(every_metric), {}
        cost = cost_of(self.problem, requests)
        runner.expect(cost.fits, cost.seconds)
        for position, run in run_requests(self.problem, requests, runner, cache):
            runs[requests[position].plan.key] = run
            yield replace(self, runs=dict(runs))
        require_some_fit(list(runs.values()))

    def completed(self, runner: Runner | None = None) -> "Comparison":
        """Run to the end; with no runner, in this thread."""
        return list(self.run(runner or Runner(workers=False)))[-1]

    def answers(self, wanted: "Comparison") -> bool:
        """Whether running `wanted` would fit nothing new. Its metric may differ, unless that calls for other fits."""
        if (self.learner, self.methods, self.settings) != (wanted.learner, wanted.methods, wanted.settings):
            return False
        try:
            return {request.plan.key for request in wanted.requests()} <= {
                request.plan.key for request in self.requests()
            }
        except InputError:
            return False

    def read(self, view: View | None = None) -> "Evaluation":
        view = view or View()
        return Evaluation(
            self, Judge(self.problem, metric_for(self.problem, self.learner, view.metric or self.metric), view)
        )


def require_some_fit(runs: Sequence[Run]) -> None:
    if all(len(run.errors) == run.fits for run in runs):
        raise InputError(
            f"Every fit failed: {quoted(runs[0].errors[0])} Change the model's settings or choose another model."
        )


def _affordable(problem: Problem, learner: Learner, plan: Plan, essential: bool) -> bool:
    seconds = Request(learner, plan).seconds(problem)
    if essential or plan.count == 1:
        return seconds <= limits.FIT_SECONDS
    stored = plan.count * plan.test_share * len(problem) * (len(problem.classes) + 2)
    one_fit_per_row = plan.count == problem.unit_count > _DEFAULT_FITS
    return seconds <= _DEFAULT_SECONDS and stored <= _DEFAULT_NUMBERS and not one_fit_per_row


def default_methods(
    problem: Problem, learner: Learner, settings: Settings, metric: Metric
) -> tuple[tuple[str, ...], list[Notice]]:
    """The classroom methods that apply and are affordable, and a notice that names those left off."""
    chosen, too_slow, declined = [RECOMMENDED], [], []
    for method in METHODS.values():
        if not method.classroom:
            continue
        if reason := method.declines(problem, metric):
            declined.append((method, reason))
            continue
        if _affordable(problem, learner, method.plans(problem, settings)[0], essential=method.follows_time):
            chosen.append(method.name)
        else:
            too_slow.append(method.label)
    notices = [
        Notice(
            "method-declined",
            f"{'; '.join(method.label for method, why in declined if why == reason)}: declined, because {reason}.",
        )
        for reason in dict.fromkeys(reason for _, reason in declined)
    ]
    if too_slow:
        notices.append(
            Notice("method-costly", f"Off until asked for, being slow on this much data: {'; '.join(too_slow)}.")
        )
    return tuple(chosen), notices


def _declined(method: Method, reason: str) -> Notice:
    return Notice("method-declined", f"{method.label} is declined, because {reason}.")


def fit_notices(runs: Sequence[Run]) -> list[Notice]:
    """Failures, each reason once, and fits that ran out of iterations."""
    total = sum(run.fits for run in runs)
    failures = Counter(error for run in runs for error in run.errors)
    notices = [
        Notice(
            "fit-failed",
            f"{count:,} of {total:,} fits failed and are left out of the scores: {quoted(error)}",
            serious=True,
        )
        for error, count in failures.most_common(3)
    ]
    if unconverged := sum(run.unconverged for run in runs):
        message = f"{unconverged:,} of {total:,} fits reached `max_iter` unconverged; more might score better."
        notices.append(Notice("not-converged", message))
    return notices


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A comparison read on one metric at one level."""

    comparison: Comparison
    judge: Judge
    data_notices: tuple[Notice, ...] = ()

    @property
    def metric(self) -> Metric:
        return self.judge.metric

    def runs_of(self, plans: Sequence[Plan]) -> list[Run]:
        return [self.comparison.runs[plan.key] for plan in plans]

    def _estimate(self, name: str) -> Estimate | None:
        comparison, problem = self.comparison, self.comparison.problem
        method = comparison.method(name, self.metric)
        if method.declines(problem, self.metric):
            return None
        plans = method.plans(problem, comparison.settings)
        if any(plan.key not in comparison.runs for plan in plans):
            return None
        runs = self.runs_of(plans)
        if all(run.sizes.any() for run in runs) or method.scores_training:
            estimate = method.estimate(self.judge, plans, runs)
        else:
            estimate = Estimate(np.nan, None, np.full(runs[0].fits, np.nan))
        in_time = problem.time is not None and name != "holdout"
        return replace(
            estimate,
            method=method.name,
            label="Forward chaining" if in_time else method.label,
            fits=sum(run.fits for run in runs),
            seconds=sum(run.seconds for run in runs),
            meaning="the average score on the next stretch of time"
            if in_time
            else method.meaning.format(train=f"{plans[0].train_share:.0%}"),
            reason=recommend(problem, comparison.learner, self.metric).reason if name == RECOMMENDED else "",
            plans=plans,
        )

    @cached_property
    def estimates(self) -> list[Estimate]:
        """Of the methods that apply and have finished."""
        return [
            estimate for name in self.comparison.methods if name != RECOMMENDED and (estimate := self._estimate(name))
        ]

    @cached_property
    def recommended(self) -> Estimate | None:
        return self._estimate(RECOMMENDED) if RECOMMENDED in self.comparison.methods else None

    def _undefined_notice(self, estimate: Estimate) -> Notice | None:
        run = self.runs_of(estimate.plans)[0]
        undefined = int(np.isnan(estimate.scores[run.sizes > 0]).sum())
        what = f"{self.metric.label} is undefined where {self.metric.undefined}"
        if not estimate.defined and run.sizes.any():
            return Notice(
                "undefined", f"{estimate.label} has no estimate: {what}. Choose another metric.", serious=True
            )
        if not undefined or METHODS[estimate.method].pools:
            return None
        outcome = "the predictions were pooled instead" if estimate.pooled else "they are left out, not counted as 0"
        return Notice(
            "undefined", f"{estimate.label}: {what}, as in {undefined:,} of {counted(run.fits, 'split')}; {outcome}."
        )

    @cached_property
    def notices(self) -> list[Notice]:
        comparison, notices = self.comparison, list(self.data_notices)
        for name in comparison.methods:
            method = comparison.method(name, self.metric)
            if reason := method.declines(comparison.problem, self.metric):
                notices.append(_declined(method, reason))
        if self.recommended and self.recommended.defined:
            notices += coverage_warnings(
                self.judge, comparison.learner, self.recommended, self.runs_of(self.recommended.plans)
            )
        for estimate in filter(None, [self.recommended, *self.estimates]):
            notices += [*estimate.plans[0].notices, *filter(None, [self._undefined_notice(estimate)])]
        return list(
            {notice.message: notice for notice in notices + fit_notices(list(comparison.runs.values()))}.values()
        )

    def to_dict(self, splits: bool = False) -> dict[str, Any]:
        comparison, problem = self.comparison, self.comparison.problem
        rows = problem.rows if splits else None
        return {
            "metric": self.metric.name,
            "task": problem.task,
            "model": comparison.learner.name,
            "positive": problem.spec.positive,
            "level": self.judge.view.level,
            "seed": int(comparison.settings.seed),
            "rows": len(problem),
            "features": list(problem.features),
            "estimates": [estimate.to_dict(rows) for estimate in self.estimates],
            "recommended": self.recommended and self.recommended.to_dict(rows),
            "notices": [notice.to_dict() for notice in self.notices],
        }
