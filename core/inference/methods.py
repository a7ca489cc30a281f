"""This is the catalogue of resampling methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..data.problem import Problem
from ..predictions.metrics import Metric
from ..predictions.run import Run
from ..resampling.bootstrap import bootstrap, bootstrap_on_all_rows, bootstrap_one_aside
from ..resampling.folds import fold_pairs, kfold, leave_one_out
from ..resampling.holdouts import holdouts, holdouts_in_halves
from ..resampling.order import order_of
from ..resampling.plan import Plan, all_rows, unit_noun
from ..resampling.settings import Settings
from . import bootstraps, nested, splitting
from .estimate import Estimate
from .own_splits import on_own_splits
from .scorer import Scorer

RECOMMENDED = "recommended"
CV = "cv"
TRIO = ("holdout", "kfold", "bootstrap-oob")  # the one method that stands for each family
FAMILIES = ("Your design", "Holdout", "K-fold", "Bootstrap", "Scored on rows it has seen")
GIVEN, HOLDOUT, KFOLD, BOOTSTRAP, SEEN = FAMILIES
SMALL_TEST_SHARE = 0.1
CORRECTED_T_SPLITS = 25
HALVINGS = 25
SPLITS_PER_HALF = 10

_FINAL_MODEL = "the score on new rows of the model fitted on all these rows"
_SEEN = "how well a model fits rows that it has seen, not how it does on new ones"
_AVERAGE = "the average score on new rows of models fitted on {train} of the rows"
_RESAMPLED = "the average score on new rows of models fitted on about 63% distinct rows"


@dataclass(frozen=True)
class Method:
    """A method is a way to estimate a score: the splits that it needs, and the formula that reads their predictions."""

    name: str
    label: str
    explanation: str
    family: str
    plain: str  # its name within the family, in words that need no paper
    formula: str
    meaning: str  # what it estimates; {train} is the training share
    colour: str  # one hue for each family, from Okabe and Ito's colour-blind-safe palette
    plans: Callable[[Problem, Settings, int], tuple[Plan, ...]]  # the first one's splits are the ones scored
    estimate: Callable[[Scorer, Sequence[Plan], Sequence[Run]], Estimate]
    chart: str = ""  # "folds" or "distribution", if its splits' scores are worth a chart
    classroom: bool = True  # run when no method is named
    essential: bool = False  # and then even where it is slow
    follows_time: bool = False
    pools: bool = False  # scores single rows from different fits together
    scores_training: bool = False
    tests_unseen_rows: bool = True
    needs_rows: bool = True  # False if each split's score is all that it reads
    needs_direction: bool = False  # it must know which of two scores is the better
    fewest_units: int = 3

    @property
    def resamples(self) -> bool:
        """Return whether the method's training sets hold copies of rows."""
        return self.name.startswith("bootstrap")

    def on(self, problem: Problem) -> "Method":
        """Return the method in the words that are true of these rows. In time order, k-fold is forward chaining."""
        order = order_of(problem)
        if order.is_exchangeable or self.family != KFOLD or not self.follows_time:
            return self
        return replace(
            self,
            label=order.folds_label,
            family=order.folds_label,
            explanation="Cut time into stretches; each is tested by a fit on all the rows before it.",
            plain="Each tested on what came next",
            formula="mean ± t · sd / √k over the steps",
            meaning="the average score on the next stretch of time",
        )

    def declines(self, problem: Problem, metric: Metric | None = None) -> str | None:
        """Say why this method cannot be used here, if it cannot."""
        if not order_of(problem).is_exchangeable and not self.follows_time:
            return "it would not keep every training row before the test rows in time"
        if metric and metric.is_black_box and (self.pools or self.name.startswith("bootstrap-632")):
            return "it scores single rows, and a scorer is given only whole test sets"
        if self.pools and metric and metric.statistic:
            return f"a single row has no {metric.label}, and pooling rows from different fits biases it"
        if self.needs_direction and metric and metric.ideal is not None:
            return f"{metric.label} is no better for being higher or lower"
        if problem.unit_count < self.fewest_units:
            return f"it needs at least {self.fewest_units} {unit_noun(problem)}"
        return None


