"""Draw many samples from a population, and set each method's estimate beside the truth."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .. import limits
from ..data.dataset import Dataset
from ..data.problem import Problem
from ..experiments.differences import Facts
from ..experiments.evaluate.assessment import assess
from ..experiments.evaluate.defaults import recommended_method
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.experiment import Candidate, metric_for
from ..inference.estimate import Estimate
from ..inference.methods import METHODS, RECOMMENDED
from ..inference.recommended import RECOMMENDABLE
from ..inference.scorer import Scorer, View
from ..learning.recipe import Recipe, shared_for
from ..learning.shortcuts.compiled import has_kernel
from ..notices import InputError, counted, quoted
from ..predictions.metrics import Metric
from ..resampling.plan import unit_noun
from ..resampling.settings import Settings
from ..running.fits import Cost
from ..running.runner import Failed, Runner, Task
from .findings import Findings, Record, reading, study_facts
from .populations import Sample, check_population, draw, take_sample

FEWEST_SAMPLES = 5
_SPLITTING_SECONDS = 2e-4  # to make one split and store its predictions; more than a small fit takes
_READING_SECONDS = 0.003  # to turn one method's predictions into an estimate


@dataclass(frozen=True)
class Arm:
    """An arm is one way to estimate the score: a resampling method, or a holdout of rows from outside the sample."""

    label: str
    colour: str
    method: str = ""
    settings: Settings = Settings()  # noqa: RUF009 (it is frozen)
    further_units: int = 0


@dataclass(frozen=True)
class Trial:
    """A trial holds what one sample gave: its true score, and each arm's estimate of it."""

    truth: float
    readings: np.ndarray  # arms × the values of `reading`
    error: str = ""


@dataclass(frozen=True)
class Study:
    """A study tries a model, and some ways to estimate its score, on `samples` samples of `size` units each."""

    design: str
    recipe: Recipe
    arms: tuple[Arm, ...]
    size: int = 100
    samples: int = 100
    metric: str | None = None
    level: float = 0.95
    seed: int = 0
    source: str = ""  # the population, in words

    @property
    def methods(self) -> dict[Settings, list[str]]:
        """Group the arms' methods by their settings, since arms with the same settings share their fits."""
        methods: dict[Settings, list[str]] = {}
        for arm in self.arms:
            if arm.method:
                methods.setdefault(arm.settings, []).append(arm.method)
        return methods

    def evaluation(self, settings: Settings, sample: Problem, seed: int) -> Evaluation:
        """Make the evaluation that runs the arms with these settings on one sample."""
        dataset = Dataset.without_table(sample)
        return Evaluation.ask(dataset, Candidate(self.recipe), self.methods[settings], settings, seed, self.metric)

    def facts(self, population: Problem) -> Facts:
        """Return what a user can change about the study, to be set against `Findings.facts`."""
        metric = metric_for(population, [self.recipe], self.metric)
        declined = self._declined(population, metric)
        methods = [arm.label for arm in self.arms if arm not in declined]
        return study_facts(
            self.source, self.recipe.describe(), self.size, self.samples, metric, self.level, methods, self.seed
        )

    def _typical_sample(self, population: Problem) -> Problem:
        return population.subset(draw(population, self.size, np.random.default_rng(self.seed)).train)

    def cost(self, population: Problem) -> Cost:
        """Guess what the study will cost, and refuse one that cannot be run."""
        limits.require_whole(self.samples, "The number of samples", FEWEST_SAMPLES, limits.SAMPLES)
        limits.require_seed(self.seed)
        View(level=self.level)
        check_population(population, self.size)
        if not self.arms:
            raise InputError("No method is chosen. Choose at least one.")
        if (folds := max(arm.settings.k or 0 for arm in self.arms)) > self.size:
            raise InputError(
                f"{folds} folds need samples of at least {folds} {unit_noun(population)}. Choose larger samples."
            )
        further = max(arm.further_units for arm in self.arms)
        if population.unit_count < self.size + 2 * further:
            raise InputError(
                f"This design needs at least {self.size + 2 * further} {unit_noun(population)}, and the table has "
                f"{population.unit_count}. Use synthetic data or a longer table."
            )
        sample = self._typical_sample(population)
        costs = [self.evaluation(settings, sample, self.seed).cost() for settings in self.methods]
        fits = self.samples * (1 + sum(cost.fits for cost in costs))
        if fits > limits.FITS:
            raise InputError(
                f"This needs {fits:,} fits; the limit is {limits.FITS:,}. Choose fewer samples or methods."
            )
        seconds = (
            sum(cost.seconds for cost in costs) + 10 * self.recipe.seconds(sample) + len(self.arms) * _READING_SECONDS
        )
        return Cost(fits, self.samples * seconds + fits * _SPLITTING_SECONDS)

    def _declined(self, population: Problem, metric: Metric) -> dict[Arm, str]:
        sample = self._typical_sample(population)
        reasons = {arm: METHODS[arm.method].declines(sample, metric) for arm in self.arms if arm.method in METHODS}
        return {arm: reason for arm, reason in reasons.items() if reason}

    def run(self, population: Problem, runner: Runner) -> Iterator[Findings]:
        """Yield the findings again each time a sample is finished, from the second on."""
        cost = self.cost(population)
        metric = metric_for(population, [self.recipe], self.metric)
        declined = self._declined(population, metric)
        study = replace(self, arms=tuple(arm for arm in self.arms if arm not in declined))
        notes = [notice.message for notice in check_population(population, self.size)]
        if (title := Scorer(population, metric).title_with("“{}”".format)) != metric.label:
            notes.append(f"The scores are {title}.")
        notes += [f"{arm.label} is declined, because {reason}." for arm, reason in declined.items()]
        if any(arm.method == RECOMMENDED for arm in study.arms):
            method = RECOMMENDABLE[recommended_method(self._typical_sample(population), self.recipe)]
            notes.append(f"Recommended here means: {method.label}, with Foldwise's own interval.")
        runner.expect(cost.fits, cost.seconds)
        runner.trusts_guess = self.recipe.cost_is_known
        runner.wants_kernel = has_kernel(self.recipe.final_estimator(population.task))
        fits = cost.fits // self.samples
        seconds = cost.seconds / self.samples
        tasks = (
            Task(run_trial, (study, index), fits, seconds, self.recipe.cost_is_known) for index in range(self.samples)
        )

        done = np.zeros(self.samples, dtype=bool)
        errors = Counter[str]()
        truths = np.full(self.samples, np.nan)
        readings = np.full((self.samples, len(study.arms), 4), np.nan)
        for index, trial in runner.map(shared_for(population, [self.recipe]), tasks):
            done[index] = True
            if isinstance(trial, Failed):
                error = trial.reason
            else:
                error = trial.error
                truths[index] = trial.truth
                readings[index] = trial.readings
            if error:
                errors[error] += 1
            known = truths[done]
            records = tuple(
                Record(arm.label, arm.colour, known, readings[done, column]) for column, arm in enumerate(study.arms)
            )
            failures = [f"Fits failed in {counted(count, 'sample')}: {why}" for why, count in errors.most_common(2)]
            findings = Findings(
                design=self.design,
                metric_name=metric.name,
                level=self.level,
                model=self.recipe.describe(),
                size=self.size,
                noun=unit_noun(population),
                planned=self.samples,
                source=self.source,
                population=population.fingerprint,
                seed=self.seed,
                truths=known,
                records=records,
                notes=(*notes, *failures, *_undefined_notes(records, metric)),
            )
            if len(known) > 1:  # one sample has no spread to show
                yield findings
        if not findings.scored:
            why = quoted(" ".join(findings.notes))
            raise InputError(f"No method gave estimates: {why} Change the model, the metric or the sample size.")

    def completed(self, population: Problem, runner: Runner | None = None) -> Findings:
        """Run the study to its end and return its findings. With no runner, it runs in this thread."""
        *_, findings = self.run(population, runner or Runner(workers=False))
        return findings


