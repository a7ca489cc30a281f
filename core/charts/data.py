"""Draw the target's distribution."""

import numpy as np
import plotly.graph_objects as go

from ..data.problem import Problem
from .heading import titled
from .style import BLUE, axis, figure, literal

_MOST_CLASSES = 30
_MOST_UPRIGHT = 6  # more bars lie on their side, where their names stay readable


def target_distribution(problem: Problem) -> go.Figure:
    """Draw the rows in each of the largest classes or, for amounts, a histogram.

    A few distinct amounts get a bar each.
    """
    names = problem.spec.target if len(problem.classes) > _MOST_UPRIGHT else ""
    return titled(_bars(problem), f"Distribution of {problem.spec.target}", y=names)


def _bars(problem: Problem) -> go.Figure:
    target = literal(problem.spec.target)
    bar = {"type": "bar", "marker": {"color": BLUE}}
    if not problem.classes:
        counts, edges = np.histogram(problem.y, int(np.clip(len(problem) ** 0.5, 5, 40)))
        values, repeats = np.unique(problem.y, return_counts=True)
        points = {"x": values, "y": repeats} if len(values) <= 40 else {"x": (edges[:-1] + edges[1:]) / 2, "y": counts}
        return figure(
            [{**bar, **points, "hovertemplate": "%{y} rows<extra></extra>"}],
            axis(target),
            axis("Rows"),
            height=260,
            bargap=0.05,
        )
    counts = np.bincount(problem.y)
    shown = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CLASSES])
    shares = [f"{count:,} ({count / len(problem):.0%})" for count in counts[shown]]
    title = target if len(shown) == len(counts) else f"{target} (the {len(shown)} largest of {len(counts)} classes)"
    if len(shown) > _MOST_UPRIGHT:
        names = [literal(problem.classes[label], 30) for label in shown]
        lying = {"orientation": "h", "x": counts[shown], "hovertext": shares, "hoverinfo": "text"}
        rows = axis("", tickvals=list(range(len(shown))), ticktext=names, autorange="reversed")
        return figure([bar | lying], axis(f"Rows of each {title}"), rows, height=90 + 18 * len(shown))
    classes = axis(
        title, tickvals=list(range(len(shown))), ticktext=[literal(problem.classes[label], 20) for label in shown]
    )
    return figure(
        [
            {
                **bar,
                "y": counts[shown],
                "text": shares,
                "textposition": "outside",
                "cliponaxis": False,
                "hoverinfo": "text",
            }
        ],
        classes,
        axis("Rows", showgrid=False),
        height=260,
    )
