"""Gives the report's sections on the sites. With few sites they are its answer, and otherwise part of its appendix."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...charts import scorecard as scorecard_charts
from ...charts.sites import forest_plot
from ...experiments import site_by_site
from ...inference import bands
from ...inference.scorecard import Scorecard
from ...inference.sites import Sites
from ...notices import quoted
from ..markup import escaped
from ..wording.citations import Bibliography
from ..wording.sites_text import sites_methods, sites_result
from .blocks import Block, Figure, Heading, Paragraph, Table

_SITES_ACROSS = 4


def answer(sites: Sites) -> Iterator[Block]:
    """Yield the range of the sites' scores, and whether they differ."""
    headline, *rest = site_by_site.sentences(sites)
    yield Paragraph(headline, "answer")
    yield Paragraph(" ".join(rest))


def _totals(sites: Sites) -> str:
    problem = sites.scorer.problem
    if problem.positive is None:
        return ""
    events = int(np.sum(problem.y == problem.positive))
    share = f"{events:,} of the {len(problem):,} ({events / len(problem):.1%})"
    return f"Events are the rows of {quoted(problem.spec.positive)}: {share}."


def forest(sites: Sites) -> Iterator[Block]:
    """Yield the forest plot and the sites' table, with what a reader needs to read them."""
    level = f"{sites.scorer.view.level:.0%} intervals"
    caption = f"Each site's scores by a fit on the other sites, with {level} from its own rows"
    dashes = ". Dashed lines mark perfect calibration" if any(each.ideal is not None for each in sites.metrics) else ""
    yield Figure(caption + dashes, forest_plot(sites), sites_result(sites))
    yield Table(f"The sites, with {level}", site_by_site.table(sites))
    yield Paragraph(" ".join(site_by_site.notes(sites, sites.metrics)), "note")
    yield Paragraph(" ".join([_totals(sites), *site_by_site.key(sites)]), "note")


def in_the_appendix(sites: Sites, papers: Bibliography) -> Iterator[Block]:
    """Yield the sites of a result that has a number to report, with their own method."""
    yield Heading("Site by site", answers=("12d", "23b"))
    yield Paragraph(" ".join(site_by_site.sentences(sites)))
    yield from forest(sites)
    yield Paragraph(escaped(" ".join(sites_methods(sites, papers))))


def _curves(sites: Sites) -> Iterator[Block]:
    """Yield the sites' ROC and calibration curves. The other curves have guides that differ from site to site."""
    positive = sites.scorer.problem.positive
    cards = [
        Scorecard(site.name, site.scorer, site.run, sites.offered, site.estimate, position=place)
        for place, site in enumerate(sites.each)
        if all(site.line(metric).estimate.defined for metric in sites.metrics if metric.ranks_rows)
    ]
    for start in range(0, len(cards), _SITES_ACROSS) if positive is not None else ():
        charts = scorecard_charts.curve_charts(cards[start : start + _SITES_ACROSS], positive or 0)
        for title in filter(charts.__contains__, (bands.ROC, bands.CALIBRATION)):
            yield Figure(f"{title} at each site, with pointwise bands from its own rows", charts[title])


def scorecard(sites: Sites) -> Iterator[Block]:
    """Yield every metric and the curves site by site, in place of one scorecard for all the rows."""
    metrics = [sites.scorer.on(name).metric for name in sites.offered]
    yield Heading("Scorecard", answers=("12e", "23a"))
    for start in range(0, len(sites.each), _SITES_ACROSS):
        some = sites.each[start : start + _SITES_ACROSS]
        rows = [[metric.label, *(site_by_site.cell(site.line(metric)) for site in some)] for metric in metrics]
        frame = pd.DataFrame(rows, columns=["Metric", *(site.name for site in some)])
        yield Table(f"Every metric at each site, with {sites.scorer.view.level:.0%} intervals", frame)
    yield Paragraph(" ".join(site_by_site.notes(sites, metrics)), "note")
    yield from _curves(sites)
