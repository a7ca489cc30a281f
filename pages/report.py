"""The Report page offers everything that leaves the browser."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.data.dataset import Source
from core.experiments import headlines
from core.experiments.compare.comparison import Comparison
from core.experiments.evaluate import summary
from core.experiments.evaluate.assessment import Assessment
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.score.scoring import Scoring
from core.experiments.tune.search import Search
from core.inference.diagnostics import sliceable
from core.notices import InputError, in_words, listed
from core.reporting.documents.appendix import SHOWN_ROWS
from core.reporting.documents.blocks import Report
from core.reporting.documents.card import QUESTIONS, model_card, usual_factors
from core.reporting.documents.formats import as_web_page, as_word
from core.reporting.documents.report import Contents, report_of, report_of_scoring
from core.reporting.documents.scoring_report import scoring_card, scoring_methods, scoring_sentence
from core.reporting.documents.tables import exports
from core.reporting.results import Results
from core.reporting.scripts.scoring_script import scoring_script
from core.reporting.scripts.script import script_for
from core.reporting.subject import Subject
from core.reporting.wording.methods_text import methods_with_references, result_sentence
from core.workspace import questions
from core.workspace.actions import AnswerCard
from core.workspace.choices import PICTURE_FORMATS
from core.workspace.table_actions import ChooseForReport
from core.workspace.value import Workspace
from pages.parts import doubts, running, session, sites
from pages.parts.code import show_code
from pages.parts.predictions import scoring_of
from pages.parts.refitting import model_tab
from pages.parts.saving import workspace_box
from pages.server.downloads import download
from pages.widgets import display
from pages.widgets.inputs import bound, look_at

APPENDIX = "report.appendix"  # in the session's state: it changes no number, so it belongs to the tab
ASKS: dict[type, session.Ask] = {
    Evaluation: questions.evaluation,
    Search: questions.search,
    Comparison: questions.comparison,
}


def pick_page(workspace: Workspace, names: dict[str, str]) -> str | None:
    """Ask which page's result the headline, the card, the code and the refit are about, and return that page.

    `names` holds the name of each page's model, in Markdown.
    """
    page = workspace.choices.report_on if workspace.choices.report_on in names else next(iter(names), None)
    if len(names) > 1:
        session.choice(st.radio, "Report on", list(names), path=("report_on",), value=page, captions=[*names.values()])
    return page


def pick_contents(workspace: Workspace) -> list[str]:
    """Ask what else goes into the files. Return the columns to score subgroups by."""
    table = workspace.table
    dataset = table.dataset
    offered, usual = session.desk().derived(
        "factors", dataset, lambda: (sliceable(dataset.table.frame, dataset.problem), usual_factors(dataset))
    )
    factors = usual if table.factors is None else [name for name in table.factors if name in offered]
    key = table.key
    bound(
        st.multiselect,
        "Score subgroups by",
        offered,
        value=factors,
        change=lambda names: session.act(ChooseForReport(key, {"factors": tuple(names)})),
    )
    bound(
        st.checkbox,
        "Put data rows in the report",
        value=table.report_rows,
        change=lambda wanted: session.act(ChooseForReport(key, {"report_rows": wanted})),
        help=f"The first {SHOWN_ROWS:,}. Otherwise it holds only scores, counts, names and labels.",
    )
    session.choice(
        st.segmented_control,
        "Charts' toolbars save",
        {name: name.upper() for name in PICTURE_FORMATS},
        path=("picture_format",),
        value=workspace.choices.picture_format,
        required=True,
    )
    return list(factors)


def offer_report(workspace: Workspace, factors: list[str], source: Source, build: Callable[[Contents], Report]) -> None:
    """Offer the report, first of all as a Word document."""
    appendix = st.session_state.get(APPENDIX, False)
    contents = Contents(appendix, workspace.card, factors, workspace.table.report_rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        word = source.named("report.docx")
        download("Download the report (Word)", lambda: as_word(build(contents)), word, primary=True)
        download("Report (HTML)", lambda: as_web_page(build(contents)), source.named("report.html"))
        bound(
            st.toggle,
            "Add the appendix",
            value=appendix,
            change=lambda wanted: st.session_state.update({APPENDIX: wanted}),
            help="Every method and metric, the curves, your other results, the notes on the data and the model card.",
        )
    rest = ", and then the appendix" if appendix else ""
    st.caption(f"Two pages to hand in, with the answer, a figure, a table and the method{rest}.")


def methods_tab(sentence: str, methods: str) -> None:
    """Show the result's sentence and the methods, as text to paste into a paper."""
    st.caption("The result in one sentence, and the methods. The button at the top right of each copies it.")
    st.code(sentence, None, wrap_lines=True)
    st.code(methods, None, wrap_lines=True)


