"""Gives the appendix's section on the size of the sample."""

from collections.abc import Iterator

from ...experiments import outlooks
from ...experiments.compare.leaderboard import Leaderboard
from ...experiments.evaluate.assessment import Assessment
from ...experiments.rows_needed import Outlook
from ...experiments.score.scoring import Scoring
from ...experiments.tune.tuned import TunedCandidate
from ..markup import escaped
from ..subject import Subject
from ..wording.citations import PAPERS
from .blocks import Block, Heading, Paragraph, Table


def _section(outlook: Outlook) -> Iterator[Block]:
    yield Heading("Sample size")
    if risk := outlook.risk_model:
        yield Paragraph(risk.paragraph())
    yield Paragraph(outlook.for_width().text)
    if outlook.leads and not outlook.refusal:
        yield Paragraph(outlook.for_difference().text)
    yield Paragraph(outlook.assumptions, "note")
    if risk:
        yield Table("The rows that each criterion for a risk model asks for", risk.table_of_criteria())
        yield Paragraph(escaped(PAPERS["riley"].full), "reference")


def sample_size(subject: Subject) -> Iterator[Block]:
    """Yield whether the rows are enough for the subject, and how many a narrower interval would take."""
    reading = subject.reading
    if isinstance(subject.candidate, TunedCandidate):
        return _section(outlooks.of_tuned(subject.candidate, subject.scorer.view.level))
    if isinstance(reading, Assessment):
        return _section(outlooks.of_assessment(reading))
    assert isinstance(reading, Leaderboard)
    return _section(outlooks.of_leaderboard(reading)[subject.candidate.name])


def sample_size_of_scoring(scoring: Scoring) -> Iterator[Block]:
    """Yield how many rows a narrower interval would take for the leading column, and a lead over the next."""
    return _section(next(iter(outlooks.of_scoring(scoring).values())))
