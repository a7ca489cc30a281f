"""Plan splits for rows in time order. Training always precedes testing, and one moment is never divided.

The gap counts moments, and comes off the end of the training rows, as in `TimeSeriesSplit`.
"""

from dataclasses import replace

import numpy as np
from sklearn.model_selection import TimeSeriesSplit

from ..data.problem import Problem
from ..notices import InputError, Notice, counted
from .plan import Plan, Scheme, Split, fixed


def _split(problem: Problem, earlier: np.ndarray, later: np.ndarray, seed: int, step: int = 0) -> Split:
    if problem.groups is not None:
        # A group on both sides of the cut must give one up: half of them train, and the others test.
        both = np.intersect1d(problem.units[earlier], problem.units[later])
        both = np.random.default_rng(seed).permutation(both)
        if step % 2 and not problem.predates_doubts:  # the halves take turns, or one of them would never be tested
            both = both[::-1]
        earlier = earlier & ~np.isin(problem.units, both[: len(both) // 2])
        later = later & ~np.isin(problem.units, both[len(both) // 2 :])
    return Split(earlier.nonzero()[0], later.nonzero()[0])


def _moments(problem: Problem) -> tuple[np.ndarray, int]:
    assert problem.time is not None
    distinct, ranks = np.unique(problem.time, return_inverse=True)
    if len(distinct) < 2:
        raise InputError(
            "Too few different times are left to train on earlier rows and test on later ones. Use more rows."
        )
    return ranks, len(distinct)


def _require_room_for_gap(problem: Problem, earlier_moments: int) -> None:
    if problem.spec.gap >= earlier_moments:
        raise InputError(
            f"A gap of {problem.spec.gap:,} leaves nothing to train on: the test rows follow only "
            f"{counted(earlier_moments, 'distinct time')}. Choose a smaller gap."
        )


def gap_words(problem: Problem) -> str:
    """Return the words that add the gap, if there is one, to a description of splits."""
    return f", with a gap of {counted(problem.spec.gap, 'time')}" if problem.spec.gap else ""


def _plan(problem: Problem, key: str, splitter: str, splits: list[Split], notices: tuple[Notice, ...] = ()) -> Plan:
    splits = [split for split in splits if len(split.train) and len(split.test)]
    if not splits:
        raise InputError("No split can keep both the groups and the time order. Choose only one of the two columns.")
    if problem.groups is not None:
        splitter += ", groups kept whole"
    return fixed(key, splitter + gap_words(problem), splits, len(problem), notices)


def latest_rows(problem: Problem, share: float, seed: int) -> Plan:
    """Plan one split that tests on the last `share` of the distinct times, which need not be that share of the rows."""
    ranks, moments = _moments(problem)
    cut = min(max(round(moments * (1 - share)), 1), moments - 1)
    _require_room_for_gap(problem, cut)
    split = _split(problem, ranks < cut - problem.spec.gap, ranks >= cut, seed)
    plan = _plan(problem, f"latest({cut},{seed})", f"the latest {share:.0%} of the times held out", [split])
    return replace(plan, scheme=Scheme("latest", moments - cut))


def forward_chain(problem: Problem, k: int, seed: int) -> Plan:
    """Plan up to k steps, each of which tests on the next window of time after training on all before it."""
    ranks, moments = _moments(problem)
    steps = min(k, moments - 1)
    if steps < 2:
        return latest_rows(problem, share=0.5, seed=seed)
    gap = problem.spec.gap
    windows = [test for _, test in TimeSeriesSplit(steps).split(np.arange(moments))]
    _require_room_for_gap(problem, windows[-1][0])
    windows = [window for window in windows if window[0] > gap]
    splits = [
        _split(problem, ranks < window[0] - gap, np.isin(ranks, window), seed, step)
        for step, window in enumerate(windows)
    ]
    message = (
        "The rows are in time order, so forward chaining ran in place of k-fold: "
        f"{counted(len(windows), 'step')}, each trained on earlier rows only."
    )
    if lost := steps - len(windows):
        message += f" The gap leaves {counted(lost, 'earlier step')} with nothing to train on."
    if problem.groups is not None:
        tested = len(np.unique(problem.units[np.concatenate([split.test for split in splits])]))
        message += (
            " In each step, a group either trains or is tested; "
            f"{tested:,} of the {problem.unit_count:,} groups are tested in some step."
        )
    plan = _plan(
        problem,
        f"forward({steps},{seed})",
        f"forward chaining in {counted(len(windows), 'step')}",
        splits,
        (Notice("splitter", message, problem.spec.time),),
    )
    return replace(plan, scheme=Scheme("forward", steps))
