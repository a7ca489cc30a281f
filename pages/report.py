"""Report: everything that leaves the browser."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from core import limits
from core.evaluation import summary
from core.evaluation.comparison import Comparison, default_methods, metric_for
from core.evaluation.diagnostics import sliceable
from core.evaluation.estimate import Settings
from core.learning.learner import Learner
from core.learning.models import models_for
from core.notices import InputError, listed
from core.reporting import final_model
from core.reporting.card import QUESTIONS, model_card, usual_factors
from core.reporting.methods_text import in_words, methods_with_references
from core.reporting.new_rows import predict_file
from core.reporting.report import SHOWN_ROWS, report_html
from core.reporting.results import Results, Subject
from core.reporting.script import comparison_script, search_script
from core.reporting.tables import exports, safe_csv
from core.reporting.workspace_file import open_workspace, save_workspace
from pages.shared import display, jobs, results
from pages.shared.code import show_code
from pages.shared.data import current_problem, current_table, data_notices, derived
from pages.shared.model import current_seed
from pages.shared.reading import taken
from pages.shared.saving import SAVED_WITH, restore, snapshot
from pages.shared.state import remembered, workspace
from pages.shared.visitor import RULE

WRITTEN_FOR = "written_for"  # in the card: the hash of the file that its text was last edited for
SURE_TO_FIT = 20 * limits.MB
CARD_TAB, SETTLING_SECONDS = "Model card", 0.8


def download(label: str, make: Callable[[], str | bytes], ending: str, primary: bool = False) -> None:
    """The file is made on the click, in a thread that has no workspace of its own."""
    editing = st.session_state.get("report.tab") == CARD_TAB

    def settled() -> str | bytes:
        # A text field sends its text as it loses the focus, which may be to this very click.
        time.sleep(SETTLING_SECONDS * editing)
        return make()

    st.download_button(
        label, settled, f"{Path(current_table().name).stem}-{ending}", key=f"download.{ending}", on_click="ignore",
        icon=":material/download:", type="primary" if primary else "secondary",
    )  # fmt: skip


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
    st.caption("Written from this run. The button at its top right copies it.")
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
            download(export.label, export.csv, export.file_name)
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


def new_rows(model: final_model.FinalModel) -> None:
    upload = st.file_uploader("New rows to predict", help="A file like the first one. The target may be left out.")
    if upload is None:
        return
    read = partial(predict_file, model, current_table(), workspace().read_options, upload.getvalue(), upload.name)
    try:
        predictions = derived("new rows", (model, upload.file_id), read)
    except InputError as error:
        st.error(str(error), icon=":material/error:")
        return
    download(
        f"Predictions for {len(predictions.frame):,} rows", partial(safe_csv, predictions.frame), "new-predictions.csv"
    )
    display.show_notices(predictions.notices)
    display.table(predictions.frame.loc[:, ~predictions.frame.columns.duplicated()].iloc[:100, :30])


def model_tab(found: Results, subject: Subject, factors: list[str]) -> None:
    problem, job = found.problem, workspace().jobs.get("refit")
    inputs = f"{found.table.sha256} {problem.fingerprint} {subject.learner.key}"
    if not (job and job.inputs == inputs and (job.running or job.result)):
        st.markdown(
            f"Fit **{subject.name}** on all {len(problem):,} rows, to download it or to predict new rows with it."
        )
        if st.button("Refit on all rows", icon=":material/play_arrow:"):
            kind = found.table.kinds[problem.spec.target]
            jobs.start("refit", "Refitting", partial(final_model.refit, problem, subject.learner, kind), inputs)
            st.rerun()
    if not (job and job.inputs == inputs and jobs.follow("refit") and (model := job.result)):
        return
    st.download_button(
        "Model (skops)", model.file, final_model.FILE_NAME, icon=":material/download:", on_click="ignore"
    )
    st.code(model.usage(), "python")
    dates = [name for name in problem.numeric_names if found.table.kinds[name] == "date"]
    st.caption(
        "A plain scikit-learn Pipeline: load it with the same scikit-learn version, trusting "
        "the types listed. It takes "
        f"numbers as numbers and labels as text{f', and {listed(dates)} as days since 1970' if dates else ''}. "
        "Some models, such as nearest neighbours, contain their training rows."
    )
    new_rows(model)


def open_file(key: str) -> None:
    if (upload := st.session_state[key]) is None:
        return
    try:
        restore(workspace(), open_workspace(taken(upload)))
    except InputError as error:
        st.session_state["report.refusal"] = str(error)
    else:
        st.toast("The workspace is open.", icon=":material/check_circle:")
    st.session_state["report.uploads"] = st.session_state.get("report.uploads", 0) + 1


def workspace_box() -> None:
    space, table, key = workspace(), current_table(), f"report.upload.{st.session_state.get('report.uploads', 0)}"
    st.subheader("Workspace file", anchor=False)
    st.caption(
        f"{RULE} This file keeps your data, settings, results and card text, to reopen on any Foldwise server. Stale "
        "results keep their rows in it too."
    )
    if space.nbytes < SURE_TO_FIT:
        download("Save workspace", lambda: save_workspace(snapshot(space, table)), "workspace.zip")
    elif st.button("Prepare workspace file", icon=":material/archive:"):
        # Made here, where a refusal can be shown.
        try:
            with st.spinner("Packing"):
                packed = save_workspace(snapshot(space, table))
            download("Save workspace", lambda: packed, "workspace.zip")
        except InputError as error:
            st.error(str(error), icon=":material/error:")
    st.file_uploader("Open a workspace (replaces this one)", key=key, on_change=open_file, args=(key,))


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
        download("Report (HTML)", partial(report_html, found, subject, card, factors, with_rows), "report.html", True)
        download("Model card", partial(model_card, found, subject, card, factors), "model-card.md")
    remark = f"**{subject.name}.** {summary.against_no_skill(subject.estimate, subject.judge)}"
    display.headline(subject.estimate, subject.judge.metric, subject.judge.view.level, remark)
    if card.get(WRITTEN_FOR) not in (None, found.table.sha256) and any(card.get(name) for name in QUESTIONS):
        st.warning(
            "The model card's text was written for another file. Check that it still holds.", icon=":material/history:"
        )
    tabs = {
        "Methods paragraph": methods_tab,
        CARD_TAB: card_tab,
        "Tables": tables_tab,
        "Code": code_tab,
        "Model and new rows": model_tab,
    }
    for tab, draw in zip(st.tabs(list(tabs), key="report.tab", on_change="rerun"), tabs.values()):
        if tab.open:
            with tab:
                draw(found, subject, factors)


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
