"""The metric catalogue.

Most metrics are a function (`combine`) of the means of a few per-row `terms`. Scoring thousands of splits, pooling
them, reweighting rows and linearising for a standard error then need no code of their own for each metric. The others
bring a `Statistic`. An undefined score is NaN, never 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..data.spec import CLASSIFICATION, REGRESSION
from ..notices import InputError, look_up, quoted
from . import calibration, precision_recall
from .outcomes import Outcomes, auc_row_values, weighted_auc

LABELS, RANKING, PROBABILITIES = range(3)  # what a model gives; each includes those before it

Array = np.ndarray


def _only_term(means: Array) -> Array:
    return means[..., 0]


class Statistic(NamedTuple):
    """A score that depends on all the rows at once, through their ranks or a regression."""

    row_values: Callable[[Outcomes, Array], Array]  # whose mean in each numbered segment is that segment's score
    weighted: Callable[[Outcomes, Array], Array]


@dataclass(frozen=True)
class Metric:
    """One way to score predictions, with the facts about it that decide which intervals suit it."""

    name: str
    label: str
    explanation: str
    task: str
    terms: Callable[[Outcomes], Array]
    combine: Callable[[Array], Array] = _only_term
    higher_is_better: bool = True
    low: float = 0.0
    high: float = 1.0
    needs: int = LABELS
    proportion: bool = False  # behaves like a share of the way from `low` to `high`, so the Wilson form applies
    support: Callable[[Array], float] = lambda means: 1.0  # the share of rows in a proportion's denominator
    root_of: str = ""
    undefined: str = "a class is missing from the test rows"
    percent: bool = False
    statistic: Statistic | None = None  # with one, `terms` serve only `support`
    poolable: bool = True  # predictions of different fits may be scored as one set
    by_class: bool = False  # it is about the positive class or, with none, the mean over the classes
    chance: float | None = None  # its value for guessing, where a constant guess leaves it undefined
    ideal: float | None = None  # it can be too high and too low, so it has no better direction
    counts_one_class: bool = False  # with two classes, it is one count of rows over another

    @property
    def ranks_rows(self) -> bool:
        """It reads only the order of the rows' scores."""
        return self.needs == RANKING

    @property
    def per_row(self) -> bool:
        """The metric is a mean of per-row losses, or the root of one."""
        return not self.statistic and (self.combine is _only_term or bool(self.root_of))

    @property
    def sign(self) -> int:
        """Multiply a score by this, and higher is better."""
        return 1 if self.higher_is_better else -1

    def merit(self, scores: Any) -> Any:
        """Higher for better scores, whichever way the metric runs."""
        return self.sign * scores if self.ideal is None else -abs(scores - self.ideal)

    def require_direction(self, purpose: str) -> None:
        """Refuses a metric that is no better for being higher or lower."""
        if self.ideal is not None:
            raise InputError(
                f"{self.label} is best at {self.ideal:g}, not when it is highest or lowest, so it cannot {purpose}. "
                "Choose `log-loss` or `brier`, which reward good calibration."
            )

    def format(self, value: float | None, signed: bool = False) -> str:
        """As it is shown. `signed` is for differences, which for a percentage are in points."""
        if value is None or not np.isfinite(value):
            return "undefined"
        plus = "+" if signed else ""
        if self.percent:
            return f"{value * 100:{plus}.1f} points" if signed else f"{value:.1%}"
        if self.task == CLASSIFICATION or (self.high == 1 and abs(value) < 1000):
            return f"{value:{plus}.3f}"
        return f"{value:{plus},.0f}" if 1000 <= abs(value) < 1e12 else f"{value:{plus}.4g}"

    def from_means(self, means: Array) -> Array:
        """The score, from the means of its terms along the last axis. Division by zero gives NaN."""
        with np.errstate(all="ignore"):
            values = self.combine(means)
        return np.where(np.isfinite(values), values, np.nan)

    def means(self, outcomes: Outcomes) -> Array:
        """Of each term, over the rows: all that `from_means` needs to know of them."""
        return self.terms(outcomes).mean(axis=0)

    def score(self, outcomes: Outcomes) -> float:
        """Of all these rows as one test set; NaN if there are none."""
        return float(self.by_split(outcomes, np.array([len(outcomes)]))[0])

    def by_split(self, outcomes: Outcomes, sizes: Array) -> Array:
        """One score for each stretch of rows."""
        scores = np.full(len(sizes), np.nan)
        filled = sizes > 0
        if filled.any():
            if self.statistic:
                segments = np.repeat(np.arange(len(sizes)), sizes)
                terms = self.statistic.row_values(outcomes, segments)[:, None]
            else:
                terms = self.terms(outcomes)
            starts = np.cumsum(sizes) - sizes
            sums = np.add.reduceat(terms, starts[filled], axis=0, dtype=float)
            scores[filled] = np.clip(self.from_means(sums / sizes[filled, None]), self.low, self.high)
        return scores

    def weighted(self, outcomes: Outcomes, weights: Array) -> Array:
        """One score for each row of `weights`."""
        if self.statistic:
            return self.statistic.weighted(outcomes, weights)
        with np.errstate(invalid="ignore"):
            return self.from_means(weights @ self.terms(outcomes).astype(float) / weights.sum(axis=1, keepdims=True))

    def row_values(self, outcomes: Outcomes, segments: Array) -> Array:
        """Per-row losses or, for other metrics, their first-order stand-ins. `segments` numbers the fits."""
        if self.statistic:
            return self.statistic.row_values(outcomes, np.zeros_like(segments) if self.poolable else segments)
        terms = self.terms(outcomes).astype(float)
        if self.combine is _only_term:
            return terms[:, 0]
        # The delta method, with slopes by central differences.
        means = terms.mean(axis=0)
        steps = 1e-6 * np.abs(terms).mean(axis=0)
        rise = self.from_means(means + np.diag(steps)) - self.from_means(means - np.diag(steps))
        slopes = np.divide(rise, 2 * steps, out=np.zeros(len(steps)), where=steps > 0)
        return self.from_means(means) + (terms - means) @ slopes

    def no_information(self, outcomes: Outcomes) -> float:
        """The score if these predictions were dealt to the rows at random (Efron's γ), without forming all pairs."""
        if self.statistic:  # dealt at random, every score meets every class alike: it is as if all rows tied
            return self.score(replace(outcomes, scores=np.zeros_like(outcomes.class_scores), margins=None))
        y = outcomes.y
        predicted = outcomes.predicted
        if self.task == CLASSIFICATION:
            shares = np.bincount(y) / len(y)
            means = sum(
                share * self.means(replace(outcomes, y=np.full_like(y, label))) for label, share in enumerate(shares)
            )
            return float(self.from_means(np.asarray(means)))
        means = self.means(outcomes)
        if self.terms is _absolute_errors:
            ordered = np.sort(predicted)
            below = np.searchsorted(ordered, y)
            sums = np.r_[0, np.cumsum(ordered)]
            means[0] = np.mean(y * (2 * below - len(y)) + sums[-1] - 2 * sums[below]) / len(y)
        else:
            means[0] = y.var() + predicted.var() + (y.mean() - predicted.mean()) ** 2
        return float(self.from_means(means))


