"""Scored predictions as a script that needs no Foldwise."""

from collections.abc import Sequence
from pathlib import Path

from ...experiments.decisions import Decision
from ...experiments.score.scoring import Scoring
from ...inference.fixed import counts_negative_calls
from ...predictions.columns import Column
from ...predictions.forms import AMOUNTS, CHANCES, CLASSES
from ...predictions.metrics import LABELS
from .metric_code import metric_values
from .script_parts import file_of
from .script_reading import reading_code
from .source_code import literal, render, with_imports


def _values(column: Column) -> str:
    """Source for a column's values in `rows`, as `Form.values` gives them."""
    form = column.form
    cells = f"rows[{literal(column.name)}]"
    if form.kind == CLASSES:
        return f"as_classes({cells}, {literal(form.renamed)})" if form.renamed else f"as_classes({cells})"
    if form.bands:
        ranks = {band: rank for rank, band in enumerate(form.bands, 1)}
        return f"{cells}.map({literal(ranks)})"
    return f"pd.to_numeric({cells}){' / 100' if form.in_percent else ''}"


def _for_the_positive_class(column: Column) -> str:
    if not column.is_turned:
        return _values(column)
    return f"1 - {_values(column)}" if column.form.kind == CHANCES else f"-{_values(column)}"


def _is_called(column: Column) -> str:
    """Source for which rows a column calls positive by itself."""
    return f"{_values(column)} {'<' if column.is_turned else '>='} {literal(column.cut)}"


def _predicted(scoring: Scoring, column: Column) -> str:
    """Source for what the metric reads of one column."""
    needs_labels = scoring.scorer.metric.needs == LABELS
    if column.form.kind == AMOUNTS:
        return f"{_values(column)}.to_numpy(float)"
    if column.form.strays and counts_negative_calls(scoring.scorer):
        return f"np.where({_values(column)} == 1 - POSITIVE, 1 - POSITIVE, POSITIVE)"
    if column.form.kind == CLASSES:
        return _values(column) if needs_labels else f"np.eye(len(classes))[{_values(column)}]"
    if needs_labels:
        return f"np.where({_is_called(column)}, POSITIVE, 1 - POSITIVE)"
    return f"by_class({_for_the_positive_class(column)})"


def scoring_script(scoring: Scoring, path: str | Path | None = None, decisions: Sequence[Decision] = ()) -> str:
    """Prints each column's score, and its counts at any threshold that was fixed or chosen for it."""
    source = scoring.dataset.source
    problem = scoring.scorer.problem
    columns = scoring.columns
    lines = {column.name: _predicted(scoring, column) for column in columns}
    values = metric_values(problem, scoring.scorer.metric)
    if scoring.scorer.metric.name == "mcc" and any(column.form.strays for column in columns):
        values["formula"] = "return matthews_corrcoef(actual, predicted)"  # the usual one knows only the classes
    script = render(
        "scoring.py.jinja",
        **values,
        problem=problem,
        reading_code=reading_code(source.table, problem, str(path or source.table.name), file_of(source, path)),
        lines=lines,
        has_rest=scoring.has_rest,
        fixed={column.name: _is_called(column) for column in columns if column.threshold is not None},
        chosen={
            each.card.name: f"{_for_the_positive_class(columns[each.card.position])} >= {literal(each.threshold)}"
            for each in decisions
        },
        code=" ".join(lines.values()),
    )
    return with_imports(script)
