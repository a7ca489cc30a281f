"""Draw the Data page's closed section with a paper's "Table 1"."""

from functools import partial

import streamlit as st

from core.data.dataset import Dataset
from core.experiments.table_one import flow_of_rows, has_few_sites, table_one
from core.workspace import questions
from core.workspace.value import Workspace

from ..widgets import display
from ..widgets.inputs import look_at
from . import session


def section(workspace: Workspace, dataset: Dataset) -> None:
    """Draw the rows by outcome or, with a few groups, by site. Nothing is worked out while the section is closed."""
    expander = st.expander("The rows by outcome: a paper's Table 1", key="data.table_one", on_change="rerun")
    if not expander.open:
        return
    with expander:
        by = "outcome"
        if has_few_sites(dataset):
            by = look_at("Divide the rows by", {"outcome": "Outcome", "site": "Site"}, "data.table_one.by", width=260)
        recipes = [candidate.recipe for candidate in questions.offered_models(workspace).values()]
        table = session.desk().derived("table one", (dataset, by), partial(table_one, dataset, recipes, by))
        st.markdown(flow_of_rows(dataset))
        display.small_table(table.frame)
        display.notes([*table.notes, "After a run, the Report page offers this table as Word, CSV and LaTeX."])
