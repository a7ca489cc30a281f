"""Make a `Metric` record of a scikit-learn scorer.

A scorer does not tell its range, or what it reads. So it is tried on made-up predictions for the table's own targets,
and the record states what it did.
"""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer

from ..data.problem import Problem
from ..data.spec import CLASSIFICATION, REGRESSION
from ..notices import InputError, first_line, quoted
from .influences import Influences
from .metric_type import LABELS, PROBABILITIES, RANKING, Metric, Statistic
from .outcomes import Outcomes
from .replay import Peeks, Replay

CUSTOM_SCORE, CUSTOM_LOSS = CUSTOM = ("custom-score", "custom-loss")  # the names of a scorer that has none
_TRIED_ROWS = 600
_FEWEST_IN_A_CLASS = 6
_GROWS = (
    "it changes with the number of rows, as a sum does, so a figure holds only for test sets of the same "
    "size. Make it a mean over the rows"
)
_EXTREME = (
    "it is decided by the most extreme row, so it worsens as more rows are tested. Choose a mean or a quantile of the "
    "errors"
)
_GONE = "a saved workspace holds no code, so the scorer is not at hand"


class ScorerName(str):
    """This name carries its metric, so that it can be looked up wherever it goes, a worker included."""

    metric: Metric


def _targets(problem: Problem) -> Outcomes:
    """Return perfect predictions for rows whose targets are spread as the table's are."""
    classes = len(problem.classes)
    if not classes:
        y = np.quantile(problem.y, np.linspace(0, 1, _TRIED_ROWS), method="nearest")
        return Outcomes(y, y + 1e-12 * (y.mean() - y), None, 0, None, 0.0)  # a deviance cannot take a predicted 0
    counts = np.bincount(problem.y, minlength=classes) * _TRIED_ROWS // len(problem)
    y = np.repeat(np.arange(classes), np.maximum(counts, _FEWEST_IN_A_CLASS))
    return Outcomes(y, y, np.eye(classes)[y], classes, problem.positive, 0.0)


def _calling(perfect: Outcomes, predicted: np.ndarray) -> Outcomes:
    """Return the outcomes of predicting these values. Classes get probabilities that favour them, and never tie."""
    if not perfect.classes:
        return replace(perfect, predicted=predicted)
    doubt = np.random.default_rng(0).dirichlet(np.ones(perfect.classes), len(predicted))
    return replace(perfect, predicted=predicted, scores=0.51 * np.eye(perfect.classes)[predicted] + 0.49 * doubt)


def _imperfect(perfect: Outcomes) -> list[Outcomes]:
    """Return predictions that err in several ways. The first are fair ones, and the last are all wrong."""
    y = perfect.y
    random = np.random.default_rng(0)
    shuffled = random.permutation(y)
    if perfect.classes:
        wrong = (y + 1) % perfect.classes
        fair = np.where(np.arange(len(y)) % 3, y, wrong)
        guesses = [fair, shuffled, np.zeros_like(y), np.full_like(y, y.max()), wrong]
    else:
        other = (shuffled + y.mean()) / 2
        fair = y + random.uniform(0, 0.6, len(y)) * (other - y)
        guesses = [fair, np.maximum(perfect.predicted, other), np.minimum(perfect.predicted, other), other]
    return [_calling(perfect, each) for each in guesses]


