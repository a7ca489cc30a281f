"""Look for subjects and copies in scored rows. Nothing is fitted, so they flatter only a score's interval."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.checks.finding import find_repeats
from ...data.columns.arrays import group_labels
from ...data.doubt import Doubt, Verdict, with_verdict
from ...inference.flattery import interval_is_too_narrow
from ...inference.scorer import Scorer
from ...predictions.run import Run
from .prediction_table import PredictionTable


def _groups(rows: pd.DataFrame, doubt: Doubt) -> np.ndarray:
    """Number each row's subject. Rows that name no subject may all be the same one's, so they form one group."""
    if doubt.column:
        return pd.factorize(group_labels(rows[doubt.column], doubt.by_prefix), use_na_sentinel=False)[0]
    repeating = rows.loc[:, rows.nunique(dropna=False) < len(rows)]
    return pd.factorize(pd.util.hash_pandas_object(repeating, index=False))[0]


def _narrows_an_interval(groups: np.ndarray, scorer: Scorer, runs: Sequence[Run]) -> bool:
    for run in runs:
        losses = scorer.metric.row_values(run.outcomes(scorer.problem), run.segments)
        if interval_is_too_narrow(losses, groups[run.rows], scorer.problem.units[run.rows]):
            return True
    return False


def with_subjects_measured(predictions: PredictionTable, scorer: Scorer, runs: Sequence[Run]) -> PredictionTable:
    """Return the same predictions with a verdict on each doubt, and in groups if their rows cannot count as
    independent.
    """
    problem = predictions.problem
    frame = predictions.source.table.frame
    doubts: list[Doubt] = []
    for doubt in find_repeats(frame, problem):
        groups = _groups(frame.iloc[problem.rows], doubt)
        if doubt.verdict is Verdict.ACCEPTED:
            verdict = Verdict.ACCEPTED
        elif with_verdict(doubts, Verdict.DECISIVE):
            verdict = Verdict.SUPERSEDED
        elif _narrows_an_interval(groups, scorer, runs):
            verdict = Verdict.DECISIVE
            problem = replace(problem, groups=groups)
        else:
            verdict = Verdict.HARMLESS
        doubts.append(replace(doubt, verdict=verdict))
    return replace(predictions, problem=replace(problem, doubts=tuple(doubts))) if doubts else predictions