def _class_counts(outcomes: Outcomes) -> Array:
    actual = outcomes.y[:, None] == outcomes.judged_classes
    predicted = outcomes.predicted[:, None] == outcomes.judged_classes
    return np.hstack([actual & predicted, predicted, actual])


def _class_ratio(ratio: Callable[[Array, Array, Array], tuple[Array, Array]]) -> dict[str, Any]:
    """Fields of a metric that averages, over classes, a ratio of the shares (hit, predicted, actual)."""

    def combine(means: Array) -> Array:
        hit, predicted, actual = np.split(means, 3, axis=-1)
        numerator, denominator = ratio(hit, predicted, actual)
        return np.where(denominator > 0, numerator / denominator, np.nan).mean(axis=-1)

    def support(means: Array) -> float:
        denominators = ratio(*np.split(means, 3, axis=-1))[1]
        return float(len(denominators) ** 2 / np.sum(1 / np.maximum(denominators, 1e-12)))

    shared = {"task": CLASSIFICATION, "terms": _class_counts, "proportion": True, "by_class": True}
    return shared | {"combine": combine, "support": support}


def _counts_of_all_classes(outcomes: Outcomes) -> Array:
    return _class_counts(replace(outcomes, positive=None))


def _matthews(means: Array) -> Array:
    """Gorodkin's form, which for two classes is the correlation of the predicted with the actual class."""
    hit, predicted, actual = np.split(means, 3, axis=-1)
    stray = 1 - predicted.sum(axis=-1)  # the share of predictions that are none of the classes
    variances = (1 - (predicted**2).sum(axis=-1) - stray**2) * (1 - (actual**2).sum(axis=-1))
    covariance = (hit - predicted * actual).sum(axis=-1)
    return np.where(variances > 1e-14, covariance / np.sqrt(variances), np.nan)


