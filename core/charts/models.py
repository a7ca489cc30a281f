"""Draw several models side by side, and where one of them errs."""

from collections.abc import Sequence
from textwrap import wrap

import numpy as np
import plotly.graph_objects as go

from ..data.problem import Problem
from ..experiments.compare.leaderboard import Entry, Leaderboard
from ..experiments.follow_ups.final_test import FinalTest
from ..experiments.score.scoring import Scoring
from ..inference.baselines import Baseline
from ..inference.curves import Curve, Decomposition
from ..inference.diagnostics import Slice, confusion
from ..inference.scorer import Scorer, View
from ..learning.models import BASELINE
from ..notices import counted
from ..predictions.run import Run
from .evaluation import Bar, bar_chart
from .heading import titled
from .search import curve_traces
from .style import BLUE, GREEN, GREY, ORANGE, PALETTE, axis, faded, figure, literal, metric_axis


def _colour(entry: Entry) -> str:
    return GREY if entry.candidate.recipe.name == BASELINE else PALETTE[entry.position % len(PALETTE)]


def leaderboard(board: Leaderboard) -> go.Figure:
    """Draw each model's score and interval. A model that was tuned on these rows is marked as doubtful."""
    metric = board.scorer.metric
    bars = []
    for entry in board.entries:
        is_tuned = entry.candidate.is_tuned
        note = f"<b>{metric.format(entry.estimate.score)}</b>" + (" ⚠ tuned here" if is_tuned else "")
        bars.append(Bar(entry.name, entry.estimate, _colour(entry), note, doubtful=is_tuned))
    is_last_known = board.comparison.experiment.design.last_known
    baseline = next((Baseline(each.estimate.score, is_last_known) for each in board.scored if each.is_baseline), None)
    title = f"{board.scorer.title_with(str)} of each model"
    chart = bar_chart(board.scorer, bars, baseline=baseline)
    return titled(chart, title, board.comparison.experiment.dataset, y="Model")


def final_test_bars(test: FinalTest, view: View) -> go.Figure:
    """Draw each model's score on the test set."""
    scorer = test.scorer(view)
    bars = []
    for name, estimate in zip(test.names(view), test.estimates(view)):
        interval = estimate.interval.name if estimate.interval else ""
        bars.append(Bar(name, estimate, BLUE, f"<b>{scorer.metric.format(estimate.score)}</b>  {interval}"))
    title = f"{scorer.title_with(str)} on the test set"
    return titled(bar_chart(scorer, bars), title, test.experiment.dataset, y="Model")


def prediction_bars(scoring: Scoring) -> go.Figure:
    """Draw each column of predictions, best first."""
    bars = []
    for column, estimate in scoring.ranked:
        colour = PALETTE[scoring.columns.index(column) % len(PALETTE)]
        bars.append(Bar(column.name, estimate, colour, f"<b>{scoring.scorer.metric.format(estimate.score)}</b>"))
    title = f"{scoring.scorer.title_with(str)} of each column of predictions"
    return titled(bar_chart(scoring.scorer, bars), title, scoring.dataset, y="Column")


def paired_lines(board: Leaderboard) -> go.Figure:
    """Draw one line for each fold: lines that seldom cross mean a difference that holds whatever the split."""
    entries = [entry for entry in board.entries if entry.candidate.recipe.name != BASELINE]
    if len(entries) < 2:
        entries = board.entries
    scores = np.array([entry.estimate.scores for entry in entries]).T
    places = list(range(len(entries)))
    gapped = np.column_stack([scores, np.full(len(scores), np.nan)]).ravel()
    traces = [
        {
            "x": [*places, None] * len(scores),
            "y": gapped,
            "mode": "lines",
            "name": "One fold",
            "line": {"color": faded(GREY, 0.4), "width": 1},
            "hoverinfo": "skip",
        },
        {
            "x": places,
            "y": [entry.estimate.score for entry in entries],
            "mode": "markers",
            "name": "Mean",
            "hoverinfo": "y",
            "marker": {"color": [_colour(entry) for entry in entries], "size": 13},
        },
    ]
    names = {
        "tickvals": places,
        "ticktext": ["<br>".join(map(literal, wrap(entry.name, 12))) for entry in entries],
        "zeroline": False,
    }
    chart = figure(traces, names, metric_axis(board.scorer.metric, board.scorer.problem), height=300)
    return titled(chart, "The models' scores, fold by fold", board.comparison.experiment.dataset, x="Model")


