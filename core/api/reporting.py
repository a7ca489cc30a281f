"""Make the report on one result of the library, as the Report page would with that result alone."""

from dataclasses import replace

from ..experiments.compare.leaderboard import Leaderboard
from ..experiments.decisions import Decision, decisions_for
from ..experiments.evaluate.assessment import Assessment
from ..experiments.score.scoring import Scoring
from ..experiments.tune.tuning import Tuning
from ..inference.scorer import View
from ..reporting.documents.blocks import Report
from ..reporting.documents.report import Contents, report_of, report_of_scoring, report_without_number
from ..reporting.results import Results
from ..reporting.subject import subject_of_named
from .follow_up_log import FollowUpLog, require_table


def _alone(reading: Assessment | Tuning | Leaderboard) -> Results:
    if isinstance(reading, Assessment):
        return Results(reading.evaluation.experiment.dataset, reading.view, evaluation=reading.evaluation)
    if isinstance(reading, Tuning):
        return Results(reading.search.experiment.dataset, View(level=reading.level), search=reading.search)
    return Results(reading.comparison.experiment.dataset, reading.view, models=reading.comparison)


def report_about(
    reading: object, appendix: bool, log: FollowUpLog | None = None, decision: Decision | None = None
) -> Report:
    """Return the report on `reading`, which is what `evaluate`, `tune`, `compare` or `score` returned.

    A `decision` takes the place of any thresholds that were chosen in the dashboard.
    """
    contents = Contents(appendix)
    log = log or FollowUpLog()
    if isinstance(reading, Scoring):
        decisions = [decision] if decision else decisions_for(reading.by_rule, log.rules_for(reading.dataset))
        return report_of_scoring(reading, contents, decisions)
    assert isinstance(reading, Assessment | Tuning | Leaderboard)
    results = _alone(reading)
    require_table(results.dataset)
    rules = log.rules_for(results.dataset)
    if decision and isinstance(reading, Leaderboard):
        rules = {key: decision.rule for key, card in reading.by_rule.items() if card is decision.card}
    results = replace(results, final_tests=tuple(log.looks_at(results.dataset)), rules=rules)
    subject = next(iter(results.subjects.values()), None)
    if subject is None and isinstance(reading, Assessment):
        subject = subject_of_named(reading)
    if subject:
        return report_of(results, replace(subject, decision=decision or subject.decision), contents)
    scorer = reading.search.scorer if isinstance(reading, Tuning) else reading.scorer
    return report_without_number(results, scorer, [*results.dataset.notices, *reading.notices])
