"""Offer a trial of a search as a model for other experiments. It keeps that search's estimate and test set."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from ..experiment import Candidate
from .search import Search, Trial


@dataclass(frozen=True, kw_only=True)
class TunedCandidate(Candidate):
    """A tuned candidate is a model whose settings a search has chosen."""

    is_tuned = True

    search: Search
    trial: int  # its number in that search

    @classmethod
    def of(cls, search: Search, trial: Trial | None = None) -> Self:
        """Take the settings of one trial, or else those of the winner."""
        trial = trial or search.ranked[0]
        return cls(search.recipe_for(trial.params), search=search, trial=trial.number)

    @property
    def _role(self) -> str:
        return "tuned" if self.trial == self.search.ranked[0].number else "simplest"

    @property
    def _place(self) -> str:
        return f" in search {self.search.number}" if self.search.number else ""

    @property
    def name(self) -> str:
        """Return a name that says which search the model came from, as in "Decision tree (tuned in search 2)"."""
        return f"{self.recipe.model.label} ({self._role}{self._place})"

    @property
    def short_name(self) -> str:
        """Return a name that puts the search first, as in "Tuned 2: Decision tree"."""
        return f"{self._role.capitalize()} {self.search.number}: {self.recipe.model.label}"

    def describe(self) -> str:
        """Name the model with its parameters, and say that it was tuned."""
        return f"{self.recipe.describe()}, tuned on these rows{self._place}"


def searches_behind(candidates: Iterable[Candidate]) -> list[Search]:
    """Return the search of each candidate that was tuned."""
    return [candidate.search for candidate in candidates if isinstance(candidate, TunedCandidate)]
