"""Make the charts and the table of the Truth lab."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..inference.methods import METHODS
from ..predictions.metrics import Metric
from ..studies.designs import HAWKINS_PUBLISHED
from ..studies.findings import Findings, Record, sd_of
from ..studies.verdicts import KOHAVI_FOLDS, amount, judgement, kfold_label
from .heading import titled, titled_as
from .style import GREY, PALETTE, RED, axis, faded, figure, literal, rule, whiskers

LADDER_RUNGS = 100
_MOST_DOTS = 150
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star")
_MANY_SYMBOLS = [f"{shape}{fill}" for fill in ("", "-open") for shape in (*_SYMBOLS, "x", "triangle-left")]


def _scale(metric: Metric) -> int:
    return 100 if metric.percent else 1


def _gap_axis(title: str, metric: Metric, **more: Any) -> dict[str, Any]:
    return axis(f"{title} ({metric.label}{', points' if metric.percent else ''})", **more)


def _method_axis(labels: Sequence[str]) -> dict[str, Any]:
    rows = len(labels)
    return axis("", tickvals=list(range(rows)), ticktext=list(labels), range=[rows - 0.5, -0.5], showgrid=False)


def _height(rows: int) -> int:
    return max(90 + 23 * rows, 260)


def _mean_and_sd(mean: float, sd: float, row: float, colour: str, name: str, **more: Any) -> dict[str, Any]:
    return {
        "x": [mean], "y": [row], "mode": "markers", "name": name, "showlegend": False,
        "marker": {"color": colour, "size": 10}, "error_x": whiskers([mean], [mean - sd], [mean + sd], colour),
        "hovertemplate": f"{name}<br>mean {mean:+.3g}, sd {sd:.3g}<extra></extra>", **more,
    }  # fmt: skip


@titled_as("Bias and spread of each method: mean error ± one sd", y="Method")
def errors_chart(findings: Findings) -> go.Figure:
    """Estimate minus truth: a faint dot for each sample, and the bias ± one sd."""
    scale = _scale(findings.metric)
    records = findings.scored
    traces = []
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, _MOST_DOTS)
    for row, record in enumerate(records):
        dots = scale * record.errors[:_MOST_DOTS]
        traces += [
            {"x": dots, "y": row + jitter[: len(dots)], "mode": "markers", "hoverinfo": "skip", "showlegend": False,
             "marker": {"color": faded(record.colour, 0.3), "size": 4}},
            _mean_and_sd(scale * record.bias, scale * record.spread, row, record.colour, record.label),
        ]  # fmt: skip
    x = _gap_axis("Estimate − truth", findings.metric)
    y = _method_axis([record.label for record in records])
    margin = {"l": 10, "r": 10, "t": 8, "b": 10}
    return figure(traces, x, y, _height(len(records)), shapes=[rule(0, upright=True)], margin=margin)


@titled_as("How often each method's interval covered the truth", has_intervals=True, y="Method")
def coverage_chart(findings: Findings) -> go.Figure:
    """Draw each method's coverage in the rows of `errors_chart`, so that the two read across."""
    records = findings.scored
    traces = []
    for row, record in enumerate(records):
        if not record.judged.any():
            continue
        low, high = record.coverage_range
        traces.append(
            {"x": [record.coverage], "y": [row], "mode": "markers", "marker": {"color": record.colour, "size": 10},
             "error_x": whiskers([record.coverage], [low], [high], record.colour),
             "hovertemplate": f"{record.label}<br>{record.coverage:.0%} ({low:.0%} to {high:.0%})<extra></extra>"}
        )  # fmt: skip
    shares = [f"{r.coverage:.0%} {judgement(r, findings)}" if r.judged.any() else "no interval" for r in records]
    beside = [
        {"text": share, "y": row, "x": 1, "xref": "paper", "xanchor": "left", "showarrow": False}
        for row, share in enumerate(shares)
    ]
    x = axis("Covered the truth", tickformat=".0%", range=[-0.03, 1.04], tickvals=[0, 0.5, 1])
    return figure(
        traces, x, _method_axis([record.label for record in records]), _height(len(records)),
        shapes=[rule(findings.level, upright=True)], showlegend=False, annotations=beside,
        margin={"l": 10, "r": 10 + 6 * max(map(len, shares)), "t": 8, "b": 10},
    )  # fmt: skip