def answer(question: str, file: str, text: str) -> None:
    """Keep the new text of one of the model card's fields."""
    session.act(AnswerCard(question, text, file))


def card_tab(
    subject: Subject | Scoring, card: dict[str, str], factors: list[str], write: Callable[..., str], *more: object
) -> None:
    """Draw the questions that only a person can answer, beside the card. `more` is whatever else `write` depends on."""
    fields, preview = st.columns([2, 3], gap="medium")
    with fields:
        file_name = subject.dataset.source.named("model-card.md")
        download("Model card (Markdown)", partial(write, subject, card, factors), file_name)
        st.caption("Only you can answer these. An empty one is marked as not filled in.")
        for name, question in QUESTIONS.items():
            change = partial(answer, name, subject.dataset.table.sha256)
            bound(
                st.text_area,
                question.label,
                value=card.get(name, ""),
                change=change,
                placeholder=question.prompt,
                height=72,
            )
    with preview, st.container(border=True, height=820):
        text = session.desk().derived("card", (subject, card, factors, more), lambda: write(subject, card, factors))
        st.markdown(f"\n{text}".replace("\n#", "\n####"), anchors=False)


def report_tables(source: Source, factors: list[str], build: Callable[[Contents], Report], *key: object) -> None:
    """Offer any one table of the report and its appendix, as CSV and as LaTeX. `key` is what `build` depends on."""
    tables = session.desk().derived("tables", (factors, key), lambda: build(Contents(True, factors=factors)).tables)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {place: table.title for place, table in enumerate(tables)}
        table = tables[look_at("Table of the report", titles, "report.table")]
        download("CSV", table.to_csv, source.named(f"table-{table.number}.csv"))
        download("LaTeX", table.to_latex, source.named(f"table-{table.number}.tex"))
    display.small_table(table.frame)


def tables_tab(results: Results, subject: Subject, factors: list[str]) -> None:
    """Offer the report's tables, and the numbers behind the charts."""
    report_tables(results.dataset.source, factors, partial(report_of, results, subject), results, subject)
    st.markdown("**The numbers behind them,** as CSV")
    for export in exports(results, subject):
        button, explanation = st.columns([1, 3], vertical_alignment="center")
        with button:
            download(export.label, export.csv, results.dataset.source.named(export.file_name))
        explanation.markdown(export.explanation)
    st.caption(
        "Rows count from 1. A label such as `=1+1` gets an apostrophe in front, so that a spreadsheet keeps it as text."
    )


def warn_of_old_card(workspace: Workspace) -> None:
    """Warn if the model card's text was written for another file, since it is kept from table to table."""
    with st.empty():
        if any(workspace.card.values()) and workspace.card_file not in ("", workspace.table.source.table.sha256):
            message = "The model card's text was written for another file. Check that it still holds."
            st.warning(message, icon=":material/history:")


def show_scoring(workspace: Workspace, scoring: Scoring, factors: list[str]) -> None:
    """Draw the report on predictions that were made elsewhere, which have no splits and no model."""
    card = workspace.card
    source = scoring.dataset.source
    decisions = session.desk().derived(
        "decisions", (scoring, workspace.table.rules), lambda: questions.scored_decisions(workspace, scoring)
    )
    write_card = partial(scoring_card, decisions=decisions)
    write_script = partial(scoring_script, scoring, decisions=decisions)
    build = partial(report_of_scoring, scoring, decisions=decisions)
    offer_report(workspace, factors, source, build)
    st.container(border=True).markdown(scoring.verdict())
    warn_of_old_card(workspace)
    tabs = {
        "Methods paragraph": lambda: methods_tab(scoring_sentence(scoring), scoring_methods(scoring)),
        "Model card": lambda: card_tab(scoring, card, factors, write_card, decisions),
        "Tables": lambda: report_tables(source, factors, build, scoring, decisions),
        "Code": lambda: show_code([scoring.dataset], (scoring, decisions), write_script, "score.py"),
    }
    display.open_tab(tabs, "report.scoring.tab")


