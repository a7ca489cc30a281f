"""Say how a search proposes and scores its candidates, and for how long."""

from dataclasses import dataclass

from .. import limits
from ..notices import InputError, look_up, quoted
from .strategies import STRATEGIES

SCORINGS = {"kfold": "K-fold", "dev": "Development set (70/10/20)"}


@dataclass(frozen=True)
class SearchSettings:
    """These settings describe all of a search except its model and its space."""

    strategy: str = "random"
    trials: int = 40
    scoring: str = "kfold"
    k: int = 5
    seconds: float | None = None  # stop early after this long

    def __post_init__(self) -> None:
        look_up(STRATEGIES, self.strategy, "strategy")
        look_up(SCORINGS, self.scoring, "scoring")
        limits.require_whole(self.trials, "The number of trials", 1, limits.TRIALS)
        limits.require_whole(self.k, "k", 2, 100)
        if self.seconds is not None and not (isinstance(self.seconds, int | float) and self.seconds > 0):
            raise InputError(f"The time budget must be a number of seconds above 0, not {quoted(self.seconds)}.")
