"""The report: one HTML file that needs no network."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from ..charts import comparison as comparison_charts
from ..charts import models as model_charts
from ..charts import search as search_charts
from ..data.table import as_labels
from ..experiments import insights, summary
from ..experiments.leaderboard import names_of
from ..experiments.search import Search, search_behind
from ..learning.recipe import show
from ..search.strategies import STRATEGIES
from .card import model_card
from .citations import Bibliography
from .methods_text import methods_paragraph, openings_sentence, range_of
from .results import Results, Subject, versions

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_TRIALS = 1_000, 50, 10

_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "link", "autolink", "reference"])
)


def _under_a_heading(text: str) -> Markup:
    """A document inside the report: its title goes, and its sections move one level down."""
    tokens = _MARKDOWN.parse(text.partition("\n")[2])
    for token in tokens:
        token.tag = "h3" if token.type.startswith("heading") else token.tag
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _figure_json(figure: go.Figure) -> str:
    figure.layout.template = "plotly_white"
    return str(figure.update_layout(font={"family": "system-ui, sans-serif", "size": 13, "color": "#1c2430"}).to_json())


_TEMPLATES = Environment(
    loader=PackageLoader(str(__package__)),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
_TEMPLATES.filters.update(markdown=lambda text: Markup(_MARKDOWN.renderInline(text)), figure_json=_figure_json)
_TEMPLATES.globals.update(
    summary=summary, insights=insights, comparison_charts=comparison_charts, model_charts=model_charts,
    search_charts=search_charts, strategies=STRATEGIES, search_behind=search_behind, range_of=range_of,
)  # fmt: skip


def _cells(column: pd.Series) -> pd.Series:
    return column.astype("str") if column.dtype.kind == "M" else as_labels(column)


def _best_trials(search: Search) -> pd.DataFrame:
    metric = search.scorer.metric
    return pd.DataFrame(
        {"Rank": rank, "Trial": trial.number, metric.label: metric.format(trial.score)}
        | {name: show(value) for name, value in trial.params.items()}
        for rank, trial in enumerate(search.ranked[: min(SHOWN_TRIALS, len(search.scored))], 1)
    )


def _test_scores(results: Results) -> pd.DataFrame:
    level = results.level
    return pd.DataFrame(
        {
            "Opening": number,
            "Model": name,
            "Seed": opening.seed,
            "Score": summary.headline(estimate, opening.scorer().metric, level),
            "Interval": estimate.interval.name if estimate.interval else "",
        }
        for number, opening in enumerate(results.openings, 1)
        # A look taken with other features still counts, but its scores are not this problem's.
        if opening.problem.fingerprint == results.problem.fingerprint
        for name, estimate in zip(names_of(opening.recipes), opening.estimates(level))
    )


def report_html(
    results: Results, subject: Subject, answers: Mapping[str, str], factors: Sequence[str], with_rows: bool = False
) -> str:
    papers = Bibliography()
    rows = results.table.frame.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS]
    values: dict[str, Any] = {
        "paragraph": methods_paragraph(results, subject, papers),
        "card": _under_a_heading(model_card(results, subject, answers, factors)),
        "trials": _best_trials(results.search) if results.search else None,
        "test_scores": _test_scores(results),
        "rows": rows.apply(_cells).fillna("") if with_rows else None,
        "openings": openings_sentence(results),
        "today": f"{datetime.now(UTC):%Y-%m-%d}",
    }
    return _TEMPLATES.get_template("report.html.jinja").render(
        values, results=results, subject=subject, references=papers.references, versions=versions(),
        plotly=Markup(get_plotlyjs()),
    )  # fmt: skip
