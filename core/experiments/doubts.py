"""The doubts that changed a result, as they are shown beside it: the question, and the other answer."""

from collections.abc import Sequence
from typing import Any

from ..data.doubt import Doubt, Verdict, with_verdict
from ..data.problem import Problem
from ..inference.scorer import Scorer
from ..predictions.metrics import Metric


def one_for_each_code(doubts: Sequence[Doubt]) -> list[Doubt]:
    """The first of each kind. One answer settles them all, so one question will do."""
    first: dict[str, Doubt] = {}
    for doubt in doubts:
        first.setdefault(doubt.code, doubt)
    return list(first.values())


def about(doubt: Doubt, metric: Metric) -> str:
    """The score that a yes would give, as "about 86.0%". Empty if it has none on this metric."""
    score = doubt.scores_if_accepted.get(metric.name)
    return "" if score is None else f"about {metric.format(score)}"


def other_answer(doubt: Doubt, metric: Metric) -> str:
    """What was found, the question, and the score that a yes would give, in Markdown."""
    then = f" Then it is {score}." if (score := about(doubt, metric)) else ""
    return f"{doubt.finding} {doubt.question}{then}"


def other_answers(scorer: Scorer) -> list[str]:
    """For a document: the other answer of each doubt that changed the scores of these rows."""
    return [other_answer(doubt, scorer.metric) for doubt in with_verdict(scorer.problem.doubts, Verdict.DECISIVE)]


def decisive_doubts(problem: Problem, metric: Metric) -> list[dict[str, Any]]:
    """Those that changed the result, under the keys of docs/reference.md."""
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
