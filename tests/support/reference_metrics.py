"""An independent value for every metric of the catalogue, from scikit-learn or SciPy and never from Foldwise.

Each takes `Outcomes` and row weights, which may be None.
"""

import numpy as np
from scipy import optimize, special
from sklearn import metrics
from sklearn.linear_model import LogisticRegression


def averaged(score):
    def reference(o, weights):
        options = {"average": "macro"} if o.positive is None else {"pos_label": o.positive}
        return score(o.y, o.predicted, sample_weight=weights, **options)

    return reference


def specificity(o, weights):
    labels = range(o.classes) if o.positive is None else [o.positive]
    return np.mean([metrics.recall_score(o.y != k, o.predicted != k, sample_weight=weights) for k in labels])


def auc(o, weights):
    if o.positive is None:
        return metrics.roc_auc_score(o.y, o.scores, multi_class="ovr", sample_weight=weights)
    return metrics.roc_auc_score(o.y == o.positive, o.scores[:, o.positive], sample_weight=weights)


def against_the_rest(score):
    def reference(o, weights):
        labels = range(o.classes) if o.positive is None else [o.positive]
        return np.mean([score(o.y == k, o.predicted == k, o.scores[:, k], weights) for k in labels])

    return reference


def logits_of(chances):
    return special.logit(chances.clip(1e-12, 1 - 1e-12))


def slope(actual, _, chances, weights):
    if not (chances[actual].max() > chances[~actual].min() and chances[~actual].max() > chances[actual].min()):
        return np.nan
    unpenalised = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    return unpenalised.fit(logits_of(chances)[:, None], actual, weights).coef_.item()


def intercept(actual, _, chances, weights):
    def surplus(shift):
        return np.average(special.expit(logits_of(chances) + shift) - actual, weights=weights)

    return optimize.brentq(surplus, -60, 60, xtol=1e-12)


def plain(score):
    return lambda o, weights: score(o.y, o.predicted, sample_weight=weights)


def of_probabilities(score):
    return lambda o, weights: score(o.y, o.scores, sample_weight=weights, labels=np.arange(o.classes))


REFERENCES = {
    "accuracy": plain(metrics.accuracy_score),
    "error": plain(metrics.zero_one_loss),
    "balanced-accuracy": plain(metrics.balanced_accuracy_score),
    "precision": averaged(metrics.precision_score),
    "recall": averaged(metrics.recall_score),
    "specificity": specificity,
    "f1": averaged(metrics.f1_score),
    "roc-auc": auc,
    "log-loss": of_probabilities(metrics.log_loss),
    "brier": of_probabilities(metrics.brier_score_loss),
    "npv": against_the_rest(lambda y, called, _, w: metrics.precision_score(~y, ~called, sample_weight=w)),
    "mcc": plain(metrics.matthews_corrcoef),
    "kappa": plain(metrics.cohen_kappa_score),
    "average-precision": against_the_rest(lambda y, _, p, w: metrics.average_precision_score(y, p, sample_weight=w)),
    "calibration-slope": against_the_rest(slope),
    "calibration-intercept": against_the_rest(intercept),
    "mse": plain(metrics.mean_squared_error),
    "rmse": plain(metrics.root_mean_squared_error),
    "mae": plain(metrics.mean_absolute_error),
    "r2": plain(metrics.r2_score),
    "mape": plain(metrics.mean_absolute_percentage_error),
    "rmsle": plain(metrics.root_mean_squared_log_error),
}
