"""Strategies only propose. Each is a generator that yields a round of candidates and is sent their scores.

Sent scores are higher for better candidates, and NaN for failed ones. Rounds have fixed sizes, so the proposals do not
depend on how many workers score them.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from ..learning.hyperparameters import Dimension, Value
from ..notices import InputError
from .space import Space, candidate_at, part_of, position_of, value_at

Configuration = dict[str, Value]


@dataclass(frozen=True)
class Round:
    """A round holds candidates that can be scored at the same time, since none waits on another's score."""

    candidates: list[Configuration]
    box: Space = ()  # the part of the space that they were drawn from, if it is not the whole


Proposals = Generator[Round, list[float], None]

_ATTEMPTS = 200  # at finding a candidate that has not been tried
_STAGES = 3
_SHRINK = 0.45
_TPE_STARTUP = 10  # random trials, before there is anything to model
_TPE_ROUND = 2


def _axis(dimension: Dimension, points: int) -> list[Value]:
    if dimension.scale == "choice":
        return list(dimension.choices)
    positions = np.linspace(0, 1, points) if points > 1 else [0.5]
    return list(dict.fromkeys(value_at(dimension, float(position)) for position in positions))


def _require_trials(points: int, trials: int) -> None:
    if points > trials:
        raise InputError(
            f"A grid over these choices has {points:,} points. Allow that many trials, or use random search."
        )


def grid_axes(space: Space, trials: int) -> list[list[Value]]:
    """Return each dimension's values in the finest even grid that has at most `trials` points."""
    points = [1] * len(space)
    _require_trials(prod(len(_axis(dimension, 1)) for dimension in space), trials)
    growing = [index for index, dimension in enumerate(space) if dimension.scale != "choice"]
    while growing:
        index = min(growing, key=points.__getitem__)
        points[index] += 1
        exhausted = space[index].is_whole and points[index] > space[index].high - space[index].low + 1
        if exhausted or prod(len(dimension.choices) or count for dimension, count in zip(space, points)) > trials:
            points[index] -= 1
            growing.remove(index)
    return [_axis(dimension, count) for dimension, count in zip(space, points)]


def grid(space: Space, trials: int, seed: int) -> Proposals:
    """Propose every combination in one round, which may be fewer than `trials`. The seed plays no part."""
    names = [dimension.name for dimension in space]
    yield Round([dict(zip(names, values)) for values in product(*grid_axes(space, trials))])


def grids(spaces: Sequence[Space], trials: int, seed: int) -> Proposals:
    """Propose each space's grid in turn. Spaces with ranges share the trials that the lists of choices leave over."""
    least = [prod(len(dimension.choices) or 1 for dimension in space) for space in spaces]
    _require_trials(sum(least), trials)
    with_ranges = sum(any(dimension.scale != "choice" for dimension in space) for space in spaces)
    spare = (trials - sum(least)) // max(with_ranges, 1)
    rounds = (next(grid(space, points + spare, seed)) for space, points in zip(spaces, least))
    yield Round([candidate for each in rounds for candidate in each.candidates])


def _draw(
    space: Space, count: int, rng: np.random.Generator, tried: list[Configuration], low: np.ndarray, high: np.ndarray
) -> list[Configuration]:
    """Draw `count` candidates in the box from `low` to `high`.

    A repeat is drawn again, as long as new candidates are easy to find.
    """
    drawn: list[Configuration] = []
    seen = {repr(candidate) for candidate in tried}
    for _ in range(count):
        for _ in range(_ATTEMPTS):
            if repr(candidate := candidate_at(space, rng.uniform(low, high).tolist())) not in seen:
                break
        seen.add(repr(candidate))
        drawn.append(candidate)
    return drawn


def random(space: Space, trials: int, seed: int) -> Proposals:
    """Propose one round of uniform draws, each on its dimension's own scale (Bergstra and Bengio)."""
    rng = np.random.default_rng(seed)
    yield Round(_draw(space, trials, rng, tried=[], low=np.zeros(len(space)), high=np.ones(len(space))))


def random_among(spaces: Sequence[Space], trials: int, seed: int) -> Proposals:
    """Propose one round, for each candidate drawing first a space and then a point in it. A repeat is drawn again."""
    rng = np.random.default_rng(seed)
    drawn: list[Configuration] = []
    for _ in range(trials):
        for _ in range(_ATTEMPTS):
            space = spaces[int(rng.integers(len(spaces)))]
            if (candidate := candidate_at(space, rng.random(len(space)).tolist())) not in drawn:
                break
        drawn.append(candidate)
    yield Round(drawn)