def usable_scoring(workspace: Workspace) -> Scoring | None:
    """Return the scoring of the table in use, or None. What is wrong with the predictions is for their page to say."""
    try:
        return scoring_of(workspace)
    except InputError:
        return None


def show(workspace: Workspace, results: Results, subject: Subject, factors: list[str]) -> None:
    """Draw the subject's headline, and offer all that can be made of it."""
    card = workspace.card
    offer_report(workspace, factors, results.dataset.source, partial(report_of, results, subject))
    remark = f"{subject.mention}. {headlines.against_no_skill(subject.estimate, subject.scorer)}"
    if subject.sites:
        sites.headline(subject.sites, subject.mention)
    else:
        display.headline(subject.estimate, subject.scorer, subject.scorer.view.level, remark)
    doubts.beside(workspace, subject.result, subject.scorer.metric, ASKS[type(subject.result)])
    if isinstance(subject.reading, Assessment) and (external := summary.on_second_table(subject.reading)):
        st.markdown(external)
    if subject.decision:
        st.markdown(f"{subject.decision.sentence()} The score above is at the usual threshold; the card has both.")
    warn_of_old_card(workspace)
    script_name = "search.py" if subject.candidate.is_tuned else "compare.py"
    tabs = {
        "Methods paragraph": lambda: methods_tab(result_sentence(subject), methods_with_references(subject)),
        "Model card": lambda: card_tab(subject, card, factors, model_card),
        "Tables": lambda: tables_tab(results, subject, factors),
        "Code": lambda: show_code(subject.datasets, subject, lambda: script_for(subject), script_name),
        "Model and new rows": lambda: model_tab(subject),
    }
    display.open_tab(tabs, "report.tab")


def introduction() -> None:
    """Say what the page will offer once there is a score, and offer the quickest way to one."""
    st.markdown(
        "There is no score to report yet. Run one here, or on another page, to get:\n"
        "- a two-page **report** to hand in, as a Word document or a web page;\n"
        "- a **model card**, with scores by subgroup;\n"
        "- the **tables** behind the charts, and a **script** that reproduces the scores;\n"
        "- the model's **predictions** for new rows."
    )
    st.button(
        "Run the default comparison",
        type="primary",
        icon=":material/play_arrow:",
        help="With the settings of the Compare page.",
        on_click=session.run,
        args=(questions.evaluation,),
    )


def page() -> None:
    """Draw the Report page from top to bottom."""
    workspace = session.draw()
    session.title_bar("Report")
    options = st.sidebar.container()
    with st.sidebar:
        workspace_box(workspace)  # it works whatever is wrong with the present table
    session.require_dataset(workspace)
    current, elsewhere = questions.report(workspace)
    current = session.desk().derived("report", current, lambda: current)  # an equal one has its subjects worked out
    names = {page: each.candidate.in_markdown(each.candidate.name) for page, each in current.subjects.items()}
    if scoring := usable_scoring(workspace):
        names["Predictions"] = listed(workspace.table.predictions, 3)
    with options:
        chosen = pick_page(workspace, names)
        factors = pick_contents(workspace) if chosen else []
    if scoring and chosen == "Predictions":
        st.caption(scoring.dataset.describe())
        show_scoring(workspace, scoring, factors)
        return
    subject = current.subjects.get(str(chosen))
    running.subject_line(workspace, subject.result if subject else None)
    with st.container():
        is_running = any(running.follow(workspace, kind) for kind in ASKS)
        if elsewhere:
            st.warning(
                f"**Stale:** left out, for being about other data: {in_words(elsewhere)}.", icon=":material/history:"
            )
    if subject:
        show(workspace, current, subject, factors)
    elif not is_running:
        for kind in ASKS:
            running.show_ending(workspace.history.latest(kind), None)
        if assessment := current.assessment:
            st.container(border=True).markdown(f"**No number to report.** {summary.why_no_number(assessment)}")
        introduction()


page()
