"""These actions change a workspace's tables: which is in use, how it is read, and its columns' roles."""

import hashlib
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from typing_extensions import override

from ..data.columns.kinds.cells import MISSING
from ..data.dataset import Source
from ..data.reading.read import read_bytes
from ..data.samples import SAMPLES, load_sample
from ..data.second_table.rows import read_second
from ..data.table import ReadOptions, Table
from ..inference.thresholds import Rule
from ..notices import InputError, Remedy, listed, look_up, quoted
from .actions import Action
from .copies import as_next_version, as_version, open_upload, version_of
from .open_table import OpenTable
from .roles import Roles
from .value import Workspace


def _reopened(workspace: Workspace, sha256: str, name: str, **origin: Any) -> Workspace | None:
    """Return the workspace using this file as it was left, under its new name, or None if the file is not in it."""
    for table in reversed(workspace.tables):
        source = table.source
        if source.table.sha256 == sha256:
            if source.table.name != name or source.file is None:
                renamed = as_next_version(replace(source.table, name=name), workspace.tables)
                table = replace(table, source=replace(source, table=renamed, **origin))
            return workspace.using(table)
    return None


@dataclass(frozen=True)
class Upload(Action):
    """This action adds a file, and makes it the table in use."""

    name: str
    data: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    @override
    def label(self) -> str:
        return f"the upload of {quoted(self.name)}"

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        sha256 = hashlib.sha256(self.data).hexdigest()
        if known := _reopened(workspace, sha256, self.name, upload=self.data, sample=None):
            return known
        return workspace.using(open_upload(workspace.tables, self.data, self.name, self.options))


@dataclass(frozen=True)
class UseSample(Action):
    """This action makes one of the built-in tables the table in use."""

    name: str

    label = "the choice of a sample"

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        sample = look_up(SAMPLES, self.name, "sample")
        table = load_sample(self.name)
        known = _reopened(workspace, table.sha256, table.name, upload=None, sample=self.name)
        return known or workspace.using(OpenTable(Source(table, sample=self.name), Roles(sample.target)))


@dataclass(frozen=True)
class UseTable(Action):
    """This action goes back to an earlier table, as it was left."""

    key: str

    label = "the change of table"

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        for table in workspace.tables:
            if table.key == self.key:
                return workspace.using(table)
        raise InputError("That table is no longer in the workspace. Upload it again.")


@dataclass(frozen=True)
class TableAction(Action):
    """A table action changes the table that a tab showed. If another is in use by now, it is refused."""

    key: str

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        if workspace.table.key != self.key:
            raise InputError(
                f"Another tab has switched to {quoted(workspace.table.source.name)}, so nothing was changed. "
                "This tab has now caught up."
            )
        return workspace.using(self.change(workspace.table, workspace))

    @abstractmethod
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        """Return the table as it is after this action."""


def require_columns(table: OpenTable, names: list[str | None]) -> None:
    """Refuse a name that is none of the table's columns."""
    columns = dict.fromkeys(table.source.table.frame.columns)
    for name in names:
        if name is not None:
            look_up(columns, name, "column")


@dataclass(frozen=True)
class ChangeRoles(TableAction):
    """This action sets the target, the task, a group or time column, or the preprocessing.

    It can also add or remove features.
    """

    changes: dict[str, Any] = field(default_factory=dict)  # to fields of Spec
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    control: str = "the columns' roles"

    @property
    @override
    def label(self) -> str:
        return f"the change to {self.control}"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        named = [self.changes.get(role) for role in ("target", "group", "time", "weight")]
        require_columns(table, [*named, *self.added])
        roles = table.roles.with_changes(table.spec.target, self.changes)
        if self.added or self.removed:
            roles = roles.with_features(table.source.table.frame, self.added, self.removed)
        changed = replace(table, roles=roles)
        # Clearing the features in order to pick others must be possible; any other dead end is refused.
        is_dead_end = changed.refusal and changed.spec.features and not changed.question
        if self.changes and is_dead_end and not table.refusal:
            raise InputError(f"{changed.refusal} Nothing was changed.")
        return changed


def change_features(key: str, shown: Iterable[str], wanted: Sequence[str]) -> ChangeRoles:
    """Return the action that turns the features shown into those wanted.

    Only the difference is sent, so that what another tab has changed meanwhile stays changed.
    """
    before = set(shown)
    added = tuple(name for name in wanted if name not in before)
    return ChangeRoles(key, {}, added, tuple(sorted(before - set(wanted))), "the features")


def _is_in(table: Table, marker: str) -> bool:
    """Say whether a cell of the table spells this marker of a missing value, or a number equals it."""
    if marker in MISSING or any(marker in conversion.markers for conversion in table.reading.conversions.values()):
        return True
    with suppress(ValueError):
        return bool(table.frame.select_dtypes("number").eq(float(marker.replace(",", "."))).any(axis=None))
    return False