def coarse_to_fine(space: Space, trials: int, seed: int) -> Proposals:
    """Propose up to three rounds of random draws, the later ones in a shrinking box around the best so far."""
    rng = np.random.default_rng(seed)
    tried = list[Configuration]()
    scores = list[float]()
    low, high = np.zeros(len(space)), np.ones(len(space))
    for stage, share in enumerate(np.array_split(range(trials), min(_STAGES, trials))):
        if stage and not np.isnan(scores).all():
            best = tried[int(np.nanargmax(scores))]
            width = np.array([1.0 if dimension.scale == "choice" else _SHRINK**stage for dimension in space])
            centre = np.array([position_of(dimension, best[dimension.name]) for dimension in space])
            low = np.clip(centre - width / 2, 0, 1 - width)
            high = low + width
        candidates = _draw(space, len(share), rng, tried, low, high)
        tried += candidates
        box = tuple(map(part_of, space, low, high)) if stage else ()
        scores += yield Round(candidates, box)


def _untried_near(space: Space, point: np.ndarray, seen: set[str], rng: np.random.Generator) -> np.ndarray:
    """Find an untried point by drawing ever farther from this one, which is returned if nothing new turns up."""
    for reach in np.linspace(0.02, 2, _ATTEMPTS):
        other = rng.uniform(np.maximum(point - reach, 0), np.minimum(point + reach, 1))
        if repr(candidate_at(space, other.tolist())) not in seen:
            return other
    return point


def _for_optuna(space: Space, point: np.ndarray) -> dict[str, float]:
    """Write a point as Optuna knows it: a choice by its number, and any other value by its position."""
    return {
        dimension.name: int(position * len(dimension.choices)) if dimension.scale == "choice" else position
        for dimension, position in zip(space, point.tolist())
    }


def tpe(space: Space, trials: int, seed: int) -> Proposals:
    """Propose by Optuna's tree-structured Parzen estimator (Bergstra et al.). A failed trial counts as the worst."""
    import optuna  # slow to import, and only this strategy needs it

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=_TPE_STARTUP)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    rng = np.random.default_rng(seed)
    seen: set[str] = set()

    def suggest(trial: "optuna.Trial", dimension: Dimension) -> float:
        if dimension.scale == "choice":
            count = len(dimension.choices)
            return (trial.suggest_categorical(dimension.name, range(count)) + 0.5) / count
        return trial.suggest_float(dimension.name, 0, 1)

    def ask() -> tuple["optuna.Trial", Configuration]:
        """Ask TPE for a candidate. It closes in on one point, so a repeat gives way to an untried one nearby."""
        trial = study.ask()
        point = np.array([suggest(trial, dimension) for dimension in space])
        if repr(candidate_at(space, point.tolist())) in seen:
            point = _untried_near(space, point, seen, rng)
            study.tell(trial, state=optuna.trial.TrialState.FAIL)  # which the sampler passes over
            study.enqueue_trial(_for_optuna(space, point))
            trial = study.ask()
            point = np.array([suggest(trial, dimension) for dimension in space])
        candidate = candidate_at(space, point.tolist())
        seen.add(repr(candidate))
        return trial, candidate

    done = 0
    while done < trials:
        size = _TPE_ROUND if done else _TPE_STARTUP
        asked, candidates = zip(*(ask() for _ in range(min(size, trials - done))))
        scores = yield Round(list(candidates))
        for trial, score in zip(asked, scores):
            study.tell(trial, -np.inf if np.isnan(score) else score)
        done += len(asked)


@dataclass(frozen=True)
class Strategy:
    """A strategy is a way to propose candidates. `propose` takes the space, the number of trials and a seed."""

    name: str
    label: str
    explanation: str
    propose: Callable[[Space, int, int], Proposals]
    adaptive: bool = False  # later candidates depend on earlier scores
    propose_among: Callable[[Sequence[Space], int, int], Proposals] | None = None  # for a list of spaces


STRATEGIES = {
    strategy.name: strategy
    for strategy in (
        Strategy("random", "Random", "Tries random settings.", random, propose_among=random_among),
        Strategy("grid", "Grid", "Every combination of evenly spaced values.", grid, propose_among=grids),
        Strategy(
            "coarse-to-fine",
            "Coarse to fine",
            "Random draws in a box that shrinks around the best.",
            coarse_to_fine,
            adaptive=True,
        ),
        Strategy("tpe", "Bayesian (TPE)", "Draws where earlier trials did well, through Optuna.", tpe, adaptive=True),
    )
}
