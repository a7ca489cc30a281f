"""Work out what a finished search says, beyond which trial won."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.ensemble import ExtraTreesRegressor

from ...inference.curves import Curve
from ...inference.splitting import known
from ...learning.hyperparameters import Dimension, Value, as_value
from ...learning.recipe import show
from ...notices import Notice, quoted
from ...search.space import Space, entry_for, has_place, position_of
from ...search.strategies import Configuration
from ..fit_notices import fit_notices, leak_notices, weight_notices
from ..headlines import span
from ..model_notices import model_notices
from .honest import gain_of, honest_estimates, nested_gain
from .search import Search, Trial

NOT_SET = -0.2  # the position of a trial whose space, in a list of spaces, lacks the dimension
_LONGEST_CELL = 60  # the repr of one of XGBoost's estimators has over a thousand characters
_EDGE = 0.05
_NEXT_TO_NOTHING = 0.25  # standard errors


def label_of(search: Search, name: str) -> str:
    """Return a hyperparameter's name for people, or scikit-learn's name if the catalogue has none."""
    entry = search.recipe.model.tunable(search.rows.task).get(name)
    return entry.label if entry else name


def describe_params(trial: Trial) -> str:
    """Describe a trial's parameters, as in "C=0.1, l1_ratio=0.5"."""
    return ", ".join(f"{name}={show(value)}" for name, value in trial.params.items()) or "the default settings"


def _position(dimension: Dimension, trial: Trial) -> float:
    return position_of(dimension, trial.params[dimension.name]) if has_place(dimension, trial.params) else NOT_SET


def positions(search: Search, trials: list[Trial]) -> np.ndarray:
    """Return the trials' positions as an array of trials × dimensions, each from 0 to 1 on its own scale."""
    return np.array([[_position(dimension, trial) for dimension in search.space] for trial in trials])


def settings_tried(searches: Sequence[Search]) -> list[Configuration]:
    """Return the settings of every trial that has a score, in all these searches."""
    return [trial.params for search in searches for trial in search.scored]


def best_so_far(search: Search) -> np.ndarray:
    """Return the best score after each trial, in the order that they ran. Failed trials are passed over."""
    sign = search.scorer.metric.sign
    return sign * np.fmax.accumulate([sign * trial.score for trial in search.trials])


def importances(search: Search) -> dict[str, float]:
    """Return each hyperparameter's share of the variation in the trials' ranks, by a forest fitted to them."""
    ranks = rankdata([trial.score for trial in search.scored])
    if len(ranks) < 8 or len(search.space) < 2 or np.ptp(ranks) == 0:
        return {}
    forest = ExtraTreesRegressor(40, min_samples_leaf=2, random_state=0).fit(positions(search, search.scored), ranks)
    return {dimension.name: float(share) for dimension, share in zip(search.space, forest.feature_importances_)}


def standard_error(search: Search, trial: Trial) -> float:
    """Return the standard error of a trial's mean over its folds, which are taken as independent.

    With a single split, it comes from the per-row losses.
    """
    assert trial.run is not None
    scores = known(trial.run.scores(search.rows, search.scorer.metric))
    return float(scores.std(ddof=1) / len(scores) ** 0.5) if len(scores) > 1 else search.scorer.row_error(trial.run)


def _flexibility(search: Search, dimension: Dimension) -> int:
    """Return +1 if the model bends more as this hyperparameter grows, -1 if less, and 0 if that is not known."""
    entry = search.recipe.model.tunable(search.rows.task).get(dimension.name)
    in_order = all(isinstance(value, int | float) for value in dimension.choices)
    return entry.flexibility if entry and in_order else 0


def simplest(search: Search) -> Trial | None:
    """Return the least flexible trial within one standard error of the best (Occam's razor).

    Return None if that is the best trial itself, or if no trial has a score.
    """
    if (best := search.best) is None:
        return None
    error = standard_error(search, best)
    ranked = search.ranked[: len(search.scored)]
    if search.listed:  # only the trials of one space can be put in order
        ranked = [trial for trial in ranked if search.space_of(trial) is search.space_of(best)]
    bend = np.zeros(len(ranked))
    for dimension in search.space_of(best):
        if direction := _flexibility(search, dimension):
            bend += direction * rankdata([trial.params[dimension.name] for trial in ranked])
    close = [trial is best or abs(trial.score - best.score) <= error for trial in ranked]
    choice = ranked[int(np.argmin(np.where(close, bend, np.inf)))]
    return None if choice is best else choice


