"""Turn scored predictions into plain values, for JSON."""

from typing import Any

from ...inference.scorecard import with_scorecards
from ..doubts import decisive_doubts
from .notices import notices_of
from .scoring import Scoring, pair_dict


def plain_values(scoring: Scoring, scorecard: bool = False) -> dict[str, Any]:
    """Return the scores under the keys of docs/reference.md."""
    problem = scoring.scorer.problem
    values = {
        "metric": str(scoring.scorer.metric.name),
        "task": problem.task,
        "positive": problem.spec.positive,
        "level": scoring.scorer.view.level,
        "rows": len(problem),
        "models": [
            {
                "name": column.name,
                **estimate.figures(),
                "rows": len(column.run.rows),
                "kind": column.form.kind,
                "threshold": scoring.stated_cut(column),
            }
            for column, estimate in zip(scoring.columns, scoring.estimates)
        ],
        "pairs": [pair_dict(pair.first.name, pair.second.name, pair.gap, pair.adjusted_p) for pair in scoring.pairs],
        "winner": scoring.winner and scoring.winner.name,
        "doubts": decisive_doubts(problem, scoring.scorer.metric),
        "notices": [notice.to_dict() for notice in notices_of(scoring)],
    }
    return with_scorecards(values, scoring.scorecards) if scorecard else values
