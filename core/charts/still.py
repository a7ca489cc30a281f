"""Turn a Plotly figure into a picture for paper, with no browser."""

import io
import threading

import plotly.graph_objects as go

TEXT_WIDTH_CM = 16
DOTS_PER_INCH = 300

_lock = threading.Lock()  # Matplotlib's settings and fonts are shared by all threads


def png(figure: go.Figure) -> bytes:
    """Draw a figure as a PNG that is 16 cm wide at 300 dots to the inch.

    A trace or a shape of a kind that cannot be drawn raises NotImplementedError, so that none goes missing unseen.
    """
    # Matplotlib takes most of a second to import, and most runs draw no picture.
    import matplotlib.style

    from .paper import layout, text

    picture = io.BytesIO()
    with _lock, matplotlib.style.context(["default", layout.STYLE, text.fonts_for(figure)]):
        sheet = layout.draw(figure)
        dots = round(TEXT_WIDTH_CM / 2.54 * DOTS_PER_INCH)
        sheet.savefig(picture, format="png", dpi=dots / sheet.get_figwidth(), pil_kwargs={"dpi": (DOTS_PER_INCH,) * 2})
    return picture.getvalue()
