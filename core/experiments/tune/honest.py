"""Estimate what a search's winner is worth on new rows, once the luck of being picked is taken away."""

from dataclasses import replace
from functools import partial

from ...inference import guards, splitting
from ...inference.baselines import baseline_score
from ...inference.bbc_cv import bbc_cv, gain_over_rival, rescored
from ...inference.estimate import Estimate
from ...inference.intervals import CORRECTED_T, Interval
from ...inference.own_splits import as_far_as_allowed, no_interval_sentence, on_own_splits
from ...inference.paired import paired_difference
from ...inference.scorecard import Scorecard
from ...inference.scorer import Scorer, View
from ...inference.soundness import why_doubt_remains, why_fits_fall_short, withheld
from ...predictions.metrics import metrics_for
from ...predictions.run import Run
from ...resampling.order import order_of
from ...search.strategies import STRATEGIES
from .search import Search, Trial
from .tuned import TunedCandidate

_MEANING = "the score on new rows of the model that this search picks"


def _with_caveat(estimate: Estimate, search: Search, sees_all_rows: bool) -> Estimate:
    """Add a caveat to an estimate if the rows are in time order, or if it is still optimistic.

    `sees_all_rows` says that the candidates were proposed with the help of the rows that score them.
    """
    if search.plan.no_interval:
        return as_far_as_allowed(estimate, search.plan)
    order = order_of(search.rows)
    if order.caveat:
        return replace(estimate, caveat=order.caveat, warning=order.warning)
    if search.experiment.design.informed:
        why = "the ranges follow an earlier search of these rows"
    elif sees_all_rows:
        why = "this strategy chose its candidates with all the search rows"
    else:
        return estimate
    return replace(estimate, caveat=f"Still somewhat optimistic: {why}.", warning="optimistic")


def _by_resampling(search: Search, scorer: Scorer) -> Estimate:
    runs = [trial.run for trial in search.scored if trial.run]
    resampled = bbc_cv(scorer, runs[0], search.resampled)
    estimate = replace(
        resampled,
        method="bbc-cv",
        label="BBC-CV",
        fits=len(runs) * search.plan.count,
        meaning=_MEANING,
        reason=resampled.reason
        or "The winner is picked again on each resample of the rows, and scored on the rows left out.",
    )
    return _with_caveat(estimate, search, sees_all_rows=STRATEGIES[search.settings.strategy].adaptive)


def _by_nesting(search: Search, scorer: Scorer, outer: Run) -> Estimate:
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


def gain_of(search: Search, level: float = 0.95) -> Estimate:
    """Estimate the tuned score minus the default one by BBC-CV. It is undefined if the defaults have no score."""
    assert search.ranked[0].run is not None
    gain = gain_over_rival(replace(search.scorer, view=View(level=level)), search.ranked[0].run, search.resampled)
    return _with_caveat(gain, search, sees_all_rows=STRATEGIES[search.settings.strategy].adaptive)


def nested_gain(search: Search, level: float = 0.95) -> Estimate | None:
    """Estimate the gain from the search repeated in each split, paired fold by fold with the default settings.

    Return None unless the search was repeated, and the default settings were scored on those same outer folds.
    """
    tuned = honest_estimates(search, level)[0]
    plan = search.outer_plan
    is_nested = tuned.defined and bool(tuned.plans)
    run = search.default.run if search.default and search.is_on_outer_splits else search.outer_default
    if not is_nested or run is None or run.errors:
        return None
    scorer = search.scorer
    default = splitting.over_folds(scorer, plan, run)
    by_fold = splitting.known(tuned.scores - default.scores)
    if len(by_fold) < 2 or scorer.metric.why_no_interval:
        return None
    by_fold += tuned.score - default.score - by_fold.mean()  # scores such as R² are pooled, not means over the folds
    is_unskilled = all(each.covers(scorer.no_skill) for each in (tuned, default))
    guard = guards.of_difference(scorer, both_unskilled=is_unskilled)
    gain = paired_difference(by_fold, plan.test_share / plan.train_share, rope=0, level=level, guard=guard)
    return Estimate(gain.mean, Interval(gain.low, gain.high, CORRECTED_T))


def honest_estimates(search: Search, level: float = 0.95) -> list[Estimate]:
    """Estimate the winner's score free of selection bias: by nesting if that was run, and then by BBC-CV."""
    return search.remembered(("estimates", level), partial(_honest_estimates, search, level))


