"""The metric catalogue has one record for each metric. No other code asks which metric it has.

To add one, write its per-row terms in `terms.py`, its textbook formula in `formulas.py` and its record here.
`metric_type.py` explains each field. The tests then ask for an independent value, in
`tests/support/reference_metrics.py`, and run the metric through every method, script and chart.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names

from ..data.problem import Problem
from ..data.spec import CLASSIFICATION, REGRESSION
from ..notices import InputError, listed, look_up, quoted
from . import calibration, formulas, precision_recall, terms
from .metric_type import LABELS, PROBABILITIES, RANKING, Among, Metric, MetricRefusal, OutOfRange, Statistic
from .outcomes import auc_row_values, weighted_auc
from .scorers import CUSTOM, ScorerName, metric_of_scorer, metric_without_a_table
from .sklearn_names import under_sklearn_names

WantedMetric = str | Callable[..., float] | None  # a name, or a scikit-learn scorer

_NO_ROWS = "no row was tested"
_NO_CLASS = "a class is missing from the test rows"

# Facts that several records share.
_OF_CLASSES: dict[str, Any] = {"task": CLASSIFICATION, "refused_targets": None, "repaired_predictions": None}
_OF_AMOUNTS: dict[str, Any] = {"task": REGRESSION, "needs": LABELS, "by_class": False}
_FROM_0_TO_1: dict[str, Any] = {"higher_is_better": True, "low": 0.0, "high": 1.0}
_LOSS: dict[str, Any] = {"higher_is_better": False, "low": 0.0, "high": np.inf, "support": None}


def _class_ratio(ratio: terms.Ratio, rests_on: terms.Ratio | None = None) -> dict[str, Any]:
    """Return the fields of a metric that averages, over classes, a ratio of the shares (hit, predicted, actual)."""
    combine = partial(terms.mean_ratio, ratio)
    support = partial(terms.support_of_ratio, rests_on or ratio)
    return _OF_CLASSES | _FROM_0_TO_1 | {"needs": LABELS, "combine": combine, "support": support}


def _calibration(regression: calibration.Regression) -> dict[str, Any]:
    """Return the fields of a coefficient of the calibration regression."""
    row_values = partial(calibration.row_values, regression)
    statistic = Statistic(row_values, partial(calibration.weighted, regression), poolable=True)
    reads = {"needs": PROBABILITIES, "by_class": True, "terms": terms.memberships, "statistic": statistic}
    return _OF_CLASSES | reads | {"higher_is_better": True, "low": -np.inf, "high": np.inf, "support": None}


_RECALL = _class_ratio(lambda hit, predicted, actual: (hit, actual))

# The first metric of each task is its default.
_RECORDS = (
    Metric(
        name="accuracy", label="Accuracy", explanation="The share of rows given the right class.",
        **_OF_CLASSES, **_FROM_0_TO_1, needs=LABELS, by_class=False,
        terms=terms.right_classes, formula=formulas.accuracy, support=terms.all_rows,
        undefined=_NO_ROWS, percent=True,
    ),
    Metric(
        name="error", label="Error rate", explanation="The share of rows given a wrong class.",
        **_OF_CLASSES, higher_is_better=False, low=0.0, high=1.0, needs=LABELS, by_class=False,
        terms=terms.wrong_classes, formula=formulas.error_rate, support=terms.all_rows,
        undefined=_NO_ROWS, percent=True, is_restatement=True,
    ),
    Metric(
        name="balanced-accuracy", label="Balanced accuracy",
        explanation="The mean recall of the classes: rare ones count as much as common ones.",
        **_RECALL, by_class=False, terms=terms.counts_of_all_classes, formula=formulas.recall, over_all_classes=True,
        undefined=_NO_CLASS, percent=True,
    ),
    Metric(
        name="precision", label="Precision", explanation="Of the rows called positive, the share that are.",
        **_class_ratio(lambda hit, predicted, actual: (hit, predicted)),
        by_class=True, terms=terms.class_counts, formula=formulas.precision, among=Among.CALLED_POSITIVE,
        undefined="a class is never predicted", needs_each_class_predicted=True,
        percent=True, in_class_table=True, other_names=("ppv",),
    ),
    Metric(
        name="recall", label="Recall", explanation="Of the positive rows, the share that were found.",
        **_RECALL, by_class=True, terms=terms.class_counts, formula=formulas.recall, among=Among.POSITIVES,
        undefined=_NO_CLASS, percent=True, in_class_table=True, other_names=("sensitivity", "tpr"),
    ),
    Metric(
        name="specificity", label="Specificity",
        explanation="Of the negative rows, the share that were called negative.",
        **_class_ratio(lambda hit, predicted, actual: (1 - actual - predicted + hit, 1 - actual)),
        by_class=True, terms=terms.class_counts, formula=formulas.specificity, among=Among.NEGATIVES,
        undefined=_NO_CLASS, percent=True, in_class_table=True, other_names=("tnr",),
    ),
    Metric(
        name="npv", label="NPV",
        explanation="Negative predictive value: of the rows called negative, the share that are.",
        **_class_ratio(lambda hit, predicted, actual: (1 - actual - predicted + hit, 1 - predicted)),
        by_class=True, terms=terms.class_counts, formula=formulas.npv, among=Among.CALLED_NEGATIVE,
        undefined="no row is called negative", percent=True,
    ),
    Metric(
        name="f1", label="F1", explanation="The harmonic mean of precision and recall.",
        **_class_ratio(
            # Dividing by 0 makes it undefined where the class does not occur, as recall is.
            lambda hit, predicted, actual: (2 * hit, (predicted + actual) * (actual > 0)),
            rests_on=lambda hit, predicted, actual: (hit, predicted + actual - hit),
        ),
        by_class=True, terms=terms.class_counts, formula=formulas.f1, undefined=_NO_CLASS, in_class_table=True,
    ),
    Metric(
        name="mcc", label="MCC",
        explanation="Matthews correlation of predicted and actual class: 1 is perfect, and 0 is chance.",
        **_OF_CLASSES, higher_is_better=True, low=-1.0, high=1.0, needs=LABELS, by_class=False,
        terms=terms.counts_of_all_classes, combine=terms.matthews, formula=formulas.mcc,
        support=terms.support_of_agreement, chance=0.0,
        undefined="only one class is predicted, or only one occurs", needs_each_class_predicted=True,
    ),
    Metric(
        name="kappa", label="Cohen's kappa",
        explanation="Accuracy beyond the agreement that chance would give: 1 is perfect, and 0 is chance.",
        **_OF_CLASSES, higher_is_better=True, low=-1.0, high=1.0, needs=LABELS, by_class=False,
        terms=terms.counts_of_all_classes, combine=terms.kappa, formula=formulas.kappa,
        support=terms.support_of_agreement, chance=0.0,
        undefined="only one class occurs, and no other is predicted", needs_each_class_predicted=True,
    ),
    Metric(
        name="roc-auc", label="ROC AUC", explanation="The chance that a positive row is ranked above a negative one.",
        **_OF_CLASSES, **_FROM_0_TO_1, needs=RANKING, by_class=True,
        terms=terms.memberships, formula=formulas.roc_auc, support=terms.support_of_ranking,
        # Each fit has its own scale, and pooling their ranks would bias the AUC.
        statistic=Statistic(auc_row_values, weighted_auc, poolable=False), has_delong_variance=True,
        undefined=_NO_CLASS, is_symmetric=True, in_class_table=True, other_names=("auc",),
    ),
    Metric(
        name="average-precision", label="Average precision",
        explanation="The mean precision as each positive row is reached.",
        **_OF_CLASSES, **_FROM_0_TO_1, needs=RANKING, by_class=True,
        terms=terms.memberships, formula=formulas.average_precision, support=terms.support_of_shares,
        statistic=Statistic(precision_recall.row_values, precision_recall.weighted, poolable=True),
        undefined=_NO_CLASS, has_noisy_differences=True,
    ),
    Metric(
        name="log-loss", label="Log loss", explanation="The mean of −log(probability given to the true class).",
        **_OF_CLASSES, **_LOSS, needs=PROBABILITIES, by_class=False,
        terms=terms.log_losses, formula=formulas.log_loss, undefined=_NO_ROWS, punishes_certainty=True,
    ),
    Metric(
        name="brier", label="Brier score", explanation="The mean squared error of the probabilities.",
        **_OF_CLASSES, higher_is_better=False, low=0.0, high=2.0, high_for_two_classes=1.0, support=None,
        needs=PROBABILITIES, by_class=False, terms=terms.brier_losses, formula=formulas.brier, undefined=_NO_ROWS,
    ),
    Metric(
        name="calibration-slope", label="Calibration slope",
        explanation="Ideally 1. Under 1, the probabilities are too extreme; over 1, too timid.",
        **_calibration(calibration.slopes), formula=formulas.calibration_slope, ideal=1.0, chance=0.0,
        undefined="the probabilities do not vary, or separate the classes perfectly",
    ),
    Metric(
        name="calibration-intercept", label="Calibration intercept",
        explanation="Ideally 0, with the slope held at 1. Under 0, the probabilities are too high; over 0, too low.",
        **_calibration(calibration.intercepts), formula=formulas.calibration_intercept, ideal=0.0,
        undefined=f"{_NO_CLASS}, or every probability is all but 0 or 1",
    ),
    Metric(
        name="rmse", label="RMSE", explanation="The root of the mean squared error, in the target's unit.",
        **_OF_AMOUNTS, **_LOSS, terms=terms.squared_errors, root_of="mse", formula=formulas.rmse,
        refused_targets=None, repaired_predictions=None, undefined=_NO_ROWS,
        loss_of_pairs=terms.squared_error_of_pairs, formula_of_pairs=formulas.by_mean_and_spread,
        unit="in units of {target}",
    ),
    Metric(
        name="mse", label="MSE", explanation="The mean squared error, in the target's unit squared.",
        **_OF_AMOUNTS, **_LOSS, terms=terms.squared_errors, formula=formulas.mse,
        refused_targets=None, repaired_predictions=None, undefined=_NO_ROWS,
        loss_of_pairs=terms.squared_error_of_pairs, formula_of_pairs=formulas.by_mean_and_spread,
        unit="in units of {target}, squared", is_restatement=True,
    ),
    Metric(
        name="mae", label="MAE", explanation="The mean absolute error, in the target's unit.",
        **_OF_AMOUNTS, **_LOSS, terms=terms.absolute_errors, formula=formulas.mae,
        refused_targets=None, repaired_predictions=None, undefined=_NO_ROWS,
        loss_of_pairs=terms.absolute_error_of_pairs, formula_of_pairs=formulas.target_by_target,
        unit="in units of {target}", is_steady=True,
    ),
    Metric(
        name="r2", label="R²", explanation="The share of the target's variance that the model explains.",
        **_OF_AMOUNTS, higher_is_better=True, low=-np.inf, high=1.0, support=None,
        terms=terms.errors_and_spread, combine=terms.r2, formula=formulas.r2,
        refused_targets=None, repaired_predictions=None, undefined="the test rows all have the same target",
        loss_of_pairs=terms.squared_error_of_pairs, formula_of_pairs=formulas.by_mean_and_spread,
    ),
    Metric(
        name="mape", label="MAPE",
        explanation="The mean absolute error as a percentage of the actual value. Targets near 0 weigh most.",
        **_OF_AMOUNTS, **_LOSS, terms=terms.relative_errors, formula=formulas.mape,
        refused_targets=OutOfRange(lambda y: y == 0, "0"), repaired_predictions=None, undefined="a target is 0",
        loss_of_pairs=terms.relative_error_of_pairs, formula_of_pairs=formulas.target_by_target,
        percent=True,
    ),
    Metric(
        name="rmsle", label="RMSLE",
        explanation="The RMSE of log(1 + value), which judges ratios. A prediction of −1 or less counts as 0.",
        **_OF_AMOUNTS, **_LOSS, terms=terms.squared_log_errors, root_of="msle", formula=formulas.rmsle,
        refused_targets=OutOfRange(lambda y: y <= -1, "−1 or less"), undefined="a target is −1 or less",
        repaired_predictions=OutOfRange(lambda predicted: predicted <= -1, "−1 or less, and counts as 0"),
        loss_of_pairs=terms.squared_log_error_of_pairs, formula_of_pairs=formulas.root_target_by_target,
    ),
)  # fmt: skip

METRICS = {metric.name: metric for metric in _RECORDS}
_BY_ANY_NAME = METRICS | under_sklearn_names(METRICS)


def metrics_for(task: str, gives: int = PROBABILITIES) -> list[str]:
    """Return the names of a task's metrics that need no more than a model `gives`. The first is the default."""
    return [name for name, metric in METRICS.items() if metric.task == task and metric.needs <= gives]


