"""The sealed test set: a button that opens it, and a count of how often it was."""

from collections.abc import Sequence

import streamlit as st

from core.data.problem import Problem
from core.notices import counted

from . import jobs
from .results import openings


def open_button(
    problem: Problem, learners: Sequence[Learner], seed: int, metric: str | None, disabled: bool = False
) -> None:
    looks = len(openings(problem))
    label = "Open the test set again" if looks else "Open the test set"
    if looks:
        help_text = (
            f"It has been opened {counted(looks, 'time')}. Every further look is counted and goes into the report."
        )
    else:
        help_text = (
            "Refits on all the other rows and scores on the sealed fifth. Do it once, when every choice is made."
        )
    if st.button(label, icon=":material/lock_open:", help=help_text, disabled=disabled):
        jobs.start("test", "Scoring the test set", Opening(problem, tuple(learners), seed, metric).run)
        st.rerun()


def latest_opening(problem: Problem, learners: Sequence[Learner], seed: int) -> Opening | None:
    """Shows a running job, and the warning about repeated looks."""
    jobs.follow("test")
    looks = openings(problem)
    if warning := opening_warning(len(looks)):
        st.warning(warning, icon=":material/visibility:")
    wanted = (problem.fingerprint, tuple(learners), seed)
    return next(
        (look for look in reversed(looks) if (look.problem.fingerprint, look.learners, look.seed) == wanted), None
    )
