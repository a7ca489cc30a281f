"""Make the outlook of each model in a result."""

from collections.abc import Iterable, Sequence
from math import isfinite

from ..inference.estimate import Estimate
from ..inference.methods import ALL_METHODS
from ..notices import quoted
from .compare.leaderboard import Entry, Leaderboard
from .evaluate.assessment import Assessment
from .risk_model import risk_model
from .rows_needed import Lead, Outlook
from .score.scoring import Scoring
from .tune.honest import estimate_for
from .tune.tuned import TunedCandidate
from .tune.tuning import Tuning

_LEARNS = "A model that is still learning will score better on more rows, which changes the answer."
_TUNED = "A model that was tuned on these rows is flattered by them, and so is any lead of its."
_GAPS = "New rows are taken to lack predictions as often as these."


def of_tuned(candidate: TunedCandidate, level: float) -> Outlook:
    """Return the outlook of a tuned model, from the estimate of its search."""
    search = candidate.search
    return Outlook(
        candidate.in_markdown(candidate.name),
        search.experiment.problem,
        Tuning(search, level).scorer,
        estimate_for(search, candidate.trial, level),
        risk_model=Tuning(search).risk_model_of(candidate),
        remarks=[_LEARNS],
    )


def of_assessment(assessment: Assessment) -> Outlook:
    """Return the outlook of the number to report or, with none, of the first method that tests unseen rows."""
    candidate = assessment.evaluation.candidate
    if isinstance(candidate, TunedCandidate):
        return of_tuned(candidate, assessment.view.level)
    unseen = (each for each in assessment.estimates if ALL_METHODS[each.method].tests_unseen_rows)
    estimate = assessment.recommended or next(unseen, Estimate(float("nan")))
    if assessment.objection:
        estimate = Estimate(float("nan"))
    method = [] if assessment.recommended else [f"The method is: {estimate.label}."]
    return Outlook(
        candidate.in_markdown(candidate.name),
        assessment.evaluation.experiment.problem,
        assessment.scorer,
        estimate,
        risk_model=assessment.risk_model,
        remarks=[*method, _LEARNS],
    )


def _tested(leads: Iterable[tuple[str, Lead]]) -> dict[str, Lead]:
    return {name: lead for name, lead in leads if isfinite(lead.difference + lead.low + lead.high)}


def _of_entry(board: Leaderboard, entry: Entry, names: Sequence[str]) -> Outlook:
    leads = []
    for pair in board.pairs:
        if entry in (pair.first, pair.second):
            rival, gap = pair.second if pair.first is entry else pair.first, pair.difference
            caveat = _TUNED if entry.candidate.is_tuned or rival.candidate.is_tuned else ""
            leads.append((names[rival.position], Lead(rival.mention, gap.mean, gap.low, gap.high, caveat)))
    table = board.comparison.experiment.problem
    risk = risk_model(entry.candidate.recipe, table, board.scorer.problem, entry.run)
    return Outlook(entry.mention, table, board.scorer, entry.estimate, _tested(leads), risk, [_LEARNS])


def of_scoring(scoring: Scoring) -> dict[str, Outlook]:
    """Return the outlook of each column of predictions, the best first."""
    gaps = {frozenset((pair.first.name, pair.second.name)): pair.gap for pair in scoring.pairs}
    names = [column.name for column, _ in scoring.ranked]
    outlooks = {}
    for name, (_, estimate) in zip(names, scoring.ranked):
        rivals = {rival: gaps[frozenset((name, rival))] for rival in names if rival != name}
        leads = _tested(
            (rival, Lead(quoted(rival), gap.difference, gap.low, gap.high)) for rival, gap in rivals.items()
        )
        remarks = [_GAPS] if scoring.has_gaps else []
        outlooks[name] = Outlook(quoted(name), scoring.scorer.problem, scoring.scorer, estimate, leads, None, remarks)
    return outlooks


def of_leaderboard(board: Leaderboard, names: Sequence[str] = ()) -> dict[str, Outlook]:
    """Return the outlook of each model, the best first and the baseline last. `names` replace the candidates' own."""
    names = names or [candidate.name for candidate in board.comparison.experiment.candidates]
    entries = sorted(board.entries, key=lambda entry: entry.is_baseline)
    return {names[entry.position]: _of_entry(board, entry, names) for entry in entries}
