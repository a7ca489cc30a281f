"""Puts a report together: two pages with the answer, a figure, a table and the method, and an appendix on request."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from ...data.dataset import Dataset
from ...experiments import headlines
from ...experiments.compare.leaderboard import Leaderboard
from ...experiments.decisions import Decision
from ...experiments.doubts import other_answers
from ...experiments.evaluate import summary
from ...experiments.evaluate.assessment import Assessment
from ...experiments.result import Status
from ...experiments.score.notices import notices_of
from ...experiments.score.scoring import Scoring
from ...experiments.tune.search import Search
from ...inference.scorer import Scorer
from ...notices import Notice, counted, quoted
from ..markup import escaped
from ..results import Results
from ..subject import Subject
from ..wording.citations import Bibliography
from ..wording.methods_text import looks_sentence, methods_parts, sealing_sentence
from . import appendix, findings, sites, study, tripod
from .blocks import Block, Heading, Paragraph, Report, Table
from .card import model_card, usual_factors
from .coefficients import coefficients_section
from .sample_size import sample_size, sample_size_of_scoring
from .scoring_report import scoring_card, scoring_paragraph
from .shapes import shapes_section

_STOPPED = "The run was stopped early. This is only the part that had finished."


@dataclass(frozen=True)
class Contents:
    """These are the user's choices of what a report holds beyond its two pages."""

    appendix: bool = False
    answers: Mapping[str, str] = field(default_factory=dict)  # to the model card's questions
    factors: Sequence[str] | None = None  # the columns to score the card's subgroups by, if not the usual ones
    with_rows: bool = False

    def factors_of(self, dataset: Dataset) -> Sequence[str]:
        """Return the columns to score subgroups by."""
        return usual_factors(dataset) if self.factors is None else self.factors


def _title(name: str, dataset: Dataset) -> str:
    return f"{name} for “{dataset.problem.spec.target}”"


def _byline(dataset: Dataset) -> Paragraph:
    problem = dataset.problem
    parts = [dataset.source.name, counted(len(problem), "row"), problem.task, f"{datetime.now(UTC):%Y-%m-%d}"]
    return Paragraph(escaped(" · ".join(parts)), "note")


def _cautions(scorer: Scorer, notices: Sequence[Notice]) -> Iterator[Block]:
    """Yield the doubts that changed the result, and the serious notices. They always stand beside the answer."""
    yield from (Paragraph(sentence, "warning") for sentence in other_answers(scorer))
    yield from findings.remarks(notice for notice in notices if notice.serious)


def _references(title: str, level: Literal[1, 2], papers: Bibliography) -> Iterator[Block]:
    if papers.references:
        yield Heading(title, level)
        yield from (Paragraph(escaped(reference), "reference") for reference in papers.references)


def _method(parts: Sequence[str], papers: Bibliography, answers: tuple[str, ...] = ()) -> Iterator[Block]:
    yield Heading("Method", answers=answers)
    yield from (Paragraph(escaped(part)) for part in parts)
    yield from _references("References", 2, papers)


def _on_the_test_set(results: Results, subject: Subject) -> Iterator[Block]:
    """Yield the subject's first score on its test set, and a warning if that set was opened again."""
    view = results.view
    if subject.result.experiment.sealed is None:
        return
    scores = (
        f"**On the test set,** {escaped(name)}: {headlines.headline(estimate, test.scorer(view), view.level)}."
        for _, test in results.looks
        for recipe, name, estimate in zip(test.experiment.recipes, test.names(view), test.estimates(view))
        if recipe == subject.candidate.recipe
    )
    yield Paragraph(next(scores, ""))
    if subject.looks > 1:
        yield findings.warning(looks_sentence(subject.looks))


