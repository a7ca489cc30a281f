"""Ask what a result's linear model learned, run the fits that tell, and put the answer together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil, inf
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...data.problem import FEWEST_GROUPS, Problem
from ...inference.methods import METHODS
from ...learning.recipe import shared_for
from ...learning.shortcuts.solvers import solver_for
from ...notices import InputError, Notice
from ...resampling.order import order_of
from ...resampling.plan import Plan, unit_noun
from ...resampling.sites import within_sites
from ...running.fits import Cost
from ...running.runner import Failed, Runner, Task
from ..compare.comparison import Comparison
from ..evaluate.evaluation import Evaluation
from ..experiment import Candidate
from ..tune.search import Search
from . import wording
from .estimators import is_blind, is_linear, is_penalised, is_textbook, weighs_classes
from .fitting import WholeFit, class_order, fold_fit, resampled_fits, whole_fit
from .likelihood import MOST_PARAMETERS, TextbookFit
from .model import Coefficients, Percentiles, Wald
from .terms import terms_of, values_of

QUICK_SECONDS = 8  # more work than this waits until it is asked for
_SOLVED_ROUNDS, _FITTED_ROUNDS = 500, 200
_MOST_FOLDS = 20
_KEPT = 4  # answers about one problem
_PIPELINE_SECONDS = 0.03  # what fitting and probing a pipeline takes, beyond the model's own fit
_PREDICTOR_SECONDS = 0.003
_TASK_SECONDS = 2


@dataclass(frozen=True, eq=False)
class Learned:
    """This is what a linear model learned, beside what the same terms give with no penalty."""

    scored: Coefficients
    unpenalised: Coefficients | None  # `scored` itself, if that is the textbook's fit
    obstacle: str  # why there is no unpenalised fit


_answers: WeakKeyDictionary[Problem, dict[str, Learned]] = WeakKeyDictionary()


def _usual_step(values: np.ndarray) -> float:
    """Return a round number near a term's sd, so that unlike units can share an axis. Whole numbers get a whole one."""
    values = values[~np.isnan(values)]
    step = float(f"{values.std():.1g}")
    return max(step, 1) if (values % 1 == 0).all() else step


