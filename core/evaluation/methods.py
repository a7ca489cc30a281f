"""The catalogue of resampling methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..data.problem import Problem
from ..learning.metrics import Metric
from ..resampling.bootstrap import bootstrap, bootstrap_one_aside
from ..resampling.folds import fold_pairs, kfold, leave_one_out
from ..resampling.holdouts import holdouts, holdouts_in_halves
from ..resampling.plan import Plan, all_rows, unit_noun
from ..running.predictions import Run
from . import bootstraps, nested, splitting
from .estimate import Estimate, Judge, Settings

RECOMMENDED = "recommended"
SMALL_TEST_SHARE = 0.1
CORRECTED_T_SPLITS = 25
HALVINGS, SPLITS_PER_HALF = 25, 10

_FINAL_MODEL = "the score on new rows of the model fitted on all these rows"
_SEEN = "how well a model fits rows that it has seen, not how it does on new ones"
_AVERAGE = "the average score on new rows of models fitted on {train} of the rows"
_RESAMPLED = "the average score on new rows of models fitted on about 63% distinct rows"


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    explanation: str
    meaning: str  # what it estimates; {train} is the training share
    colour: str  # one hue for each family, from Okabe and Ito's colour-blind-safe palette
    plans: Callable[[Problem, Settings], tuple[Plan, ...]]  # the first one's splits are the ones scored
    estimate: Callable[[Judge, Sequence[Plan], Sequence[Run]], Estimate]
    chart: str = ""  # "folds" or "distribution", if its splits' scores are worth a chart
    classroom: bool = True  # run when no method is named
    follows_time: bool = False
    pools: bool = False  # scores single rows from different fits together
    scores_training: bool = False
    needs_rows: bool = True  # False if each split's score is all that it reads
    fewest_units: int = 4

    def declines(self, problem: Problem, metric: Metric) -> str | None:
        """Why this method cannot be used here, if it cannot."""
        if problem.time is not None and not self.follows_time:
            return "it would not keep every training row before the test rows in time"
        if self.pools and not metric.poolable:
            return f"a single row has no {metric.label}, and pooling rows from different fits biases it"
        if problem.unit_count < self.fewest_units:
            return f"it needs at least {self.fewest_units} {unit_noun(problem)}"
        return None


def _bootstrap(problem: Problem, settings: Settings) -> tuple[Plan, ...]:
    return (bootstrap(problem, settings.rounds, settings.seed),)


def _bootstrap_and_all_rows(problem: Problem, settings: Settings) -> tuple[Plan, ...]:
    return (*_bootstrap(problem, settings), all_rows(problem))


def _small_holdouts(problem: Problem, settings: Settings, repeats: int) -> Plan:
    return holdouts(problem, SMALL_TEST_SHARE, repeats, settings.seed, settings.stratify)


METHODS = {
    method.name: method
    for method in (
        Method(
            "resubstitution",
            "Training score",
            "Fit on all rows and score on the same rows.",
            _SEEN,
            "#8C8C8C",
            lambda problem, settings: (all_rows(problem),),
            lambda judge, plans, runs: splitting.training_score(judge, *runs),
        ),
        Method(
            "holdout",
            "Holdout",
            "Fit on one part of the rows and score on the rest, once.",
            "the score on new rows of the one model fitted on {train} of the rows",
            "#E69F00",
            lambda problem, s: (holdouts(problem, s.test_share, 1, s.seed, s.stratify, s.shuffle),),
            lambda judge, plans, runs: splitting.holdout(judge, *runs),
            follows_time=True,
        ),
        Method(
            "repeated-holdout",
            "Repeated holdout",
            "The mean of many random holdouts.",
            _AVERAGE,
            "#D55E00",
            lambda problem, s: (holdouts(problem, s.test_share, s.holdout_repeats, s.seed, s.stratify),),
            lambda judge, plans, runs: splitting.repeated_holdout(judge, plans[0], runs[0]),
            "distribution",
        ),
        Method(
            "kfold",
            "K-fold",
            "Cut the rows into k folds; each is tested once by a fit on the others.",
            _AVERAGE,
            "#1F83C4",
            lambda problem, s: (kfold(problem, s.folds(problem), s.seed, 1, s.stratify, s.shuffle),),
            lambda judge, plans, runs: splitting.cross_validation(judge, plans[0], runs[0]),
            "folds",
            follows_time=True,
        ),
        Method(
            "repeated-kfold",
            "Repeated k-fold",
            "K-fold several times, with different shuffles.",
            _AVERAGE,
            "#56B4E9",
            lambda problem, s: (kfold(problem, s.folds(problem), s.seed, s.kfold_repeats, s.stratify),),
            lambda judge, plans, runs: splitting.cross_validation(judge, plans[0], runs[0]),
            "folds",
        ),
        Method(
            "loocv",
            "Leave-one-out",
            "Each row is tested by a fit on all the others.",
            "the average score on new rows of models fitted on all rows but one",
            "#7183E0",
            lambda problem, settings: (leave_one_out(problem),),
            lambda judge, plans, runs: splitting.wald(judge, *runs),
            pools=True,
        ),
        Method(
            "bootstrap-naive",
            "Bootstrap, naive",
            "Fit on a resample and score on that resample.",
            _SEEN,
            "#A8997F",
            _bootstrap,
            lambda judge, plans, runs: bootstraps.naive(judge, *runs),
            "distribution",
            scores_training=True,
            needs_rows=False,
        ),
        Method(
            "bootstrap-oob",
            "Bootstrap, out-of-bag",
            "Fit on a resample and score on the rows that it left out.",
            _RESAMPLED,
            "#009E73",
            _bootstrap,
            lambda judge, plans, runs: bootstraps.out_of_bag(judge, *runs),
            "distribution",
            needs_rows=False,
        ),
        Method(
            "bootstrap-loo",
            "Bootstrap, leave-one-out",
            "Each row's mean loss over the resamples without it.",
            _RESAMPLED,
            "#3DB8A0",
            _bootstrap,
            lambda judge, plans, runs: bootstraps.leave_one_out(judge, *runs),
            pools=True,
        ),
        Method(
            "bootstrap-loo-single",
            "Bootstrap, one row aside",
            "Set one row aside, resample the others, score that row.",
            _RESAMPLED,
            "#74B566",
            lambda problem, s: (bootstrap_one_aside(problem, s.rounds, s.seed),),
            lambda judge, plans, runs: bootstraps.one_aside(judge, *runs),
            pools=True,
        ),
        Method(
            "bootstrap-632",
            "Bootstrap .632",
            "A fixed blend of the training score and the leave-one-out bootstrap.",
            _FINAL_MODEL,
            "#4E9A3F",
            _bootstrap_and_all_rows,
            lambda judge, plans, runs: bootstraps.blended(judge, runs[0], runs[1], plus=False),
        ),
        Method(
            "bootstrap-632plus",
            "Bootstrap .632+",
            "The .632 blend, trusting the training score less as overfitting grows.",
            _FINAL_MODEL,
            "#23857A",
            _bootstrap_and_all_rows,
            lambda judge, plans, runs: bootstraps.blended(judge, runs[0], runs[1], plus=True),
        ),
        Method(
            "corrected-t",
            "Corrected resampled t",
            "25 splits of 90/10, with a variance that allows for their overlap.",
            _AVERAGE,
            "#CC79A7",
            lambda problem, settings: (_small_holdouts(problem, settings, CORRECTED_T_SPLITS),),
            lambda judge, plans, runs: splitting.corrected_t(judge, plans[0], runs[0]),
            "distribution",
            classroom=False,
        ),
        Method(
            "conservative-z",
            "Conservative Z",
            "Takes its error from how far two halves of the rows disagree.",
            _AVERAGE,
            "#B58BD6",
            lambda problem, s: (
                _small_holdouts(problem, s, SPLITS_PER_HALF),
                holdouts_in_halves(problem, SMALL_TEST_SHARE, HALVINGS, SPLITS_PER_HALF, s.seed, s.stratify),
            ),
            lambda judge, plans, runs: splitting.conservative_z(judge, runs[0], runs[1]),
            classroom=False,
            fewest_units=10,
        ),
        Method(
            "nested-cv",
            "Nested CV interval",
            "Cross-validation inside each fold measures how far cross-validation errs.",
            _FINAL_MODEL,
            "#B5569B",
            lambda problem, s: (
                kfold(problem, nested.FOLDS, s.seed, nested.REPEATS, s.stratify),
                fold_pairs(problem, nested.FOLDS, s.seed, nested.REPEATS, s.stratify),
            ),
            lambda judge, plans, runs: nested.nested_cv(judge, runs[0], runs[1]),
            classroom=False,
            fewest_units=10,
        ),
    )
}
