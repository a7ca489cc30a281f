"""Draw what a model learned: a tree's questions, and how the prediction moves with a column."""

from itertools import count
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..experiments.follow_ups.drawn_tree import DrawnTree
from ..experiments.follow_ups.effects import Effect
from ..inference.effect_grids import MOST_VALUES, numbers_of
from ..learning.tree_questions import TOP_LEVELS, WHOLE_UP_TO, Node
from ..notices import counted
from .heading import titled
from .style import BLUE, GREY, INK, PALETTE, axis, faded, figure, literal

_LETTERS_ACROSS = 92  # in all the boxes from the root to a leaf
_DATE_TICKS = 4


def _levels(node: Node) -> int:
    return 1 + max(map(_levels, node.branches), default=0)


def _box(tree: DrawnTree, node: Node, letters: int) -> dict[str, Any]:
    """Return a node's text and colours, as parts of an annotation."""
    rows = counted(node.rows, "row")
    if node.question:
        head, below = f"{node.question.text}?", f"{rows}, {tree.folds_asking(node.question)}/{len(tree.folds)} folds"
        look = {"bgcolor": "white", "bordercolor": INK}
    elif node.leaves > 1:
        head, below = f"so far {tree.prediction(node)}", f"{rows}, {node.leaves:,} leaves"
        look = {"bgcolor": "#E9EBEE", "bordercolor": GREY}
    else:
        head, below = tree.prediction(node), rows
        colour = PALETTE[(tree.class_at(node) or 0) % len(PALETTE)]
        look = {"bgcolor": _tint(colour), "bordercolor": colour}
    lines = [f"<b>{literal(line)}</b>" for line in wrap(head, letters, break_on_hyphens=False)]
    return {
        "text": "<br>".join([*lines, below]),
        "name": head,
        "borderpad": 4,
        "font": {"size": 12, "color": INK},
        **look,
    }


def _tint(colour: str) -> str:
    """Mix a colour with white. A faded one would let the lines, and a dark page, show through."""
    return "#" + "".join(f"{round(0.3 * part + 0.7 * 255):02X}" for part in bytes.fromhex(colour[1:]))