def studies_chart(studies: Mapping[str, Findings]) -> go.Figure:
    """Draw the bias ± one sd of each method, in several studies of one metric. Coverage is written beside each."""
    metric = next(iter(studies.values())).metric
    scale = _scale(metric)
    methods = list(dict.fromkeys(record.label for findings in studies.values() for record in findings.scored))
    shifts = np.linspace(-0.5, 0.5, len(studies) + 2)[1:-1]
    traces, shares = [], []
    for (label, findings), shift, colour, symbol in zip(studies.items(), shifts, PALETTE, _SYMBOLS):
        for at, record in enumerate(findings.scored):
            row = methods.index(record.label) + shift
            marker = {"color": colour, "size": 10, "symbol": symbol}
            bias, spread = scale * record.bias, scale * record.spread
            traces.append(
                _mean_and_sd(bias, spread, row, colour, literal(label, 150), marker=marker, showlegend=not at)
            )
            if record.judged.any():
                shares.append(
                    {"text": f"covers {record.coverage:.0%}", "y": row, "x": 1, "xref": "paper", "xanchor": "left",
                     "showarrow": False, "font": {"color": colour, "size": 12}}
                )  # fmt: skip
    chart = figure(
        traces, _gap_axis("Estimate − truth, mean ± sd", metric), _method_axis(methods),
        height=110 + 20 * len(studies) + 15 * (len(studies) + 1) * len(methods),
        shapes=[rule(0, upright=True)], annotations=shares, margin={"l": 10, "r": 90, "t": 10, "b": 56},
        legend={"orientation": "v", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False},
    )  # fmt: skip
    sources = "; ".join(dict.fromkeys(findings.source for findings in studies.values()))
    models = "; ".join(dict.fromkeys(findings.model for findings in studies.values()))
    levels = {findings.level for findings in studies.values()}  # if they differ, the legend gives each
    level = levels.pop() if len(levels) == 1 else None
    return titled(chart, "Bias, spread and coverage in several studies", sources, models, level, y="Method")


@titled_as("Each method's error against its cost")
def cost_chart(findings: Findings) -> go.Figure:
    """Draw typical error against the fits that it took: the best buys lie at the lower left."""
    scale = _scale(findings.metric)
    traces = [
        {"x": [record.fits], "y": [scale * record.rmse], "mode": "markers", "name": record.label,
         "marker": {"color": record.colour, "size": 11, "symbol": symbol},
         "hovertemplate": f"{record.label}<br>%{{y:.3g}} for %{{x:,.0f}} fits<extra></extra>"}
        for record, symbol in zip(findings.scored, cycle(_MANY_SYMBOLS))
    ]  # fmt: skip
    x = axis("Fits for one estimate", type="log", tickvals=[1, 3, 10, 30, 100, 300, 1000, 3000, 10000])
    y = _gap_axis("Typical error", findings.metric, rangemode="tozero")
    return figure(traces, x, y, legend={"orientation": "v", "font": {"size": 11}}, showlegend=True)


@titled_as("{1.label}: the interval of each sample", has_intervals=True)
def ladder_chart(findings: Findings, record: Record) -> go.Figure:
    """Draw the samples' intervals as a ladder.

    Each sample has a truth of its own, so the intervals are shifted to put it at 0. All methods share one axis.
    """
    scale = _scale(findings.metric)
    traces = []
    shown = np.flatnonzero(record.judged)[:LADDER_RUNGS]
    for covered, name, colour, symbol in ((True, "Covers the truth", GREY, "circle"), (False, "Misses", RED, "x")):
        rungs = shown[record.covered[shown] == covered]
        scores, lows, highs = (
            scale * (ends - record.truths)[rungs] for ends in (record.scores, record.lows, record.highs)
        )
        traces.append(
            {"x": rungs + 1, "y": scores, "mode": "markers", "name": f"{name} ({len(rungs)})", "showlegend": True,
             "marker": {"color": colour, "size": 4 if covered else 8, "symbol": symbol},
             "error_y": whiskers(scores, lows, highs, colour, 1.2 if covered else 2.2) | {"width": 0},
             "hovertemplate": "Sample %{x}: off by %{y:+.3g}<extra></extra>"}
        )  # fmt: skip
    ends = [
        np.quantile(np.abs(end - other.truths)[other.judged], 0.95)
        for other in findings.with_intervals
        for end in (other.lows, other.highs)
    ]
    reach = 1.1 * scale * max(ends)
    x = axis("Sample", range=[0, max(min(findings.planned, LADDER_RUNGS), int(shown.max()) + 1) + 1])
    y = _gap_axis("Interval − truth", findings.metric, range=[-reach, reach])
    return figure(traces, x, y, shapes=[rule(0, upright=False)])