@dataclass(frozen=True, eq=False)
class Inquiry:
    """An inquiry asks for the coefficients of one of a result's models. Its answer is never saved."""

    origin: Evaluation | Comparison | Search
    candidate: Candidate
    references: Mapping[str, Any] = field(default_factory=dict)  # the reference level of any column of labels

    @property
    def problem(self) -> Problem:
        """Return all the usable rows, as `refit` takes them."""
        return self.origin.experiment.problem

    @cached_property
    def _unfitted(self) -> Any:
        return self.candidate.recipe.pipeline(self.problem)

    @property
    def why_not(self) -> str:
        """Say why the model has no coefficients to show, as far as that is known before any fit, or else nothing."""
        recipe, name = self.candidate.recipe, self.candidate.in_markdown(self.candidate.name)
        if not (recipe.can_be_fitted and self.origin.experiment.dataset.has_table):
            return f"{name} cannot be fitted again: the workspace file did not keep its code or its table. Run it anew."
        if not is_linear(self._unfitted) or recipe.degree(self.problem.task) > 1:
            return (
                f"{name} is no weighted sum of the columns, so it has no coefficients. Choose a linear model, such as "
                "logistic or linear regression."
            )
        return ""

    @cached_property
    def plan(self) -> Plan:
        """Return the folds that the result was scored on."""
        origin = self.origin
        if isinstance(origin, Evaluation):
            return origin.experiment.own_plan or origin.plans_of(METHODS["kfold"])[0]
        return origin.plan

    @property
    def _fold_count(self) -> int:
        """Count the folds of the first repeat."""
        return min(self.plan.count // self.plan.scheme.repeats, _MOST_FOLDS)

    @property
    def key(self) -> str:
        """Return a key that is equal for inquiries with the same answer."""
        experiment, candidate = self.origin.experiment, self.candidate
        rows = (self.problem.fingerprint, experiment.rows.fingerprint, self.plan.key, experiment.seed)
        return repr((rows, candidate.recipe.key, candidate.describe(), candidate.is_tuned, self.references))

    @property
    def answer(self) -> Learned | None:
        """Return the answer, if it was worked out lately."""
        return _answers.get(self.problem, {}).get(self.key)

    @property
    def _is_textbook(self) -> bool:
        return is_textbook(self._unfitted) and is_blind(self._unfitted)

    @property
    def _why_no_interval(self) -> str:
        """Say why no fit of these rows has an interval, or nothing if it may have one."""
        problem = within_sites(self.problem)
        if not order_of(problem).is_exchangeable:
            return "Rows in time order are not independent, so the coefficients have no intervals."
        if problem.groups is not None and problem.unit_count < FEWEST_GROUPS:
            return (
                f"The coefficients have no intervals: {problem.unit_count} groups are too few, and {FEWEST_GROUPS} are "
                "needed. Collect more."
            )
        return ""

    @property
    def _why_no_resampling(self) -> str:
        """Say why the bootstrap would mislead about this model, or nothing if it would not."""
        recipe = self.candidate.recipe
        if recipe.inner_splitters:
            return (
                "The coefficients have no intervals: the model splits its rows again, which would put copies of a "
                "resampled row on both sides. Fix its settings at the values that it chose."
            )
        if 2 * recipe.size(self.problem).columns > len(self.problem):
            return (
                "The coefficients have no intervals: with under two rows to a term, the repeated rows of a resample "
                "give smaller coefficients than the table does. Use fewer features."
            )
        return ""

    @cached_property
    def _rounds(self) -> tuple[int, float]:
        """Return how many resamples are fitted, and the seconds of each."""
        problem, recipe = self.problem, self.candidate.recipe
        if self._is_textbook or self._why_no_interval or self._why_no_resampling:
            return 0, 0
        if not is_blind(self._unfitted):
            return _FITTED_ROUNDS, recipe.seconds(problem) + _PIPELINE_SECONDS
        if solver_for(problem, recipe):
            return _SOLVED_ROUNDS, recipe.seconds(problem)
        return _FITTED_ROUNDS, recipe.seconds(problem) + _PREDICTOR_SECONDS

    @property
    def _fit_seconds(self) -> float:
        """Guess the seconds of one fit of the model, with the probes and the fit without penalty."""
        size = self.candidate.recipe.size(self.problem)
        parameters = min(size.columns, size.rows) * size.outputs
        newton = 4e-9 * size.rows * parameters**2 if self.problem.classes and parameters <= MOST_PARAMETERS else 0
        probing = 2e-4 * size.columns + 2e-7 * size.cells
        return self.candidate.recipe.seconds(self.problem) + _PIPELINE_SECONDS + probing + newton

    def cost(self) -> Cost:
        """Return the cost of the fits on all rows, on the folds and on any resamples."""
        (rounds, seconds), fits = self._rounds, 1 + self._fold_count
        return Cost(fits + rounds, fits * self._fit_seconds + rounds * seconds)

    def run(self, runner: Runner) -> Iterator[Learned]:
        """Run the fits, unless that was done lately, and yield the answer."""
        if (learned := self.answer) is None:
            learned = self._learn(runner)
            _answers[self.problem] = dict([*_answers.get(self.problem, {}).items(), (self.key, learned)][-_KEPT:])
        yield learned

    def _results(self, runner: Runner, tasks: list[Task]) -> list[Any]:
        found = dict(runner.map(shared_for(self.problem, [self.candidate.recipe]), tasks))
        if failed := [each for each in found.values() if isinstance(each, Failed)]:
            raise InputError(f"This model's coefficients cannot be given. {failed[0].reason}")
        return [found[position] for position in range(len(tasks))]

    def _learn(self, runner: Runner) -> Learned:
        experiment, recipe = self.origin.experiment, self.candidate.recipe
        if self.why_not:
            raise InputError(self.why_not)
        terms = terms_of(experiment.dataset, recipe, self.references)
        runner.expect(*self.cost())
        is_known, seconds = recipe.cost_is_known, self._fit_seconds
        (whole,) = self._results(runner, [Task(whole_fit, (recipe, terms), 1, seconds, is_known)])

        in_use = np.flatnonzero(np.isin(self.problem.rows, experiment.rows.rows))
        trains = [in_use[self.plan.split(index).train] for index in range(self._fold_count)]
        tasks = [Task(fold_fit, (recipe, whole, train), 1, seconds, is_known) for train in trains]
        rounds, seconds = self._rounds
        at_once = ceil(_TASK_SECONDS / seconds) if rounds else 1
        batches = [range(rounds)[start : start + at_once] for start in range(0, rounds, at_once)]
        tasks += [
            Task(resampled_fits, (recipe, whole, batch, experiment.seed), len(batch), len(batch) * seconds, is_known)
            for batch in batches
        ]
        results = self._results(runner, tasks)
        return self._put_together(whole, np.array(results[: len(trains)]), results[len(trains) :])

    def _wald(self, fit: TextbookFit) -> Wald | None:
        problem = within_sites(self.problem)
        if self._why_no_interval:
            return None
        if problem.groups is not None:
            name = f"Wald intervals with sandwich errors over the {problem.unit_count:,} groups"
            return Wald(fit.errors, problem.unit_count - 1, name)
        name = "Wald intervals" if problem.weights is None else "Wald intervals with sandwich errors for the weights"
        return Wald(fit.errors, inf if problem.classes else max(fit.spare_rows, 1), name)

    def _put_together(self, whole: WholeFit, folds: np.ndarray, draws: list[np.ndarray]) -> Learned:
        problem, unfitted, textbook = self.problem, self._unfitted, whole.textbook
        noun = unit_noun(within_sites(problem))
        name = f"percentile intervals from {self._rounds[0]} bootstrap resamples of the {noun}"
        penalised = is_penalised(unfitted)
        scored = Coefficients(
            whole=whole,
            target=problem.spec.target,
            classes=tuple(problem.classes[number] for number in class_order(problem)),
            model=self.candidate.describe(),
            estimates=whole.coefficients,
            intervals=Percentiles(np.concatenate(draws), name) if draws else None,
            folds=folds[:, 0],
            steps=np.array([*map(_usual_step, values_of(whole.terms, problem, np.arange(len(problem))).T)]),
            remarks=np.full(whole.coefficients.shape, "", dtype=object),
            is_penalised=penalised,
            is_scored=True,
            about=wording.fitted_on(self.origin.experiment),
            notices=[],
        )
        if obstacle := wording.why_no_textbook_fit(textbook, is_blind(unfitted)):
            if textbook is None and not penalised:
                raise InputError(obstacle)  # separation could not be ruled out
            plain = None
        else:
            assert textbook is not None
            plain = replace(scored, estimates=textbook.estimates, intervals=self._wald(textbook), folds=folds[:, 1])
            plain = replace(plain, is_penalised=False, is_scored=self._is_textbook)
            plain = wording.explained(plain, problem, self._why_no_interval)
            if self._is_textbook:
                return Learned(plain, plain, "")
        if textbook and not penalised:
            scored = replace(scored, estimates=np.where(np.isnan(textbook.estimates), np.nan, whole.coefficients))
        scored = wording.explained(scored, problem, self._why_no_interval or self._why_no_resampling)
        if weighs_classes(unfitted):
            scored.notices.append(Notice("class-weights", wording.CLASS_WEIGHTS, serious=True))
        if self.candidate.is_tuned and draws:
            scored.notices.append(Notice("tuned", wording.TUNED))
        return Learned(scored, plain, obstacle)
