"""Draw "Show the working" under each of Compare's columns, and the blackboard that it opens."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from core.experiments.evaluate.assessment import Assessment
from core.experiments.evaluate.trio import Lane
from core.experiments.evaluate.working.board import Part
from core.experiments.evaluate.working.working import Working, has_working, working_of
from core.lessons.catalogue import LESSONS

from ..server.downloads import download


def _part(part: Part) -> None:
    st.markdown(f"**{part.title}**")
    lines = pd.DataFrame(part.steps).to_html(index=False, header=False, border=0)
    st.html(f'<div class="working">{lines}</div>')


def _blackboard(working: Working, subject: str) -> None:
    first, *others = working.parts
    with st.container(key="blackboard", gap="xsmall"):
        st.caption(subject)
        _part(first)
        for column, part in zip(st.columns(max(len(others), 1), gap="medium"), others):
            with column.container(gap="xsmall"):
                _part(part)
        st.markdown(" ".join(working.remarks))
        with st.container(horizontal=True, vertical_alignment="center"):
            lesson = LESSONS[working.lesson]
            st.link_button(f"Lesson: {lesson.title}", lesson.path, icon=":material/school:")
            if len(working.scores) > 1:
                download("The scores, for a spreadsheet", partial(working.scores.to_csv, index=False), "scores.csv")


def buttons(assessment: Assessment, lanes: Sequence[Lane]) -> None:
    """Draw a button under each column that has a score."""
    for lane, column in zip(lanes, st.container(key="workings").columns(len(lanes), gap="small")):
        if not has_working(lane):
            continue
        key = f"working.{lane.method.name}"
        if column.button("Show the working", key=key, type="tertiary", icon=":material/calculate:"):
            working = working_of(assessment, lane)
            st.dialog(f"{working.title}: the working", width="large")(_blackboard)(working, _subject(assessment))


def _subject(assessment: Assessment) -> str:
    experiment = assessment.evaluation.experiment
    candidate = assessment.evaluation.candidate
    name = candidate.in_markdown(candidate.describe())
    return f"{assessment.scorer.full_title} · {name} · {experiment.dataset.describe()} · seed {experiment.seed}"
