"""Make the actions that answer a doubt's question."""

from ..data.checks.caution import cautious_spec
from ..data.doubt import Doubt
from ..notices import Remedy
from .open_table import OpenTable
from .table_actions import ChangeRoles, TableAction, apply_remedy

_CONTROL = "the answer to a question"


def rule_out(table: OpenTable, doubt: Doubt) -> TableAction:
    """Return the action for a yes: the doubt does not apply, and the table is used as it stands."""
    accept = tuple(dict.fromkeys([*table.spec.accept, doubt.code]))
    return ChangeRoles(table.key, {"accept": accept}, control=_CONTROL)


def take_back(table: OpenTable, doubt: Doubt) -> TableAction:
    """Return the action that opens the doubt again, so that the next run measures it."""
    accept = tuple(code for code in table.spec.accept if code != doubt.code)
    return ChangeRoles(table.key, {"accept": accept}, control=_CONTROL)


def confirm(table: OpenTable, doubt: Doubt) -> TableAction:
    """Return the action for a no: the columns get the cautious roles for good, even if that changes no score."""
    before = vars(table.spec)
    after = vars(cautious_spec(table.spec, [doubt], table.dataset.problem.levels))
    changes = {name: value for name, value in after.items() if value != before[name]}
    return apply_remedy(table, Remedy("", spec=changes))