def _undefined_notes(records: tuple[Record, ...], metric: Metric) -> list[str]:
    if not (most := max(len(record.truths) - len(record.errors) for record in records)):
        return []
    return [
        f"Up to {counted(most, 'sample')} gave no estimate or no truth, and are left out: a fit failed, or "
        f"{metric.label} is undefined because {metric.undefined}."
    ]


def _further_holdouts(sample: Sample, arms: tuple[Arm, ...], metric: Metric) -> tuple[float, dict[Arm, Estimate]]:
    """Return the truth, and the estimates of the arms that test on rows outside the sample.

    The truth does not use the rows that those arms test on.
    """
    most = max(arm.further_units for arm in arms)
    if not most or not len(sample.truth):
        return metric.score(sample.truth), {}
    distinct, members = np.unique(sample.truth_units, return_inverse=True)
    turn = np.random.default_rng(sample.seed).permutation(len(distinct))[members]

    def score(chosen: np.ndarray) -> float:
        return metric.score(sample.truth.take(np.flatnonzero(chosen)))

    estimates = {arm: Estimate(score(turn < arm.further_units), fits=1) for arm in arms if arm.further_units}
    return score(turn >= most), estimates


def run_trial(population: Problem, study: Study, index: int) -> Trial:
    """Draw one sample and run every arm on it, in one worker. The first failure comes back as text."""
    sample = take_sample(population, study.recipe, study.size, study.seed, index)
    metric = metric_for(population, [study.recipe], study.metric)
    error = sample.error
    truth, estimates = _further_holdouts(sample, study.arms, metric)
    for settings in study.methods:
        try:
            finished = study.evaluation(settings, sample.problem, sample.seed).completed()
        except InputError as refusal:
            error = error or str(refusal).replace("`", "")
            continue
        error = error or next((reason for run in finished.runs.values() for reason in run.errors), "")
        assessment = assess(finished, View(level=study.level))
        found = {estimate.method: estimate for estimate in assessment.estimates}
        if assessment.recommended:
            found[RECOMMENDED] = assessment.recommended
        estimates |= {arm: found[arm.method] for arm in study.arms if arm.settings == settings and arm.method in found}
    return Trial(truth, np.array([reading(estimates.get(arm)) for arm in study.arms]), error)
