"""Work out the scoring of the table in use, which the Predictions and Report pages share."""

from core.experiments.score.prediction_table import PredictionTable
from core.experiments.score.scoring import Scoring
from core.notices import InputError
from core.workspace import questions
from core.workspace.value import Workspace

from . import session


def scoring_of(workspace: Workspace) -> Scoring | None:
    """Return the scoring of the table in use, which is worked out once for as long as its choices stay.

    Return None until the columns are chosen, and raise if they cannot be scored.
    """
    table = workspace.table
    key = (table.source, table.roles, table.scored, workspace.choices.level, workspace.choices.seed)
    return session.desk().derived("scoring", key, lambda: questions.scoring(workspace))


def readable_predictions(workspace: Workspace) -> PredictionTable | None:
    """Return the chosen columns of predictions, or None if they cannot be read.

    To read them takes less than to score them, so controls can go by this.
    """
    try:
        return questions.prediction_table(workspace)
    except InputError:
        return None