def _headline(subject: Subject) -> Iterator[Block]:
    estimate, scorer, reading = subject.estimate, subject.scorer, subject.reading
    figure = headlines.headline(estimate, scorer, scorer.view.level)
    basis = f"It estimates {estimate.meaning}."
    if subject.candidate.is_tuned:
        basis += " The model was tuned on these rows; this estimate comes from the search, and allows for that."
    elif isinstance(reading, Assessment):
        basis += f" It comes from {headlines.origin(estimate)}. {estimate.reason}"
    yield Paragraph(f"**{figure}**", "answer")
    yield Paragraph(f"{headlines.against_no_skill(estimate, scorer)} {basis}")
    yield Paragraph(estimate.caveat, "warning")


def _each_method(assessment: Assessment) -> Iterator[Block]:
    """Yield the answer of each method that was named, where none gives the number to report."""
    for estimate in assessment.estimates:
        figure = headlines.headline(estimate, assessment.scorer, assessment.view.level)
        flattery = f" {estimate.caveat}" if estimate.flatters else ""
        yield Paragraph(f"**{estimate.label}:** {figure}.{flattery}", "warning" if flattery else "body")
    yield Paragraph("Only these methods have run, and none is singled out as the number to report.", "note")


def _answer(results: Results, subject: Subject) -> Iterator[Block]:
    if subject.sites:
        yield from sites.answer(subject.sites)
    elif isinstance(subject.reading, Assessment) and not (subject.reading.recommended or subject.candidate.is_tuned):
        yield from _each_method(subject.reading)
    else:
        yield from _headline(subject)
    notices = [*subject.dataset.notices, *subject.notices]
    if isinstance(subject.reading, Assessment):
        yield Paragraph(summary.on_second_table(subject.reading))
        notices += [] if subject.sites else subject.reading.own_notices  # a tuned model's are its search's
    elif isinstance(subject.reading, Leaderboard):
        notices += subject.reading.notices
    if subject.decision:
        yield Paragraph(f"{subject.decision.sentence()} The score above is at the usual threshold.")
    yield from _on_the_test_set(results, subject)
    if subject.result.status is not Status.COMPLETE:
        yield findings.warning(_STOPPED)
    yield from _cautions(subject.scorer, notices)


def _findings(results: Results, reading: Assessment | Leaderboard | Search) -> Iterator[Block]:
    if isinstance(reading, Assessment) and reading.leading_sites:
        return iter([Heading("Site by site", answers=("12d", "23b")), *sites.forest(reading.leading_sites)])
    if isinstance(reading, Assessment):
        return findings.methods_compared(reading)
    if isinstance(reading, Leaderboard):
        return findings.models_compared(reading)
    return findings.search_made(reading, results.view.level, results.search_count)


def _sections(
    results: Results, subject: Subject, contents: Contents, told: object, papers: Bibliography
) -> Iterator[Block]:
    """Yield all that the two pages leave out. `told` is the result whose findings they hold.

    What a paper needs comes first and in a paper's order, and then how the estimates came about.
    """
    dataset, assessment = subject.dataset, results.assessment
    yield from study.rows_studied(results, subject)
    yield from sample_size(subject, papers)
    yield from study.inputs_and_output(subject)
    basis = f"{subject.mention}. Method: {subject.estimate.label} ({escaped(subject.splits.splitter)})."
    if subject.sites:
        yield from sites.scorecard(subject.sites)
    else:
        yield from appendix.scorecard(subject.scorecards, [subject.decision] if subject.decision else [], basis, papers)
    yield from coefficients_section(subject, papers)
    yield from shapes_section(subject, papers)
    if assessment and assessment.by_site and not assessment.leading_sites:
        yield from sites.in_the_appendix(assessment.by_site, papers)
    if assessment:
        yield from appendix.second_table(assessment)
    yield from appendix.looks_at_test_set(results)
    if results.search and results.search.best:
        if told is not results.search:
            yield from _findings(results, results.search)
        yield from appendix.course_of_search(results.search)
    if board := results.leaderboard:
        if not isinstance(told, Leaderboard):
            yield from _findings(results, board)
        yield from appendix.pairs_of_models(board)
    if assessment:
        if not isinstance(told, Assessment):
            yield from _findings(results, assessment)
        if not assessment.leading_sites:  # or else the methods' intervals would pass for those of a new site
            yield from appendix.all_methods(assessment)
            yield from appendix.the_working(assessment)
    yield from appendix.record(dataset, subject.seed, [f"**Test set:** {sealing_sentence(subject)}"])
    factors = contents.factors_of(dataset)
    yield from appendix.card_section(model_card(subject, contents.answers, factors, in_report=True), bool(factors))


