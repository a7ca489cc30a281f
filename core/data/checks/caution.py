"""Learn from a table the cautious way: with its subjects kept together, its leaks left out, or in time order."""

from collections.abc import Container, Sequence
from dataclasses import replace

from ...notices import InputError
from ..doubt import COPIES, FOLLOW_UP, GROUP, LEAK, TIME, Doubt
from ..problem import Problem, build_problem
from ..spec import Spec
from ..table import Table


def left_out_by(doubts: Sequence[Doubt]) -> set[str]:
    """Return the columns that no model may see while these doubts stand."""
    return {name for doubt in doubts if doubt.code in (LEAK, FOLLOW_UP) for name in doubt.columns}


def cautious_spec(spec: Spec, doubts: Sequence[Doubt], labels: Container[str] = ()) -> Spec:
    """Return the spec under which these doubts can do no harm. Of several group or time columns, the first is taken.

    A group column among `labels` leaves the features, since a new group's label tells a model nothing.
    """
    left_out = left_out_by(doubts)
    features = tuple(name for name in spec.features or () if name not in left_out)
    first = {doubt.code: doubt for doubt in reversed(doubts)}
    if COPIES in first:
        spec = replace(spec, keep_copies_together=True)
    if TIME in first:
        spec = replace(spec, time=first[TIME].column)
    if GROUP in first:
        spec = replace(spec, group=first[GROUP].column, group_by_prefix=first[GROUP].by_prefix)
        if spec.group in labels:
            features = tuple(name for name in features if name != spec.group)
    return replace(spec, features=features)


def cautious_problem(table: Table, asked: Problem, doubts: Sequence[Doubt], has_own_model: bool) -> Problem:
    """Return the problem as it was asked, but safe from these doubts, and refuse what is then impossible.

    An own model may name the group column, and so keeps it. It can learn nothing there about a group that is new.
    """
    spec = cautious_spec(asked.spec, doubts, labels=() if has_own_model else asked.levels)
    if spec == asked.spec and left_out_by(doubts).isdisjoint(asked.given_names):
        return asked
    if not spec.features:
        raise InputError("No other feature is left.")
    frame = table.frame
    if spec.group and frame[spec.group].hasnans:
        # A row that names no subject may be any subject's, so it is left out like one that has no target.
        frame = frame.assign(**{spec.target: frame[spec.target].mask(frame[spec.group].isna())})
    built = build_problem(frame, spec, table.reading)
    gone = left_out_by(doubts) | (set(asked.features) - set(built.features))
    return replace(built, assumes_positive=asked.assumes_positive).given_like(asked, gone)
