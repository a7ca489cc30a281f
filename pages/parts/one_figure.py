"""Offer Compare's three columns as one picture to hand in."""

from core.charts.heading import headed
from core.charts.still import png
from core.charts.trio import side_by_side
from core.experiments.evaluate.assessment import Assessment

from ..server.downloads import download


def button(assessment: Assessment) -> None:
    """Draw the button that saves the picture as a PNG. Nothing is drawn until it is clicked."""
    name = assessment.evaluation.experiment.dataset.source.named("methods.png")
    download("Figure", lambda: png(headed(side_by_side(assessment))), name)