def _appendix(before: Sequence[Block], sections: Sequence[Block], papers: Bibliography) -> list[Block]:
    """Return the sections after a list of their contents, and before the checklist and the `papers` that they cite."""
    body = [*sections, *tripod.checklist([*before, *sections], papers)]
    body += _references("References of the appendix", 1, papers)
    titles = [block.text for block in body if isinstance(block, Heading) and block.level == 1]
    contents = Paragraph(f"**Contents:** {escaped(' · '.join(titles))}", "note")
    return [Heading("Appendix", on_new_page=True), contents, *body]


def report_of(results: Results, subject: Subject, contents: Contents) -> Report:
    """Return the report on one subject. The other results are in its appendix."""
    dataset = subject.dataset
    told = subject.reading or subject.result
    assert isinstance(told, Assessment | Leaderboard | Search)
    papers = Bibliography()
    blocks = [_byline(dataset), *_answer(results, subject), *_findings(results, told)]
    answers = ("12a", "12c") if subject.candidate.recipe.takes_raw_columns else ("12a", "12b", "12c")
    blocks += _method(methods_parts(subject, papers, with_warnings=False), papers, answers)
    if contents.appendix:
        cited = Bibliography()
        blocks += _appendix(blocks, list(_sections(results, subject, contents, told, cited)), cited)
    if contents.with_rows:
        blocks += appendix.data_rows(dataset)
    return Report.of(_title(subject.name, dataset), blocks)


def report_of_scoring(scoring: Scoring, contents: Contents, decisions: Sequence[Decision] = ()) -> Report:
    """Return the report on predictions that were made elsewhere."""
    dataset = scoring.dataset
    notices = notices_of(scoring)
    papers = Bibliography()
    blocks: list[Block] = [_byline(dataset), Paragraph(scoring.verdict(), "answer")]
    blocks += [Paragraph(f"{escaped(each.card.name)}: {each.sentence()}") for each in decisions]
    blocks += [*_cautions(scoring.scorer, notices), *findings.predictions_scored(scoring)]
    blocks += _method([scoring_paragraph(scoring, papers)], papers)
    if contents.appendix:
        cited, cards, factors = Bibliography(), scoring.ranked_scorecards, contents.factors_of(dataset)
        sections = [*study.rows_scored(dataset, notices), *sample_size_of_scoring(scoring, cited)]
        sections += appendix.scorecard(cards, decisions, f"The predictions in {quoted(cards[0].name)}.", cited)
        if scoring.pairs:
            sections += [Heading("The columns in pairs"), Table("The difference of every two", scoring.pair_table())]
        sections += appendix.record(dataset, scoring.seed)
        card = scoring_card(scoring, contents.answers, factors, decisions, in_report=True)
        sections += appendix.card_section(card, bool(factors))
        blocks += _appendix(blocks, sections, cited)
    if contents.with_rows:
        blocks += appendix.data_rows(dataset)
    return Report.of(_title("Predictions", dataset), blocks)


def report_without_number(results: Results, scorer: Scorer, notices: Sequence[Notice]) -> Report:
    """Return the report on a result that has no sound number, which says why."""
    dataset = results.dataset
    blocks: list[Block] = [_byline(dataset), Paragraph("**No number to report**", "answer")]
    blocks += [Paragraph(results.why_no_number), *_cautions(scorer, notices)]
    return Report.of(_title("No estimate", dataset), blocks)
