"""The workspace is all that a visitor has loaded, chosen and computed, as one immutable value."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

from ..data.dataset import Dataset, Source
from ..data.samples import SAMPLES, load_sample
from ..notices import InputError
from .choices import Choices
from .copies import names_of
from .history import History, OnATable, is_about
from .open_table import OpenTable
from .roles import Roles


@dataclass(frozen=True)
class Workspace:
    """A workspace holds a visitor's tables, choices and results. Actions and runs make a new one from the old."""

    tables: tuple[OpenTable, ...]  # the one in use comes last
    choices: Choices = field(default_factory=Choices)
    history: History = field(default_factory=History)
    card: dict[str, str] = field(default_factory=dict)  # answers to the model card's questions
    card_file: str = ""  # the SHA-256 of the file that they were last edited for

    @property
    def table(self) -> OpenTable:
        """Return the table in use."""
        return self.tables[-1]

    @property
    def dataset(self) -> Dataset | None:
        """Return the dataset that a run would be about, or None while the table's roles make no usable problem."""
        return None if self.table.refusal else self.table.dataset

    @property
    def uploads(self) -> dict[str, str]:
        """Return a name for each uploaded table's key, the latest in use first. Files of one name are told apart."""
        sources = [table.source for table in reversed(self.tables) if not table.source.sample]
        names = names_of(sources)
        return {source.key: names[source.key] for source in sources}

    def using(self, table: OpenTable) -> Self:
        """Return the workspace with this table in use, in place of the table's earlier state."""
        return replace(self, tables=(*(other for other in self.tables if other.key != table.key), table))

    def shown(self, kind: type[OnATable]) -> OnATable | None:
        """Return the result of this kind that its page shows, if there is one."""

        def nearness(result: OnATable) -> int:
            return is_about(result, self.dataset) + (result.experiment.dataset.source.key == self.table.key)

        return self.history.shown(kind, nearness)

    def on_screen(self, kind: type[OnATable]) -> OnATable:
        """Return the result that its page shows, for a button that follows it up. Refuse if it is gone."""
        if (shown := self.shown(kind)) is None:
            raise InputError(f"That {kind.kind} is no longer in the workspace. Run it again.")
        return shown


@cache
def first_workspace() -> Workspace:
    """Return the workspace that a new visitor starts with. Being immutable, it can be shared by all of them."""
    name, sample = next(iter(SAMPLES.items()))
    return Workspace((OpenTable(Source(load_sample(name), sample=name), Roles(sample.target)),))
