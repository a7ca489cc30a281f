"""Every public result can show, tabulate, report and save itself in the same ways."""

import os
import sys
from abc import ABC, abstractmethod
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from ..data.doubt import Verdict, with_verdict
from ..experiments.doubts import other_answer
from ..experiments.scorecard_tables import class_notes, class_table, scorecard_notes, scorecard_table
from ..inference.estimate import Estimate
from ..inference.scorecard import Scorecard
from ..inference.scorer import Scorer
from ..notices import Notice
from ..predictions.metrics import Metric
from ..reporting.documents.blocks import Table
from ..reporting.documents.formats import report_path, write_report
from ..reporting.markup import as_html, as_plain_text
from ..workspace.around import workspace_around
from .printing import printable
from .reporting import report_about
from .workspace_file import write_workspace


def with_notes(table: pd.DataFrame, notes: list[str]) -> str:
    """Return a table as plain text, with its notes below it."""
    return "\n".join([table.to_string(index=False), *map(as_plain_text, notes)])


class PublicResult(ABC):
    """A public result shows itself as a sentence, short tables and a chart, in a notebook and in print."""

    @abstractmethod
    def sentences(self) -> list[str]:
        """Return the sentences that sum the result up, in Markdown, the answer first."""

    @abstractmethod
    def tables(self) -> list[pd.DataFrame]:
        """Return the short tables to print, with their cells as text."""

    @abstractmethod
    def remarks(self) -> list[Notice]:
        """Return the result's notices."""

    @abstractmethod
    def claims(self) -> tuple[Metric, dict[str, Estimate]]:
        """Return the metric, and the numbers to report by what each is about."""

    @abstractmethod
    def subject(self) -> Scorer:
        """Return the rows and the metric that its numbers are about."""

    def objections(self) -> list[str]:
        """Say why the result can meet no requirement, whatever its numbers are."""
        return []

    def _answer(self) -> list[str]:
        """Return the sentences, and then the question and the other answer of each doubt that changed the result."""
        scorer = self.subject()
        return self.sentences() + [
            f'{other_answer(doubt, scorer.metric)} If so, pass `accept=["{doubt.code}"]` or `--accept {doubt.code}`.'
            for doubt in with_verdict(scorer.problem.doubts, Verdict.DECISIVE)
        ]

    @abstractmethod
    def plot(self) -> go.Figure:
        """Return the result's chart, as a Plotly figure."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Return the result's table, as numbers."""

    @abstractmethod
    def cards(self) -> list[list[Scorecard]]:
        """Return the result's scorecards. Those about the same rows stand together."""

    def scorecard_text(self) -> str:
        """Return the scorecards as `--scorecard` prints them."""
        parts = []
        for cards in filter(None, self.cards()):
            parts += [with_notes(scorecard_table(cards), scorecard_notes(cards))]
            parts += [
                f"{card.name}\n{with_notes(class_table(card), class_notes(card))}" for card in cards if card.by_class
            ]
        return "\n\n".join(parts)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a workspace file, which the dashboard's Report page opens. It holds the table, and no own model.

        It is written whole or not at all, and replaces no file but an earlier workspace.
        """
        write_workspace(workspace_around(self), path)

    def report(self, path: str | os.PathLike[str], appendix: bool = False) -> None:
        """Write the report that the dashboard's Report page gives: two pages, and with `appendix` all the rest.

        `path` ends in `.docx` for Word, or in `.html` for a web page. The file is written whole or not at all, and
        replaces no file but an earlier report.
        """
        checked = report_path(path, {})
        write_report(report_about(self, appendix), checked, {})

    def report_tables(self, appendix: bool = False) -> list[Table]:
        """Return the report's tables, each with its `caption`, its `frame`, `to_csv()` and `to_latex()`."""
        return report_about(self, appendix).tables

    def _notes(self) -> list[str]:
        doubts = self.subject().problem.doubts
        said = " ".join([*self.sentences(), *(doubt.outcome for doubt in with_verdict(doubts, Verdict.DECISIVE))])
        notices = (notice for notice in self.remarks() if notice.message not in said)
        return [f"{'Warning' if notice.serious else 'Note'}: {notice.message}" for notice in notices]

    def as_text(self) -> str:
        """Return the answer, the tables and the notes as plain text."""
        tables = [table.to_string(index=False) for table in self.tables() if not table.empty]
        parts = ["\n".join(map(as_plain_text, self._answer())), *tables, "\n".join(self._notes())]
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        """Return the plain text, in characters that `print` can write."""
        return printable(self.as_text(), sys.stdout)

    def _words_as_html(self) -> str:
        paragraphs = [f"<p>{as_html(sentence)}</p>" for sentence in self._answer()]
        as_table = partial(pd.DataFrame.to_html, index=False, border=0)
        tables = [as_table(table) for table in self.tables() if not table.empty]
        notes = [f"<p><small>{as_html(note)}</small></p>" for note in self._notes()]
        # These classes keep a notebook from reading a user's $ as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join([*paragraphs, *tables, *notes])}</div>'

    def _ipython_display_(self) -> None:
        """Show the result in Jupyter. Jupyter draws the chart with its own Plotly, and so needs no network."""
        from IPython.display import display

        display({"text/html": self._words_as_html(), "text/plain": repr(self)}, raw=True)
        display(self.plot())

    def _repr_html_(self) -> str:
        """Return the result as one piece of HTML, for other notebooks."""
        return self._words_as_html() + self.plot().to_html(full_html=False, include_plotlyjs="cdn")
