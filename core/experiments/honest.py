"""What a search's winner is worth on new rows, once the luck of being picked is taken away."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..inference import splitting
from ..inference.bbc_cv import bbc_cv, gain_over_rival
from ..inference.estimate import Estimate
from ..inference.scorer import Scorer, View
from ..predictions.run import Run
from ..search.strategies import STRATEGIES

if TYPE_CHECKING:
    from .search import Search

_MEANING = "the score on new rows of the model that this search picks"


def _with_caveat(estimate: Estimate, search: "Search", sees_all_rows: bool) -> Estimate:
    """`sees_all_rows` if the candidates were proposed with the help of the rows that score them."""
    if search.rows.time is not None:
        return replace(estimate, caveat=splitting.IN_TIME, warning="time order")
    if search.experiment.design.informed:
        why = "the ranges follow an earlier search of these rows"
    elif sees_all_rows:
        why = "this strategy chose its candidates with all the search rows"
    else:
        return estimate
    return replace(estimate, caveat=f"Still somewhat optimistic: {why}.", warning="optimistic")


def _by_resampling(search: "Search", scorer: Scorer) -> Estimate:
    runs = [trial.run for trial in search.scored if trial.run]
    estimate = replace(
        bbc_cv(scorer, runs[0], search.resampled),
        method="bbc-cv",
        label="BBC-CV",
        fits=len(runs) * search.plan.count,
        meaning=_MEANING,
        reason="The winner is picked again on each resample of the rows, and scored on the rows left out.",
    )
    return _with_caveat(estimate, search, sees_all_rows=STRATEGIES[search.settings.strategy].adaptive)


def _by_nesting(search: "Search", scorer: Scorer, outer: Run) -> Estimate:
    estimate = replace(
        splitting.over_folds(scorer, search.outer_plan, outer),
        method="search-in-each-split",
        label="Search inside each split",
        meaning=_MEANING,
        fits=outer.fits * (len(search.scored) * search.plan.count + 1),
        plans=(search.outer_plan,),
        reason="The whole search was repeated on each outer training set, and its winner scored on the rest.",
    )
    return _with_caveat(estimate, search, sees_all_rows=False)


def gain_of(search: "Search", level: float) -> Estimate:
    """Tuned minus default. Undefined if the default settings could not be scored."""
    assert search.ranked[0].run is not None
    gain = gain_over_rival(replace(search.scorer, view=View(level=level)), search.ranked[0].run, search.resampled)
    return _with_caveat(gain, search, sees_all_rows=STRATEGIES[search.settings.strategy].adaptive)


def honest_estimates(search: "Search", level: float) -> list[Estimate]:
    """The nested estimate if there is one, and then BBC-CV's."""
    scorer = replace(search.scorer, view=View(level=level))
    resampled = _by_resampling(search, scorer)
    if search.outer is None or not search.outer.sizes.any():
        return [resampled]
    return [_by_nesting(search, scorer, search.outer), resampled]
