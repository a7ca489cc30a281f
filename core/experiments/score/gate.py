"""Judge stored predictions of new models against those of an old one."""

import numpy as np

from ...inference.non_inferiority import Challenge, Gate, new_models, why_unsound
from ...notices import counted, quoted
from .scoring import Scoring


def gate_of_scoring(scoring: Scoring, old: str, margin: float) -> Gate:
    """Set every other model against the old one, on the rows that the old one predicts."""
    columns = {column.name: column for column in scoring.columns}
    unsound = {
        card.name: why_unsound(card.scorer, card.name, estimate, card.run)
        for card, estimate in zip(scoring.scorecards, scoring.estimates)
    }
    gaps = {(pair.first.name, pair.second.name): pair.gap for pair in scoring.pairs}
    gaps |= {(second, first): gap.reversed() for (first, second), gap in gaps.items()}
    challenges = []
    for new in new_models(list(columns), old, margin, scoring.scorer.metric):
        objection = unsound[new] or unsound[old]
        if skipped := len(np.setdiff1d(columns[old].run.rows, columns[new].run.rows)):
            objection = (
                f"It has no prediction for {counted(skipped, 'row')} that {quoted(old)} predicts, and may be worse "
                "there. Fill the gaps, or take those rows out."
            )
        challenges.append(Challenge(new, old, margin, scoring.scorer, gaps[new, old], objection))
    return Gate(tuple(challenges))