@titled_as("The estimates, by the number of folds", x="Method")
def folds_chart(findings: Findings, of_bias: bool) -> go.Figure:
    """Draw Kohavi's picture: the bias, with twice its simulation error, or the sd of the estimates, against k."""
    scale = _scale(findings.metric)
    named = {record.label: record for record in findings.scored}
    loocv = METHODS["loocv"].label
    lines = {
        "Unstratified": {f"k = {k}": kfold_label(k, False) for k in KOHAVI_FOLDS} | {loocv: loocv},
        "Stratified": {f"k = {k}": kfold_label(k, True) for k in KOHAVI_FOLDS},
        "Bootstrap .632": {".632": METHODS["bootstrap-632"].label},
    }
    traces = []
    for (name, places), symbol in zip(lines.items(), _SYMBOLS):
        if records := {place: named[label] for place, label in places.items() if label in named}:
            colour = next(iter(records.values())).colour
            values = scale * np.array([r.bias if of_bias else sd_of(r.scores) for r in records.values()])
            margins = 2 * scale * np.array([r.bias_error for r in records.values()])
            traces.append(
                {"x": list(records), "y": values, "name": name, "mode": "lines+markers",
                 "line": {"color": colour, "dash": "dot" if name == "Unstratified" else "solid"},
                 "marker": {"size": 9, "symbol": symbol}, "hovertemplate": "%{x}: %{y:.2f}",
                 "error_y": whiskers(values, values - margins, values + margins, colour, 1.2) if of_bias else None}
            )  # fmt: skip
    y = _gap_axis("Bias" if of_bias else "sd", findings.metric, rangemode="tozero")
    return figure(traces, axis("", type="category"), y, height=320, shapes=[rule(0, upright=False)] if of_bias else [])


@titled_as("The errors here, beside those of Hawkins et al.", y="Method")
def hawkins_chart(findings: Findings) -> go.Figure:
    """Draw our errors beside the published ones, with the paper's sign: truth minus estimate."""
    traces = []
    for row, (record, (mean, sd)) in enumerate(zip(findings.records, HAWKINS_PUBLISHED)):
        traces += [
            _mean_and_sd(-record.bias, record.spread, row - 0.14, record.colour, "Computed here",
                         showlegend=not row),
            _mean_and_sd(mean, sd, row + 0.14, GREY, "Published by Hawkins et al., on other data", showlegend=not row,
                         marker={"color": GREY, "size": 10, "symbol": "diamond-open"}),
        ]  # fmt: skip
    y = _method_axis([record.label for record in findings.records])
    return figure(traces, axis("True R² − estimate (mean ± sd)"), y, height=300, shapes=[rule(0, upright=True)])


def hawkins_table(findings: Findings) -> pd.DataFrame:
    """Return the numbers of `hawkins_chart`, with the simulation error of ours."""
    show = findings.metric.format
    return pd.DataFrame(
        {"True R² minus": record.label, "Mean, here": show(-record.bias),
         "Simulation error": f"± {show(record.bias_error)}", "sd, here": show(record.spread),
         "Mean, published (other data)": show(mean), "sd, published (other data)": show(sd)}
        for record, (mean, sd) in zip(findings.records, HAWKINS_PUBLISHED)
    )  # fmt: skip


def findings_table(findings: Findings) -> pd.DataFrame:
    """Return a row for each method, with simulation errors. Coverage is blank for one with fewer than two intervals."""
    metric = findings.metric
    scale = _scale(findings.metric)
    unit = " (points)" if metric.percent else ""

    def size(value: float) -> str:
        return f"{scale * value:.1f}" if metric.percent else amount(metric, value)

    def signed(value: float) -> str:
        text = size(abs(value))
        if text == size(0):
            return text
        return f"−{text}" if value < 0 else f"+{text}"

    def row(record: Record) -> dict[str, Any]:
        cells = {
            "Method": record.label,
            "Fits": round(record.fits),
            f"Bias{unit}": f"{signed(record.bias)} ± {size(record.bias_error)}",
            f"Spread{unit}": size(record.spread),
            f"Typical error{unit}": size(record.rmse),
        }
        if record.judged.sum() < 2:
            return cells
        low, high = record.coverage_range
        return cells | {
            "Coverage": f"{record.coverage:.0%} ({low:.0%} to {high:.0%})",
            f"Width{unit}": f"{size(record.width)} ± {size(record.width_error)}",
            "Interval": judgement(record, findings),
        }

    return pd.DataFrame(map(row, findings.scored)).fillna("")
