"""Draw the Compare page's picture: holdout, k-fold and the bootstrap in three columns, and Shuffle again."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from core import limits
from core.charts.trio import dot_positions, lanes_chart
from core.data.problem import Problem
from core.experiments.evaluate import trio
from core.experiments.evaluate.assessment import Assessment, assess
from core.experiments.evaluate.defaults import advice_on_k
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.evaluate.shuffles import MANY, Shuffles, sample_sizes, why_it_cannot_shuffle
from core.experiments.result import Status
from core.inference.methods import METHODS, TRIO
from core.resampling.order import order_of
from core.resampling.plan import unit_noun
from core.running.jobs import Job
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.value import Workspace

from ..widgets import display
from ..widgets.inputs import bound
from ..widgets.split_picture import split_picture
from . import one_figure, running, session, working

_LEGEND = {trio.TRAINED: "trained", trio.DRAWN_TWICE: "twice+", trio.TESTED: "tested"}
_CHANGED = "stage.changed"


def styles() -> None:
    """Add the picture's style sheet. Call this once for the page."""
    st.html(Path(__file__).with_suffix(".css"))


def _change(field: str, label: str, scale: float, value: float) -> None:
    """Change a setting of the splits. A quick evaluation follows its control at once."""
    session.act(Choose(("splits", field), value if scale == 1 else round(value * scale, 4), label))
    session.run_if_quick(questions.evaluation)
    st.session_state[_CHANGED] = True


def _control(workspace: Workspace, method: str, pictured: Problem) -> None:
    """Draw the field for the method's main setting, in the words that suit the `pictured` rows."""
    problem = workspace.table.dataset.problem
    splits = workspace.choices.splits

    def field(label: str, name: str, *bounds: int, scale: float = 1, **options: Any) -> None:
        is_declined = bool(METHODS[method].declines(problem))
        bound(
            st.number_input,
            label,
            *bounds,
            change=partial(_change, name, label, scale),
            disabled=is_declined,
            **options,
        )

    if method == "holdout":
        percent = min(max(round(splits.test_share * 100), 1), 99)  # a program may have saved a share beyond these
        field("Test %", "test_share", 1, 99, scale=0.01, value=percent, step=5, width=165)
    elif method == "kfold":
        label = f"{order_of(pictured).fold_name}s"
        field(label, "k", 2, limits.ROWS, value=splits.folds(problem), help=advice_on_k(pictured), width=175)
    else:
        field("Rounds", "rounds", 2, limits.ROUNDS, value=splits.rounds, step=50, width=175)


def _pictures(assessment: Assessment, lanes: list[trio.Lane]) -> list[list[str]]:
    def draw() -> list[list[str]]:
        rows = trio.pictured_rows(assessment.scorer.problem, lanes)
        return [trio.split_cells(lane.plan, rows) if lane.plan else [] for lane in lanes]

    key = (assessment.scorer.problem.fingerprint, [lane.plan and lane.plan.key for lane in lanes])
    return session.desk().derived("split pictures", key, draw)


def _picture_data(assessment: Assessment, lane: trio.Lane, cells: list[str]) -> dict[str, Any]:
    return {
        "cells": cells,
        "captions": trio.split_captions(lane, assessment.metric),
        "dots": dot_positions(lane),
        "legend": {letter: words for letter, words in _LEGEND.items() if letter in "".join(cells)},
        "colour": lane.method.colour,
        "sentence": lane.sentence,
        "score": assessment.metric.format(lane.estimate.score) if lane.estimate else "",
        "noun": lane.split_name.lower(),
        "summary": f"{lane.title}: each line is a split, and each cell one of the table's rows.",
    }


def _columns(workspace: Workspace, assessment: Assessment | None, lanes: list[trio.Lane]) -> None:
    pictures = _pictures(assessment, lanes) if assessment else []
    pictured = assessment.scorer.problem if assessment else workspace.table.dataset.problem
    for place, column in enumerate(st.container(key="lanes").columns(len(TRIO), gap="small")):
        method = METHODS[TRIO[place]]
        with column, st.container(gap="xxsmall"):
            with st.container(
                horizontal=True, vertical_alignment="center", horizontal_alignment="distribute", gap=None
            ):
                st.markdown(f"#### {method.on(pictured).family}", anchors=False, width="content")
                _control(workspace, method.name, pictured)
            if assessment:
                split_picture(place, _picture_data(assessment, lanes[place], pictures[place]))


