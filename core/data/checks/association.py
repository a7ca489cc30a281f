"""Find the features that say much the same, so that a model can do without either."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats.contingency import association, crosstab

from ..problem import Problem

STRONG = 0.7

_MOST_ROWS = 2_000
_MOST_LABELLED = 50
_ROWS_FOR_A_LEVEL = 10  # with fewer, a column of labels seems to explain anything


def _associations(problem: Problem) -> Iterator[tuple[float, str, str]]:
    """Yield how strongly each pair of features is associated, from 0 to 1.

    That is Spearman's correlation for numbers, Cramér's V for labels, and the correlation ratio for one of each.
    """
    ranks = pd.DataFrame(problem.numeric, columns=list(problem.numeric_names)).rank()
    ranks = ranks.loc[:, ranks.std() > 0]
    standard = ((ranks - ranks.mean()) / ranks.std(ddof=0)).fillna(0)
    correlations = np.abs(standard.to_numpy().T @ standard.to_numpy()) / len(problem)
    for first, second in np.argwhere(np.triu(correlations, 1) >= STRONG):
        yield correlations[first, second], ranks.columns[first], ranks.columns[second]

    labelled = [
        (name, codes)
        for name, codes in zip(problem.levels, problem.codes.T)
        if 1 < len(np.unique(codes)) <= len(problem) / _ROWS_FOR_A_LEVEL
    ][:_MOST_LABELLED]
    for name, codes in labelled:
        for other, ratio in standard.groupby(codes).transform("mean").std(ddof=0).items():
            yield ratio, name, str(other)
    for (name, codes), (other, other_codes) in combinations(labelled, 2):
        yield association(crosstab(codes, other_codes).count), name, other


def related_pairs(problem: Problem) -> list[tuple[str, str]]:
    """Return the strongly associated pairs of features, the strongest first."""
    some = problem.subset(np.random.default_rng(0).permutation(len(problem))[:_MOST_ROWS])
    return [
        (first, second) for strength, first, second in sorted(_associations(some), reverse=True) if strength >= STRONG
    ]
