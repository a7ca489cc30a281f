"""Offer the model refitted on all rows: its file, and its predictions for new rows."""

from functools import partial

import streamlit as st

from core.notices import InputError, counted, listed, quoted
from core.reporting.documents.tables import safe_csv
from core.reporting.refitting import final_model
from core.reporting.refitting.new_rows import predict_file
from core.reporting.subject import Subject

from ..server.downloads import download
from ..server.uploads import uploader
from ..widgets import display
from . import running, session


def _new_rows(model: final_model.FinalModel) -> None:
    desk = session.desk()

    def receive(name: str, data: bytes) -> None:
        session.desk().new_rows = name, data

    uploader("New rows to predict", receive, "A file like the first one. The target may be left out.")
    if desk.new_rows is None:
        return
    name, data = desk.new_rows
    try:
        predictions = desk.derived("new rows", (model, desk.new_rows), partial(predict_file, model, data, name))
    except InputError as error:
        display.error(str(error))
        return
    frame = predictions.frame
    download(
        f"Predictions for {counted(len(frame), 'row')}",
        partial(safe_csv, frame),
        model.dataset.source.named("new-predictions.csv"),
    )
    st.caption(f"Predicted from {quoted(name)}.")
    display.show_notices(predictions.notices)
    display.table(frame.loc[:, ~frame.columns.duplicated()].iloc[:100, :30])


def _offer_file(model: final_model.FinalModel) -> None:
    download("Model (skops)", lambda: model.file, final_model.FILE_NAME)
    st.code(model.usage(), "python")
    dates = [name for name in model.problem.numeric_names if model.dataset.table.kinds[name] == "date"]
    in_days = f", but {listed(dates)} as days since 1970" if dates else ""
    st.caption(
        "A plain scikit-learn model: load it with the same scikit-learn version, trusting the types listed. It "
        f"takes numbers and labels as `pd.read_csv` gives them{in_days}. Some models, such as nearest neighbours, "
        "contain their training rows."
    )


def model_tab(subject: Subject) -> None:
    """Offer the refit, follow its progress, and then hand out its model."""
    desk = session.desk()
    dataset = subject.dataset
    recipe = subject.candidate.recipe
    job = desk.refit_of(dataset, recipe, subject.cut)
    if job and job.running:
        running.progress(job)
    elif job and job.result:
        if job.result.file:
            _offer_file(job.result)
        else:
            st.caption("An estimator of your own has no download, because its code stays on the server.")
        _new_rows(job.result)
    else:
        purpose = "download it or predict new rows" if final_model.has_file(recipe) else "predict new rows"
        st.markdown(f"Fit **{subject.mention}** on all {len(dataset.problem):,} rows, to {purpose}.")
        st.button(
            "Refit on all rows",
            icon=":material/play_arrow:",
            on_click=desk.start_refit,
            args=(dataset, recipe, subject.cut),
        )
        if job and job.error:
            display.error(job.error)
