"""Every public result can show, tabulate, report and save itself in the same ways."""

import os
import sys
from abc import ABC, abstractmethod
from functools import cached_property, partial
from numbers import Real
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..charts.heading import headed, titled
from ..data.dataset import Dataset
from ..data.doubt import Verdict, with_verdict
from ..experiments.decisions import Decision, can_be_cut, decisions_for
from ..experiments.doubts import other_answer
from ..experiments.rows_needed import POWER, Outlook
from ..experiments.scorecard_tables import class_notes, class_table, scorecard_notes, scorecard_table
from ..inference.estimate import Estimate
from ..inference.scorecard import Scorecard
from ..inference.scorer import Scorer
from ..inference.thresholds import BY_COSTS, BY_RECALL, Rule
from ..notices import InputError, Notice, look_up, quoted
from ..predictions.metrics import Metric
from ..printing import printable
from ..reporting.documents.blocks import Table
from ..reporting.documents.formats import report_path, write_report
from ..reporting.markup import as_html, as_plain_text
from ..resampling.plan import Plan
from ..workspace.around import workspace_around
from . import plots, sizing
from .answers import Threshold
from .follow_up_log import FollowUpLog, require_table
from .reporting import report_about
from .workspace_file import write_workspace

# What tab completion offers. A result has more, for the pages and the command.
_OFFERED = (
    *("importance", "open_test_set", "plot", "predictions", "refit", "report", "report_tables", "save", "threshold"),
    *("coefficients", "equation"),
    *("no_worse_than", "to_dict", "to_frame"),
    "rows_needed",
    "sites",
    "table_one",
)


