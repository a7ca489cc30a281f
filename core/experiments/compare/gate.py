"""Judge new models against an old one that was fitted on the same splits."""

from collections.abc import Sequence

from ...inference.fixed import Gap
from ...inference.non_inferiority import Challenge, Gate, new_models, why_unsound
from ...notices import quoted
from ...resampling.order import order_of
from .leaderboard import Leaderboard


def _objection(board: Leaderboard, position: int, name: str) -> str:
    """Say why this model's folds allow no decision. It is empty if they do."""
    entry = next((entry for entry in board.entries if entry.position == position), None)
    if entry is None:
        return f"No fit of {quoted(name)} succeeded."
    if why := why_unsound(board.scorer, name, entry.estimate, entry.run):
        return why
    if errors := entry.run.errors:
        return f"{len(errors):,} of {entry.run.fits:,} fits of {quoted(name)} failed: {quoted(errors[0].rstrip('.'))}."
    if not order_of(board.scorer.problem).is_exchangeable:
        return "In time order no interval is known to hold, so the test is a guide only."
    return ""


def gate_of_leaderboard(board: Leaderboard, names: Sequence[str], old: str, margin: float) -> Gate:
    """Set every other model against the old one. `names` are those of the first candidates, in their order."""
    gaps = {}
    for pair in board.pairs:
        found = pair.difference
        gap = Gap(found.mean, found.low, found.high, found.p, board.rule.test)
        gaps[pair.first.position, pair.second.position] = gap
        gaps[pair.second.position, pair.first.position] = gap.reversed()
    challenges = []
    for new in new_models(names, old, margin, board.scorer.metric):
        places = names.index(new), names.index(old)
        objection = _objection(board, places[0], new) or _objection(board, places[1], old)
        challenges.append(Challenge(new, old, margin, board.scorer, gaps.get(places), objection))
    return Gate(tuple(challenges))
