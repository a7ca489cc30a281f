"""The model refitted on all rows: its file, and its predictions for new rows."""

from functools import partial

import streamlit as st

from core.notices import InputError, listed, quoted
from core.reporting import final_model
from core.reporting.new_rows import predict_file
from core.reporting.results import Results
from core.reporting.subject import Subject
from core.reporting.tables import safe_csv

from ..server.downloads import download
from ..server.uploads import uploader
from . import display, jobs
from .data import current_table, derived, named_after_table
from .state import workspace


def new_rows(model: final_model.FinalModel) -> None:
    def receive(name: str, data: bytes) -> None:
        workspace().memo["new file"] = model, name, data

    uploader("New rows to predict", receive, "A file like the first one. The target may be left out.")
    meant_for, name, data = upload = workspace().memo.get("new file", (None, "", b""))
    if meant_for is not model:
        return
    read = partial(predict_file, model, current_table(), workspace().read_options, data, name)
    try:
        predictions = derived("new rows", upload, read)
    except InputError as error:
        st.error(str(error), icon=":material/error:")
        return
    download(
        f"Predictions for {len(predictions.frame):,} rows",
        partial(safe_csv, predictions.frame),
        named_after_table("new-predictions.csv"),
    )
    st.caption(f"Predicted from {quoted(name)}.")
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
    download("Model (skops)", lambda: model.file, final_model.FILE_NAME)
    st.code(model.usage(), "python")
    dates = [name for name in problem.numeric_names if found.table.kinds[name] == "date"]
    st.caption(
        "A plain scikit-learn Pipeline: load it with the same scikit-learn version, trusting "
        "the types listed. It takes "
        f"numbers as numbers and labels as text{f', and {listed(dates)} as days since 1970' if dates else ''}. "
        "Some models, such as nearest neighbours, contain their training rows."
    )
    new_rows(model)
