"""Draw what goes with a scorecard: curves with their bands, the threshold, and the columns' importance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..experiments.decisions import Decision
from ..experiments.follow_ups.importance import Importance
from ..inference import bands
from ..inference.bands import Band
from ..inference.calibration_curve import risk_histograms
from ..inference.scorecard import Scorecard
from ..inference.scorer import Scorer
from ..predictions.metrics import METRICS, Metric
from .heading import titled
from .style import (
    BLUE,
    DASHES,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PINK,
    axis,
    faded,
    figure,
    literal,
    rule,
    thinned,
    whiskers,
)

MOST_OVERLAID = 6
MOST_COLUMNS = 20

_UNIT = [-0.02, 1.02]
_HEIGHT = 380


def _colour(card: Scorecard) -> str:
    return PALETTE[card.position % len(PALETTE)]


def _guide(name: str, x: Any, y: Any, dash: str = "dash") -> dict[str, Any]:
    line = {"color": GREY, "dash": dash, "width": 1}  # thin, so that in grey it is not taken for a model
    return {"x": x, "y": y, "name": name, "mode": "lines", "line": line, "hoverinfo": "skip"}


def _banded(band: Band, name: str, colour: str, mode: str = "lines", dash: str = "solid") -> list[dict[str, Any]]:
    """Draw a line with its band. A click on the legend hides the line together with its band."""
    shade = {
        "x": np.r_[band.x, band.x[::-1]],
        "y": np.r_[band.high, band.low[::-1]],
        "mode": "lines",
        "line": {"width": 0},
        "fill": "toself",
        "fillcolor": faded(colour, 0.12),
        "hoverinfo": "skip",
        "showlegend": False,
    }
    line = {
        "x": band.x,
        "y": band.y,
        "name": name,
        "mode": mode,
        "line": {"color": colour, "width": 2.5, "dash": dash},
        "legendgroup": f"{colour} {name}",
        "hovertemplate": "%{y:.3~g} at %{x:.3~g}",
    }
    if not band.has_intervals:
        return [line]
    return [shade | {"legendgroup": line["legendgroup"]}, line | _with_ends(band)]


def _with_ends(band: Band) -> dict[str, Any]:
    return {
        "customdata": np.column_stack([band.low, band.high]),
        "hovertemplate": "%{y:.3~g} (%{customdata[0]:.3~g} to %{customdata[1]:.3~g}) at %{x:.3~g}",
    }


def _level(card: Scorecard) -> float | None:
    return None if card.no_interval else card.scorer.view.level


def _bins(band: Band, colour: str) -> dict[str, Any]:
    """Draw the binned shares as open points, which show where a smooth curve misses the rows."""
    marker = {"color": colour, "size": 7, "symbol": "circle-open"}
    points = {"x": band.x, "y": band.y, "name": "Bins of rows", "mode": "markers", "marker": marker}
    if not band.has_intervals:
        return points
    return points | _with_ends(band) | {"error_y": whiskers(band.y, band.low, band.high, faded(colour, 0.5), 1)}


def _histogram(card: Scorecard, label: int, top: float, dash: str, is_alone: bool) -> dict[str, Any]:
    """Draw a model's risks as one outline: upwards for the rows of the class, and downwards for the others."""
    edges = np.linspace(0, top, 41 if is_alone else 21)
    shares = risk_histograms(card.scorer.for_class(label), card.run, edges)
    upper, lower = shares / (shares.max() or 1)  # or one model's spikes would flatten all the others
    steps = np.repeat(edges, 2)[1:-1]
    colour = _colour(card)
    return {
        "x": np.r_[steps, steps[::-1], 0],
        "y": np.r_[np.repeat(upper, 2), -np.repeat(lower, 2)[::-1], upper[0]],
        "yaxis": "y2",
        "mode": "lines",
        "line": {"color": colour, "width": 1.2, "dash": dash},
        "fill": "toself",
        "fillcolor": faded(colour, 0.35 if is_alone else 0.06),
        "legendgroup": f"{colour} {literal(card.name)}",
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _calibration(dashes: dict[Scorecard, str], label: int) -> go.Figure:
    """Draw each model's smooth curve, or else its bins joined by a line, above a histogram of the risks."""
    is_alone = len(dashes) == 1
    binned = {card: card.curves(label)[bands.CALIBRATION] for card in dashes}
    drawn = [band for card in dashes for band in (binned[card], card.spline(label)) if band]
    # A rare class has only small risks, which would crowd into a corner of the whole square.
    reach = max(max(band.x.max(), band.y.max()) for band in drawn)
    top = 1.25 * reach if 0 < reach < 0.5 else 1.0
    traces = []
    for card, dash in dashes.items():
        spline = card.spline(label)
        mode = "lines" if spline else "lines+markers"
        traces += _banded(spline or binned[card], literal(card.name), _colour(card), mode, dash)
        if spline and is_alone:
            traces.append(_bins(binned[card], _colour(card)))
    outlines = [_histogram(card, label, top, dash, is_alone) for card, dash in dashes.items()]
    classes = next(iter(dashes)).scorer.problem.classes
    sides = [literal(classes[1 - label], 10) if len(classes) == 2 else "Others", literal(classes[label], 10)]
    ticks = {"tickvals": [-0.5, 0.5], "ticktext": sides, "showgrid": False, "automargin": True}
    span = [top * end for end in _UNIT]
    return figure(
        [*traces, _guide("Perfect", [0, 1], [0, 1]), *outlines],
        axis("Predicted probability", range=span, anchor="y2"),
        axis("Observed share", range=span, domain=[0.25, 1]),
        _HEIGHT + 40,
        yaxis2=axis("Rows", range=[-1.05, 1.05], domain=[0, 0.21], **ticks),
        shapes=[
            {"type": "line", "x0": 0, "x1": top, "y0": 0, "y1": 0, "yref": "y2", "line": {"color": GREY, "width": 1}}
        ],
    )


def overlaid(cards: Sequence[Scorecard], label: int) -> list[Scorecard]:
    """Return the first few scorecards that have curves for this class."""
    return [card for card in cards if card.has_curves(label)][:MOST_OVERLAID]


def curve_charts(cards: Sequence[Scorecard], label: int) -> dict[str, go.Figure]:
    """Draw the curves of one class against the rest, by title. Calibration and net benefit need probabilities."""
    problem = cards[0].scorer.problem
    share = float(np.average(problem.y == label, weights=problem.weights))
    shown = overlaid(cards, label)
    positive = f"positive class: {problem.classes[label]}"
    charts = {}

    def chart(title: str, guides: list[dict[str, Any]], x: str, y: str, heights: list[float] = _UNIT) -> None:
        drawn = [
            trace
            for card, dash in zip(shown, DASHES)
            if title in card.curves(label)
            for trace in _banded(card.curves(label)[title], literal(card.name), _colour(card), dash=dash)
        ]
        if drawn:
            charts[title] = figure(drawn + guides, axis(x, range=_UNIT), axis(y, range=heights), _HEIGHT)

    chart(bands.ROC, [_guide("Chance", [0, 1], [0, 1])], "False positive rate", "True positive rate")
    chart(bands.PRECISION_RECALL, [_guide("Chance", [0, 1], [share, share])], "Recall", "Precision")
    if with_risks := {card: dash for card, dash in zip(shown, DASHES) if card.has_probabilities}:
        charts[bands.CALIBRATION] = _calibration(with_risks, label)
    policies = [
        _guide("Treat all", bands.THRESHOLDS, bands.benefit_of_all(share)),
        _guide("Treat none", [0, 1], [0, 0], "dot"),
    ]
    chart(bands.NET_BENEFIT, policies, "Threshold probability", "Net benefit", [-0.25 * share, 1.2 * share])
    model = shown[0].name if len(shown) == 1 else ""  # the legend names several
    return {
        title: titled(each, title, model=model, level=_level(shown[0]), remark=positive)
        for title, each in charts.items()
    }


def amount_charts(card: Scorecard) -> dict[str, go.Figure]:
    """Draw predicted against actual, and the residuals, by title. Very many predictions are thinned out."""
    problem = card.scorer.problem
    outcomes = card.run.outcomes(problem)
    target = literal(problem.spec.target, 30)
    shown = outcomes.take(thinned(len(outcomes)))
    name = "One prediction" if len(shown) == len(outcomes) else f"{len(shown):,} of {len(outcomes):,} predictions"
    dots = {"mode": "markers", "name": name, "marker": {"color": faded(GREY, 0.4), "size": 5}}
    ends = [shown.y.min(), shown.y.max()]
    predicted = axis(f"Predicted {target}")
    mean = _banded(card.residuals, "Mean residual", _colour(card), "lines+markers")
    charts = {
        "Predicted against actual": figure(
            [
                {
                    **dots,
                    "x": shown.y,
                    "y": shown.predicted,
                    "marker": {"color": faded(_colour(card), 0.45), "size": 5},
                },
                _guide("Perfect", ends, ends),
            ],
            axis(f"Actual {target}"),
            predicted,
        ),
        "Residuals": figure(
            [{**dots, "x": shown.predicted, "y": shown.y - shown.predicted}, *mean],
            predicted,
            axis("Actual − predicted"),
            shapes=[rule(0, upright=False)],
        ),
    }
    titled(charts["Residuals"], level=_level(card))
    return {title: titled(chart, title, model=card.name) for title, chart in charts.items()}


def charts_of(cards: Sequence[Scorecard]) -> dict[str, go.Figure]:
    """Draw the first model's amounts, or the curves of the positive or the rarest class, for a report, which cannot
    ask.
    """
    problem = cards[0].scorer.problem
    if not problem.classes:
        return amount_charts(cards[0])
    return curve_charts(cards, cards[0].class_of_interest)


def threshold_chart(decision: Decision) -> go.Figure:
    """Draw what each threshold would give on these rows."""
    cuts = decision.card.cuts
    drawn = [(METRICS["recall"], BLUE), (METRICS["precision"], ORANGE), (METRICS["specificity"], GREEN)]
    traces = [
        {
            "x": cuts.candidates,
            "y": cuts.curve(metric),
            "name": metric.label,
            "mode": "lines",
            "line": {"color": colour, "shape": "vh", "dash": dash},
        }
        for (metric, colour), dash in zip(drawn, DASHES)
    ]
    low, high, _ = decision.span
    chart = figure(
        traces,
        axis("Threshold", range=[low, high]),
        axis("On these rows", range=_UNIT, tickformat=".0%"),
        height=308,
        shapes=[rule(decision.threshold, upright=True, colour=PINK, dash="solid")],
    )
    positive = decision.card.scorer.problem.spec.positive
    remark = f"positive class: {positive} · the upright line is the threshold, {decision.threshold:.3g}"
    return titled(chart, "What each threshold would give", model=decision.card.name, remark=remark)


def importance_bars(importance: Importance, metric: Metric) -> go.Figure:
    """Draw the columns that matter most, each with one sd of its shuffles."""
    experiment = importance.experiment
    chart = titled(_ranked_columns(importance, metric), remark="mean ± one sd of the shuffles", y="Shuffled column")
    return titled(chart, "Permutation importance", experiment.dataset, experiment.candidates[0].describe())


def _ranked_columns(importance: Importance, metric: Metric) -> go.Figure:
    ranking = importance.ranking(metric)
    shown = ranking.head(MOST_COLUMNS)
    means = shown["mean"].to_numpy()
    places = list(range(len(shown)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": means,
        "y": places,
        "marker": {"color": faded(BLUE, 0.7)},
        "error_x": whiskers(means, means - shown["sd"], means + shown["sd"], GREY, thickness=1.5),
        "hoverinfo": "x",
    }
    title = Scorer(importance.experiment.rows, metric).title_with(literal)
    some = f" (the first {len(shown)} of {len(ranking):,} columns)" if len(shown) < len(ranking) else ""
    return figure(
        [trace],
        axis(f"How much worse {title} gets{some}", tickformat=".1~%" if metric.percent else ",.4~g"),
        {"tickvals": places, "ticktext": [literal(name, 40) for name in shown.index], "autorange": "reversed"},
        height=120 + 24 * len(shown),
        shapes=[rule(0, upright=True)],
    )
