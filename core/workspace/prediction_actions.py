"""These actions are the changes that the Predictions page makes to a workspace."""

from dataclasses import dataclass, replace
from typing import Any

from typing_extensions import override

from ..predictions.guesses import guess_class_columns, guess_predictions, guess_truth
from .open_table import OpenTable, ScoredColumns
from .roles import Roles
from .table_actions import ChangeRoles, TableAction, Upload, require_columns
from .value import Workspace


def _with_guessed_columns(table: OpenTable) -> OpenTable:
    frame = table.source.table.frame
    models = guess_class_columns(frame, frame[table.spec.target])
    predictions = guess_predictions(frame, table.spec.target)
    return replace(table, scored=ScoredColumns(predictions, risks_by_auc=True, class_columns=models))


@dataclass(frozen=True)
class UploadPredictions(Upload):
    """This action adds a file of predictions. Its truth and its columns to score are guessed where they are plain."""

    @override
    def apply(self, workspace: Workspace) -> Workspace:
        after = super().apply(workspace)
        table = after.table
        if table.predictions:
            return after
        if table.roles is workspace.table.roles and workspace.table.predictions:  # a corrected copy
            return after.using(replace(table, scored=workspace.table.scored))
        read = table.source.table
        if read.reading.target or table.roles != Roles.guessed(read):  # the file or the user has named the truth
            return after.using(_with_guessed_columns(table))
        if truth := guess_truth(read.frame):
            return after.using(_with_guessed_columns(replace(table, roles=replace(table.roles, target=truth))))
        return after.using(replace(table, scored=ScoredColumns(awaits_truth=True)))


@dataclass(frozen=True)
class ChooseTruth(TableAction):
    """This action makes a column the target.

    If the table awaited its truth and has no predictions chosen yet, they are guessed for that target.
    """

    name: str

    label = "the change to the truth"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        table = ChangeRoles(self.key, {"target": self.name}).change(table, workspace)
        if table.scored.awaits_truth and not table.predictions:
            return _with_guessed_columns(table)
        return replace(table, scored=replace(table.scored, awaits_truth=False))


@dataclass(frozen=True)
class ChooseScored(TableAction):
    """This action sets one of the Predictions page's choices."""

    changes: dict[str, Any]  # to fields of ScoredColumns
    control: str = "the predictions"

    @property
    @override
    def label(self) -> str:
        return f"the change to {self.control}"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        require_columns(table, list(self.changes.get("predictions", ())))
        # A column that joins must not inherit a threshold that was typed for others.
        scored = replace(table.scored, threshold=None, thresholds=table.scored.fixed_thresholds)
        if not scored.predictions:
            scored = replace(scored, risks_by_auc=True)
        scored = replace(scored, **self.changes)
        percent = {name: said for name, said in scored.percent.items() if name in scored.predictions}
        return replace(table, scored=replace(scored, percent=percent))


@dataclass(frozen=True)
class FixThreshold(TableAction):
    """This action gives a column of predictions a threshold that was fixed beforehand or, with None, takes it away."""

    name: str
    threshold: float | None

    label = "the change to the threshold"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        thresholds = {name: value for name, value in table.scored.fixed_thresholds.items() if name != self.name}
        if self.threshold is not None:
            thresholds[self.name] = self.threshold
        return ChooseScored(self.key, {"thresholds": thresholds}).change(table, workspace)


@dataclass(frozen=True)
class ChooseClassColumns(TableAction):
    """This action says which columns are one model's probabilities of the classes. With none, it parts them again."""

    model: str
    names: tuple[str, ...]

    label = "the change to the columns for each class"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        models = table.scored.class_columns | {self.model: dict.fromkeys(self.names, "")}
        kept = {model: columns for model, columns in models.items() if columns}
        return ChooseScored(self.key, {"class_columns": kept}).change(table, workspace)


@dataclass(frozen=True)
class ChoosePercent(TableAction):
    """This action says whether one column's risks from 0 to 100 are percentages."""

    name: str
    is_percent: bool

    label = "the change to the percentages"

    @override
    def change(self, table: OpenTable, workspace: Workspace) -> OpenTable:
        percent = table.scored.percent | {self.name: self.is_percent}
        return ChooseScored(self.key, {"percent": percent}).change(table, workspace)