def _matthews_support(means: Array) -> float:
    """With a rare class, one mistake moves it as much as one in four times that class's rows moves a share."""
    actual = np.split(means, 3)[2]
    return float(2 * (1 - (actual**2).sum()))


def _memberships(outcomes: Outcomes) -> Array:
    return outcomes.y[:, None] == outcomes.judged_classes


def _positives_support(shares: Array) -> float:
    return float(len(shares) ** 2 / np.sum(1 / np.maximum(shares, 1e-12)))


def _calibration(regression: calibration.Regression, ideal: float) -> dict[str, Any]:
    """Fields of a coefficient of the calibration regression."""
    statistic = Statistic(partial(calibration.row_values, regression), partial(calibration.weighted, regression))
    shared = {"task": CLASSIFICATION, "terms": _memberships, "needs": PROBABILITIES, "by_class": True}
    return shared | {"low": -np.inf, "high": np.inf, "statistic": statistic, "ideal": ideal}


def _ranked_support(shares: Array) -> float:
    return float(2 * np.mean(np.minimum(shares, 1 - shares)))


def _log_losses(outcomes: Outcomes) -> Array:
    eps = np.finfo(float).eps
    return -np.log(np.clip(np.take_along_axis(outcomes.class_scores, outcomes.y[:, None], axis=1), eps, 1 - eps))


def _brier_losses(outcomes: Outcomes) -> Array:
    squares = (outcomes.class_scores - (outcomes.y[:, None] == np.arange(outcomes.classes))) ** 2
    return squares.sum(axis=1, keepdims=True) / (2 if outcomes.classes == 2 else 1)


def _squared_errors(outcomes: Outcomes) -> Array:
    return ((outcomes.y - outcomes.predicted) ** 2)[:, None]


def _absolute_errors(outcomes: Outcomes) -> Array:
    return np.abs(outcomes.y - outcomes.predicted)[:, None]


def _r2_terms(outcomes: Outcomes) -> Array:
    centred = outcomes.y - outcomes.centre
    return np.column_stack([_squared_errors(outcomes), centred, centred**2])


def _r2(means: Array) -> Array:
    variance = means[..., 2] - means[..., 1] ** 2
    return np.where(variance > 1e-12 * means[..., 2], 1 - means[..., 0] / variance, np.nan)


_RECALL = _class_ratio(lambda hit, predicted, actual: (hit, actual))
_MEAN_RECALL: dict[str, Any] = _RECALL | {"terms": _counts_of_all_classes, "by_class": False}
_LOSS: dict[str, Any] = {"higher_is_better": False, "high": np.inf}

METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "Accuracy", "The share of rows given the right class.", CLASSIFICATION,
               lambda outcomes: (outcomes.y == outcomes.predicted)[:, None], proportion=True, percent=True),
        Metric("error", "Error rate", "The share of rows given a wrong class.", CLASSIFICATION,
               lambda outcomes: (outcomes.y != outcomes.predicted)[:, None], higher_is_better=False, proportion=True,
               percent=True),
        Metric("balanced-accuracy", "Balanced accuracy",
               "The mean recall of the classes: rare ones count as much as common ones.", **_MEAN_RECALL, percent=True),
        Metric("precision", "Precision", "Of the rows called positive, the share that are.",
               **_class_ratio(lambda hit, predicted, actual: (hit, predicted)), percent=True, counts_one_class=True,
               undefined="a class is never predicted"),
        Metric("recall", "Recall", "Of the positive rows, the share that were found.", **_RECALL, percent=True,
               counts_one_class=True),
        Metric("specificity", "Specificity", "Of the negative rows, the share that were called negative.",
               **_class_ratio(lambda hit, predicted, actual: (1 - actual - predicted + hit, 1 - actual)), percent=True,
               counts_one_class=True),
        Metric("npv", "NPV", "Negative predictive value: of the rows called negative, the share that are.",
               **_class_ratio(lambda hit, predicted, actual: (1 - actual - predicted + hit, 1 - predicted)),
               percent=True, counts_one_class=True, undefined="no row is called negative"),
        Metric("f1", "F1", "The harmonic mean of precision and recall.",
               **_class_ratio(lambda hit, predicted, actual: (2 * hit, (predicted + actual) * (actual > 0)))
               | {"support": _class_ratio(lambda hit, predicted, actual: (hit, predicted + actual - hit))["support"]}),
        Metric("mcc", "MCC", "Matthews correlation of predicted and actual class: 1 is perfect, and 0 is chance.",
               CLASSIFICATION, _counts_of_all_classes, _matthews, low=-1.0, proportion=True, support=_matthews_support,
               chance=0.0, undefined="only one class is predicted, or only one occurs"),
        # Each fit has its own scale, and pooling their ranks would bias the AUC.
        Metric("roc-auc", "ROC AUC", "The chance that a positive row is ranked above a negative one.", CLASSIFICATION,
               _memberships, needs=RANKING, proportion=True, support=_ranked_support, by_class=True, poolable=False,
               statistic=Statistic(auc_row_values, weighted_auc)),
        Metric("average-precision", "Average precision", "The mean precision as each positive row is reached.",
               CLASSIFICATION, _memberships, needs=RANKING, proportion=True, support=_positives_support, by_class=True,
               statistic=Statistic(precision_recall.row_values, precision_recall.weighted)),
        Metric("log-loss", "Log loss", "The mean of −log(probability given to the true class).", CLASSIFICATION,
               _log_losses, needs=PROBABILITIES, **_LOSS),
        Metric("brier", "Brier score", "The mean squared error of the probabilities.", CLASSIFICATION, _brier_losses,
               higher_is_better=False, high=2.0, needs=PROBABILITIES),
        Metric("calibration-slope", "Calibration slope",
               "Ideally 1. Under 1, the probabilities are too extreme; over 1, too timid.",
               **_calibration(calibration.slopes, ideal=1.0),
               undefined="the probabilities do not vary, or separate the classes perfectly"),
        Metric("calibration-intercept", "Calibration intercept",
               "Ideally 0, with the slope held at 1. Under 0, the probabilities are too high; over 0, too low.",
               **_calibration(calibration.intercepts, ideal=0.0)),
        Metric("rmse", "RMSE", "The root of the mean squared error, in the target's unit.", REGRESSION, _squared_errors,
               lambda means: np.sqrt(means[..., 0]), root_of="mse", **_LOSS),
        Metric("mse", "MSE", "The mean squared error, in the target's unit squared.", REGRESSION, _squared_errors,
               **_LOSS),
        Metric("mae", "MAE", "The mean absolute error, in the target's unit.", REGRESSION, _absolute_errors, **_LOSS),
        Metric("r2", "R²", "The share of the target's variance that the model explains.", REGRESSION, _r2_terms, _r2,
               low=-np.inf, undefined="the test rows all have the same target"),
    )
}  # fmt: skip


def metrics_for(task: str, gives: int = PROBABILITIES) -> list[str]:
    """The first is the default."""
    return [name for name, metric in METRICS.items() if metric.task == task and metric.needs <= gives]


# By its spelling, the closest name to "sensitivity" is that of its opposite.
_OTHER_NAMES = {"sensitivity": "recall", "tpr": "recall", "tnr": "specificity", "ppv": "precision", "auc": "roc-auc"}


def metric_named(name: object) -> Metric:
    """Refuses an unknown name."""
    if ours := _OTHER_NAMES.get(str(name).lower()):
        raise InputError(f"There is no metric named {quoted(name)}. Foldwise calls it `{ours}`.")
    return look_up(METRICS, name, "metric")


def choose_metric(
    name: str | None, task: str, classes: int, gives: int = PROBABILITIES, model: str = "this model"
) -> Metric:
    """The named metric or the task's default. Refuses one of another task, or one that needs more than `gives`."""
    metric = metric_named(metrics_for(task)[0] if name is None else name)
    if metric.task != task:
        raise InputError(
            f"{metric.label} is a metric for {metric.task}, and this task is {task}. "
            f"Choose from: {', '.join(metrics_for(task))}."
        )
    if metric.needs > gives:
        needed = "probabilities" if metric.needs == PROBABILITIES else "probabilities or margins"
        raise InputError(
            f"{metric.label} needs {needed}, and {model} gives none. Choose another model, or a metric from: "
            f"{', '.join(metrics_for(task, gives))}."
        )
    if metric.terms is _brier_losses and classes == 2:
        return replace(metric, high=1.0)
    return metric
