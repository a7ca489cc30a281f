"""Show the doubts that changed a result beside it, each with its question and the other answer."""

from collections.abc import Sequence
from typing import Any

from ..data.doubt import Doubt, Verdict, with_verdict
from ..data.problem import Problem
from ..inference.scorer import Scorer
from ..predictions.metrics import Metric


def one_for_each_code(doubts: Sequence[Doubt]) -> list[Doubt]:
    """Return the first doubt of each kind. One answer settles all of a kind, so one question will do."""
    first: dict[str, Doubt] = {}
    for doubt in doubts:
        first.setdefault(doubt.code, doubt)
    return list(first.values())


def about(doubt: Doubt, metric: Metric) -> str:
    """Return the score that a yes would give, as in "about 86.0%". It is empty if there is none on this metric."""
    score = doubt.scores_if_accepted.get(metric.name)
    return "" if score is None else f"about {metric.format(score)}"


def other_answer(doubt: Doubt, metric: Metric) -> str:
    """State in Markdown what was found, the question, and the score that a yes would give."""
    then = f" Then it is {score}." if (score := about(doubt, metric)) else ""
    return f"{doubt.finding} {doubt.question}{then}"


def other_answers(scorer: Scorer) -> list[str]:
    """Return, for a document, the other answer of each doubt that changed the scores of these rows."""
    return [other_answer(doubt, scorer.metric) for doubt in with_verdict(scorer.problem.doubts, Verdict.DECISIVE)]


def decisive_doubts(problem: Problem, metric: Metric) -> list[dict[str, Any]]:
    """Return the doubts that changed the result as plain values, under the keys of docs/reference.md."""
    return [
        {
            "code": doubt.code,
            "column": doubt.column,
            "columns": list(doubt.columns),
            "question": doubt.question,
            "scope": doubt.scope,
            "score_if_accepted": doubt.scores_if_accepted.get(metric.name),
        }
        for doubt in with_verdict(problem.doubts, Verdict.DECISIVE)
    ]