def _chart(assessment: Assessment, lanes: list[trio.Lane], shuffles: Shuffles | None, waiting: str) -> None:
    ghosts = {name: shuffles.earlier_scores(name, assessment.metric) for name in TRIO} if shuffles else {}
    original = trio.lanes_of(assess(shuffles.base, assessment.view)) if shuffles else []
    figure = lanes_chart(lanes, assessment.scorer, ghosts, original, waiting)
    dataset, model = assessment.evaluation.experiment.dataset, assessment.evaluation.candidate.describe()
    with st.container(key="stage_chart", height=240, border=False):
        display.chart(figure, "side-by-side", dataset, model, height="stretch")


def _shuffle(shown: Evaluation, times: int) -> None:
    with session.refusals():
        session.desk().shuffle(shown, times).wait(session.QUICK_SECONDS if times == 1 else 0)


def _resize(shown: Evaluation, size: int) -> None:
    with session.refusals():
        session.desk().resize(shown, size).wait(session.QUICK_SECONDS)


def _on_screen(act: Any, amount: int) -> None:
    """Call `act` on the evaluation on screen. It is looked up here, since a callback must not hold on to a result."""
    if session.is_up_to_date() and (shown := session.desk().workspace.shown(Evaluation)):
        act(shown, amount)


def _shuffling(shuffles: Shuffles, assessment: Assessment, lanes: list[trio.Lane]) -> None:
    problem = shuffles.base.experiment.rows
    obstacle = why_it_cannot_shuffle(shuffles.base)
    scores = {lane.method.name: lane.estimate.score for lane in lanes if lane.estimate}
    sentence = shuffles.sentence(scores, assessment.metric)
    button = partial(st.button, on_click=_on_screen, disabled=bool(obstacle))
    with st.container(key="shuffling", horizontal=True, vertical_alignment="center"):
        button("Shuffle again", icon=":material/shuffle:", args=(_shuffle, 1), key="shuffle")
        button(f"× {MANY}", args=(_shuffle, MANY), help=f"Shuffle {MANY} times.")
        if sentence:
            st.markdown(sentence, width="stretch")
        else:
            st.caption(obstacle or "Which estimate will move most?", width="stretch")
        if len(sizes := sample_sizes(problem)) > 1 and shuffles.base.candidate.recipe.can_be_fitted:
            bound(
                st.select_slider,
                unit_noun(problem).capitalize(),
                {size: f"{size:,} {unit_noun(problem)}" for size in sizes},
                value=shuffles.size,
                change=partial(_on_screen, _resize),
                label_visibility="collapsed",
                width=150,
                key="stage.size",
            )
        one_figure.button(assessment)


def draw(
    workspace: Workspace,
    evaluation: Evaluation | None,
    waiting: str,
    shuffles: Shuffles | None = None,
    shuffling: Job[Any] | None = None,
) -> None:
    """Draw the three methods' columns, and the chart below them.

    With no evaluation, only the controls are drawn. With one that has not run, so are the splits that it would make.
    While a job is `shuffling`, its progress takes the place of the buttons.
    """
    assessment = None
    if evaluation:
        view = workspace.choices.view(evaluation.experiment.problem.task)
        assessment = assess(shuffles.latest if shuffles else evaluation, view)
    lanes = trio.lanes_of(assessment) if assessment else []
    with st.container(key="stage", gap="xxsmall"):
        _columns(workspace, assessment, lanes)
        if assessment:
            _chart(assessment, lanes, shuffles, waiting)
        if assessment and shuffles:
            working.buttons(assessment, lanes)
        if shuffling:
            running.progress_bar(shuffling)
        elif assessment and shuffles:
            _shuffling(shuffles, assessment, lanes)


def _playing(pace: float | None) -> None:
    desk = session.desk()
    workspace = desk.workspace
    shown = workspace.shown(Evaluation)
    job = desk.shuffling if shown and desk.shuffling and desk.shuffling.inputs.base is shown else None
    is_running = bool(job and job.running)
    has_news = st.session_state.pop(_CHANGED, False) or session.has_refusal() or is_running != bool(pace)
    if has_news or shown is None or not session.is_up_to_date():
        st.rerun()  # or the columns could stand under another result's headline
    waiting = "" if shown.status is Status.COMPLETE else "Did not finish"
    draw(workspace, shown, waiting, desk.shuffles_of(shown), job if is_running else None)
    if job and job.error:
        display.error(job.error)


def play(shown: Evaluation) -> None:
    """Draw the picture of a result, with its buttons to shuffle. Shuffling draws only this part of the page again."""
    st.session_state.pop(_CHANGED, None)
    if sampling := session.desk().keep_sample_size(shown):
        sampling.wait(session.QUICK_SECONDS)
    job = session.desk().shuffling
    pace = running.pace() if job and job.running and job.inputs.base is shown else None
    st.fragment(_playing, run_every=pace)(pace)
