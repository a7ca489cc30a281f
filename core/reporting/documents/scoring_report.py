"""Writes the paragraph and the card for predictions that were made elsewhere."""

from collections.abc import Mapping, Sequence

from ...data.columns.arrays import FEWEST_ROWS
from ...experiments.decisions import Decision
from ...experiments.score.notices import notices_of
from ...experiments.score.scoring import UNSEEN, Scoring
from ...inference import diagnostics
from ...notices import in_words
from ...predictions.metrics import LABELS
from ...version import versions
from ..markup import in_prose
from ..wording.citations import Bibliography
from ..wording.methods_text import form_sentence, in_full, mid_sentence
from .card import render_card


def scoring_sentence(scoring: Scoring) -> str:
    """Return the scores in one sentence, for an abstract or a results section."""
    scorer = scoring.scorer
    metric = scorer.metric
    parts = []
    for column, estimate in zip(scoring.columns, scoring.estimates):
        interval = f" ({scorer.view.level:.0%} confidence interval {estimate.interval_text(metric)})"
        part = f"{metric.format(estimate.score)} for “{column.name}”"
        if metric.needs == LABELS and column.cut is not None:
            part += f" at a threshold of {column.cut:g}"
        if len(column.run.rows) < len(scorer.problem):
            part += f" on the {len(column.run.rows):,} that it predicts"
        parts.append(part + interval if estimate.interval else part)
    target = scorer.problem.spec.target
    name = mid_sentence(metric.label)
    return f"In predicting “{target}” on {len(scorer.problem):,} rows, the {name} was {in_words(parts)}."


def scoring_paragraph(scoring: Scoring, papers: Bibliography) -> str:
    """Return the methods paragraph of a scoring. `papers` collects what it cites."""
    problem = scoring.scorer.problem
    spec = problem.spec
    columns = in_words(f"“{column.name}” ({scoring.read_as(column)})" for column in scoring.columns)
    sentences = [f"We scored predictions of “{spec.target}” that had been made beforehand: {columns}."]
    if lost := len(scoring.dataset.table.frame) - len(problem):
        sentences.append(f"We excluded {lost:,} of the table's rows, for lacking the truth or any prediction.")
    sentences += [in_prose(doubt.outcome) for doubt in problem.doubts]
    if spec.group:
        sentences.append(f"Rows of the same “{spec.group}” were resampled together ({problem.unit_count:,} groups).")
    if spec.weight:
        effective = f"{problem.effective_units:,.0f}"
        sentences.append(f"Rows were weighted by “{spec.weight}”; their effective number (Kish) was {effective}.")
    sentences.append(scoring_sentence(scoring))
    intervals = {estimate.interval.name: estimate.interval for estimate in scoring.estimates if estimate.interval}
    for name, interval in intervals.items():
        sentences += [
            f"Intervals are by {in_full(name)}{papers.cite(interval.method)}.",
            form_sentence(interval, papers),
        ]
    if tests := [pair.gap.test for pair in scoring.pairs if pair.gap.rows >= FEWEST_ROWS]:
        test = tests[0]
        holm = f", with Holm's adjustment{papers.cite('holm')}" if len(scoring.pairs) > 1 else ""
        rows = "the rows that both columns predict" if scoring.has_gaps else "the same rows"
        sentences.append(f"Differences were tested on {rows}, by {in_full(test)}{papers.cite(test)}{holm}.")
        if test == "McNemar":
            sentences.append(f"Their intervals are adjusted Wald intervals{papers.cite('bonett')}.")
    sentences += [
        f"The scores estimate performance on new rows from the same source. {UNSEEN}",
        f"We used Foldwise {versions()['Foldwise']}, with random seed {scoring.seed}.",
    ]
    return " ".join(filter(None, sentences))


def scoring_methods(scoring: Scoring) -> str:
    """Return the methods paragraph, and below it the papers that it cites."""
    papers = Bibliography()
    paragraph = scoring_paragraph(scoring, papers)
    return "\n".join([paragraph, "", "References", *papers.references]) if papers.references else paragraph


def scoring_card(
    scoring: Scoring,
    answers: Mapping[str, str],
    factors: Sequence[str],
    decisions: Sequence[Decision] = (),
    in_report: bool = False,
) -> str:
    """Return the model card of the leading column. `factors` are the columns to score subgroups by."""
    column, estimate = scoring.ranked[0]
    frame = scoring.dataset.table.frame
    subgroups = {name: diagnostics.slices(scoring.scorer, column.run, frame[name]) for name in factors}
    return render_card(
        "scoring_card.md.jinja", scoring.dataset, scoring.scorer, estimate, subgroups, notices_of(scoring), answers,
        scoring=scoring, column=column, scorecard=scoring.ranked_scorecards[0], decisions=decisions,
        in_report=in_report,
    )  # fmt: skip
