"""The scoring of the table in use, which the Predictions and Report pages share."""

from core.experiments.scoring import Scoring
from core.workspace import questions
from core.workspace.value import Workspace

from . import session


def scoring_of(workspace: Workspace) -> Scoring | None:
    """Worked out once for as long as its choices stay. Raises if they cannot be scored."""
    table = workspace.table
    key = (table.source, table.roles, table.scored, workspace.choices.level, workspace.choices.seed)
    return session.desk().derived("scoring", key, lambda: questions.scoring(workspace))