def _honest_estimates(search: Search, level: float) -> list[Estimate]:
    scorer = replace(search.scorer, view=View(level=level))
    doubt = why_doubt_remains(search.rows)
    resampled = withheld(_by_resampling(search, scorer), doubt)
    if search.outer is None or not search.outer.sizes.any() or why_fits_fall_short(search.rows, [search.outer]):
        return [resampled]
    return [withheld(_by_nesting(search, scorer, search.outer), doubt), resampled]


def winners_scorecard(search: Search, level: float = 0.95) -> Scorecard:
    """Return every metric for the winner, free of the luck of being picked on the search's own metric."""
    return search.remembered(("scorecard", level), partial(_winners_scorecard, search, level))


def _winners_scorecard(search: Search, level: float) -> Scorecard:
    task = search.rows.task
    runs = [trial.run for trial in search.scored if trial.run]
    gives = min(search.recipe_for(trial.params).gives(task) for trial in search.scored)
    honest = honest_estimates(search, level)[0]
    outer = search.outer if honest.plans else None

    def estimate(scorer: Scorer) -> Estimate:
        if honest.is_withheld:
            return honest
        if outer:
            return as_far_as_allowed(splitting.over_folds(scorer, search.outer_plan, outer), search.plan)
        if scorer.metric.name == search.scorer.metric.name and scorer.problem is search.rows:
            return honest
        rounds = rescored(scorer, runs, search.experiment.seed, search.resampled)
        return as_far_as_allowed(bbc_cv(scorer, runs[0], rounds), search.plan)

    winner = search.ranked[0]
    assert winner.run is not None
    return Scorecard(
        TunedCandidate.of(search, winner).name,
        replace(search.scorer, view=View(level=level)),
        outer or winner.run,
        metrics_for(task, gives),
        estimate,
        baseline=partial(baseline_score, plans=honest.plans),
        caveat=honest.caveat,
        curve_caveat="" if outer else "Optimistic: these are the winner's own folds, on which it was picked.",
        no_interval=no_interval_sentence(search.plan),
    )


def _trial_numbered(search: Search, number: int) -> "Trial":
    return next(trial for trial in search.scored if trial.number == number)


def has_own_estimate(search: Search, number: int) -> bool:
    """Say whether a trial is quoted at its own score.

    That is so if it is not the winner, and scores worse than the winner's honest estimate.
    """
    trial = _trial_numbered(search, number)
    lead = search.scorer.metric.sign * (honest_estimates(search)[0].score - trial.score)
    return trial is not search.best and lead > 0


def _on_its_folds(search: Search, run: Run, scorer: Scorer) -> Estimate:
    if search.experiment.own_splits:
        return on_own_splits(scorer, search.plan, run)
    if search.plan.count == 1:
        return splitting.holdout(scorer, run)
    return splitting.corrected_t(scorer, search.plan, run)  # whose centre is the score that the search shows


def estimate_for(search: Search, number: int, level: float) -> Estimate:
    """Return the number to report for one trial, such as the simplest good one.

    Any trial's score holds some of the luck of being picked, so none is quoted above the winner's honest estimate.
    """
    trial = _trial_numbered(search, number)
    honest = honest_estimates(search, level)[0]
    if trial is search.best:
        return honest
    if not has_own_estimate(search, number):
        own = search.scorer.metric.format(trial.score)
        caveat = f"Its own {own} holds the luck of being picked, so the winner's corrected estimate stands for it."
        return replace(honest, caveat=f"{caveat} {honest.caveat}".strip())
    assert trial.run is not None
    is_holdout = search.plan.count == 1
    estimate = replace(
        _on_its_folds(search, trial.run, replace(search.scorer, view=View(level=level))),
        method="holdout" if is_holdout else "kfold",
        label="Holdout" if is_holdout else "K-fold",
        fits=search.plan.count,
        meaning="the score on new rows of a model with these settings, which are not the winner's",
        plans=(search.plan,),
        reason="These settings' own score in the search.",
    )
    return _with_caveat(estimate, search, sees_all_rows=STRATEGIES[search.settings.strategy].adaptive)


def scorecard_for(search: Search, number: int, level: float) -> Scorecard:
    """Return the scorecard of every metric for one trial, by the same rules as `estimate_for`."""
    winners = winners_scorecard(search, level)
    trial = _trial_numbered(search, number)
    if trial is search.best:
        return winners
    name = TunedCandidate.of(search, trial).name
    caveat = estimate_for(search, number, level).caveat
    if not has_own_estimate(search, number):
        return replace(winners, name=name, caveat=caveat)
    assert trial.run is not None
    estimate = partial(_on_its_folds, search, trial.run)
    return Scorecard(
        name, winners.scorer, trial.run, winners.metrics, estimate, caveat=caveat, no_interval=winners.no_interval
    )
