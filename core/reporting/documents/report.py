"""Writes the report, as one HTML file that needs no network."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from ...charts import evaluation as evaluation_charts
from ...charts import models as model_charts
from ...charts import scorecard as scorecard_charts
from ...charts import search as search_charts
from ...data.dataset import Dataset
from ...data.table import as_labels
from ...experiments import headlines, scorecard_tables
from ...experiments.doubts import other_answers
from ...experiments.evaluate import summary
from ...experiments.score.notices import notices_of
from ...experiments.tune import insights
from ...experiments.tune.honest import honest_estimates
from ...experiments.tune.search import Search
from ...experiments.tune.tuning import Tuning
from ...learning.recipe import show
from ...search.space import describe_range
from ...search.strategies import STRATEGIES
from ...version import describe_versions, versions
from ..markup import MARKDOWN, as_html, as_plain_text
from ..results import Results
from ..subject import Subject
from ..wording.citations import Bibliography
from ..wording.methods_text import looks_sentence, methods_paragraph, sealing_sentence
from .card import model_card

SHOWN_ROWS = 1_000
SHOWN_COLUMNS = 50
SHOWN_TRIALS = 10


def card_as_html(text: str) -> Markup:
    """Return a model card as HTML for the report: its title goes, and its sections move one level down."""
    tokens = MARKDOWN.parse(text.partition("\n")[2])
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = "h3"
    return Markup(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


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
_TEMPLATES.filters.update(markdown=lambda text: Markup(as_html(text)), figure_json=_figure_json)
_TEMPLATES.globals.update(
    headlines=headlines, honest_estimates=honest_estimates, notices_of=notices_of,
    summary=summary, insights=insights, evaluation_charts=evaluation_charts, model_charts=model_charts,
    search_charts=search_charts, strategies=STRATEGIES, Tuning=Tuning, describe_range=describe_range,
    tables=scorecard_tables, scorecard_charts=scorecard_charts,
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
    view = results.view
    tests = [test.at_thresholds(results.leaderboard, results.rules) for test in results.final_tests]
    return pd.DataFrame(
        {
            "Look": look,
            "Model": name,
            "Score": as_plain_text(headlines.headline(estimate, test.scorer(view), view.level)),
            "Interval": f"{estimate.interval.name}. {estimate.caveat}".strip(". ") if estimate.interval else "",
        }
        for look, test in enumerate(tests, 1)
        # A look taken with other features still counts, but its scores are not this dataset's.
        if test.experiment.dataset.is_same_as(results.dataset)
        for name, estimate in zip(test.names(view), test.estimates(view))
    )


def render_report(template: str, dataset: Dataset, with_rows: bool, **values: Any) -> str:
    """Fill in a template that extends the frame which all reports share."""
    rows = dataset.table.frame.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS]
    rows = rows.set_axis(pd.RangeIndex(1, len(rows) + 1, name="Row"))
    return _TEMPLATES.get_template(template).render(
        values,
        dataset=dataset,
        problem=dataset.problem,
        rows=rows.apply(_cells).fillna("") if with_rows else None,
        today=f"{datetime.now(UTC):%Y-%m-%d}",
        versions=describe_versions(versions()),
        plotly=Markup(get_plotlyjs()),
    )


def report_html(
    results: Results, subject: Subject, answers: Mapping[str, str], factors: Sequence[str], with_rows: bool = False
) -> str:
    """Return the report. Its headline, paragraph and card are the subject's, and the other results follow."""
    papers = Bibliography()
    paragraph = methods_paragraph(subject, papers)
    return render_report(
        "report.html.jinja",
        subject.dataset,
        with_rows,
        results=results,
        other_answers=other_answers(subject.scorer),
        subject=subject,
        paragraph=paragraph,
        references=papers.references,
        card=card_as_html(model_card(subject, answers, factors)),
        trials=_best_trials(results.search) if results.search else None,
        test_scores=_test_scores(results),
        looks=looks_sentence(len(results.final_tests)),
        sealing=sealing_sentence(subject),
    )