@contextmanager
def metrics_by_label() -> Iterator[None]:
    """Make a refusal offer metrics by their labels, as a page's list does. It also serves as a decorator."""
    try:
        yield
    except MetricRefusal as refusal:
        cause, stop, remedy = str(refusal).rpartition(". ")  # the cause may quote a column that is called `mae`
        for metric in METRICS.values():
            cause = cause.replace(f"{metric.label} ({quoted(metric.name)})", metric.label)
            remedy = remedy.replace(quoted(metric.name), metric.label)
        raise InputError(cause + stop + remedy) from None


def metric_named(name: object) -> Metric:
    """Return the metric with this name, or refuse an unknown one. scikit-learn's names are known too."""
    if isinstance(name, ScorerName):
        return name.metric
    if isinstance(name, str) and name in _BY_ANY_NAME:
        return _BY_ANY_NAME[name]
    if isinstance(name, str) and name in (*get_scorer_names(), *CUSTOM):
        return metric_without_a_table(name)
    # By its spelling, the closest name to "sensitivity" is that of its opposite.
    for metric in METRICS.values():
        if str(name).lower() in metric.other_names:
            raise InputError(f"There is no metric named {quoted(name)}. Foldwise calls it `{metric.name}`.")
    if theirs := [each for each in get_scorer_names() if each in (f"neg_{name}", str(name).removesuffix("_score"))]:
        raise InputError(f"There is no metric named {quoted(name)}. scikit-learn calls it `{theirs[0]}`.")
    return look_up(METRICS, name, "metric")


