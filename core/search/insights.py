"""What a finished search says, beyond who won."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.ensemble import ExtraTreesRegressor

from ..evaluation.comparison import fit_notices
from ..evaluation.curves import Curve, validation_curve
from ..evaluation.estimate import plain_number
from ..evaluation.splitting import known
from ..learning.hyperparameters import Dimension
from ..learning.learner import show
from ..notices import Notice, counted, quoted
from ..running.runner import Runner
from .space import Space, position_of
from .strategies import grid_axes
from .tuning import Search, Trial

_EDGE = 0.05
_NEXT_TO_NOTHING = 0.25  # standard errors
_CURVE_POINTS = 12


def label_of(search: Search, name: str) -> str:
    entry = search.learner.model.tunable(search.problem.task).get(name)
    return entry.label if entry else name


def describe_params(trial: Trial) -> str:
    return ", ".join(f"{name}={show(value)}" for name, value in trial.params.items())


def positions(search: Search, trials: list[Trial]) -> np.ndarray:
    return np.array(
        [[position_of(dimension, trial.params[dimension.name]) for dimension in search.space] for trial in trials]
    )


def best_so_far(search: Search) -> np.ndarray:
    sign = search.judge.metric.sign
    return sign * np.fmax.accumulate([sign * trial.score for trial in search.trials])


def importances(search: Search) -> dict[str, float]:
    """Each hyperparameter's share of the variation in the trials' ranks, by a forest fitted to them."""
    ranks = rankdata([trial.score for trial in search.scored])
    if len(ranks) < 8 or len(search.space) < 2 or np.ptp(ranks) == 0:
        return {}
    forest = ExtraTreesRegressor(40, min_samples_leaf=2, random_state=0).fit(positions(search, search.scored), ranks)
    return {dimension.name: float(share) for dimension, share in zip(search.space, forest.feature_importances_)}


def standard_error(search: Search, trial: Trial) -> float:
    assert trial.run is not None
    scores = known(trial.run.scores(search.rows, search.judge.metric))
    return float(scores.std(ddof=1) / len(scores) ** 0.5) if len(scores) > 1 else search.judge.row_error(trial.run)


def _flexibility(search: Search, dimension: Dimension) -> int:
    """+1 if the model bends more as this hyperparameter grows, -1 if less, 0 if that is not known."""
    entry = search.learner.model.tunable(search.problem.task).get(dimension.name)
    in_order = all(isinstance(value, int | float) for value in dimension.choices)
    return entry.flexibility if entry and in_order else 0


def simplest(search: Search) -> Trial | None:
    """The least flexible candidate within one standard error of the best (Occam's razor), if that is not the best."""
    if (best := search.best) is None:
        return None
    error, bend = standard_error(search, best), np.zeros(len(search.scored))
    ranked = search.ranked[: len(search.scored)]
    for dimension in search.space:
        if direction := _flexibility(search, dimension):
            bend += direction * rankdata([trial.params[dimension.name] for trial in ranked])
    close = [trial is best or abs(trial.score - best.score) <= error for trial in ranked]
    choice = ranked[int(np.argmin(np.where(close, bend, np.inf)))]
    return None if choice is best else choice


def validation(search: Search, name: str, runner: Runner) -> Iterator[Curve]:
    """Training and held-out score along one hyperparameter, with the others at the winner's values."""
    along = tuple(dimension for dimension in search.space if dimension.name == name)
    values = along[0].choices or grid_axes(along, _CURVE_POINTS)[0]
    winner = search.learner_for(search.ranked[0].params)
    yield validation_curve(search.judge, winner, search.plan, name, values, runner)


def fit_labels(search: Search, name: str, curve: Curve) -> list[str]:
    """Clearly worse than the curve's best: overfitting on its more flexible side, underfitting on the other."""
    sign, best = search.judge.metric.sign, curve.best
    direction = next(_flexibility(search, dimension) for dimension in search.space if dimension.name == name)
    bend = direction * np.array(curve.values, dtype=float) if direction else sign * curve.training
    behind = sign * (curve.held_out[best] - curve.held_out) > np.nan_to_num(curve.errors[best]) * (1 + 1e-9)
    return [
        "" if not worse else "overfitting" if more else "underfitting" for worse, more in zip(behind, bend > bend[best])
    ]


@dataclass(frozen=True)
class Edge:
    notice: Notice
    wider: Dimension


def edges(search: Search) -> list[Edge]:
    """Ranges whose best value lies at an end that could be moved."""
    tunable, best, found = search.learner.model.tunable(search.problem.task), search.best, []
    for dimension in search.space if best and len(search.scored) > 2 else ():
        if dimension.scale == "choice" or best is None:
            continue
        entry, value = tunable[dimension.name], best.params[dimension.name]
        tried = positions(replace(search, space=(dimension,)), search.scored)[:, 0]
        tied = tried[[trial.score == best.score for trial in search.scored]]
        reach = (dimension.high / dimension.low) ** 0.5 if dimension.is_log else dimension.high - dimension.low
        if tied.min() >= min(1 - _EDGE, tried.max()) > 0.5:
            end, wider = (
                "upper",
                replace(
                    dimension,
                    high=min(dimension.high * reach if dimension.is_log else dimension.high + reach, entry.most),
                ),
            )
        elif tied.max() <= max(_EDGE, tried.min()) < 0.5:
            end, wider = (
                "lower",
                replace(
                    dimension,
                    low=max(dimension.low / reach if dimension.is_log else dimension.low - reach, entry.least),
                ),
            )
        else:
            continue
        low, high = (round(limit) if dimension.is_whole else float(f"{limit:.3g}") for limit in (wider.low, wider.high))
        if wider != dimension:
            message = f"The best {quoted(dimension.name)}, {show(value)}, is at the {end} edge of its range."
            found.append(Edge(Notice("best-on-edge", message), replace(dimension, low=low, high=high)))
    return found


def widened(search: Search, found: list[Edge]) -> Space:
    wider = {edge.wider.name: edge.wider for edge in found}
    return tuple(wider.get(dimension.name, dimension) for dimension in search.space)


def widened_in_vain(search: Search, earlier: Sequence[Search]) -> bool:
    """Whether it is an earlier search with its edges moved out, and gained next to nothing on that one."""
    for other in earlier:
        alike = other.comparable_with(search) and (other.learner, other.settings) == (search.learner, search.settings)
        if alike and other.best and search.best and search.space == widened(other, edges(other)) != other.space:
            gain = search.judge.metric.sign * (search.best.score - other.best.score)
            return gain < _NEXT_TO_NOTHING * standard_error(search, search.best)
    return False


def gain_notice(search: Search) -> Notice | None:
    """Says so when the default settings do as well as tuning."""
    best, default, honest, metric = search.best, search.default, search.recommended, search.judge.metric
    if best is None or default is None or default.error:
        return None
    scored = f"the default settings score {metric.format(default.score)}"
    if metric.sign * (best.score - default.score) <= 0:
        return Notice("tuning-did-not-help", f"Tuning did not help: {scored}, and no trial beat that.")
    if honest and metric.sign * (honest.score - default.score) <= 0:
        message = (
            f"Tuning did not help: {scored}, and the winner's lead is gone once the luck of being picked is removed."
        )
        return Notice("tuning-did-not-help", message)
    return None


def search_notices(search: Search) -> list[Notice]:
    """All but the edges and the gain, which pages show with their own controls."""
    failures = Counter(trial.error for trial in search.trials if trial.error)
    notices = [
        Notice("trial-failed", f"{counted(count, 'trial')} failed and rank last: {quoted(error)}")
        for error, count in failures.most_common(3)
    ]
    if len(search.trials) < search.size:
        notices.append(
            Notice("stopped-early", f"The search stopped after {len(search.trials):,} of {search.size:,} trials.")
        )
    return [*notices, *search.plan.notices, *fit_notices([trial.run for trial in search.scored if trial.run])]


def trial_table(search: Search) -> pd.DataFrame:
    """Best first."""
    return pd.DataFrame(
        {
            "rank": rank,
            "trial": trial.number,
            search.judge.metric.label: trial.score,
            **{
                dimension.name: str(trial.params[dimension.name]) if dimension.choices else trial.params[dimension.name]
                for dimension in search.space
            },
            "error": trial.error or "",
        }
        for rank, trial in enumerate(search.ranked, 1)
    )


@dataclass(frozen=True, eq=False)
class Tuning:
    """What `tune` returns."""

    search: Search
    data_notices: tuple[Notice, ...] = ()
    level: float = 0.95

    @property
    def notices(self) -> list[Notice]:
        search = self.search
        return [
            *self.data_notices,
            *filter(None, [gain_notice(search)]),
            *(edge.notice for edge in edges(search)),
            *search_notices(search),
        ]

    def to_dict(self) -> dict[str, Any]:
        search, task = self.search, self.search.problem.task
        assert search.best is not None
        defaults = {dimension.name: search.learner.value_of(dimension.name, task) for dimension in search.space}
        return {
            "metric": search.judge.metric.name,
            "task": task,
            "model": search.learner.name,
            "strategy": search.settings.strategy,
            "seed": int(search.settings.seed),
            "rows": len(search.problem),
            "test_rows": len(search.problem) - len(search.rows),
            "features": list(search.problem.features),
            "trials": [
                {"params": trial.params, "score": plain_number(trial.score), "error": trial.error}
                for trial in search.trials
            ],
            "best": {"params": search.best.params, "score": plain_number(search.best.score)},
            "default": {
                "params": {
                    name: list(value) if isinstance(value, tuple) else value for name, value in defaults.items()
                },
                "score": plain_number(search.default.score) if search.default else None,
            },
            "recommended": search.honest_estimates(self.level)[0].to_dict(),
            "notices": [notice.to_dict() for notice in self.notices],
        }