def _read(source: Source, options: ReadOptions) -> Source:
    if source.file is None:
        raise InputError(
            "A program saved this table as it had read it, without the file. Upload that to read it again."
        )
    table = read_bytes(source.file, source.table.name, options)
    return replace(source, table=as_version(table, version_of(source.table)), options=options)


@dataclass(frozen=True)
class ReadAgain(TableAction):
    """This action overrides what the reader assumed about the file. The columns' roles stay."""

    changes: dict[str, Any]  # to fields of ReadOptions

    label = "the change to how the file is read"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        before = table.source
        after = _read(before, replace(before.options, **self.changes))
        new_markers = [marker for marker in after.options.missing if marker not in before.options.missing]
        absent = [each for each in new_markers if not (_is_in(before.table, each) or _is_in(after.table, each))]
        if absent and markers_of(before.options):  # an earlier marker, such as -200, may have emptied those cells
            unmarked = _read(before, replace(after.options, missing=(), missing_in={})).table
            absent = [each for each in absent if not _is_in(unmarked, each)]
        if absent:
            raise InputError(
                f"No cell holds {listed(absent)}, so nothing was changed. Put a `;` between markers, as in `-200; n/a`."
            )
        return replace(table, source=after)


def _markers_in(text: str) -> tuple[str, ...]:
    """Split typed markers of missing values at each `;`, or comma and space. A comma alone may be a decimal mark."""
    parts = (part.strip() for part in text.replace(", ", ";").split(";"))
    return tuple(dict.fromkeys(filter(None, parts)))


def markers_of(options: ReadOptions) -> list[str]:
    """Return the markers of missing values in force: those for all columns, and those that a button set for some."""
    return list(dict.fromkeys(chain(options.missing, *options.missing_in.values())))


def with_markers(options: ReadOptions, text: str) -> dict[str, Any]:
    """Return the changes that put just the typed markers in force.

    A new marker is for all columns. One that was set for some columns stays with those.
    """
    typed = _markers_in(text)
    for_some = set(markers_of(options)) - set(options.missing)
    kept = {column: tuple(each for each in markers if each in typed) for column, markers in options.missing_in.items()}
    return {
        "missing": tuple(each for each in typed if each not in for_some),
        "missing_in": {column: markers for column, markers in kept.items() if markers},
    }


@dataclass(frozen=True)
class Retype(TableAction):
    """This action reads one column as another type."""

    column: str
    kind: str

    @property
    @override
    def label(self) -> str:
        return f"the new type of {quoted(self.column)}"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        require_columns(table, [self.column])
        kinds = {**table.source.options.kinds, self.column: self.kind}
        return ReadAgain(self.key, {"kinds": kinds}).change(table, workspace)


def back_to_automatic(table: OpenTable) -> ReadAgain | None:
    """Return the action that drops every override but the choice of sheet, or None if there is none to drop."""
    automatic = ReadOptions(sheet=table.source.options.sheet)
    return None if table.source.options == automatic else ReadAgain(table.key, vars(automatic))


def apply_remedy(table: OpenTable, remedy: Remedy) -> TableAction:
    """Return the action behind the button of a notice about `table`."""
    if remedy.reading:
        return ReadAgain(table.key, remedy.reading)
    changes = dict(remedy.spec)
    if "features" not in changes:
        return ChangeRoles(table.key, changes)
    features = changes.pop("features")
    return replace(change_features(table.key, table.spec.features or (), features), changes=changes)


@dataclass(frozen=True)
class UseSheet(TableAction):
    """This action switches to another sheet of a workbook. Each sheet is a table of its own, with its own choices."""

    sheet: str

    label = "the change of sheet"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        for other in workspace.tables:
            read = other.source.table
            if (read.sha256, read.reading.sheet) == (table.source.table.sha256, self.sheet):
                return other
        source = _read(table.source, ReadOptions(sheet=self.sheet))
        return OpenTable(source, Roles.guessed(source.table))


@dataclass(frozen=True)
class ChooseForReport(TableAction):
    """This action sets `factors` or `report_rows`, the report's choices that belong to one table."""

    changes: dict[str, Any]

    label = "the change to the report"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        require_columns(table, list(self.changes.get("factors", ())))
        return replace(table, **self.changes)


@dataclass(frozen=True)
class ChooseRule(TableAction):
    """This action changes how one model's threshold is chosen."""

    name: str
    changes: dict[str, Any]  # to fields of Rule

    label = "the change to the threshold"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        rule = replace(table.rules.get(self.name, Rule()), **self.changes)
        return replace(table, rules={**table.rules, self.name: rule})


@dataclass(frozen=True)
class UseSecond(TableAction):
    """This action gives the table a second one to validate on or, with no `data`, takes that away."""

    name: str = ""
    data: bytes | None = field(default=None, repr=False)

    label = "the change of the second table"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        if self.data is None:
            return replace(table, second=None)
        changed = replace(table, second=read_second(table.source, self.data, self.name))
        return changed if changed.second_table else table  # reading it refuses one that does not fit