def confusion_matrix(problem: Problem, run: Run) -> go.Figure:
    """Draw the confusion matrix.

    Cells show counts, but are shaded by their share of the actual class, so that a rare class can be read too.
    """
    counts = confusion(problem, run)
    labels = {
        "tickvals": list(range(len(counts))),
        "ticktext": [literal(label, 30) for label in problem.classes],
        "showgrid": False,
    }
    trace = {
        "type": "heatmap",
        "z": counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "text": counts.round(1),
        "texttemplate": "%{text:,}" if len(counts) <= 25 else None,
        "xgap": 2,
        "ygap": 2,
        "colorscale": [[0, "#EDF4FA"], [1, "#4FA3DB"]],
        "textfont": {"color": "#0F161D", "size": 14 if len(counts) <= 8 else 12},
        "hovertemplate": "%{text:,} rows, %{z:.0%} of their class<extra></extra>",
    }
    chart = figure(
        [trace],
        axis(
            "Predicted", **labels, tickangle=-45 if len(counts) > 6 else None
        ),  # leaning right, the last would be lost
        axis("Actual", **labels, autorange="reversed"),
        height=min(260 + 24 * len(counts), 900),
    )
    rows = "rows, averaged over the repeats" if (counts % 1).any() else "rows"
    return titled(chart, "Confusion matrix", remark=f"{rows}, shaded by their share of the actual class")


def slice_bars(scorer: Scorer, slices: Sequence[Slice], column: str) -> go.Figure:
    """Draw the score and interval in each subgroup of a column, beside the number of rows that it rests on."""

    def bar(part: Slice) -> Bar:
        estimate = part.estimate
        warning = f" <b>⚠</b> {estimate.warning}" if estimate.warning else ""
        note = f"<b>{scorer.metric.format(estimate.score)}</b>  {counted(part.rows, 'row')}{warning}"
        return Bar(part.label, estimate, BLUE, note, doubtful=bool(estimate.caveat))

    return titled(bar_chart(scorer, [bar(part) for part in slices]), f"{scorer.title_with(str)} by {column}", y=column)


def learning_chart(scorer: Scorer, curve: Curve) -> go.Figure:
    """Draw training and held-out score against the number of training rows."""
    chart = figure(
        curve_traces(curve, list(curve.values)),
        axis("Training rows", rangemode="tozero"),
        metric_axis(scorer.metric, scorer.problem),
        height=340,
    )
    return titled(chart, "Learning curve")


def decomposition_bars(problem: Problem, parts: Decomposition) -> go.Figure:
    """Draw a waterfall from bias and variance to the total error.

    With classes, some variance helps, and is taken off.
    """
    if problem.classes:
        steps = {"Bias and noise": parts.bias, "Variance": parts.variance, "Variance that helps": -parts.helpful}
        title = "Error rate"
        number = ".1%"
    else:
        steps = {"Bias² and noise": parts.bias, "Variance": parts.variance}
        title = "Mean squared error"
        number = ",.4~r"
    trace = {
        "type": "waterfall",
        "x": [*steps, "Total"],
        "y": [*steps.values(), 0],
        "measure": ["relative"] * len(steps) + ["total"],
        "increasing": {"marker": {"color": ORANGE}},
        "decreasing": {"marker": {"color": GREEN}},
        "totals": {"marker": {"color": BLUE}},
        "texttemplate": f"%{{delta:{number}}}",
        "hoverinfo": "skip",
        "connector": {"line": {"color": GREY, "width": 1}},
    }
    chart = figure([trace], {}, axis(title, tickformat=number), height=340)
    return titled(chart, "Bias and variance", x="Part of the error")
