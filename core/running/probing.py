"""Fit once, and ask that fit what it learned: the effect of every column and, if it is a tree, its questions."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..data.problem import Problem
from ..learning.preprocessing import encoded_width
from ..learning.recipe import Recipe
from ..learning.tree_questions import TOP_LEVELS, WHOLE_UP_TO, Node, TreeReader, ends_in_a_tree
from ..notices import InputError, first_line
from .fit import Fitter
from .tasks import Failed
from .unit import fitter_for

_CELLS_AT_ONCE = 2_000_000


class Probe(NamedTuple):
    """A probe says what every fit is asked. Its rows are positions in the problem."""

    rows: np.ndarray  # to average over
    donors: dict[str, np.ndarray]  # by column, the rows whose values it is set to
    dates: Sequence[str]  # the columns that count days


@dataclass(frozen=True, eq=False)
class Probed:
    """This is what one fit answered."""

    effects: dict[str, np.ndarray]  # by column: its values × the classes, or × 1 for an amount
    tree: Node | None = None
    depth: int = 0  # of the whole tree
    classes: tuple[int, ...] = ()  # that the tree's nodes have a probability for
    why_no_tree: str = ""


def _names(fitter: Fitter, features: Any) -> list[str]:
    return list(fitter.problem.given_names if fitter.recipe.takes_raw_columns else features.columns)


def _effects(fitter: Fitter, fitted: Any, target: Any, probe: Probe) -> dict[str, np.ndarray]:
    """Set a column to one value in all the rows, and average the predictions. Many settings share one call."""
    problem, count = fitter.problem, len(probe.rows)
    features = fitter.features(np.concatenate([probe.rows, *probe.donors.values()]))
    frame, names = pd.DataFrame(features), _names(fitter, features)
    places = np.concatenate([np.full(len(donors), names.index(name)) for name, donors in probe.donors.items()])
    at_once = max(_CELLS_AT_ONCE // (count * encoded_width(problem)), 1)
    means: list[np.ndarray] = []
    for batch in np.split(np.arange(len(places)), range(at_once, len(places), at_once)):
        untouched, settings = np.tile(np.arange(count), len(batch)), np.repeat(batch, count)
        copies = frame.iloc[untouched].reset_index(drop=True)
        for place in np.unique(places[batch]).tolist():
            sources = np.where(places[settings] == place, count + settings, untouched)
            copies.isetitem(place, frame.iloc[sources, place].reset_index(drop=True))
        asked = copies if isinstance(features, pd.DataFrame) else copies.to_numpy()
        fit = fitter.predict(fitted, target, asked, len(copies))
        outputs = np.reshape(fit.predicted if fit.scores is None else fit.scores, (len(batch), count, -1))
        means.extend(np.average(outputs, axis=1, weights=problem.weights_of(probe.rows)))
    ends = np.cumsum([len(donors) for donors in probe.donors.values()])
    return dict(zip(probe.donors, np.split(np.array(means), ends[:-1])))


def _probed(fitter: Fitter, train: np.ndarray, probe: Probe) -> Probed:
    problem, recipe = fitter.problem, fitter.recipe
    features, target = fitter.features(train), fitter.target(train)
    fitted = recipe.fitted(problem, recipe.pipeline(problem, train), features, target, train)
    probed = Probed(_effects(fitter, fitted, target, probe))
    if problem.classes:
        unseen = np.setdiff1d(np.arange(len(problem.classes)), problem.y[train])
        for means in probed.effects.values():
            means[:, unseen] = np.nan
    if not ends_in_a_tree(fitted):
        return probed
    reader = TreeReader(fitted, features, _names(fitter, features), probe.dates)
    depth = reader.model.get_depth()
    # The tree sorts the labels that it was given, which need not be the order of the problem's classes.
    classes = problem.y[train][np.unique(np.ravel(target), return_index=True)[1]].tolist() if problem.classes else []
    try:
        tree = reader.read(np.arange(len(train)), depth if depth <= WHOLE_UP_TO else TOP_LEVELS)
    except InputError as refusal:
        return replace(probed, why_no_tree=str(refusal))
    return replace(probed, tree=tree, depth=depth, classes=tuple(classes))


def fit_and_probe(problem: Problem, recipe: Recipe, train: np.ndarray, probe: Probe) -> Probed | Failed:
    """Fit on the `train` rows, and return what the fit learned. A failure comes back as data."""
    fitter = fitter_for(problem, recipe)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), fitter.surroundings():
            return _probed(fitter, train, probe)
    except Exception as error:
        return Failed(first_line(error))
