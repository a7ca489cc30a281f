"""Put models in order, and say whether the best one's lead is more than chance. `compare` and `score` both ask this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .estimate import Estimate
from .paired import holm
from .scorer import Scorer


class PairedTest(NamedTuple):
    """This is the first model's score minus the second's, with its two-sided p. Too few shared rows give NaN."""

    difference: float
    p: float


def best_first(scorer: Scorer, estimates: Sequence[Estimate], wins: Sequence[int] = ()) -> list[int]:
    """Return the estimates' positions, the best first and the undefined last. Any `wins` count before the score."""

    def standing(position: int) -> tuple[bool, int, float]:
        estimate = estimates[position]
        if not estimate.defined:
            return True, 0, 0.0
        return False, -wins[position] if wins else 0, -scorer.metric.merit(estimate.score)

    return sorted(range(len(estimates)), key=standing)


@dataclass(frozen=True, eq=False)
class Ranking:
    """A ranking holds several models' estimates, and the paired tests between them.

    A model is known by its position.
    """

    scorer: Scorer
    estimates: Sequence[Estimate]
    tests: Mapping[tuple[int, int], PairedTest]
    rows_differ: bool = False  # some models were scored on rows that others were not

    @cached_property
    def adjusted_p(self) -> dict[tuple[int, int], float]:
        """Return each pair's p, with Holm's adjustment for testing them all."""
        adjusted = holm([np.nan_to_num(test.p, nan=1) for test in self.tests.values()])
        return dict(zip(self.tests, adjusted.tolist()))

    def _leads(self, model: int) -> dict[int, tuple[float, float]]:
        """Return, for each rival, by how much this model is better and the adjusted p of that."""
        leads = {}
        for (first, second), test in self.tests.items():
            lead = self.scorer.metric.sign * test.difference
            if model == first:
                leads[second] = lead, self.adjusted_p[first, second]
            elif model == second:
                leads[first] = -lead, self.adjusted_p[first, second]
        return leads

    @cached_property
    def order(self) -> list[int]:
        """Return the models, best first.

        One that skips the hard rows scores well, so only shared rows may then decide.
        """
        wins = []
        if self.rows_differ and self.scorer.metric.ideal is None:
            wins = [sum(lead > 0 for lead, _ in self._leads(model).values()) for model in range(len(self.estimates))]
        return best_first(self.scorer, self.estimates, wins)

    @property
    def unbeaten(self) -> list[int]:
        """Return the rivals that the leader is not clearly better than."""
        leader = self.order[0]
        beaten = [
            rival for rival, (lead, p) in self._leads(leader).items() if lead > 0 and p < 1 - self.scorer.view.level
        ]
        return [model for model in range(len(self.estimates)) if model != leader and model not in beaten]

    @property
    def winner(self) -> int | None:
        """Return the leader, if it has rivals and clearly beats them all.

        A metric with no better direction has none.
        """
        if not self.tests or self.scorer.metric.ideal is not None or self.unbeaten:
            return None
        return self.order[0] if self.estimates[self.order[0]].defined else None
