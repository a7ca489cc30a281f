"""The cautious way to learn from a table: with its subjects kept together, its leaks left out, or in time order."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...notices import InputError
from ..problem import Problem, build_problem
from ..spec import Spec
from ..table import Table, as_labels
from .doubt import COPIES, FOLLOW_UP, GROUP, LEAK, TIME, Doubt


def left_out_by(doubts: Sequence[Doubt]) -> set[str]:
    """The columns that no model may see while these doubts stand."""
    return {name for doubt in doubts if doubt.code in (LEAK, FOLLOW_UP) for name in doubt.columns}


def with_blanks_as_a_group(column: pd.Series) -> pd.Series:
    """Rows that name no subject may all be of the same one, so they stay together."""
    return as_labels(column).fillna("") if column.hasnans else column


def cautious_spec(spec: Spec, doubts: Sequence[Doubt], keeps_group_column: bool = False) -> Spec:
    """The spec under which these doubts can do no harm. Of several group or time columns, the first is taken."""
    left_out = left_out_by(doubts)
    features = tuple(name for name in spec.features or () if name not in left_out)
    first = {doubt.code: doubt for doubt in reversed(doubts)}
    if COPIES in first:
        spec = replace(spec, keep_copies_together=True)
    if TIME in first:
        spec = replace(spec, time=first[TIME].column)
    if GROUP in first:
        spec = replace(spec, group=first[GROUP].column, group_by_prefix=first[GROUP].by_prefix)
        if not keeps_group_column:
            features = tuple(name for name in features if name != spec.group)
    return replace(spec, features=features)


def cautious_problem(table: Table, asked: Problem, doubts: Sequence[Doubt], has_own_model: bool) -> Problem:
    """The problem as it was asked, but safe from these doubts. Refuses what is then impossible.

    An own model may name the group column, and so keeps it. It can learn nothing there about a group that is new.
    """
    spec = cautious_spec(asked.spec, doubts, keeps_group_column=has_own_model)
    if spec == asked.spec and left_out_by(doubts).isdisjoint(asked.given_names):
        return asked
    if not spec.features:
        raise InputError("No other feature is left.")
    frame = table.frame
    if spec.group:
        frame = frame.assign(**{spec.group: with_blanks_as_a_group(frame[spec.group])})
    built = build_problem(frame, spec, table.reading)
    gone = left_out_by(doubts) | (set(asked.features) - set(built.features))
    return replace(built, assumes_positive=asked.assumes_positive).given_like(asked, gone)