def fit_labels(search: Search, name: str, curve: Curve) -> list[str]:
    """Label the points of a curve that are clearly worse than its best, and give the others an empty label.

    Those on the more flexible side are "overfitting", and those on the other side are "underfitting".
    """
    sign = search.scorer.metric.sign
    best = curve.best
    direction = next(_flexibility(search, dimension) for dimension in search.space if dimension.name == name)
    bend = direction * np.array(curve.values, dtype=float) if direction else sign * curve.training
    behind = sign * (curve.held_out[best] - curve.held_out) > np.nan_to_num(curve.errors[best]) * (1 + 1e-9)
    labels = np.where(bend > bend[best], "overfitting", "underfitting")
    return np.where(behind, labels, "").tolist()


@dataclass(frozen=True)
class Edge:
    """An edge is a range whose best value lies at one end. It holds the wider range to try instead."""

    notice: Notice
    wider: Dimension


def _wider(search: Search, dimension: Dimension, best: Trial) -> tuple[str, Dimension] | None:
    """Return the end at which all the best trials lie and the range with that end moved out, or else None."""
    entry = entry_for(search.recipe_for(best.params), search.rows.task, dimension)
    tried = np.array([position_of(dimension, trial.params[dimension.name]) for trial in search.scored])
    tied = tried[[trial.score == best.score for trial in search.scored]]
    if dimension.is_log:
        factor = (dimension.high / dimension.low) ** 0.5
        lower, higher = dimension.low / factor, dimension.high * factor
    else:
        width = dimension.high - dimension.low
        lower, higher = dimension.low - width, dimension.high + width
    if tied.min() >= min(1 - _EDGE, tried.max()) > 0.5:
        return "upper", replace(dimension, high=min(higher, entry.most))
    if tied.max() <= max(_EDGE, tried.min()) < 0.5:
        least = entry.least
        if least == -np.inf and dimension.low >= 0:  # few parameters take negative values, and few counts take 0
            least = min(dimension.low, 1) if dimension.is_whole else 0
        return "lower", replace(dimension, low=max(lower, least))
    return None


def edges(search: Search) -> list[Edge]:
    """Find the ranges whose best value lies at an end that could be moved."""
    if search.best is None or len(search.scored) < 3 or search.listed:
        return []
    found = []
    for dimension in search.space:
        moved = None if dimension.scale == "choice" or dimension.quantiles else _wider(search, dimension, search.best)
        if moved is None or moved[1] == dimension:
            continue
        end, wider = moved
        low, high = (round(limit) if dimension.is_whole else float(f"{limit:.3g}") for limit in (wider.low, wider.high))
        value = show(search.best.params[dimension.name])
        message = f"The best {quoted(dimension.name)}, {value}, is at the {end} edge of its range."
        found.append(Edge(Notice("best-on-edge", message), replace(dimension, low=low, high=high)))
    return found


def widened(search: Search, found: list[Edge]) -> Space:
    """Return the search's space, with each of these edges moved out."""
    wider = {edge.wider.name: edge.wider for edge in found}
    return tuple(wider.get(dimension.name, dimension) for dimension in search.space)


def widened_in_vain(search: Search, earlier: Sequence[Search]) -> bool:
    """Say whether this search is an earlier one with its edges moved out, and gained next to nothing on it."""
    for other in earlier:
        alike = other.comparable_with(search) and (other.recipe, other.settings) == (search.recipe, search.settings)
        alike &= other.experiment.seed == search.experiment.seed
        if alike and other.best and search.best and search.space == widened(other, edges(other)) != other.space:
            gain = search.scorer.metric.sign * (search.best.score - other.best.score)
            return gain < _NEXT_TO_NOTHING * standard_error(search, search.best)
    return False


