"""Withhold an estimate where there is no sound number, with the reason and the way on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.doubt import Verdict, with_verdict
from ..data.problem import FEWEST_GROUPS, Problem
from ..notices import quoted
from ..predictions.run import Run
from .estimate import Estimate


def mostly_failed(run: Run) -> bool:
    """Return whether more than half of a run's fits failed.

    Those that survive are then no fair sample of the splits.
    """
    return 2 * len(run.errors) > run.fits


def why_fits_fall_short(problem: Problem, runs: Sequence[Run]) -> str:
    """Say why no estimate can be made from these runs, in Markdown. It is empty if one can."""
    for run in [] if problem.predates_doubts else filter(mostly_failed, runs):
        return (
            f"{len(run.errors):,} of {run.fits:,} fits failed, and the rest are no fair sample: "
            f"{quoted(run.errors[0].rstrip('.'))}. Mend the model or its settings, or choose another."
        )
    return ""


def why_doubt_remains(problem: Problem) -> str:
    """Return the doubt about these rows that could not be measured, with its question. It is empty if there is none."""
    return " ".join(doubt.notice.message for doubt in with_verdict(problem.doubts, Verdict.UNANSWERABLE))


def why_groups_fall_short(problem: Problem) -> str:
    """Say why these groups give no interval. It is empty if they do, or if the rows have none."""
    if problem.groups is None or problem.unit_count >= FEWEST_GROUPS or problem.predates_doubts:
        return ""
    return (
        f"{problem.unit_count} groups cannot give an interval for new groups; at least {FEWEST_GROUPS} are needed. "
        "Collect more, or report each group's own score. For a score within these same groups, name no group."
    )


def withheld(estimate: Estimate, why: str) -> Estimate:
    """Return the estimate without its score and interval, if there is a reason. Its splits' scores stay."""
    if not why:
        return estimate
    return replace(estimate, score=np.nan, interval=None, caveat="", warning="", reason=why, is_withheld=True)
