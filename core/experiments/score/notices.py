"""Write the notices about scored predictions: their rows, how each column was read, and the intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...inference.recommended import coverage_warnings
from ...inference.scorecard import Scorecard
from ...notices import Notice, counted, listed, quoted
from ...predictions.class_columns import HOW_TO_JOIN, are_shares, plain_class_columns, why_misordered
from ...predictions.columns import Column
from ...predictions.forms import BY_CLASS, CLASSES, SCORES
from ...predictions.metrics import LABELS, METRICS
from .scoring import Scoring


def _about_the_rows(scoring: Scoring) -> Iterator[Notice]:
    problem = scoring.scorer.problem
    table = scoring.dataset.table
    total = len(table.frame)
    used = {None, problem.spec.target, problem.spec.group, *problem.features}
    yield from (notice for notice in table.notices if notice.column in used)
    if lost := total - len(problem):
        message = f"{lost:,} of {total:,} rows lack the truth or any prediction, and are left out."
        yield Notice("missing-prediction", message, serious=lost > total / 5)
    for column in scoring.columns:
        if gaps := len(problem) - len(column.run.rows):
            message = (
                f"{quoted(column.name)} has no value in {gaps:,} of {len(problem):,} rows. Its score is for the "
                "others, which may be easier or harder; two columns are compared on the rows that both have."
            )
            yield Notice("missing-prediction", message, column.name, serious=gaps > len(problem) / 5)


def _about_class_columns(scoring: Scoring) -> Iterator[Notice]:
    predictions = scoring.predictions
    problem = predictions.problem
    for model, columns in predictions.class_columns.items():
        if predictions.forms[model].is_by_place:
            message = f"The columns of {quoted(model)} were taken in the sorted order of the classes."
        else:
            message = f"{quoted(model)} is one model, whose probabilities are in {listed(columns, 4)}."
        yield Notice("class-columns", message)
        if why := why_misordered(problem, model, predictions.cells[model]):
            yield Notice("reversed", f"{why} They are scored as named. Check their names.", serious=True)
    unseen = [label for place, label in enumerate(problem.classes) if place not in problem.y]
    if unseen and predictions.class_columns:
        message = (
            f"No row is of the class {listed(unseen)}, which has a column of probabilities. To predict it is an "
            "error, and figures that need rows of every class are undefined."
        )
        yield Notice("stray-class", message, problem.spec.target)


def _about_parted_columns(scoring: Scoring) -> Iterator[Notice]:
    """Warn where columns that are scored as several models look like one model's."""
    problem = scoring.predictions.problem
    singles = pd.DataFrame(scoring.predictions.graded)
    groups = [list(columns) for columns in plain_class_columns(problem.classes, singles).values()]
    if not groups and singles.shape[1] == len(problem.classes) > 0 and are_shares(singles):
        groups = [list(singles)]
    for names in groups:
        message = (
            f"{listed(names)} add up to 1, like one model's probabilities of the classes, but each is scored as a "
            f"model of its own. {HOW_TO_JOIN}"
        )
        yield Notice("class-columns", message, serious=True)


def _about_the_reading(scoring: Scoring, column: Column) -> Iterator[Notice]:
    spec = scoring.scorer.problem.spec
    form = column.form
    name = quoted(column.name)
    if form.bands:
        ranks = ", ".join(f"{quoted(band)} as {rank}" for rank, band in enumerate(form.bands, 1))
        yield Notice("risk-bands", f"{name} was read as a ranking score, with {ranks}.", column.name)
    elif form.kind == SCORES:
        message = f"{name} has values outside 0 to 1, and was read as a ranking score."
        if scoring.predictions.could_be_percent(column.name):
            message += " If they are percentages, say so with `percent`: their calibration is then judged too."
        yield Notice("ranking-score", message, column.name)
    if column.is_turned:
        message = (
            f"{name} speaks for {quoted(scoring.spoken_for(column))}, so its low values count for "
            f"{quoted(spec.positive)}."
        )
        yield Notice("other-class", message, column.name)
    if form.renamed:
        message = f"In {name}, {listed(form.renamed)} counted as {listed(dict.fromkeys(form.renamed.values()))}."
        yield Notice("respelled", message, column.name)
    if form.strays:
        message = f"{name} also predicts {listed(form.strays, 4)}, which {quoted(spec.target)} lacks: those are errors."
        yield Notice("stray-class", message, column.name)