def sklearn_names_for(task: str) -> list[str]:
    """Return those of scikit-learn's names that are for this task, and that no metric of the catalogue answers to."""
    records = map(metric_named, get_scorer_names())
    return [str(each.name) for each in records if each.task == task and each.name not in METRICS]


def task_of_metric(wanted: WantedMetric) -> str | None:
    """Return the task that a named metric is for. A scorer does not tell."""
    return None if wanted is None or callable(wanted) else metric_named(wanted).task


def name_for(wanted: WantedMetric, problem: Problem) -> str | None:
    """Return the name under which a metric is looked up from here on. A scorer is tried on the table first."""
    if callable(wanted):
        return metric_of_scorer(wanted, problem).name
    if wanted is None or isinstance(wanted, ScorerName):
        return wanted
    metric = metric_named(wanted)
    if not metric.is_stored:
        raise InputError(f"{quoted(wanted)} only stands for an own scorer. Pass the scorer itself.")
    if metric.is_black_box and metric.task == problem.task:
        return metric_of_scorer(wanted, problem).name
    return metric.name


def stored_name_for(name: str, problem: Problem) -> str:
    """Return `name_for` a metric that a workspace file names. Of an own scorer, only the name is left."""
    if name in CUSTOM:
        return metric_without_a_table(name, problem.task).name
    return name_for(name, problem) or name


def choose_metric(
    name: str | None, task: str, classes: int, gives: int = PROBABILITIES, model: str = "this model"
) -> Metric:
    """Return the named metric or the task's default. Refuse one of another task, or that needs more than `gives`."""
    metric = metric_named(metrics_for(task)[0] if name is None else name)
    if metric.task != task:
        raise MetricRefusal(
            f"{metric.label} is a metric for {metric.task}, and this task is {task}. "
            f"Choose from: {listed(metrics_for(task), len(METRICS))}."
        )
    if metric.needs > gives:
        needed = "probabilities" if metric.needs == PROBABILITIES else "probabilities or margins"
        raise MetricRefusal(
            f"{metric.label} needs {needed}, and {model} gives none. Choose another model, or a metric from: "
            f"{listed(metrics_for(task, gives), len(METRICS))}."
        )
    if metric.high_for_two_classes is not None and classes == 2:
        return replace(metric, high=metric.high_for_two_classes)
    return metric