def _methods_asked(replay: Replay, fair: Outcomes, is_weighted: bool, mention: str) -> set[str]:
    """Return the estimator's methods that the scorer calls, or refuse a scorer that stored predictions cannot serve."""
    asked: set[str] = set()
    remedy = (
        "It is called as `scorer(estimator, X, y)`, with y as a NumPy array, and must return one number. Wrap a "
        "function of the true and the predicted values in `make_scorer`, with any `pos_label` in the target's labels."
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            replay.strictly(fair, asked)
            remedy = "The rows have weights, which it must take as `sample_weight`. Add that, or pass `weight=False`."
            if is_weighted:
                replay.strictly(replace(fair, weights=np.ones(len(fair))), asked)
    except Peeks as peek:
        raise InputError(
            f"{mention} reads {peek}, and only the test rows' predictions are kept. Choose a scorer that needs "
            "nothing but the targets and `predict`, `predict_proba` or `decision_function`."
        ) from None
    except Exception as error:
        raise InputError(f"{mention} cannot be used here: {quoted(first_line(error), 250)} {remedy}") from None
    if not asked:
        raise InputError(f"{mention} asks the estimator for no prediction. Choose a scorer that does.")
    return asked


def _reads_only_order(replay: Replay, fair: Outcomes, asked: set[str]) -> bool:
    """Say whether the score stays the same when the probabilities or margins are stretched."""
    scores = fair.class_scores
    stretched = (scores + 1 / fair.classes) / 2
    if "predict_proba" not in asked:  # of three classes or more, probabilities keep the margins' order only in a row
        stretched = 3 * (np.log(scores) - np.log(scores).mean(axis=1, keepdims=True)) + 1
    return bool(np.isclose(replay(replace(fair, scores=stretched)), replay(fair), rtol=1e-9, atol=0))


def _why_no_interval(replay: Replay, perfect: Outcomes, fair: Outcomes) -> str:
    """Say why a score has no one true value that more rows would come nearer to. It is empty if it has."""
    rows = np.arange(len(fair))
    score = replay(fair)
    if abs(replay(fair.take(np.tile(rows, 2))) - score) > 0.05 * abs(score):
        return _GROWS
    errors = fair.predicted != fair.y if fair.classes else np.abs(fair.predicted - fair.y)
    thirds = np.array_split(np.argsort(errors, kind="stable"), 3)
    ignores_shares = all(replay(fair.take(np.r_[rows, third.repeat(4)])) == score for third in thirds)
    return _EXTREME if ignores_shares and replay(perfect) != score else ""


def _support(replay: Replay, perfect: Outcomes) -> float:
    """Return the share of the rows that a proportion rests on: if it is one of m rows, one mistake costs 1/m."""
    costs = []
    for row in np.unique(perfect.y, return_index=True)[1]:
        predicted = perfect.y.copy()
        predicted[row] = (predicted[row] + 1) % perfect.classes
        costs.append(1 - replay(replace(perfect, predicted=predicted, scores=np.eye(perfect.classes)[predicted])))
    return 1 / float(np.nanmax([1, *(len(perfect) * np.array(costs))]))


def _constant(value: float, *_: object) -> float:
    return value


def _range(replay: Replay, perfect: Outcomes, imperfect: list[Outcomes]) -> dict[str, Any]:
    """Return the record's fields for the direction and the range. An end is claimed only where it is 0 or 1."""
    scores = np.array([replay(each) for each in imperfect])
    known = scores[~np.isnan(scores)]
    best = replay(perfect)
    slack = 1e-6 * np.abs(known - best).max(initial=0)
    unbounded = {"higher_is_better": True, "low": -np.inf, "high": np.inf, "support": None}
    end = next((end for end in (0.0, 1.0) if abs(best - end) <= slack), None)
    if slack > 0 and (known >= best - slack).all():  # a loss, made without `greater_is_better=False`
        return unbounded | {"higher_is_better": False, "low": 0.0 if end == 0 else -np.inf}
    if end is None or not (known <= best + slack).all():
        return unbounded
    if end == 1 and perfect.classes and scores[-1] == 0 == known.min():
        return unbounded | {"low": 0.0, "high": 1.0, "support": partial(_constant, _support(replay, perfect))}
    return unbounded | {"high": end}


def _no_terms(outcomes: Outcomes) -> np.ndarray:
    return np.zeros((len(outcomes), 1))


def _no_row_values(outcomes: Outcomes, segments: np.ndarray) -> np.ndarray:
    return np.full(len(outcomes), np.nan)


def _no_resamples(outcomes: Outcomes, weights: np.ndarray) -> np.ndarray:
    return np.full(len(weights), np.nan)


def _record(name: str, score: Callable[[Outcomes], float], **facts: Any) -> Metric:
    """Return a scorer's record. Unless the facts say more, nothing is known of it but its scores."""
    carrier = ScorerName(name)
    usual: dict[str, Any] = {
        "label": name.replace("-", " ").capitalize() if name in CUSTOM else name,
        "explanation": "The score that your own scorer gives." if name in CUSTOM else "scikit-learn's scorer.",
        "statistic": Statistic(_no_row_values, _no_resamples, poolable=False, score=score),
        "undefined": "the scorer fails, or gives no finite number",
        "terms": _no_terms, "formula": score, "needs": LABELS, "by_class": False, "low": -np.inf, "high": np.inf,
        "support": None, "refused_targets": None, "repaired_predictions": None, "is_stored": name not in CUSTOM,
    }  # fmt: skip
    carrier.metric = Metric(name=carrier, **usual | facts)
    return carrier.metric


def _labels(problem: Problem, is_named: bool) -> np.ndarray:
    """Return the classes as the user spells them. A scorer that is only named knows the positive class as 1."""
    numbers = np.arange(len(problem.classes))
    if not problem.classes or is_named or problem.given is None:
        return numbers[::-1] if len(numbers) == 2 and problem.positive == 0 and is_named else numbers
    first_rows = problem.rows[np.unique(problem.y, return_index=True)[1]]
    return np.array(np.ravel(problem.given.target_of(first_rows)).tolist())


def metric_of_scorer(scorer: str | Callable[..., Any], problem: Problem) -> Metric:
    """Return the record of a scorer, or of one of scikit-learn's names, for this table."""
    name = scorer if isinstance(scorer, str) else ""
    replay = Replay(get_scorer(name) if isinstance(scorer, str) else scorer, _labels(problem, bool(name)))
    perfect = _targets(problem)
    imperfect = _imperfect(perfect)
    fair = imperfect[0]
    described = quoted(name or getattr(scorer, "__name__", scorer), 120)
    asked = _methods_asked(replay, fair, problem.weights is not None, f"The scorer {described}")
    needs = PROBABILITIES if "predict_proba" in asked else RANKING if "decision_function" in asked else LABELS
    only_order = needs != LABELS and _reads_only_order(replay, fair, asked)
    facts = _range(replay, perfect, imperfect)
    if why := _why_no_interval(replay, perfect, fair):
        facts["why_no_interval"] = why
    else:
        influences = Influences(replay, bool(problem.classes) and needs == LABELS, len(problem))
        # Each fit has its own scale, and pooling their ranks would bias the score.
        facts["statistic"] = Statistic(influences.row_values, influences.weighted, not only_order, replay)
    if name and len(problem.classes) == 2:
        facts["by_class"] = not np.isclose(Replay(replay.scorer, replay.labels[::-1])(fair), replay(fair))
    return _record(
        name or (CUSTOM_SCORE if facts["higher_is_better"] else CUSTOM_LOSS),
        replay,
        task=problem.task,
        needs=needs,
        needs_margins="decision_function" in asked and not only_order,
        own_scorer="" if name else described,
        scorer_labels=tuple(replay.labels.tolist()),
        **facts,
    )


def _task_of(name: str) -> str:
    amounts = Problem.from_arrays(np.zeros((20, 1)), np.linspace(1, 2, 20))
    try:
        with warnings.catch_warnings(action="error"):  # scores of clusterings only warn of amounts
            Replay(get_scorer(name), np.empty(0)).strictly(_targets(amounts), set())
    except Exception:
        return CLASSIFICATION
    return REGRESSION


@cache
def metric_without_a_table(name: str, task: str = "") -> Metric:
    """Return what a scorer's name tells by itself, which is all that a file keeps of an own one. It scores nothing."""
    facts = {"task": task or _task_of(name), "higher_is_better": name != CUSTOM_LOSS, "undefined": _GONE}
    why = f"{_GONE}. Run it again in Python"
    return _record(name, partial(_constant, np.nan), why_no_interval=why, is_at_hand=False, **facts)
