"""Write the notices about a model: its features' encoding, its parameters, and the methods that suit it."""

from collections.abc import Sequence

import numpy as np

from ..data.problem import Problem
from ..data.spec import MOST_LEVELS
from ..inference.methods import Method
from ..learning.preprocessing import target_encoded
from ..learning.recipe import Recipe
from ..learning.unused import unused_parameters
from ..notices import Notice, listed, quoted
from ..search.space import Space

INNER_SPLITS = "the model splits its rows again inside each fit, and copies of a row would land on both sides"


def leaks_under(method: Method, recipe: Recipe) -> bool:
    """Say whether a method's copies of rows mislead the model. Such a method runs only if asked for by name."""
    return method.resamples and bool(recipe.inner_splitters)


def _pooled_shares(problem: Problem) -> dict[str, float]:
    """Return, for each feature whose rarer labels are pooled, the share of the rows that hold such a label."""
    shares = {}
    for name, codes in zip(problem.levels, problem.codes.T):
        pooled = np.sort(np.bincount(codes))[: 1 - MOST_LEVELS]
        if np.count_nonzero(pooled) > 1:
            shares[name] = float(pooled.sum() / len(problem))
    return shares


def _pooled_notice(problem: Problem, shares: dict[str, float]) -> Notice:
    worst, *others = sorted(shares, key=shares.__getitem__, reverse=True)
    message = (
        f"{quoted(worst)} has {len(problem.levels[worst]):,} labels. The encoding `onehot` keeps the commonest "
        f"{MOST_LEVELS - 1} and pools the rest, which are in {shares[worst]:.1%} of the rows."
    )
    if others:
        message += f" The same goes for {listed(others)}."
    message += " If they matter, scores are too poor: the default encoding, `auto`, learns every label."
    return Notice("pooled-levels", message, worst, serious=shares[worst] > 0.2)


def _encoding_notices(recipes: Sequence[Recipe], problem: Problem) -> list[Notice]:
    """Say how features with many labels were encoded, if any of these models gets Foldwise's preprocessing."""
    if all(recipe.takes_raw_columns for recipe in recipes):
        return []
    if many := target_encoded(problem):
        message = (
            f"With over {MOST_LEVELS} labels in {listed(many)}, each is replaced by its mean target in the training "
            "rows (target encoding). The encoding `onehot-all` gives each label a column instead."
        )
        return [Notice("target-encoded", message, many[0])]
    if problem.spec.encode == "onehot" and (shares := _pooled_shares(problem)):
        return [_pooled_notice(problem, shares)]
    return []


def model_notices(recipes: Sequence[Recipe], problem: Problem, space: Space = ()) -> list[Notice]:
    """Name the parameters that change nothing, and the features that get no column for each label."""
    searched = [dimension.name for dimension in space]
    unused = [sentence for recipe in recipes for sentence in unused_parameters(recipe, problem.task, searched)]
    return [Notice("parameter-unused", sentence) for sentence in unused] + _encoding_notices(recipes, problem)
