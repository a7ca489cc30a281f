"""Run one model under several resampling methods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from ... import limits
from ...data.dataset import Dataset
from ...data.problem import Problem
from ...data.second_table.rows import SecondTable
from ...inference.methods import ALL_METHODS, CV, METHODS, OWN_SPLITS, RECOMMENDED, TRIO, Method
from ...inference.recommended import RECOMMENDABLE
from ...notices import InputError, Notice, look_up
from ...predictions.metrics import Metric
from ...predictions.run import Run
from ...resampling.folds import leave_one_out
from ...resampling.own_splits import OwnSplits
from ...resampling.plan import Plan
from ...resampling.settings import Settings
from ...resampling.sites import has_few_sites, has_sites, leaves_each_site_out
from ...running.fits import Cache, Cost, Request, cost_of, run_requests
from ...running.runner import Runner
from ..differences import Facts, file_fact, on_or_off
from ..experiment import Candidate, Experiment, metric_for
from ..experiment_result import ExperimentResult
from ..fit_notices import require_some_fit
from ..model_notices import leaks_under
from ..result import Status
from ..tune.tuned import TunedCandidate
from .defaults import default_methods, recommended_method, usual_methods
from .external import EXTERNAL, predict_second

_KEPT_BYTES = 256 * limits.MB  # past this, predictions that no chosen method reads are not kept


def declined_notices(methods: Sequence[Method], problem: Problem, metric: Metric) -> list[Notice]:
    """Return one notice for each reason to decline, however many methods it rules out."""
    by_reason: dict[str, list[str]] = {}
    for method in methods:
        if reason := method.declines(problem, metric):
            by_reason.setdefault(reason, []).append(method.label)
    return [
        Notice("method-declined", f"{'; '.join(labels)}: declined, because {reason}.")
        for reason, labels in by_reason.items()
    ]


@dataclass(frozen=True)
class EvaluationDesign:
    """The design of an evaluation says which methods run, and how they split."""

    methods: tuple[str, ...]
    settings: Settings
    recommended: str | None = None  # the key in `RECOMMENDABLE` of the method that gives the number to report
    left_off: tuple[str, ...] = ()  # classroom methods that the defaults passed over
    every_metric: bool = False  # where scores are kept in place of predictions, keep them on all metrics
    second: SecondTable | None = None  # to validate one fit on all the rows in use

    def facts(self) -> Facts:
        """Return what the user chose, by name. The recommended method is left out, since Foldwise chooses it."""
        settings = self.settings
        return {
            "the methods": ", ".join(ALL_METHODS[name].label for name in self.methods) or "none",
            "the number of folds": str(settings.k),
            "the test share": f"{settings.test_share:.0%}",
            "the holdout repeats": str(settings.holdout_repeats),
            "the k-fold repeats": str(settings.kfold_repeats),
            "the bootstrap rounds": str(settings.rounds),
            "stratifying": on_or_off(settings.stratify),
            "shuffling": on_or_off(settings.shuffle),
            "the second table": file_fact(self.second.dataset.source) if self.second else "none",
        }


@dataclass(frozen=True, eq=False)
class Evaluation(ExperimentResult[EvaluationDesign]):
    """An evaluation holds a run for each finished plan, under the plan's key. Methods with the same plan share it."""

    kind = "comparison"
    activity = "Comparing"

    runs: dict[str, Run] = field(default_factory=dict)

    @classmethod
    def ask(
        cls,
        dataset: Dataset,
        candidate: Candidate,
        methods: Sequence[str] | None = None,
        settings: Settings = Settings(),  # noqa: B008 (it is frozen)
        seed: int = 0,
        metric: str | None = None,
        every_metric: bool = False,
        second: SecondTable | None = None,
        always: Sequence[str] = (),
        own_splits: OwnSplits | None = None,
    ) -> Self:
        """Set up an evaluation of one candidate without running it.

        With no `methods`, it has the recommended one, the defaults, and those of `always` however slow they are. A
        tuned model keeps its search's verdicts on the doubts, and leaves that search's test set out. With `own_splits`,
        the method `cv` always runs, and is the recommended one.
        """
        limits.require_seed(seed)
        search = candidate.search if isinstance(candidate, TunedCandidate) else None
        ask_of = None
        if search:
            dataset = search.experiment.dataset
        else:
            ask_of = partial(
                cls.ask, candidate=candidate, methods=methods, settings=settings, seed=seed, metric=metric,
                every_metric=every_metric, second=second, always=always, own_splits=own_splits,
            )  # fmt: skip
        sealed = search.experiment.sealed if search else None
        rows = sealed.development if sealed else dataset.problem
        candidate.recipe.check(rows)
        metric = metric_for(rows, [candidate.recipe], metric).name
        settings = replace(settings, k=settings.folds(rows))

        left_off: tuple[str, ...] = ()
        if own_splits:
            methods = (CV, *([RECOMMENDED] if methods is None else methods))
        elif methods is None:
            wanted = {*default_methods(rows, candidate.recipe, settings, seed), *always}
            wanted = {name for name in wanted if not leaks_under(METHODS[name], candidate.recipe)}
            methods = (RECOMMENDED, *(name for name in METHODS if name in wanted and not METHODS[name].declines(rows)))
            left_off = tuple(method.name for method in usual_methods(candidate.recipe) if method.name not in methods)
        names = tuple(dict.fromkeys(methods))
        for name in names:
            look_up(dict.fromkeys([*ALL_METHODS, RECOMMENDED]), name, "method")
        if CV in names and not own_splits:
            raise InputError("The method `cv` runs your own splits. Pass them as `cv`, or choose `kfold`.")
        # No resampling of a tuned model allows for its tuning; the number to report is its search's.
        recommends = RECOMMENDED in names and search is None
        best = CV if own_splits else recommended_method(rows, candidate.recipe)
        design = EvaluationDesign(
            methods=tuple(name for name in names if name != RECOMMENDED),
            settings=settings,
            recommended=best if recommends else None,
            left_off=left_off,
            every_metric=every_metric,
            second=second and second.following(dataset),
        )
        return cls(Experiment(dataset, (candidate,), design, seed, metric, sealed, search, own_splits), ask_of=ask_of)

    @property
    def candidate(self) -> Candidate:
        """Return the one model that is evaluated."""
        return self.experiment.candidates[0]

    @property
    def datasets(self) -> list[Dataset]:
        """Return the dataset of the first table, and that of the second if there is one."""
        second = self.experiment.design.second
        return [self.experiment.dataset, *([second.dataset] if second else [])]

    @property
    def recommended(self) -> Method | None:
        """Return the method that gives the number to report, or None if that was not asked for."""
        key = self.experiment.design.recommended
        return RECOMMENDABLE[key] if key else None

    @property
    def methods(self) -> list[Method]:
        """Return the methods to run, the recommended one first."""
        return [*filter(None, [self.recommended]), *(ALL_METHODS[name] for name in self.experiment.design.methods)]

    def plans_of(self, method: Method) -> tuple[Plan, ...]:
        """Return a method's plans on this experiment's rows, with its settings and seed."""
        if method is OWN_SPLITS and (plan := self.experiment.own_plan):
            return (plan,)
        return method.plans(self.experiment.rows, self.experiment.design.settings, self.experiment.seed)

    @property
    def _wants_sites(self) -> bool:
        """Say whether each site must be left out in turn, even if neither k nor the metric lets a method do so."""
        design, rows = self.experiment.design, self.experiment.rows
        is_the_answer = design.recommended not in (None, CV) and has_few_sites(rows)
        return is_the_answer or ("loocv" in design.methods and has_sites(rows))

    @property
    def finished_plans(self) -> list[tuple[Plan, Run]]:
        """Return each finished plan with its run: those of the methods, and any that only the sites needed."""
        plans = [plan for method in self.methods if self.has_run(method) for plan in self.plans_of(method)]
        plans.append(leave_one_out(self.experiment.rows))
        return [(plan, self.runs[plan.key]) for plan in plans if plan.key in self.runs]

    def requests(self) -> list[Request]:
        """Return one request for each plan, however many methods share it.

        The main methods come first, and among them the cheap ones.
        """
        experiment = self.experiment
        rows = experiment.rows
        metric = experiment.metric_or_own(None)
        usable = [method for method in self.methods if not method.declines(rows, metric)]
        if not usable:
            reasons = [notice.message for notice in declined_notices(self.methods, rows, metric)]
            raise InputError(" ".join([*reasons, "Choose a method that applies, such as `kfold`."]))

        plans: dict[str, Plan] = {}
        users: dict[str, list[Method]] = {}
        for method in usable:
            for plan in self.plans_of(method):
                plans.setdefault(plan.key, plan)
                users.setdefault(plan.key, []).append(method)
        if self._wants_sites and not any(leaves_each_site_out(rows, plan) for plan in plans.values()):
            plan = leave_one_out(rows)
            plans[plan.key], users[plan.key] = plan, [METHODS["loocv"]]

        def turn(request: Request) -> tuple[bool, float]:
            leads = any(method.name in TRIO or method is self.recommended for method in users[request.plan.key])
            return not leads, request.seconds(rows)

        return sorted((self._request(plan, users[key]) for key, plan in plans.items()), key=turn)

    def _request(self, plan: Plan, users: list[Method]) -> Request:
        experiment = self.experiment
        metrics = tuple(experiment.metrics) if experiment.design.every_metric else (experiment.metric,)
        request = Request(self.candidate.recipe, plan)
        if any(method.scores_training for method in users):
            request = replace(request, training_metrics=metrics)
        if request.nbytes(experiment.rows) > _KEPT_BYTES and not any(method.needs_rows for method in users):
            request = replace(request, only_scores=metrics)
        return request

    def cost(self) -> Cost:
        """Return the fits and the seconds that all the plans take, with the one fit for any second table."""
        experiment = self.experiment
        cost = cost_of(experiment.rows, self.requests())
        if experiment.design.second:
            return Cost(cost.fits + 1, cost.seconds + self.candidate.recipe.seconds(experiment.rows))
        return cost

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Yield a copy after each finished plan, and one more after any second table is predicted."""
        requests = self.requests()
        runner.expect(*self.cost())
        runs = {}
        for position, run in run_requests(self.experiment.rows, requests, runner, cache):
            runs[requests[position].plan.key] = run
            yield replace(self, runs=dict(runs))
        require_some_fit(list(runs.values()), self.experiment.recipes)
        if second := self.experiment.design.second:
            runs[EXTERNAL] = predict_second(self.experiment.rows, second, self.candidate.recipe, runner)
            yield replace(self, runs=dict(runs))

    def has_run(self, method: Method, metric: Metric | None = None) -> bool:
        """Say whether a method applies to this metric, or else to its own, and all of its plans have finished."""
        if method.declines(self.experiment.rows, metric or self.experiment.metric_or_own(None)):
            return False
        return all(plan.key in self.runs for plan in self.plans_of(method))

    @property
    def has_numbers(self) -> bool:
        """Say whether some fit succeeded and some method has all its runs."""
        fitted = any(run.sizes.any() for run in self.runs.values())
        return fitted and any(map(self.has_run, self.methods))

    @property
    def has_answer(self) -> bool:
        """Say whether the recommended method has finished or, if there is none, the whole run has."""
        is_done = self.has_run(self.recommended) if self.recommended else self.status is Status.COMPLETE
        return self.has_numbers and is_done
