"""Hold what the user chose for a search: its ranges and its settings."""

from dataclasses import dataclass

from ...notices import InputError, quoted
from ...search.lists import describe_spaces
from ...search.settings import SearchSettings
from ...search.space import Space, describe_range
from ...search.strategies import STRATEGIES, Proposals
from ..differences import Facts


@dataclass(frozen=True)
class SearchDesign:
    """The design of a search says where and how to search."""

    space: Space
    settings: SearchSettings
    informed: bool = False  # its ranges were set after seeing an earlier search of these rows
    nested: bool = False  # the whole search is also repeated inside each outer split
    listed: tuple[Space, ...] = ()  # of a list of spaces; `space` then only holds the axes that span them all

    @property
    def spaces(self) -> tuple[Space, ...]:
        """Return the spaces that candidates come from: those of the list, or else the one."""
        return self.listed or (self.space,)

    def proposals(self, strategy: str, trials: int, seed: int) -> Proposals:
        """Start a strategy on the space. Refuse one that cannot take a list of spaces."""
        chosen = STRATEGIES[strategy]
        if not self.listed:
            return chosen.propose(self.space, trials, seed)
        if chosen.propose_among is None:
            raise InputError(
                f"The strategy {quoted(strategy)} moves within one space, and `space` lists {len(self.listed)}. "
                "Use `grid` or `random`, or search each space by itself."
            )
        return chosen.propose_among(self.listed, trials, seed)

    def facts(self) -> Facts:
        """Return what the user chose for the search, by name. Whether it is nested is left out."""
        settings = self.settings
        return {
            "the ranges": describe_spaces(self.listed) or "; ".join(map(describe_range, self.space)),
            "the strategy": STRATEGIES[settings.strategy].label,
            "the number of trials": str(settings.trials),
            "the scoring": f"{settings.k}-fold" if settings.scoring == "kfold" else "development set",
            "the time budget": f"{settings.seconds:g} s" if settings.seconds else "none",
        }
