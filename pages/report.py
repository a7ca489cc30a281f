"""Report: everything that leaves the browser."""

from functools import partial

import streamlit as st

from core.evaluation import summary
from core.evaluation.comparison import Comparison, default_methods, metric_for
from core.evaluation.diagnostics import sliceable
from core.evaluation.estimate import Settings
from core.learning.learner import Learner
from core.learning.models import models_for
from core.reporting.card import QUESTIONS, model_card, usual_factors
from core.reporting.methods_text import in_words, methods_with_references, result_sentence
from core.reporting.report import SHOWN_ROWS, report_html
from core.reporting.results import Results, Subject
from core.reporting.script import comparison_script, search_script
from core.reporting.tables import exports
from pages.server.downloads import download
from pages.shared import display, jobs, results
from pages.shared.code import show_code
from pages.shared.data import current_problem, current_table, data_notices, derived, named_after_table
from pages.shared.model import current_seed
from pages.shared.refitting import model_tab
from pages.shared.saving import SAVED_WITH, workspace_box
from pages.shared.state import remembered, workspace

WRITTEN_FOR = "written_for"  # in the card: the hash of the file that its text was last edited for


def gather() -> tuple[Results, list[str]]:
    """The results that belong to the present data, and the pages whose results do not."""
    problem, space = current_problem(), workspace()
    evaluation, standings, shown = results.current_evaluation(), results.current_standings(), results.current_search()
    searches = tuple(search for search in results.searches() if not results.is_stale(search))
    search = shown if shown in searches else next(reversed(searches), None)
    stale = {
        "Compare": evaluation and results.is_stale(evaluation.comparison),
        "Search": shown and not search,
        "Models": standings and results.is_stale(standings.contest),
    }
    running = {slot for slot, job in space.jobs.items() if job.running}
    parts = (
        None if stale["Compare"] or "compare" in running else evaluation,
        search,
        None if stale["Models"] or "models" in running or not (standings and standings.entries) else standings,
        searches,
        tuple(results.openings(problem)),
        space.settings.get("level") or 0.95,
        str(space.settings.get(SAVED_WITH, "")),
    )
    found = derived("report", (problem, parts), lambda: Results(current_table(), problem, data_notices(), *parts))
    return found, [page for page, is_stale in stale.items() if is_stale]


def run_default_comparison() -> None:
    problem, cache = current_problem(), workspace().cache
    settings = Settings(current_seed(), Settings().folds(problem))  # as Compare spells it, or it would call this stale
    learner = Learner(models_for(problem.task)[0], seed=settings.seed)
    learner.check(problem)
    metric = metric_for(problem, learner, results.current_view(problem, learner).metric)
    wanted = Comparison(problem, learner, default_methods(problem, learner, settings, metric)[0], settings, metric.name)
    jobs.start("compare", "Comparing", lambda runner: wanted.run(runner, cache, every_metric=True))


def chosen_factors(found: Results) -> list[str]:
    offered = derived(
        "factors", found.problem, lambda: (sliceable(found.table.frame, found.problem), usual_factors(found))
    )
    key = f"report.factors.{found.problem.fingerprint}"
    return list(remembered(st.multiselect, "Score subgroups by", offered[0], key=key, default=offered[1]))


def methods_tab(found: Results, subject: Subject, factors: list[str]) -> None:
    st.caption("The result in one sentence, and the methods. The button at the top right of each copies it.")
    st.code(result_sentence(found, subject), None, wrap_lines=True)
    st.code(methods_with_references(found, subject), None, wrap_lines=True)


def keep_answer(name: str) -> None:
    workspace().card.update({name: st.session_state[f"card.{name}"], WRITTEN_FOR: current_table().sha256})


def card_tab(found: Results, subject: Subject, factors: list[str]) -> None:
    card, (fields, preview) = workspace().card, st.columns([2, 3], gap="medium")
    with fields:
        st.caption("Only you can answer these. An empty one is marked as not filled in.")
        for name, question in QUESTIONS.items():
            key = f"card.{name}"
            if st.session_state.get(key) != card.get(name, ""):
                st.session_state[key] = card.get(name, "")
            st.text_area(
                question.label, key=key, placeholder=question.prompt, height=72, on_change=keep_answer, args=(name,)
            )
    with preview, st.container(border=True, height=820):
        text = derived("card", (subject, dict(card), factors), lambda: model_card(found, subject, card, factors))
        st.markdown(f"\n{text}".replace("\n#", "\n####"), anchors=False)


