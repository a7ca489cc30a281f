"""Raise doubts about features that may only be known once the target is."""

import numpy as np
import pandas as pd
from scipy.stats import kruskal, spearmanr

from ...notices import in_words, listed, quoted
from ..columns.arrays import as_numbers
from ..doubt import LEAK, Doubt
from ..problem import Problem
from ..table import is_numeric
from .leaks import combined_leak, leak_sample, product_leak, single_leaks, threshold_leak

_MOST_SUMS = 3  # one weighted sum can hide another
_MOST_NAMED = 3
_CHANCE = 0.001


def known_in_time_doubt(code: str, names: list[str], finding: str) -> Doubt:
    """Return a doubt that asks whether these features are known in time. The cautious run leaves them out."""
    shown = in_words(map(quoted, names)) if len(names) <= _MOST_NAMED else listed(names, _MOST_NAMED)
    return Doubt(
        code,
        tuple(names),
        finding=finding,
        question=f"Will you know {shown} when you predict?",
        caution=f"leaving {shown} out",
        scope=f"without {shown}",
    )


def _sums(used: pd.DataFrame, sample: Problem, alone: list[str]) -> list[str]:
    """Return the features, beyond those that tell the target alone, whose weighted sum or product tells it."""
    target = used[sample.spec.target]
    amounts = as_numbers(target) if is_numeric(target) else sample.y.astype(float)
    together: list[str] = []
    for _ in range(_MOST_SUMS):
        known = alone + together
        found = combined_leak(sample, amounts, known) or product_leak(sample, known) or threshold_leak(sample, known)
        if not found:
            break
        together += found
    return together


def _follows_the_target(numbers: np.ndarray, problem: Problem) -> bool:
    """Return whether numbers go with the target, as a row number does in a file that is sorted by class."""
    if problem.classes:
        test = kruskal(*(numbers[problem.y == label] for label in np.unique(problem.y)), nan_policy="omit")
    else:
        test = spearmanr(numbers, problem.y, nan_policy="omit")
    return bool(test.pvalue < _CHANCE)


def leak_doubts(frame: pd.DataFrame, problem: Problem, identifiers: list[str], explained: list[str]) -> list[Doubt]:
    """Return one doubt about all the features that give the target away. `explained` ones have their own."""
    sample = leak_sample(problem)
    target = quoted(problem.spec.target)
    telling = single_leaks(sample)
    if len(telling) == len(problem.features) > 1:
        return []  # where every feature tells the target, the problem is simply easy
    alone = [name for name in telling if name not in explained]
    together = _sums(frame.iloc[sample.rows], sample, telling)
    numbering = [
        name
        for name, numbers in zip(sample.numeric_names, sample.numeric.T)
        if name in identifiers and name not in (*alone, *together, *explained) and _follows_the_target(numbers, sample)
    ]
    findings = []
    if alone:
        subject = f"{quoted(alone[0])} alone" if len(alone) == 1 else f"Each of {listed(alone)}"
        findings.append(f"{subject} gives {target} away.")
    if together:
        findings.append(f"Together, {listed(together)} give {target} away.")
    if numbering:
        findings.append(f"The rows are numbered by {listed(numbering)} in an order that follows {target}.")
    return [known_in_time_doubt(LEAK, [*alone, *together, *numbering], " ".join(findings))] if findings else []
