"""Turn a comparison's predictions into each model's estimate and each pair's difference, by the rule for its splits."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

import numpy as np
from typing_extensions import override

from ...inference import guards, intervals, repeated, splitting
from ...inference.estimate import Estimate
from ...inference.own_splits import on_own_splits
from ...inference.paired import Difference, difference_from, paired_difference
from ...inference.scorer import Scorer
from ...predictions.run import Run
from ...resampling.plan import Plan
from .comparison import Comparison

Tested = Iterator[tuple[tuple[int, int], Difference]]


@dataclass(frozen=True)
class FoldsRule(ABC):
    """A rule reads runs that were all made on one plan."""

    test: ClassVar[str]  # the name of its test of a difference

    plan: Plan
    pooled: bool

    @abstractmethod
    def estimate(self, scorer: Scorer, run: Run) -> Estimate:
        """Return one model's score with its interval."""

    @abstractmethod
    def differences(self, scorer: Scorer, runs: Sequence[Run], scores: Sequence[float], rope: float) -> Tested:
        """Yield the places and the difference of every two models that share at least two folds."""


class RepeatedCV(FoldsRule):
    """This is the rule of the number to report, applied to each model and to the differences of their rows' losses."""

    test = intervals.REPEATED_CV

    @override
    def estimate(self, scorer: Scorer, run: Run) -> Estimate:
        return repeated.repeated_cv(scorer, self.plan, run, self.pooled)

    @override
    def differences(self, scorer: Scorer, runs: Sequence[Run], scores: Sequence[float], rope: float) -> Tested:
        errors = repeated.PairedErrors(scorer, self.plan, runs)
        for first, second in combinations(range(len(runs)), 2):
            if found := errors.between(runs[first], runs[second]):
                gap = scores[first] - scores[second]
                yield (first, second), difference_from(gap, *found, rope, scorer.view.level, scorer.metric.sign)


class CorrectedT(FoldsRule):
    """This rule reads the spread of the folds' scores, so it also serves steps in time, which cannot be repeated."""

    test = intervals.CORRECTED_T

    @override
    def estimate(self, scorer: Scorer, run: Run) -> Estimate:
        return splitting.over_folds(scorer, self.plan, run, self.pooled)

    @override
    def differences(self, scorer: Scorer, runs: Sequence[Run], scores: Sequence[float], rope: float) -> Tested:
        folds = [_fold_values(scorer, run) for run in runs]
        is_unskilled = [self._is_near_no_skill(scorer, score, values) for score, values in zip(scores, folds)]
        for first, second in combinations(range(len(runs)), 2):
            by_fold = splitting.known(folds[first] - folds[second])
            if len(by_fold) > 1:
                by_fold += scores[first] - scores[second] - by_fold.mean()
                guard = guards.of_difference(scorer, both_unskilled=is_unskilled[first] and is_unskilled[second])
                level, sign = scorer.view.level, scorer.metric.sign
                yield (first, second), paired_difference(by_fold, self._test_to_train, rope, level, sign, guard)

    @property
    def _test_to_train(self) -> float:
        return self.plan.test_share / self.plan.train_share

    def _is_near_no_skill(self, scorer: Scorer, score: float, fold_values: np.ndarray) -> bool:
        values = splitting.known(fold_values)
        error = intervals.corrected_error(values, self._test_to_train) if len(values) > 1 else np.nan
        return guards.near_no_skill(scorer, score, guards.T_NEAR_NO_SKILL * error)


class OwnRepeats(RepeatedCV):
    """This rule reads a user's own repeated folds."""

    @override
    def estimate(self, scorer: Scorer, run: Run) -> Estimate:
        return on_own_splits(scorer, self.plan, run)


class OwnFolds(CorrectedT):
    """This rule reads a user's own folds or small test parts. Splits that allow no interval allow no test either."""

    @override
    def estimate(self, scorer: Scorer, run: Run) -> Estimate:
        return on_own_splits(scorer, self.plan, run)

    @override
    def differences(self, scorer: Scorer, runs: Sequence[Run], scores: Sequence[float], rope: float) -> Tested:
        return iter(()) if self.plan.no_interval else super().differences(scorer, runs, scores, rope)


class OwnHoldout(OwnFolds):
    """This rule reads a user's one split, by the differences between the models' losses on its test rows."""

    test = "paired t"

    @override
    def differences(self, scorer: Scorer, runs: Sequence[Run], scores: Sequence[float], rope: float) -> Tested:
        metric = scorer.metric
        values = [metric.row_values(run.outcomes(scorer.problem), run.segments) for run in runs]
        for first, second in combinations(range(len(runs)), 2):
            units = scorer.units_in(runs[first])
            error = intervals.clustered_error(values[first] - values[second], scorer.problem.units[runs[first].rows])
            if metric.proportion:  # two models that agree on these rows may still differ on one more
                error = np.hypot(error, (metric.high - metric.low) / units)
            gap = scores[first] - scores[second]
            yield (first, second), difference_from(gap, error, units - 1, rope, scorer.view.level, metric.sign)


def _own_rule(plan: Plan) -> type[FoldsRule]:
    if plan.no_interval:
        return OwnFolds
    if plan.count == 1:
        return OwnHoldout
    return OwnRepeats if plan.scheme.repeats > 1 else OwnFolds


def _fold_values(scorer: Scorer, run: Run) -> np.ndarray:
    """Return what each fold adds to the score. A small fold's own F1 or R² would be noisy, or undefined."""
    values = scorer.metric.row_values(run.outcomes(scorer.problem), run.segments)
    return splitting.split_means(values, run)


def rule_of(comparison: Comparison) -> FoldsRule:
    """Return the rule that a comparison was set up with."""
    design = comparison.experiment.design
    if comparison.experiment.own_splits:
        return _own_rule(comparison.plan)(comparison.plan, pooled=False)
    return (CorrectedT if design.corrected_t else RepeatedCV)(comparison.plan, design.pooled)