def _all_rows(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return (all_rows(problem),)


def _holdout(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    share = settings.test_share
    return (holdouts(problem, share, repeats=1, seed=seed, stratify=settings.stratify, shuffle=settings.shuffle),)


def _repeated_holdout(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return (holdouts(problem, settings.test_share, settings.holdout_repeats, seed, settings.stratify),)


def _kfold(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return (kfold(problem, settings.folds(problem), seed, stratify=settings.stratify, shuffle=settings.shuffle),)


def _repeated_kfold(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return (kfold(problem, settings.folds(problem), seed, settings.kfold_repeats, settings.stratify),)


def _leave_one_out(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return (leave_one_out(problem),)


def _bootstrap(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return (bootstrap(problem, settings.rounds, seed),)


def _bootstrap_one_aside(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return (bootstrap_one_aside(problem, settings.rounds, seed),)


def _bootstrap_and_all_rows(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return (*_bootstrap(problem, settings, seed), all_rows(problem))


def _bootstrap_on_all_rows(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return bootstrap_on_all_rows(problem, settings.rounds, seed), all_rows(problem)


def _small_holdouts(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    return (holdouts(problem, SMALL_TEST_SHARE, CORRECTED_T_SPLITS, seed, settings.stratify),)


def _whole_and_halves(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    whole = holdouts(problem, SMALL_TEST_SHARE, SPLITS_PER_HALF, seed, settings.stratify)
    halves = holdouts_in_halves(problem, SMALL_TEST_SHARE, HALVINGS, SPLITS_PER_HALF, seed, settings.stratify)
    return whole, halves


def _outer_and_inner_folds(problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    outer = kfold(problem, nested.FOLDS, seed, nested.REPEATS, settings.stratify)
    inner = fold_pairs(problem, nested.FOLDS, seed, nested.REPEATS, settings.stratify)
    return outer, inner


METHODS = {
    method.name: method
    for method in (
        Method(
            "resubstitution",
            "Training score",
            "Fit on all rows and score on the same rows.",
            family=SEEN,
            plain="Training score",
            formula="the score of one fit on its own rows",
            meaning=_SEEN,
            colour="#8C8C8C",
            plans=_all_rows,
            estimate=lambda scorer, plans, runs: splitting.training_score(scorer, *runs),
            tests_unseen_rows=False,
        ),
        Method(
            "holdout",
            "Holdout",
            "Fit on one part of the rows and score on the rest, once.",
            family=HOLDOUT,
            plain="One split",
            formula="the score on the test rows",
            meaning="the score on new rows of the one model fitted on {train} of the rows",
            colour="#E69F00",
            plans=_holdout,
            estimate=lambda scorer, plans, runs: splitting.holdout(scorer, *runs),
            follows_time=True,
            essential=True,
        ),
        Method(
            "repeated-holdout",
            "Repeated holdout",
            "The mean of many random holdouts.",
            family=HOLDOUT,
            plain="Many splits, averaged",
            formula="mean ± t · sd · √(1/J + test/train); Nadeau and Bengio",
            meaning=_AVERAGE,
            colour="#D55E00",
            plans=_repeated_holdout,
            estimate=lambda scorer, plans, runs: splitting.repeated_holdout(scorer, plans[0], runs[0]),
            chart="distribution",
        ),
        Method(
            "kfold",
            "K-fold",
            "Cut the rows into k folds; each is tested once by a fit on the others.",
            family=KFOLD,
            plain="Each fold tested once",
            formula="mean ± t · sd · √(1/k + 1/(k − 1))",
            meaning=_AVERAGE,
            colour="#1F83C4",
            plans=_kfold,
            estimate=lambda scorer, plans, runs: splitting.cross_validation(scorer, plans[0], runs[0]),
            chart="folds",
            follows_time=True,
            essential=True,
        ),
        Method(
            "repeated-kfold",
            "Repeated k-fold",
            "K-fold several times, with different shuffles.",
            family=KFOLD,
            plain="Again, with new shuffles",
            formula="mean ± t · sd · √(1/(rk) + 1/(k − 1))",
            meaning=_AVERAGE,
            colour="#56B4E9",
            plans=_repeated_kfold,
            estimate=lambda scorer, plans, runs: splitting.cross_validation(scorer, plans[0], runs[0]),
            chart="folds",
        ),
        Method(
            "loocv",
            "Leave-one-out",
            "Each row is tested by a fit on all the others.",
            family=KFOLD,
            plain="Leave one out",
            formula="mean ± z · sd / √n over the rows' losses; Bayle et al.",
            meaning="the average score on new rows of models fitted on all rows but one",
            colour="#7183E0",
            plans=_leave_one_out,
            estimate=lambda scorer, plans, runs: splitting.wald(scorer, *runs),
            pools=True,
        ),
        Method(
            "bootstrap-naive",
            "Bootstrap, naive",
            "Fit on a resample and score on that resample.",
            family=SEEN,
            plain="Bootstrap, on its own resample",
            formula="mean ± t · sd of the rounds",
            meaning=_SEEN,
            colour="#A8997F",
            plans=_bootstrap,
            estimate=lambda scorer, plans, runs: bootstraps.naive(scorer, *runs),
            chart="distribution",
            scores_training=True,
            tests_unseen_rows=False,
            needs_rows=False,
        ),
        Method(
            "bootstrap-oob",
            "Bootstrap, out-of-bag",
            "Fit on a resample and score on the rows that it left out.",
            family=BOOTSTRAP,
            plain="Tested on the rows left out",
            formula="mean ± t · sd of the rounds",
            meaning=_RESAMPLED,
            colour="#009E73",
            plans=_bootstrap,
            estimate=lambda scorer, plans, runs: bootstraps.out_of_bag(scorer, *runs),
            chart="distribution",
            needs_rows=False,
        ),
        Method(
            "bootstrap-loo",
            "Bootstrap, leave-one-out",
            "Each row's mean loss over the resamples without it.",
            family=BOOTSTRAP,
            plain="Averaged row by row",
            formula="Efron's Err₁: the mean over rows of each row's mean loss",
            meaning=_RESAMPLED,
            colour="#3DB8A0",
            plans=_bootstrap,
            estimate=lambda scorer, plans, runs: bootstraps.leave_one_out(scorer, *runs),
            pools=True,
        ),
        Method(
            "bootstrap-loo-single",
            "Bootstrap, one row aside",
            "Set one row aside, resample the others, score that row.",
            family=BOOTSTRAP,
            plain="One row set aside",
            formula="the mean loss of the rows set aside",
            meaning=_RESAMPLED,
            colour="#74B566",
            plans=_bootstrap_one_aside,
            estimate=lambda scorer, plans, runs: bootstraps.one_aside(scorer, *runs),
            pools=True,
        ),
        Method(
            "bootstrap-632",
            "Bootstrap .632",
            "A fixed blend of the training score and the leave-one-out bootstrap.",
            family=BOOTSTRAP,
            plain=".632 blend",
            formula="0.368 · training + 0.632 · left out; Efron",
            meaning=_FINAL_MODEL,
            colour="#4E9A3F",
            plans=_bootstrap_and_all_rows,
            estimate=lambda scorer, plans, runs: bootstraps.blended(scorer, runs[0], runs[1], plus=False),
        ),
        Method(
            "bootstrap-632plus",
            "Bootstrap .632+",
            "The .632 blend, trusting the training score less as overfitting grows.",
            family=BOOTSTRAP,
            plain=".632 blend, allowing for overfitting",
            formula="(1 − w) · training + w · left out, w = 0.632 / (1 − 0.368 R); Efron and Tibshirani",
            meaning=_FINAL_MODEL,
            colour="#23857A",
            plans=_bootstrap_and_all_rows,
            estimate=lambda scorer, plans, runs: bootstraps.blended(scorer, runs[0], runs[1], plus=True),
            needs_direction=True,
        ),
        Method(
            "bootstrap-optimism",
            "Bootstrap, optimism-corrected",
            "The training score, less the optimism that fits show on their own resamples. It fails for models that "
            "memorise, such as deep trees, forests and one nearest neighbour.",
            family=BOOTSTRAP,
            plain="Training score less its optimism",
            formula="training − mean(on its resample − on all rows); Harrell",
            meaning=_FINAL_MODEL,
            colour="#8AA832",
            plans=_bootstrap_on_all_rows,
            estimate=lambda scorer, plans, runs: bootstraps.optimism_corrected(scorer, plans[0], runs[0], runs[1]),
            classroom=False,
        ),
        Method(
            "corrected-t",
            "Corrected resampled t",
            "25 splits of 90/10, with a variance that allows for their overlap.",
            family=HOLDOUT,
            plain="Many small test parts",
            formula="mean ± t · sd · √(1/25 + 1/9); Nadeau and Bengio",
            meaning=_AVERAGE,
            colour="#CC79A7",
            plans=_small_holdouts,
            estimate=lambda scorer, plans, runs: splitting.corrected_t(scorer, plans[0], runs[0]),
            chart="distribution",
            classroom=False,
        ),
        Method(
            "conservative-z",
            "Conservative Z",
            "Takes its error from how far two halves of the rows disagree.",
            family=HOLDOUT,
            plain="Checked on two halves",
            formula="mean ± z · √(Σ(a − b)² / 2M) over M halvings; Nadeau and Bengio",
            meaning=_AVERAGE,
            colour="#B58BD6",
            plans=_whole_and_halves,
            estimate=lambda scorer, plans, runs: splitting.conservative_z(scorer, runs[0], runs[1]),
            classroom=False,
            fewest_units=10,
        ),
        Method(
            "nested-cv",
            "Nested CV interval",
            "Cross-validation inside each fold measures how far cross-validation errs.",
            family=KFOLD,
            plain="Folds within folds",
            formula="the error is how far inner folds miss outer ones; Bates, Hastie and Tibshirani",
            meaning=_FINAL_MODEL,
            colour="#B5569B",
            plans=_outer_and_inner_folds,
            estimate=lambda scorer, plans, runs: nested.nested_cv(scorer, runs[0], runs[1]),
            classroom=False,
            fewest_units=10,
        ),
    )
}

# No list offers this one, since only a program can give its splits. The experiment holds them.
OWN_SPLITS = Method(
    CV,
    "Own splits",
    "Fit and score on each of the splits that were given.",
    family=GIVEN,
    plain="Own splits",
    formula="the mean over the splits",
    meaning="the average score of models fitted on {train} of the rows, on rows like those that the splits test",
    colour="#1F83C4",
    plans=lambda problem, settings, seed: (),
    estimate=lambda scorer, plans, runs: on_own_splits(scorer, plans[0], runs[0]),
    chart="folds",
    follows_time=True,
    fewest_units=2,
)
ALL_METHODS = {CV: OWN_SPLITS, **METHODS}  # to look up the method of any estimate
