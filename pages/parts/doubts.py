"""The doubts' questions: on the Data page before a run, and beside a number that one of them has decided."""

from typing import Any

import streamlit as st

from core.data.doubt import Doubt, Verdict, with_verdict
from core.experiments.doubts import other_answer
from core.experiments.result import ExperimentResult
from core.predictions.metrics import Metric
from core.workspace import answers
from core.workspace.actions import Action
from core.workspace.history import is_about
from core.workspace.open_table import OpenTable
from core.workspace.value import Workspace

from . import session


def _line(text: str) -> Any:
    """Returns the row, for its buttons."""
    row = st.container(horizontal=True, vertical_alignment="center", gap="small")
    row.markdown(f":material/help: {text}", width="stretch")
    return row


def _accepted(doubt: Doubt) -> str:
    return f"{doubt.finding} {doubt.question} You said yes."


def before_a_run(table: OpenTable) -> None:
    """Each question can be answered here, and none has to be."""
    with st.empty():
        if table.refusal or not (doubts := table.dataset.doubts):
            return
        with st.container(border=True, gap="xsmall"):
            for doubt in doubts:
                key = f"doubt.{doubt.answer}"
                if doubt.verdict is Verdict.ACCEPTED:
                    row = _line(_accepted(doubt))
                    row.button("Take back", key=key, on_click=session.act, args=(answers.take_back(table, doubt),))
                    continue
                row = _line(f"{doubt.finding} {doubt.question}")
                row.button("Yes", key=f"{key}.yes", on_click=session.act, args=(answers.rule_out(table, doubt),))
                row.button("No", key=f"{key}.no", on_click=session.act, args=(answers.confirm(table, doubt),))
            if with_verdict(doubts, Verdict.OPEN):
                st.caption("You need not answer. A run tries both ways, and takes the cautious one if they differ.")


def _answer_and_run(answer: Action, ask: session.Ask) -> None:
    session.act(answer)
    session.run(ask)


def beside(workspace: Workspace, result: ExperimentResult[Any], metric: Metric, ask: session.Ask) -> None:
    """Under a headline: each question that it hangs on, and one click that runs `ask` under the other answer."""
    table = workspace.table
    doubts = result.experiment.problem.doubts
    lines = [
        *((doubt, other_answer(doubt, metric), "Yes, use that") for doubt in with_verdict(doubts, Verdict.DECISIVE)),
        *((doubt, doubt.question, "Yes") for doubt in with_verdict(doubts, Verdict.UNANSWERABLE)),
        *((doubt, _accepted(doubt), "Take back") for doubt in with_verdict(doubts, Verdict.ACCEPTED)),
    ]
    with st.empty():
        if not lines:
            return
        with st.container(key="doubts", gap="xxsmall"):
            for doubt, text, label in lines:
                answer = answers.take_back if doubt.verdict is Verdict.ACCEPTED else answers.rule_out
                _line(text).button(
                    label,
                    key=f"doubt.{doubt.answer}",
                    disabled=not is_about(result, workspace.dataset),
                    on_click=_answer_and_run,
                    args=(answer(table, doubt), ask),
                )
