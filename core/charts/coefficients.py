"""Draw a linear model's coefficients, with their intervals and their values in each fold."""

import numpy as np
import plotly.graph_objects as go

from ..data.dataset import Dataset
from ..experiments.coefficients.model import Coefficients
from .heading import titled
from .style import BLUE, ORANGE, axis, faded, figure, literal, rule

MOST_TERMS = 20

_LARGEST_LOG = 30  # past this an odds ratio would only squeeze the others
_FOLDS_BELOW = 0.28  # of the distance between two terms


def _labels(fit: Coefficients) -> list[str]:
    """Name each coefficient with what it is compared with, or with the step that it is drawn for."""
    endings = [""]
    for term, step in zip(fit.terms, fit.steps):
        if term.is_number:
            endings.append(f", per {step:,.10g}{' days' if term.is_date else ''}")
        else:
            endings.append(f" vs {literal(term.reference, 18)}" if term.reference else "")
    return [literal(name, 40) + ending for name, ending in zip(fit.names, endings * fit.estimates.shape[1])]


def _odds_ticks(values: np.ndarray) -> dict[str, list[float] | list[str]]:
    """Return round ticks for a logarithmic axis, where Plotly's own would read 2 for 0.2."""
    low, high = np.log10([np.nanmin(values, initial=1), np.nanmax(values, initial=1)])
    span = high - low
    within = (1,) if span > 3 else (1, 2, 5) if span > 0.8 else (1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)
    powers = [power for power in range(int(low) - 1, int(high) + 2) if power % (1 + int(span) // 8) == 0]
    ticks = [digit * 10.0**power for power in powers for digit in within]
    return {"tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]}


def coefficient_chart(fit: Coefficients, dataset: Dataset, level: float) -> go.Figure:
    """Draw the largest effects. A number's is that of a usual step in its column, so that any units share the axis."""
    steps = np.tile([np.nan, *fit.steps], fit.estimates.shape[1])  # the intercept is no effect
    numbers = fit.frame(level)[["estimate", "low", "high"]].to_numpy().T
    effects = np.vstack([numbers, fit.folds.transpose(0, 2, 1).reshape(len(fit.folds), -1)]) * steps
    known = np.flatnonzero(np.isfinite(effects[0]))
    shown = known[np.argsort(-np.abs(effects[0, known]), kind="stable")][:MOST_TERMS]
    effects = np.exp(effects[:, shown].clip(-_LARGEST_LOG, _LARGEST_LOG)) if fit.has_odds else effects[:, shown]
    estimates, lows, highs, *folds = effects
    places = np.arange(len(shown))
    breaks = np.full(len(shown), np.nan)
    traces = [
        {
            "name": f"{level:.0%} interval",
            "x": np.column_stack([lows, highs, breaks]).ravel(),
            "y": places.repeat(3),
            "mode": "lines",
            "line": {"color": BLUE, "width": 2.5},
            "showlegend": bool(np.isfinite(lows).any()),
        },
        {
            "name": "Fitted on all rows",
            "x": estimates,
            "y": places,
            "mode": "markers",
            "marker": {"color": BLUE, "size": 10, "symbol": "diamond"},
        },
        {
            "name": "Fitted in one fold",
            "x": np.ravel(folds),
            "y": np.tile(places + _FOLDS_BELOW, len(folds)),
            "mode": "markers",
            "marker": {"color": faded(ORANGE, 0.65), "size": 6},
        },
    ]
    if fit.has_odds:
        across = axis(f"Odds ratio of {literal(fit.outcome)}", type="log", **_odds_ticks(effects))
    else:
        across = axis(f"Change in {'the margin of ' if fit.classes else ''}{literal(fit.outcome)}")
    labels = _labels(fit)
    down = {"tickvals": places, "ticktext": [labels[each] for each in shown], "range": [len(shown) - 0.3, -0.7]}
    chart = figure(
        [trace | {"hovertemplate": "%{x:.4g}"} for trace in traces],
        across,
        down | {"zeroline": False},
        height=130 + 26 * len(shown),
        shapes=[rule(1 if fit.has_odds else 0, upright=True)],
    )
    remarks = [
        "" if fit.is_scored else "refitted with no penalty; not the model that was scored",
        f"the {len(shown)} largest of {len(known):,} effects, some so by luck" if len(shown) < len(known) else "",
    ]
    remark = " · ".join(filter(None, remarks))
    return titled(chart, fit.title, dataset, fit.model, level if fit.intervals else None, remark=remark, y="Term")
