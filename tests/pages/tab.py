import plotly.io
from streamlit.testing.v1 import AppTest

SHELL = """
import runpy
from unittest.mock import patch

import streamlit as st
from app import FOLDER

def switch_page(script):
    st.session_state["script"] = script.removeprefix("pages/")
    st.rerun()

with patch.object(st, "switch_page", switch_page):
    runpy.run_path(str(FOLDER / st.session_state.get("script", "data.py")))
"""


class Tab:
    def __init__(self, desk):
        self.desk = desk
        self.app = AppTest.from_string(SHELL, default_timeout=120)
        self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception
        for chart in self.app.get("plotly_chart"):
            plotly.io.from_json(chart.proto.spec)  # raises on a property that Plotly does not know
        if self.desk.busy or any(button.label == "Cancel" for button in self.app.button):
            assert all(job.wait(120) for job in list(self.desk.jobs.values()))
            self.run()

    @property
    def table(self):
        return self.desk.workspace.table

    @property
    def text(self):
        kinds = ("subheader", "markdown", "caption", "warning", "error", "info", "success", "code")
        return "\n".join(element.value for kind in kinds for element in getattr(self.app, kind))

    @property
    def headline(self):
        return self.app.main.subheader[0].value

    @property
    def buttons(self):
        return [button.label for button in self.app.button]

    def visit(self, page, tab=None):
        self.app.session_state["script"] = f"{page}.py"
        if tab:
            self.app.session_state[f"{page}.tab"] = tab
        self.run()

    def widget(self, kind, label):
        found = [element for element in getattr(self.app, kind) if element.label.startswith(label)]
        return min(found, key=lambda element: len(element.label))

    def set(self, kind, label, value, tab=None):
        self.widget(kind, label).set_value(value)
        self._stay_in(tab)

    def press(self, label, tab=None):
        self.widget("button", label).click()
        self._stay_in(tab)

    def _stay_in(self, tab):
        if tab:
            self.app.session_state[self.app.session_state["script"].replace(".py", ".tab")] = tab
        self.run()

    def upload(self, data, name="mine.csv"):
        self.app.file_uploader[0].upload(name, data if isinstance(data, bytes) else data.to_csv(index=False).encode())
        self.run()