def _require_numbers(**values: object) -> None:
    for name, value in values.items():
        if value is not None and (isinstance(value, bool) or not isinstance(value, Real)):
            raise InputError(f"`{name}` must be a number, not {quoted(value)}.")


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

    @property
    @abstractmethod
    def _dataset(self) -> Dataset:
        """Return the table and the problem that the result is about."""

    @abstractmethod
    def _models(self) -> dict[str, Scorecard | None]:
        """Return the models under the names that `model` takes, with the default first.

        Each has its scorecard, if that rests on held-out predictions.
        """

    def _model_name(self, model: str | None) -> str:
        if not (names := {name: name for name in self._models()}):
            raise InputError("No model of this result could be fitted. Print the result to see why.")
        return next(iter(names)) if model is None else look_up(names, model, "model in this result")

    @cached_property
    def _log(self) -> FollowUpLog:
        return FollowUpLog()

    def __dir__(self) -> list[str]:
        """List the methods of docs/reference.md, so that tab completion offers no internals."""
        return [name for name in _OFFERED if callable(getattr(type(self), name, None))]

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
    def _main_chart(self) -> go.Figure:
        """Return the chart that sums the result up."""

    @property
    def _shared_plan(self) -> Plan | None:
        """Return the splits behind every model's scorecard, if they are repeated k-fold."""
        return None

    def _charts(self, model: str | None) -> plots.Charts:
        """Return the charts that apply, by name."""
        models = self._models()
        cards = list(filter(None, models.values() if model is None else [models[self._model_name(model)]]))
        return plots.of_predictions(cards, self.subject(), self._dataset, self._shared_plan)

    def plot(self, name: str | None = None, *, model: str | None = None, of: Any = None) -> go.Figure:
        """Draw the result's own chart or, by name, any other that the dashboard has.

        Parameters
        ----------
        name : str, default=None
            For classes: "roc", "precision-recall", "calibration", "net-benefit" or "confusion". For amounts:
            "predicted" or "residuals". For both: "by-column" and, with new fits, "importance", "learning-curve" or
            "bias-variance". `evaluate` adds "folds", "distribution" and "side-by-side", and `compare` adds "pairs".
            `tune` adds "best-so-far", "hyperparameter", "parallel-coordinates", "what-mattered" and
            "validation-curve". With new fits, "effect" shows how the prediction moves with a column, and "tree" draws
            a tree. A name that does not apply is refused with a list of those that do.
            A linear model has "coefficients", also with `of="unpenalised"`.
            Where the groups are sites, "sites" is their forest plot.
        model : str, default=None
            In `compare` or `score`, the one model to draw. None overlays all curves, and otherwise draws the leader.
        of : str, default=None
            The class of a curve, the column of "by-column", the method of "folds" or "distribution", or the
            hyperparameter of "hyperparameter" or "validation-curve". For "effect" it is a column, or a pair of a
            column and a class; None means the column that moves the prediction most.

        Returns
        -------
        plotly.graph_objects.Figure
            A named chart has a heading that says what it shows, of which table and model.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from foldwise import evaluate
        >>> X, y = load_iris(return_X_y=True, as_frame=True)
        >>> evaluate(X, y, methods="kfold").plot("roc", of=2).layout.title.text
        '<b>ROC curve</b>'
        """
        if name is None and model is None and of is None:
            return self._main_chart()
        draw = look_up(self._charts(model), name, "chart of this result")
        return headed(titled(draw(of), table=self._dataset))

    def _decision(self, model: str | None, rule: Rule) -> Decision:
        card = self._models()[self._model_name(model)]
        if len(self._dataset.problem.classes) != 2:
            raise InputError(
                "A threshold needs a target of two classes. For one class against the rest, pass `y == label` as it."
            )
        if card is None or not can_be_cut(card):
            raise InputError(
                "A threshold needs probabilities or scores for held-out rows of both classes. Choose a model that "
                "gives them, and a method such as `kfold`."
            )
        return Decision(card, rule)

    def _chosen_on_a_page(self, model: str | None) -> Decision | None:
        """Return the threshold that a loaded result's model was given in the dashboard, if any."""
        card = self._models()[self._model_name(model)]
        chosen = decisions_for(getattr(self, "by_rule", {}), self._log.rules_for(self._dataset))
        return next((each for each in chosen if each.card is card), None)

    def threshold(
        self,
        *,
        miss_cost: float | None = None,
        alarm_cost: float | None = None,
        recall: float | None = None,
        model: str | None = None,
    ) -> Threshold:
        """Choose the score from which a row is called positive, by two costs or by the recall to reach.

        It is chosen on the held-out predictions, and its figures are corrected for the luck of that choice. The result
        itself does not change: pass the threshold on to `refit`, `open_test_set` or `report`. With no costs and no
        recall, a loaded result gives the threshold that was chosen in the dashboard.

        Parameters
        ----------
        miss_cost, alarm_cost : float, default=None
            What a missed positive and a false alarm cost. Only their ratio matters, and one that is left out is 1.
        recall : float, default=None
            The share of the positives to find, in place of costs.
        model : str, default=None
            In `compare` or `score`, the model's name. None means the leader.

        Returns
        -------
        Threshold
            It prints its figures, and has `value`, `to_frame()` and `plot()`.

        Examples
        --------
        >>> from sklearn.datasets import load_breast_cancer
        >>> from foldwise import evaluate
        >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
        >>> cut = evaluate(X, y, methods="kfold").threshold(recall=0.99)
        >>> cut.value < 0.5, bool(cut.to_frame().naive["recall"] >= 0.99)
        (True, True)
        """
        _require_numbers(miss_cost=miss_cost, alarm_cost=alarm_cost, recall=recall)
        if (miss_cost, alarm_cost, recall) == (None, None, None) and (chosen := self._chosen_on_a_page(model)):
            return Threshold(chosen, self._dataset)
        if (recall is None) == (miss_cost is None and alarm_cost is None):
            raise InputError("Give either costs, as in `miss_cost=5`, or a recall to reach, as in `recall=0.9`.")
        if recall is not None:
            rule = Rule(BY_RECALL, recall=recall)
        else:
            miss, alarm = (1.0 if cost is None else cost for cost in (miss_cost, alarm_cost))
            rule = Rule(BY_COSTS, miss_cost=miss, alarm_cost=alarm)
        return Threshold(self._decision(model, rule), self._dataset)

    def _with_threshold(self, model: str | None, threshold: Threshold | float | None) -> tuple[str, Decision | None]:
        """Return the name of the model that is meant, and its decision if a threshold was given."""
        if threshold is None:
            return self._model_name(model), None
        if not isinstance(threshold, Threshold):
            _require_numbers(threshold=threshold)
            decision = self._decision(model, Rule(threshold=float(threshold)))
            if decision.card.has_probabilities and not 0 <= threshold <= 1:
                raise InputError(f"A threshold on probabilities lies from 0 to 1, and {quoted(threshold)} does not.")
            return self._model_name(model), decision
        for name, card in self._models().items():
            if card is threshold._decision.card and model in (None, name):
                return name, threshold._decision
        raise InputError(
            "This threshold was chosen for another model or result, whose scores differ. Choose one for this model "
            "with its result's `threshold`."
        )

    @abstractmethod
    def _outlooks(self) -> dict[str, Outlook]:
        """Return each model's outlook, under the name that `model` takes."""

    def rows_needed(
        self,
        width: float | None = None,
        *,
        difference: float | None = None,
        power: float = POWER,
        model: str | None = None,
        against: str | None = None,
    ) -> sizing.RowsNeeded:
        """Forecast how many rows, or groups, give a narrower interval or tell two models apart. Nothing is fitted.

        Parameters
        ----------
        width : float, default=None
            The interval's full width, `high - low`, in the metric's own unit. For an accuracy within ±2.5 points,
            give 0.05. None means about half the present width.
        difference : float, default=None
            In `compare` or `score`, the true difference to find, in the same unit. None means the observed one.
        power : float, default=0.8
            The chance that a two-sided test at the result's level finds that difference.
        model, against : str, default=None
            In `compare` or `score`, the two models' names. None means the leader, and its best rival.

        Returns
        -------
        RowsNeeded
            It prints its answers. `for_width` and `for_difference` are sizes of the whole table: None if there is no
            forecast, and infinite if no number is enough. For a linear model of two classes, `for_fitting` is a
            DataFrame of the criteria of Riley et al. (2020).

        Examples
        --------
        >>> from sklearn.datasets import load_breast_cancer
        >>> from foldwise import evaluate
        >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
        >>> needed = evaluate(X, y, model="naive-bayes", methods="recommended").rows_needed(width=0.02)
        >>> 2000 < needed.for_width < 3000
        True
        """
        return sizing.rows_needed(self._outlooks()[self._model_name(model)], width, difference, power, against)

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

        It is written whole or not at all, and replaces no file but an earlier workspace. `load` reads it again.
        """
        log, dataset = self._log, self._dataset
        require_table(dataset)
        write_workspace(workspace_around(self, log.history, log.looks_at(dataset), log.rules_for(dataset)), path)

    def report(
        self, path: str | os.PathLike[str], appendix: bool = False, *, threshold: Threshold | float | None = None
    ) -> None:
        """Write the report that the dashboard's Report page gives: two pages, and with `appendix` all the rest.

        `path` ends in `.docx` for Word, or in `.html` for a web page. The file is written whole or not at all, and
        replaces no file but an earlier report. A `threshold` adds its rule and its figures.
        """
        checked = report_path(path, {})
        _, decision = (None, None) if threshold is None else self._with_threshold(None, threshold)
        write_report(report_about(self, appendix, self._log, decision), checked, {})

    def report_tables(self, appendix: bool = False) -> list[Table]:
        """Return the report's tables, each with its `caption`, its `frame`, `to_csv()` and `to_latex()`."""
        return report_about(self, appendix, self._log).tables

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