def tables_tab(found: Results, subject: Subject, factors: list[str]) -> None:
    for export in exports(found, subject):
        button, explanation = st.columns([1, 3], vertical_alignment="center")
        with button:
            download(export.label, export.csv, named_after_table(export.file_name))
        explanation.markdown(export.explanation)
    st.caption(
        "Rows count from 1. A label such as `=1+1` gets an apostrophe in front, so that a spreadsheet keeps it as text."
    )


def code_tab(found: Results, subject: Subject, factors: list[str]) -> None:
    table, source = found.table, workspace().source
    if search := subject.search or (None if found.evaluation else found.search):
        show_code(derived("script", search, lambda: search_script(table, search, source=source)), "search.py")
    elif evaluation := found.evaluation:
        show_code(
            derived("script", evaluation, lambda: comparison_script(table, evaluation, source=source)), "compare.py"
        )
    else:
        st.markdown("A script repeats a run of the Compare or the Search page. Run one of them to get its code.")


def show(found: Results) -> None:
    card, subjects = workspace().card, {subject.origin: subject for subject in found.subjects}
    with options:
        names = {origin: f"{subject.name}, from {origin}" for origin, subject in subjects.items()}
        origin = next(iter(names))
        if len(names) > 1:
            origin = remembered(
                st.radio, "Report on", names, key="report.subject", default=origin, format_func=names.get
            )
        subject, factors = subjects[origin], chosen_factors(found)
        with_rows = remembered(
            st.checkbox, "Put data rows in the report", key=f"report.rows.{found.table.sha256[:12]}", default=False,
            help=f"The first {SHOWN_ROWS:,}. Otherwise it holds only scores, counts, names and labels.",
        )  # fmt: skip
        remembered(
            st.segmented_control, "Charts' toolbars save", ("png", "svg"), key="picture_format", default="png",
            format_func=str.upper, required=True,
        )  # fmt: skip
    with title:
        report = partial(report_html, found, subject, card, factors, with_rows)
        download("Report (HTML)", report, named_after_table("report.html"), primary=True)
        download("Model card", partial(model_card, found, subject, card, factors), named_after_table("model-card.md"))
    remark = f"**{subject.name}.** {summary.against_no_skill(subject.estimate, subject.judge)}"
    display.headline(subject.estimate, subject.judge.metric, subject.judge.view.level, remark)
    if card.get(WRITTEN_FOR) not in (None, found.table.sha256) and any(card.get(name) for name in QUESTIONS):
        st.warning(
            "The model card's text was written for another file. Check that it still holds.", icon=":material/history:"
        )
    tabs = {
        "Methods paragraph": methods_tab,
        "Model card": card_tab,
        "Tables": tables_tab,
        "Code": code_tab,
        "Model and new rows": model_tab,
    }
    display.open_tab(tabs, "report.tab", found, subject, factors)


options, title = st.sidebar.container(), st.container(horizontal=True, vertical_alignment="center")
title.header("Report", anchor=False, width="stretch")
if refusal := st.session_state.pop("report.refusal", None):
    st.error(refusal, icon=":material/error:")
# Before the problem is built: a workspace can be saved or opened whatever is wrong with the present one.
with st.sidebar:
    results.searches()
    workspace_box()
st.caption(display.data_line(current_problem()))
comparing = jobs.follow("compare")
current, stale_pages = gather()
if stale_pages:
    st.warning(
        f"**Stale:** the data changed after the run on {in_words(stale_pages)}, so that result is left out.",
        icon=":material/history:",
    )
if current.subjects:
    show(current)
elif not (comparing and comparing.running):
    st.markdown(
        "There is no score to report yet. Run one here, or on the Search, Compare or Models page, to get:\n"
        "- a **report** that opens offline and prints, with a methods paragraph ready to paste;\n"
        "- a **model card**, with scores by subgroup;\n"
        "- the **tables** behind the charts, and a **script** that reproduces the scores;\n"
        "- the **fitted model**, and its predictions for new rows."
    )
    if st.button("Run the default comparison", type="primary", icon=":material/play_arrow:"):
        run_default_comparison()
        st.rerun()
