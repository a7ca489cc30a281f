"""The scoring of the table in use, which the Predictions and Report pages share."""

from core.experiments.score.prediction_table import PredictionTable
from core.experiments.score.scoring import Scoring
from core.notices import InputError
from core.workspace import questions
from core.workspace.value import Workspace

from . import session


def scoring_of(workspace: Workspace) -> Scoring | None:
    """Worked out once for as long as its choices stay. Raises if they cannot be scored."""
    table = workspace.table
    key = (table.source, table.roles, table.scored, workspace.choices.level, workspace.choices.seed)
    return session.desk().derived("scoring", key, lambda: questions.scoring(workspace))


def readable_predictions(workspace: Workspace) -> PredictionTable | None:
    """The chosen columns, if they can be read. That takes less than to score them, so controls can go by it."""
    try:
        return questions.prediction_table(workspace)
    except InputError:
        return None
