"""Draw a model's scores site by site: the sentence, the forest plot and the table."""

import streamlit as st

from core.charts.sites import forest_plot
from core.experiments import site_by_site
from core.experiments.evaluate.assessment import Assessment
from core.inference.sites import Sites

from ..widgets import display


def headline(sites: Sites, name: str, *remarks: str) -> None:
    """Draw the range of the sites' scores, in the place of one number to report. `name` is the model's."""
    with st.container(border=True, gap=None, key="headline"):
        st.subheader(site_by_site.headline(sites), anchor=False)
        opening = f"**Report each site:** {len(sites.each)} are too few for one number."
        st.markdown(" ".join([opening, f"{name}.", site_by_site.verdict(sites), *remarks]))


def forest(sites: Sites) -> None:
    """Draw the forest plot over its table, and say how to read them."""
    display.chart(forest_plot(sites), "sites")
    display.small_table(site_by_site.table(sites))
    display.notes([*site_by_site.notes(sites, sites.metrics), site_by_site.design(sites), *site_by_site.key(sites)])


def site_scores(assessment: Assessment) -> None:
    """Draw the closed section of an evaluation that has sites and also a number to report."""
    sites = assessment.by_site
    assert sites is not None
    st.markdown(f"**{site_by_site.headline(sites)}.** {site_by_site.verdict(sites)}")
    forest(sites)


def pooling_warning(assessment: Assessment) -> None:
    """Warn above the methods' estimates, if they pool a few sites."""
    if assessment.leading_sites:
        st.warning(
            "These methods pool a few sites, so none of their intervals holds for a new site.",
            icon=":material/warning:",
        )
