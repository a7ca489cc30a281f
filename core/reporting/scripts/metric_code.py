"""Choose the parts of a script that score predictions, from the functions that the metric's record names."""

from ...data.problem import Problem
from ...notices import InputError
from ...predictions import formulas
from ...predictions.metrics import Metric
from .linking import Parts
from .parts import estimates, scorers
from .source_code import literal

_MEAN_OVER_CLASSES = '''def score(actual, predicted, weights=None):
    """Return the score of one test set, as the mean over the judged classes."""
    return mean_over_classes({formula}, JUDGED, actual, predicted, weights)'''

_NEGATED = '''def score(actual, predicted, weights=None):
    """Return minus the loss of one test set, so that higher is better."""
    return -{formula}(actual, predicted, weights)'''

_NAMED_SCORER = """from sklearn.metrics import get_scorer
SCORER = get_scorer({name})"""

_OWN_SCORER = """import runpy
# Foldwise keeps no scorer. Write own_scorer.py, so that it defines yours as `scorer`.
SCORER = runpy.run_path("own_scorer.py")["scorer"]"""

_NO_INFORMATION = '''def no_information(predicted):
    """Return the score of mere chance."""
    return {formula}(score, y, predicted, weights)'''


def _judged_classes(problem: Problem, metric: Metric) -> str:
    """Return the line that names the classes which a formula about one class is averaged over."""
    if problem.positive is None or metric.over_all_classes:
        return "JUDGED = range(len(classes))  # the score is the mean over the classes"
    return f"JUDGED = [{problem.positive}]  # the positive class"


def _score_parts(problem: Problem, metric: Metric) -> Parts:
    """Return the parts that define `score(actual, predicted, weights=None)`."""
    if not metric.is_at_hand:
        raise InputError(f"There is no script, since {metric.undefined}.")
    if metric.is_black_box:
        return {
            "score": scorers.score_by_scorer,
            "SCORER": _NAMED_SCORER.format(name=literal(str(metric.name))) if metric.is_stored else _OWN_SCORER,
            "SCORER_LABELS": f"SCORER_LABELS = np.array({literal(list(metric.scorer_labels))})  # one for each class",
            "with_weights": scorers.by_repeating if problem.weights is None else scorers.by_sample_weight,
        }
    if metric.is_negated:
        return {"score": _NEGATED.format(formula=metric.formula.__name__), metric.formula.__name__: metric.formula}
    if not (metric.by_class or metric.over_all_classes):
        return {"score": metric.formula}
    return {
        "score": _MEAN_OVER_CLASSES.format(formula=metric.formula.__name__),
        metric.formula.__name__: metric.formula,
        "mean_over_classes": formulas.mean_over_classes,
        "JUDGED": _judged_classes(problem, metric),
    }


def metric_parts(problem: Problem, metric: Metric) -> Parts:
    """Return all that a script may need to know of its metric."""
    if not metric.poolable:
        resample_score = estimates.resample_by_fold
    elif metric.root_of:
        resample_score = estimates.resample_squared
    else:
        resample_score = estimates.resample_pooled
    return {
        **_score_parts(problem, metric),
        "no_information": _NO_INFORMATION.format(formula=metric.formula_of_pairs.__name__),
        metric.formula_of_pairs.__name__: metric.formula_of_pairs,
        "weights": "weights = np.ones(len(y))  # all rows count alike",
        "resample_score": resample_score,
        "SIGN": "SIGN = 1  # higher is better" if metric.higher_is_better else "SIGN = -1  # lower is better",
        "BOUNDS": f"BOUNDS = {literal((metric.low, metric.high))}  # the lowest and the highest possible score",
    }