def winner_sentence(search: Search) -> str:
    """Name the winner in Markdown and, if some trials failed or never ran, how few it was picked from."""
    winner = search.recipe_for(search.ranked[0].params)
    among = f" among {len(search.scored):,} of {search.size:,} trials" if len(search.scored) < search.size else ""
    return f"**Winner{among}:** {winner.in_markdown(winner.describe())}"


def gain_sentence(search: Search, level: float) -> str:
    """Say in Markdown whether tuning beat the default settings, by the method of the headline wherever it can."""
    nested = nested_gain(search, level)
    gain = nested or gain_of(search, level)
    metric = search.scorer.metric
    if metric.why_no_interval:
        return "Without an interval, tuning cannot be tested against the default settings."
    if gain.defined and search.plan.no_interval:
        change = metric.format(gain.score, signed=True)
        return f"**Against the defaults:** {metric.label} {change}. These splits cannot tell whether that is chance."
    if gain.interval is None:
        return "The default settings could not be scored, so there is nothing to set tuning against."
    low, high = gain.interval.low, gain.interval.high
    figure = f"{metric.label} {metric.format(gain.score, signed=True)} ({level:.0%} interval {span(low, high, metric)})"
    if min(metric.sign * low, metric.sign * high) > 0:
        verdict = "Tuning beat the defaults"
    elif max(metric.sign * low, metric.sign * high) < 0:
        verdict = "Tuning did worse than the defaults"
    else:
        verdict = "Tuning did not clearly beat the defaults"
    is_by_another_method = honest_estimates(search, level)[0].plans and not nested
    return f"**{verdict}:** {figure}{', before the search was repeated' if is_by_another_method else ''}."


def gain_notice(search: Search) -> Notice | None:
    """Return a notice if the default settings do as well as tuning, or else None."""
    best = search.best
    default = search.default
    metric = search.scorer.metric
    if best is None or default is None or default.error:
        return None
    scored = f"the default settings score {metric.format(default.score)}"
    if metric.sign * (best.score - default.score) <= 0:
        return Notice("tuning-did-not-help", f"Tuning did not help: {scored}, and no trial beat that.")
    if metric.sign * (honest_estimates(search)[0].score - default.score) <= 0:
        message = (
            f"Tuning did not help: {scored}, and the winner's lead is gone once the luck of being picked is removed."
        )
        return Notice("tuning-did-not-help", message)
    return None


def search_notices(search: Search) -> list[Notice]:
    """Return a search's notices, except those on the edges and the gain, which pages show with their own controls."""
    notices = []
    if failures := Counter(trial.error for trial in search.trials if trial.error):
        ((commonest, _),) = failures.most_common(1)
        why = f": {quoted(commonest)}" if len(failures) == 1 else f", for reasons such as {quoted(commonest)}"
        notices.append(Notice("trial-failed", f"{failures.total():,} of {len(search.trials):,} trials failed{why}"))
    if len(search.trials) < search.size:
        notices.append(
            Notice("stopped-early", f"The search stopped after {len(search.trials):,} of {search.size:,} trials.")
        )
    notices += leak_notices(search.recipe, search.rows) + weight_notices([search.recipe], search.rows)
    notices += model_notices([search.recipe], search.rows, search.space)
    return [*notices, *search.plan.notices, *fit_notices([trial.run for trial in search.scored if trial.run])]


def _cell(dimension: Dimension, trial: Trial, as_text: bool) -> Value:
    if as_text or dimension.choices:
        text = str(as_value(trial.params.get(dimension.name, "")))
        return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
    return trial.params.get(dimension.name, np.nan)


def trial_table(search: Search) -> pd.DataFrame:
    """Return a table with a row for each trial, the best first. A parameter that a trial does not set is empty."""
    as_text = {name for each in search.trials for name, value in each.params.items() if not isinstance(value, Real)}
    return pd.DataFrame(
        {
            "rank": rank,
            "trial": trial.number,
            search.scorer.metric.label: trial.score,
            **{dimension.name: _cell(dimension, trial, dimension.name in as_text) for dimension in search.space},
            "error": trial.error or "",
        }
        for rank, trial in enumerate(search.ranked, 1)
    )