def _about_the_values(scoring: Scoring, column: Column, card: Scorecard) -> Iterator[Notice]:
    metric = scoring.scorer.metric
    name = quoted(column.name)
    outcomes = card.run.outcomes(card.scorer.problem)
    messages = {}
    if column.form.is_graded and (auc := METRICS["roc-auc"].score(outcomes)) < 0.5:
        messages["reversed"] = (
            f"{name} seems reversed: its AUC is {auc:.3f}, so higher values go with the class that is not "
            f"{quoted(scoring.spoken_for(column))}. It is scored as given. Check the positive class."
        )
    if column.form.kind == CLASSES and metric.ranks_rows:
        messages["labels-as-ranking"] = (
            f"{name} holds only labels, which rank the rows coarsely. Its probabilities would do better."
        )
    if (cut := scoring.stated_cut(column)) is not None and np.ptp(outcomes.predicted) == 0:
        messages["threshold"] = f"At the threshold {cut:g}, {name} puts every row in one class. Choose another."
    if metric.punishes_certainty:
        of_true_class = outcomes.class_scores[np.arange(len(outcomes)), outcomes.y]
        if certain := int((of_true_class == 0).sum()):
            messages["certain-and-wrong"] = (
                f"{name} gives the true class no chance in {counted(certain, 'row')}. Each counts as a loss of 36."
            )
    yield from (Notice(code, message, column.name, serious=True) for code, message in messages.items())


def _about_the_question(scoring: Scoring) -> Iterator[Notice]:
    problem = scoring.scorer.problem
    metric = scoring.scorer.metric
    graded = [column for column in scoring.columns if column.form.is_graded]
    if scoring.has_idle_threshold:
        message = "The threshold is not used: it is for a column of probabilities or scores."
        if any(column.form.kind == BY_CLASS for column in scoring.columns):
            message = "The threshold is not used: of three classes or more, each row is called the likeliest."
        yield Notice("threshold", message)
    if problem.positive is None and metric.by_class:
        message = f"With {len(problem.classes)} classes none is positive: {metric.label} is their mean."
        yield Notice("macro-average", message)
    if scoring.has_rest:
        message = f"Every figure is for {quoted(problem.spec.positive)} against the other classes taken as one."
        yield Notice("against-the-rest", message, problem.spec.target)
    is_undecided_at_a_cut = metric.needs == LABELS and len(graded) == len(scoring.columns) > 1 and not scoring.winner
    if is_undecided_at_a_cut and (winner := scoring.on("roc-auc").winner):
        message = f"{metric.label} sees only one threshold. By `roc-auc`, which sees all, {quoted(winner.name)} wins."
        yield Notice("winner-by-auc", message, winner.name)


def notices_of(scoring: Scoring) -> list[Notice]:
    """Return all the notices about a scoring, each once."""
    notices = [*_about_the_rows(scoring), *_about_the_question(scoring), *scoring.dataset.scoring_notices]
    notices += [*_about_class_columns(scoring), *_about_parted_columns(scoring)]
    notices += scoring.scorer.metric.notices
    for column, card, estimate in zip(scoring.columns, scoring.scorecards, scoring.estimates):
        notices += _about_the_reading(scoring, column)
        notices += _about_the_values(scoring, column, card)
        notices += coverage_warnings(card.scorer, estimate, [card.run])
    return list({notice.message: notice for notice in notices}.values())