def tree_chart(tree: DrawnTree) -> go.Figure:
    """Draw a tree from left to right, which leaves room for long questions. Yes leads up, and no down."""
    levels, lanes = _levels(tree.root), count()
    boxes: list[dict[str, Any]] = []
    spans: list[float] = []
    answers: list[dict[str, Any]] = []
    lines: list[dict[str, Any]] = []

    def place(node: Node, level: int) -> float:
        ends = [place(branch, level + 1) for branch in node.branches]
        y = float(np.mean(ends)) if ends else -next(lanes)
        boxes.append({"x": level, "y": y, **_box(tree, node, min(_LETTERS_ACROSS // levels, 40))})
        spans.append(ends[0] - ends[1] if ends else 1)
        for answer, side, end in zip(("yes", "no"), ("bottom", "top"), ends):
            lines.append({"x": [level, level, level + 1], "y": [y, end, end]})
            answers.append({"x": level, "y": end, "text": answer, "xanchor": "left", "yanchor": side})
        return y

    place(tree.root, 0)
    ends = next(lanes)
    # A box must fit between its two branches, and near the root those lie many lanes apart.
    lane_height = max((18 + 16 * (box["text"].count("<br>") + 1)) / span for box, span in zip(boxes, spans))
    look = {"mode": "lines", "line": {"color": GREY, "width": 1.5}, "hoverinfo": "skip"}
    hidden = {"visible": False, "fixedrange": True}
    chart = figure(
        [line | look for line in lines or [{"x": [0], "y": [0]}]],
        axis("Level", range=[-0.5, levels - 0.5], **hidden),
        axis("Branch", range=[0.4 - ends, 0.6], **hidden),
        height=round(ends * lane_height) + 30,
        margin={"l": 4, "r": 4, "t": 10, "b": 4},
        showlegend=False,
        annotations=[{"showarrow": False, **note} for note in (*answers, *boxes)],
    )
    shapes, is_whole = tree.shapes, tree.fit.depth <= WHOLE_UP_TO
    title = "The tree" if is_whole else f"The top {TOP_LEVELS} of the tree's {tree.fit.depth} levels"
    rows = f"fitted on {counted(tree.root.rows, 'row')}"
    return titled(chart, title, shapes.experiment.dataset, shapes.candidate.describe(), remark=rows)


def _where_the_rows_are(effect: Effect, x: np.ndarray) -> dict[str, Any]:
    """Return bars that count the rows at each value or, if not every number was tried, in bins of equal width."""
    counts, width = effect.grid.counts, 0.5 * np.diff(x).min()
    if not effect.grid.labels:
        numbers = numbers_of(effect.shapes.experiment.rows, effect.column)
        if not np.isin(numbers[~np.isnan(numbers)], x).all():
            width, start = (x[-1] - x[0]) / MOST_VALUES, x[0]
            if (x == x.round()).all():  # bins that held unequally many whole numbers would look jagged
                width, start = np.ceil(width), start - 0.5
            counts, edges = np.histogram(numbers, np.arange(start, x[-1] + 0.999 * width, width))
            x, width = edges[:-1] + width / 2, 0.92 * width
    look = {"marker": {"color": faded(GREY, 0.6)}, "hovertemplate": "%{y:,} rows<extra></extra>", "showlegend": False}
    return {"type": "bar", "x": x, "y": counts, "width": width, "yaxis": "y2", **look}


def _ticks(effect: Effect, x: np.ndarray) -> dict[str, Any]:
    if labels := effect.grid.labels:
        slant = {"tickangle": -30} if len(labels) * max(map(len, labels)) > 70 else {}
        return {"tickvals": x, "ticktext": [literal(label, 24) for label in labels], **slant}
    if effect.column in effect.shapes.dates:
        days = np.linspace(x[0], x[-1], _DATE_TICKS)
        days = days.round() if x[-1] - x[0] > _DATE_TICKS else days
        return {"tickvals": days, "ticktext": [effect.value_text(day) for day in days]}
    return {"tickvals": x} if len(x) <= 6 and (np.diff(x) == 1).all() else {}


def effect_chart(effect: Effect) -> go.Figure:
    """Draw the mean prediction along a column, with a thin line for each fold's fit, over a histogram of the rows."""
    shapes, labels = effect.shapes, effect.grid.labels
    x = np.arange(len(labels)) if labels else effect.grid.values
    thin = {"mode": "lines", "line": {"color": faded(BLUE, 0.55), "width": 1}, "hoverinfo": "skip"}
    folds = [
        {"x": x, "y": line, "name": "Each fold's fit", "legendgroup": "folds", "showlegend": not number, **thin}
        for number, line in enumerate(effect.fold_lines)
    ]
    number_format = ".1~%" if effect.is_share else ",.6~g"
    whole = {
        "x": x,
        "y": effect.line,
        "name": "Fitted on all rows",
        "mode": "markers" if labels else "lines+markers",  # nothing lies between two labels
        "line": {"color": BLUE, "width": 3.5},
        "marker": {"color": BLUE, "size": 13 if labels else 6},
        "hovertext": [literal(name) for name in effect.names],
        "hovertemplate": f"%{{hovertext}}: %{{y:{number_format}}}<extra></extra>",
    }
    words, name = effect.quantity
    chart = figure(
        [whole, *folds, _where_the_rows_are(effect, x)],
        axis(literal(effect.column), anchor="y2", **_ticks(effect, x)),
        axis(f"Mean {words} {literal(name, 24)}", tickformat=number_format, domain=[0.22, 1]),
        yaxis2=axis("Rows", domain=[0, 0.15], anchor="x", nticks=3, showgrid=False),
    )
    title = f"How the prediction moves with {effect.column} (partial dependence)"
    return titled(chart, title, shapes.experiment.dataset, shapes.candidate.describe())
