"""Gives the appendix's section on the size of the sample."""

from collections.abc import Iterator

from ...experiments import outlooks
from ...experiments.compare.leaderboard import Leaderboard
from ...experiments.evaluate.assessment import Assessment
from ...experiments.rows_needed import Outlook
from ...experiments.score.scoring import Scoring
from ...experiments.tune.tuned import TunedCandidate
from ..subject import Subject
from ..wording.citations import Bibliography
from .blocks import Block, Heading, Paragraph, Table


def _section(outlook: Outlook, papers: Bibliography) -> Iterator[Block]:
    yield Heading("Sample size", answers=("10",) if outlook.risk_model else ())
    if risk := outlook.risk_model:
        yield Paragraph(risk.paragraph())
    yield Paragraph(outlook.for_width().text)
    if outlook.leads and not outlook.refusal:
        yield Paragraph(outlook.for_difference().text)
    yield Paragraph(outlook.assumptions, "note")
    if risk:
        caption = f"The rows that each criterion for a risk model asks for{papers.cite('riley')}"
        yield Table(caption, risk.table_of_criteria())


def sample_size(subject: Subject, papers: Bibliography) -> Iterator[Block]:
    """Yield whether the rows are enough for the subject, and how many a narrower interval would take."""
    reading = subject.reading
    if isinstance(subject.candidate, TunedCandidate):
        return _section(outlooks.of_tuned(subject.candidate, subject.scorer.view.level), papers)
    if isinstance(reading, Assessment):
        return _section(outlooks.of_assessment(reading), papers)
    assert isinstance(reading, Leaderboard)
    return _section(outlooks.of_leaderboard(reading)[subject.candidate.name], papers)


def sample_size_of_scoring(scoring: Scoring, papers: Bibliography) -> Iterator[Block]:
    """Yield how many rows a narrower interval would take for the leading column, and a lead over the next."""
    return _section(next(iter(outlooks.of_scoring(scoring).values())), papers)
