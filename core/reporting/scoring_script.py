"""Scored predictions as a script that needs no Foldwise."""

from collections.abc import Sequence
from pathlib import Path

from ..experiments.decisions import Decision
from ..experiments.scoring import Scoring
from ..predictions.columns import AMOUNTS, CLASSES, Column
from ..predictions.metrics import LABELS
from .script_parts import file_of, metric_values
from .script_reading import reading_code
from .source_code import literal, render, with_imports


def _numbers(column: Column) -> str:
    return f"pd.to_numeric(table[{literal(column.name)}])" + (" / 100" if column.in_percent else "")


def _predicted(scoring: Scoring, position: int) -> str:
    """Source for what the metric reads of one column."""
    column = scoring.columns[position]
    cells = f"table[{literal(column.name)}]"
    if column.kind == AMOUNTS:
        return f"{cells}.to_numpy(float)"
    if column.kind != CLASSES:
        cells = _numbers(column)
    if scoring.scorer.metric.needs != LABELS:
        return f"np.eye(len(classes))[as_classes({cells})]" if column.kind == CLASSES else f"by_class({cells})"
    if column.kind == CLASSES:
        return f"as_classes({cells})"
    return f"np.where({cells} >= {literal(column.threshold)}, POSITIVE, 1 - POSITIVE)"


def scoring_script(scoring: Scoring, path: str | Path | None = None, decisions: Sequence[Decision] = ()) -> str:
    """Prints each column's score, and its counts at any threshold that was chosen for it."""
    source = scoring.dataset.source
    problem = scoring.scorer.problem
    lines = {column.name: _predicted(scoring, position) for position, column in enumerate(scoring.columns)}
    script = render(
        "scoring.py.jinja",
        **metric_values(problem, scoring.scorer.metric),
        problem=problem,
        reading_code=reading_code(source.table, problem, str(path or source.table.name), file_of(source, path)),
        lines=lines,
        has_rest=scoring.has_rest,
        cuts=[(each.card.name, _numbers(scoring.columns[each.card.position]), each.threshold) for each in decisions],
        code=" ".join(lines.values()),
    )
    return with_imports(script)
