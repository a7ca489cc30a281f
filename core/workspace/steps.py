"""Keep the steps that Undo and Redo walk along. Neither ever drops a result or an uploaded table."""

from dataclasses import dataclass, field, replace

from .. import limits
from .footprint import footprint
from .open_table import OpenTable
from .showing import with_fitting_results
from .value import Workspace

MOST_STEPS = 30


@dataclass(frozen=True)
class Step:
    """A step leads from the present workspace to an earlier or, for Redo, a later one."""

    label: str
    leads_to: Workspace
    # Opening a file swaps whole workspaces. These are the keys of the tables that came with the present one.
    swapped: frozenset[str] = frozenset()


def _keys(workspace: Workspace) -> frozenset[str]:
    return frozenset(table.key for table in workspace.tables)


def _uploads(workspace: Workspace) -> dict[str, OpenTable]:
    """Return all that was uploaded, by key. A second table becomes a table like any other."""
    seconds = [OpenTable(table.second, table.roles) for table in workspace.tables if table.second]
    return {table.key: table for table in (*seconds, *workspace.tables) if not table.source.sample}


def _with_uploads_kept(step: Step, present: Workspace) -> Workspace:
    """Return the workspace that a step leads to, with the uploads that it lacks added to its list of tables."""
    target = step.leads_to
    known = {*_keys(target), *_uploads(target), *step.swapped}
    kept = [replace(table) for key, table in _uploads(present).items() if key not in known]
    return replace(target, tables=(*target.tables[:-1], *kept, target.table))


def _taken(step: Step, present: Workspace) -> Workspace:
    """Return the workspace after a step. Runs that have ended since stay in the history."""
    target = _with_uploads_kept(step, present)
    if step.swapped:
        return target
    then, now = target.history, present.history
    fitting = with_fitting_results(present, replace(target, history=now)).history.picked
    # What was picked then comes back, unless there has been a newer run to look at.
    unchanged = [kind for kind, count in now.started.items() if then.started.get(kind) == count]
    picked = {kind: number for kind, number in then.picked.items() if kind in unchanged}
    picked |= {kind: number for kind, number in fitting.items() if kind not in unchanged}
    return replace(target, history=replace(now, picked=picked))


def _way_back(label: str, left: Workspace, reached: Workspace, swaps: bool) -> Step:
    if left.table is not reached.table:
        left = left.using(replace(left.table))  # a copy drops the arrays that were built from the table
    return Step(label, left, frozenset(_keys(reached) | _uploads(reached).keys() if swaps else ()))


@dataclass
class Steps:
    """These are the steps back for Undo and the steps forward for Redo. The next of each comes last."""

    back: list[Step] = field(default_factory=list)
    forward: list[Step] = field(default_factory=list)

    @classmethod
    def after_opening(cls, before: Workspace, opened: Workspace) -> "Steps":
        """Return the one step that leads back from a file's workspace."""
        return cls([_way_back("opening the workspace file", before, opened, swaps=True)])

    @property
    def swap_workspaces(self) -> bool:
        """Say whether some step leads to a workspace with another history."""
        return any(step.swapped for step in (*self.back, *self.forward))

    def add(self, label: str, before: Workspace, after: Workspace) -> None:
        """Note an action, which ends Redo. The oldest steps go if there are too many, or they hold too much."""
        self.back = [*self.back[1 - MOST_STEPS :], _way_back(label, before, after, swaps=False)]
        self.forward = []
        while len(self.back) > 1 and self._bytes_beside(after) > limits.WORKSPACES_BYTES // 8:
            del self.back[0]

    def _bytes_beside(self, workspace: Workspace) -> int:
        present = {id(table.source.table.frame) for table in workspace.tables}
        frames = [table.source.table.frame for step in self.back for table in step.leads_to.tables]
        return footprint(*(frame for frame in frames if id(frame) not in present))

    def undo(self, present: Workspace) -> Workspace:
        """Take one step back, and return the workspace there."""
        return _walk(present, self.back, self.forward)

    def redo(self, present: Workspace) -> Workspace:
        """Take one step forward again, and return the workspace there."""
        return _walk(present, self.forward, self.back)


def _walk(present: Workspace, ahead: list[Step], behind: list[Step]) -> Workspace:
    if not ahead:
        return present
    reached = _taken(ahead[-1], present)
    step = ahead.pop()
    behind.append(_way_back(step.label, present, reached, swaps=bool(step.swapped)))
    return reached
