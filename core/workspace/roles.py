"""Keep what the user has said about one table's columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from ..data.columns.roles import guess_target
from ..data.problem import default_features
from ..data.spec import Spec
from ..data.table import Table, as_labels


@dataclass(frozen=True)
class Roles:
    """Roles say which column is the target, which are features, and which rows belong together.

    Unlike a `Spec`, they also hold choices that do not apply just now, so that these come back when they do. Features
    are kept as departures from the default: a column is then only lent to the target, group or time.
    """

    target: str
    tasks: dict[str, str] = field(default_factory=dict)  # by target
    positives: dict[str, str] = field(default_factory=dict)  # by target
    left_out: tuple[str, ...] = ()
    taken_in: tuple[str, ...] = ()
    group: str | None = None
    group_by_prefix: bool = False
    time: str | None = None
    keep_copies_together: bool = False
    impute: str = Spec.impute
    scale: str = Spec.scale
    encode: str = Spec.encode
    accepted: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the doubts that were ruled out, by target
    weight: str | None = None
    gap: int = 0

    @classmethod
    def guessed(cls, table: Table) -> Self:
        """Return the roles for a table that has just been read: those that its file declares, or a guessed target."""
        reading = table.reading
        target = reading.target or guess_target(table.frame)
        return cls(target, left_out=reading.set_aside, weight=reading.weight or None)

    def _without_features(self, frame: pd.DataFrame) -> Spec:
        target = self.target if self.target in frame else guess_target(frame)
        positive = self.positives.get(target)
        if positive is not None and not as_labels(frame[target].drop_duplicates()).eq(positive).any():
            positive = None
        others = frame.columns.drop(target)
        group = self.group if self.group in others else None
        return Spec(
            target=target,
            task=self.tasks.get(target),
            positive=positive,
            group=group,
            group_by_prefix=self.group_by_prefix and group is not None,
            time=self.time if self.time in others else None,
            keep_copies_together=self.keep_copies_together,
            impute=self.impute,
            scale=self.scale,
            encode=self.encode,
            accept=self.accepted.get(target, ()),
            weight=self.weight if self.weight in others else None,
            gap=self.gap if self.time in others else 0,
        )

    def spec(self, frame: pd.DataFrame) -> Spec:
        """Return the choices that apply to the table as it is read now."""
        spec = self._without_features(frame)
        mentioned = {*self.left_out, *self.taken_in}
        usual = [name for name in default_features(frame, spec) if name not in mentioned]
        added = [name for name in self.taken_in if name in frame and name != spec.target]
        return replace(spec, features=(*usual, *added))

    def with_features(self, frame: pd.DataFrame, added: Iterable[str] = (), removed: Iterable[str] = ()) -> Self:
        """Return the roles with some features added and others removed.

        A column that is put back takes its old place, so the numbers are the old ones too.
        """
        usual = set(default_features(frame, self._without_features(frame)))
        left_out = dict.fromkeys(self.left_out)
        taken_in = dict.fromkeys(self.taken_in)
        for name in removed:
            taken_in.pop(name, None)
            if name in usual:
                left_out[name] = None
        for name in added:
            left_out.pop(name, None)
            if name not in usual:
                taken_in[name] = None
        return replace(self, left_out=tuple(left_out), taken_in=tuple(taken_in))

    def with_changes(self, target: str, changes: dict[str, Any]) -> Self:
        """Return the roles with `changes` made to fields of `Spec`, the features aside.

        A task, a positive class and answers to doubts are kept for `target` alone. Ignoring a closing number ends with
        the group column that it was meant for.
        """
        changes = dict(changes)
        if changes.get("group", self.group) != self.group:
            changes.setdefault("group_by_prefix", False)
        if "task" in changes:
            changes["tasks"] = {**self.tasks, target: changes.pop("task")}
        if "positive" in changes:
            positives = {**self.positives, target: changes.pop("positive")}
            changes["positives"] = {name: label for name, label in positives.items() if label is not None}
        if "accept" in changes:
            accepted = {**self.accepted, target: changes.pop("accept")}
            changes["accepted"] = {name: answers for name, answers in accepted.items() if answers}
        return replace(self, **changes)
