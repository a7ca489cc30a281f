"""Give each figure a heading, so that it stands alone once it has left its page.

A figure carries its heading unseen, in `layout.meta`, since a page says those things around the chart. `headed` shows
it for a document, and `downloadable` prepares it for a browser's toolbar.
"""

from collections.abc import Callable
from functools import wraps
from textwrap import wrap
from typing import Any, TypeVar, cast

import plotly.graph_objects as go
from markdown_it import MarkdownIt

from ..data.dataset import Dataset
from ..experiments.tune.search import Search
from ..notices import counted
from ..studies.findings import Findings
from .style import INK, PAPER_WIDTH, literal

Drawing = TypeVar("Drawing", bound=Callable[..., go.Figure])

_AXIS = {"gridcolor": "#E3E6EA", "automargin": True, "title": {"standoff": 12}}
# Dark on white, whatever the theme of the page.
_PAPER = {
    "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}
_LEGEND_BELOW = {"orientation": "h", "x": 0, "yref": "container", "y": 0, "yanchor": "bottom", "itemwidth": 45}
_MOST_LETTERS = 200  # of one part, which a long Pipeline or file name could otherwise spread over the whole picture


def _described(dataset: Dataset) -> str:
    """Name the table and its target, with any scope that a doubt has given the scores, such as "on new patients"."""
    (scope,) = MarkdownIt("commonmark", {"html": False}).parseInline(dataset.problem.scope)
    words = "".join(token.content for token in scope.children or ())
    spec = dataset.problem.spec
    weighted = f", weighted by {spec.weight}" if spec.weight else ""
    return f"{dataset.source.name}, predicting {spec.target} {words}".strip() + weighted


def titled(
    figure: go.Figure,
    title: str = "",
    table: Dataset | str = "",
    model: str = "",
    level: float | None = None,
    *,
    remark: str = "",
    x: str = "",
    y: str = "",
) -> go.Figure:
    """Add these parts to a figure's heading, and return the figure. All are plain text, and come from the result.

    `level` is that of the intervals drawn. `x` and `y` title an axis that needs no title on its page.
    A chart's function names all that it knows. If it is not given the table or the model, its caller adds them.
    """
    if isinstance(table, Dataset):
        table = _described(table)
    intervals = f"{100 * level:g}% intervals" if level else ""
    parts = {"title": title, "table": table, "model": model, "level": intervals, "remark": remark, "x": x, "y": y}
    figure.layout.meta = (figure.layout.meta or {}) | {name: text for name, text in parts.items() if text}
    return figure


def titled_as(title: str, has_intervals: bool = False, x: str = "", y: str = "") -> Callable[[Drawing], Drawing]:
    """Decorate a function whose first argument is a search or a study, so that its figure gets a whole heading.

    The title may quote the function's positional arguments, as in "Ladder for {1.label}".
    """

    def decorate(draw: Drawing) -> Drawing:
        @wraps(draw)
        def draw_titled(subject: Search | Findings, *args: Any, **options: Any) -> go.Figure:
            figure = titled(draw(subject, *args, **options), title.format(subject, *args), x=x, y=y)
            if isinstance(subject, Search):
                rows = f"{counted(len(subject.trials), 'trial')} on {counted(len(subject.rows), 'row')}"
                return titled(figure, table=subject.experiment.dataset, model=subject.recipe.model.label, remark=rows)
            samples = f"{counted(len(subject.truths), 'sample')} of {subject.size:,} {subject.noun}"
            level = subject.level if has_intervals else None
            return titled(figure, table=f"{samples} from {subject.source}", model=subject.model, level=level)

        return cast(Drawing, draw_titled)

    return decorate


def _lines(parts: list[str], letters: int) -> list[str]:
    cut = [part if len(part) <= _MOST_LETTERS else part[:_MOST_LETTERS] + "…" for part in parts]
    return [literal(line, letters) for line in wrap(" · ".join(cut), letters, break_on_hyphens=False)]


def _paper_layout(figure: go.Figure) -> dict[str, Any]:
    """Return the parts of the layout that differ on paper. A figure with no title, or no table, is refused."""
    layout = figure.layout
    parts = layout.meta or {}
    if missing := [name for name in ("title", "table") if name not in parts]:
        raise ValueError(f"This figure's heading has no {' and no '.join(missing)}. Give it one with `titled`.")
    title = _lines([parts["title"]], 68)
    context = _lines([parts[name] for name in ("table", "model", "level", "remark") if name in parts], 104)
    room = 28 + 21 * len(title) + 16 * len(context)
    paper = {
        "template": {"layout": _PAPER},
        "width": PAPER_WIDTH,
        "height": max(layout.height or 0, 300) + room + 30,
        "margin": layout.margin.to_plotly_json()
        | {"t": room + (layout.margin.t or 0), "r": max(layout.margin.r or 0, 20)},
        "title": {
            "text": f"<b>{'<br>'.join(title)}</b>",
            "font": {"size": 16},
            "subtitle": {"text": "<br>".join(context), "font": {"size": 12}},
            "x": 0.012,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 12 if len(title) == 1 else 24},
        },
    }
    if layout.legend.yanchor == "bottom":  # above the plot, it could grow into the heading
        paper["legend"] = _LEGEND_BELOW
    for letter in filter(parts.get, "xy"):
        named = {"title": {"text": literal(parts[letter])}, "automargin": True}
        paper[f"{letter}axis"] = layout[f"{letter}axis"].to_plotly_json() | named
    return paper


def headed(figure: go.Figure) -> go.Figure:
    """Return a copy of a figure that shows its heading, dark on white and as wide as a page's text."""
    # Not go.Figure(figure), which would turn the arrays into Base64.
    return go.Figure(figure.data, figure.layout.to_plotly_json() | _paper_layout(figure))


def downloadable(figure: go.Figure) -> go.Figure:
    """Return the figure, with the layout of `headed` in `layout.meta.paper`, where a script can find and apply it."""
    figure.layout.meta = (figure.layout.meta or {}) | {"paper": _paper_layout(figure)}
    return figure
