"""Ask the doubts' questions: on the Data page before a run, and beside a number that one of them has decided."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.data.doubt import Doubt, Verdict, with_verdict
from core.experiments.doubts import about, one_for_each_code
from core.experiments.experiment_result import ExperimentResult
from core.predictions.metrics import Metric
from core.workspace import answers
from core.workspace.actions import Action
from core.workspace.history import is_about
from core.workspace.open_table import OpenTable
from core.workspace.value import Workspace

from . import session


def _line(doubt: Doubt) -> Any:
    """Draw what was found, and the question. Return the row, for its buttons."""
    said = " You said yes." if doubt.verdict is Verdict.ACCEPTED else ""
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    row.markdown(f"{doubt.finding} **{doubt.question}**{said}", width="stretch")
    return row


def before_a_run(table: OpenTable) -> None:
    """Draw the questions about a table before a run. Each can be answered here, and none has to be."""
    with st.empty():
        if table.refusal or not (doubts := table.dataset.doubts):
            return
        with st.container(border=True, gap="xsmall", key="doubts"):
            for doubt in one_for_each_code(doubts):
                key = f"doubt.{doubt.code}"
                row = _line(doubt)
                if doubt.verdict is Verdict.ACCEPTED:
                    row.button("Take back", key=key, on_click=session.act, args=(answers.take_back(table, doubt),))
                    continue
                row.button("Yes", key=f"{key}.yes", on_click=session.act, args=(answers.rule_out(table, doubt),))
                row.button("No", key=f"{key}.no", on_click=session.act, args=(answers.confirm(table, doubt),))
            if with_verdict(doubts, Verdict.OPEN):
                st.caption("You need not answer. A run tries both ways, and takes the cautious one if they differ.")


def _label(doubt: Doubt, metric: Metric) -> str:
    if doubt.verdict is Verdict.ACCEPTED:
        return "Take back"
    score = about(doubt, metric)
    return f"Yes, use that: {score}" if score else "Yes"


def _answer(action: Action, ask: session.Ask | None) -> None:
    session.act(action)
    if ask:
        session.run(ask)


def questions(
    table: OpenTable, doubts: Sequence[Doubt], metric: Metric, ask: session.Ask | None = None, is_stale: bool = False
) -> None:
    """Draw each question that the scores hang on, with a button that takes the other answer and then runs `ask`."""
    with st.empty():
        if not (doubts := [doubt for doubt in doubts if not doubt.is_quiet]):
            return
        with st.container(key="doubts", gap="xxsmall"):
            for doubt in one_for_each_code(doubts):
                answer = answers.take_back if doubt.verdict is Verdict.ACCEPTED else answers.rule_out
                _line(doubt).button(
                    _label(doubt, metric),
                    key=f"doubt.{doubt.code}",
                    disabled=is_stale,
                    on_click=_answer,
                    args=(answer(table, doubt), ask),
                )


def beside(workspace: Workspace, result: ExperimentResult[Any], metric: Metric, ask: session.Ask) -> None:
    """Draw the questions under a result's headline. They cannot be answered while it is about other data."""
    doubts = [doubt for dataset in result.datasets for doubt in dataset.problem.doubts]
    questions(workspace.table, doubts, metric, ask, is_stale=not is_about(result, workspace.dataset))
