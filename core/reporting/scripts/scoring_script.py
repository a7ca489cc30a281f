"""Writes the scoring of predictions as a script that needs no Foldwise."""

from collections.abc import Sequence
from pathlib import Path

from ...experiments.decisions import Decision
from ...experiments.score.scoring import Scoring
from ...inference.fixed import counts_negative_calls
from ...predictions.columns import Column
from ...predictions.forms import AMOUNTS, BY_CLASS, CHANCES, CLASSES
from ...predictions.metrics import LABELS
from .linking import link
from .metric_code import metric_parts
from .parts import classifying
from .script_reading import file_of, reading_code, reading_parts
from .source_code import lines, literal


def _by_class(column: Column) -> str:
    """Return source for a model's probabilities in `rows`, with a column for each class."""
    values = f"rows[{literal(list(column.form.class_columns))}].to_numpy(float)"
    return f"{values} / 100" if column.form.in_percent else values


def _values(column: Column) -> str:
    """Return source for a column's values in `rows`, as `Form.values` gives them."""
    form = column.form
    cells = f"rows[{literal(column.name)}]"
    if form.kind == BY_CLASS:
        return "probabilities[:, POSITIVE]"
    if form.kind == CLASSES:
        return f"as_classes({cells}, {literal(form.renamed)})" if form.renamed else f"as_classes({cells})"
    if form.bands:
        ranks = {band: rank for rank, band in enumerate(form.bands, 1)}
        return f"{cells}.map({literal(ranks)})"
    return f"pd.to_numeric({cells}){' / 100' if form.in_percent else ''}"


def _for_the_positive_class(column: Column) -> str:
    """Return source for a column's values, turned so that higher ones speak for the positive class."""
    if not column.is_turned:
        return _values(column)
    return f"1 - {_values(column)}" if column.form.kind == CHANCES else f"-{_values(column)}"


def _is_called(column: Column) -> str:
    """Return source for which rows a column calls positive by itself."""
    return f"{_values(column)} {'<' if column.is_turned else '>='} {literal(column.cut)}"


def _predicted(scoring: Scoring, column: Column) -> str:
    """Return source for what the metric reads of one column."""
    needs_labels = scoring.scorer.metric.needs == LABELS
    if column.form.kind == AMOUNTS:
        return f"{_values(column)}.to_numpy(float)"
    if column.form.kind == BY_CLASS and scoring.has_rest:
        positive = scoring.dataset.problem.positive
        called = f"(probabilities.argmax(axis=1) == {positive}).astype(int)"
        return called if needs_labels else f"by_class(probabilities[:, {positive}])"
    if column.form.kind == BY_CLASS and not (needs_labels and column.threshold is not None):
        return "probabilities.argmax(axis=1)" if needs_labels else "probabilities"
    if column.form.strays and counts_negative_calls(scoring.scorer):
        return f"np.where({_values(column)} == 1 - POSITIVE, 1 - POSITIVE, POSITIVE)"
    if column.form.kind == CLASSES:
        return _values(column) if needs_labels else f"np.eye(len(classes))[{_values(column)}]"
    if needs_labels:
        return f"np.where({_is_called(column)}, POSITIVE, 1 - POSITIVE)"
    return f"by_class({_for_the_positive_class(column)})"


def _rows_code(scoring: Scoring, column: Column) -> str:
    """Return the lines that pick the rows which a column has a value for, and their truth."""
    truth = "as_classes(rows[TRUTH])" if scoring.scorer.problem.classes else "rows[TRUTH].to_numpy(float)"
    names = list(column.form.class_columns) or [column.name]
    code = f"rows = table.dropna(subset={literal(names)})\ny = {truth}"
    return f"{code}\nprobabilities = {_by_class(column)}" if column.form.kind == BY_CLASS else code


def _weights(scoring: Scoring) -> str:
    """Return source for the further argument that weights the `rows`, if they have weights."""
    name = scoring.scorer.problem.spec.weight
    return f", rows[{literal(name)}].to_numpy(float)" if name else ""


def _counts_code(scoring: Scoring, column: Column, how: str, is_called: str) -> str:
    """Return the lines that print a column's confusion matrix at a threshold, which was fixed or chosen."""
    counts = f'counts = count({literal(column.name)}, "{how}", y, {is_called}{_weights(scoring)})'
    return lines(_rows_code(scoring, column), counts)


def scoring_script(scoring: Scoring, path: str | Path | None = None, decisions: Sequence[Decision] = ()) -> str:
    """Return a script that prints each column's score, and its counts at any threshold that was fixed or chosen."""
    source, columns = scoring.dataset.source, scoring.columns
    problem, metric = scoring.scorer.problem, scoring.scorer.metric
    reading = reading_code(source.table, problem, str(path or source.table.name), file_of(source, path))
    truth = [f"TRUTH = {literal(problem.spec.target)}", "table = table.dropna(subset=[TRUTH])"]
    if problem.classes:
        truth.append(f"classes = pd.Index({literal(list(problem.classes))})")
    if problem.positive is not None:
        truth.append(f"POSITIVE = {problem.positive}  # its place among the classes")

    scores = ["# The scores, each on the rows that its column has a value for", "scores = {}"]
    for column in columns:
        scores.append(_rows_code(scoring, column))
        scores.append(f"scores[{literal(column.name)}] = score(y, {_predicted(scoring, column)}{_weights(scoring)})")
    scores.append('for name, value in scores.items():\n    print(f"{name!a}: {value:.4f}")')
    sections = [f"# The table\n{reading}", lines(*truth), lines(*scores)]

    if fixed := [column for column in columns if column.threshold is not None]:
        counts = [_counts_code(scoring, column, "fixed", _is_called(column)) for column in fixed]
        sections.append(lines("# Thresholds that were fixed beforehand", *counts))
    if decisions:
        counts = ["# Thresholds chosen on these rows, so these counts flatter them. The model card corrects for that."]
        for each in decisions:
            column = columns[each.card.position]
            is_called = f"{_for_the_positive_class(column)} >= {literal(each.threshold)}"
            if column.form.kind == BY_CLASS and scoring.has_rest:
                is_called = f"probabilities[:, {scoring.dataset.problem.positive}] >= {literal(each.threshold)}"
            counts.append(_counts_code(scoring, column, "chosen", is_called))
        sections.append(lines(*counts))

    parts = {
        **reading_parts(source.table),
        **metric_parts(problem, metric),
        "count": classifying.count,
        "as_classes": classifying.against_the_rest if scoring.has_rest else classifying.among_classes,
        "by_class": classifying.ranks_by_class if metric.ranks_rows else classifying.probabilities_by_class,
    }
    purpose = f"Repeats Foldwise's scoring of predictions, and prints each column's {metric.label}."
    return link(f"{purpose}\n\nThe intervals are in the report.\n", sections, parts)
