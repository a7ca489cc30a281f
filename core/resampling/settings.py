"""Set how many splits each resampling method makes, and how it makes them."""

from dataclasses import dataclass

from .. import limits
from ..data.problem import Problem
from ..notices import InputError

USUAL_FOLDS = 10


@dataclass(frozen=True)
class Settings:
    """These settings say how rows are split. A change to any of them means new fits."""

    k: int | None = None
    test_share: float = 0.3
    holdout_repeats: int = 50
    kfold_repeats: int = 5
    rounds: int = 200
    stratify: bool = True
    shuffle: bool = True

    def __post_init__(self) -> None:
        if self.k is not None:
            limits.require_whole(self.k, "k", 2, limits.ROWS)
        limits.require_whole(self.holdout_repeats, "The number of holdout repeats", 2, limits.REPEATS)
        limits.require_whole(self.kfold_repeats, "The number of k-fold repeats", 1, limits.REPEATS)
        limits.require_whole(self.rounds, "The number of bootstrap rounds", 2, limits.ROUNDS)
        limits.require_share(self.test_share, "The test share")
        if isinstance(self.stratify, str) or isinstance(self.shuffle, str):  # "no" would count as true
            raise InputError("`stratify` and `shuffle` must be True or False, not text.")

    def folds(self, problem: Problem) -> int:
        """Return the chosen k, or else ten, or the number of units if there are fewer than ten."""
        return self.k or min(USUAL_FOLDS, problem.unit_count)
