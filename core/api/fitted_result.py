"""The results of `evaluate`, `tune` and `compare` can give their predictions, refit their models, and look closer."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts import models as model_charts
from ..charts.heading import titled
from ..charts.scorecard import importance_bars
from ..data.callers_terms import callers_classes, callers_index
from ..data.dataset import Dataset
from ..data.problem import Problem
from ..experiments.experiment import Candidate
from ..experiments.experiment_result import ExperimentResult
from ..experiments.follow_ups.curves import ErrorAnalysis
from ..experiments.follow_ups.final_test import FinalTest, repeated_looks_warning
from ..experiments.follow_ups.importance import Importance
from ..inference.scorer import View
from ..notices import InputError, look_up
from ..predictions.metrics import PROBABILITIES, RANKING
from ..predictions.run import Run
from ..printing import tell
from ..reporting.markup import as_plain_text
from ..reporting.refitting import final_model
from ..reporting.refitting.callers_table import for_callers_table
from ..resampling.order import order_of
from ..running.runner import Runner
from .answers import OpenedTestSet, Threshold
from .follow_up_log import require_estimators, require_table
from .plots import Charts, whole
from .public_result import PublicResult

HeldOut = tuple[Problem, Run]  # predictions, with the rows that their positions count in

_SCORE_NAMES = {PROBABILITIES: "probability", RANKING: "score"}


class FittedResult(PublicResult):
    """This is a public result whose models Foldwise has fitted, and so can fit again."""

    @property
    @abstractmethod
    def _record(self) -> ExperimentResult[Any]:
        """Return what was run."""

    @abstractmethod
    def _candidates(self) -> dict[str, Candidate]:
        """Return the models under the names that `model` takes, with the default first."""

    @abstractmethod
    def _held_out(self, model: str) -> dict[str, HeldOut]:
        """Return a model's held-out predictions under the names that `method` takes, with the default first."""

    @property
    def _dataset(self) -> Dataset:
        return self._record.experiment.dataset

    def _candidate(self, model: str | None) -> Candidate:
        return self._candidates()[self._model_name(model)]

    def predictions(self, method: str | None = None, *, model: str | None = None) -> pd.DataFrame:
        """Return each row's out-of-fold prediction, which a fit made that had not seen the row.

        A row has a line for each time that it was tested: one under k-fold, and one for each repeat in `compare`. Rows
        with no target, and those of a sealed test set, have none.

        Parameters
        ----------
        method : str, default=None
            In `evaluate`, the method whose predictions to give, or "external" for those on a second table. None means
            "cv" or "kfold" if one was run, or else the recommended method, or else the first.
        model : str, default=None
            In `compare`, the model's name. None means the leader.

        Returns
        -------
        DataFrame
            It has your table's index and order. `row` is the 0-based position in your table, and `split` the split's
            number. `actual` and `predicted` are in your labels. Each class has a column `probability of <class>` or,
            if the model only ranks, `score of <class>`.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from foldwise import evaluate
        >>> X, y = load_iris(return_X_y=True, as_frame=True)
        >>> found = evaluate(X, y, model="naive-bayes", methods="kfold").predictions()
        >>> list(found.columns[:5])
        ['row', 'split', 'actual', 'predicted', 'probability of 0']
        >>> len(X[found.actual != found.predicted])
        7
        """
        if not (held_out := self._held_out(self._model_name(model))):
            raise InputError("No method of this result kept predictions of unseen rows. Add the method `kfold`.")
        problem, run = look_up(held_out, next(iter(held_out)) if method is None else method, "method with predictions")
        outcomes = run.outcomes(problem)
        actual, predicted = outcomes.y, outcomes.predicted
        if problem.classes:
            labels = callers_classes(self._dataset.problem).array
            actual, predicted = labels.take(actual), labels.take(predicted)
        columns = {"row": problem.rows[run.rows], "split": run.segments, "actual": actual, "predicted": predicted}
        if problem.classes and (kind := _SCORE_NAMES.get(self._candidate(model).recipe.gives(problem.task))):
            columns |= {f"{kind} of {label}": each for label, each in zip(problem.classes, outcomes.class_scores.T)}
        frame = pd.DataFrame(columns, index=callers_index(problem)[run.rows])
        return frame.iloc[np.argsort(columns["row"], kind="stable")]

    def refit(self, model: str | None = None, *, threshold: Threshold | float | None = None) -> Any:
        """Fit the model on all the rows, those of a test set too, and return it as a scikit-learn estimator.

        Parameters
        ----------
        model : str, default=None
            In `compare`, the model's name. None means the leader, or the model that `threshold` was chosen for. In
            `tune` the model is the winner.
        threshold : Threshold or float, default=None
            What `threshold()` returned, or a number. `predict` then calls a row positive from that score on.

        Returns
        -------
        estimator
            It predicts your own labels from a table like the one that you passed. The columns may be in any order, and
            those that are no features, such as the target, are ignored.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from foldwise import evaluate
        >>> flowers = load_iris(as_frame=True).frame
        >>> model = evaluate(flowers, "target", model="tree", methods="kfold").refit()
        >>> model.predict(flowers.iloc[[0, 50, 100]])
        array([0, 1, 2])
        """
        name, decision = self._with_threshold(model, threshold)
        candidate = self._candidate(name)
        require_estimators((candidate,))
        require_table(self._dataset)
        cut = decision.cut if decision else None
        (final,) = final_model.refit(self._dataset, candidate.recipe, Runner(workers=False), cut, with_file=False)
        return for_callers_table(final)

    def _importance(self, model: str | None) -> Importance:
        self.subject().metric.require_direction("show which columns matter")
        return self._log.answer(Importance.ask(self._record, self._candidate(model)))

    def importance(self, model: str | None = None) -> pd.DataFrame:
        """Measure how much worse held-out rows are predicted once a column is shuffled.

        This is permutation importance, on five splits of the rows outside any test set. It shows what the model uses,
        not what causes the target. Correlated columns share their importance, and a warning names them.

        Parameters
        ----------
        model : str, default=None
            In `compare`, the model's name. None means the leader.

        Returns
        -------
        DataFrame
            It has a row for each column of your table, the most important first. `mean` is the loss in the result's
            metric, and `sd` its spread over the shuffles, which is no confidence interval.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from foldwise import evaluate
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> evaluate(X[["age", "bmi", "bp"]], y, methods="kfold").importance().index.tolist()
        ['bmi', 'bp', 'age']
        """
        importance = self._importance(model)
        for notice in importance.notices:
            tell(f"Warning: {as_plain_text(notice.message)}")
        return importance.ranking(self.subject().metric).rename_axis("column")

    def _charts(self, model: str | None) -> Charts:
        scorer, candidate = self.subject(), self._candidate(model)

        def analysis() -> ErrorAnalysis:
            return self._log.answer(ErrorAnalysis.ask(self._record, candidate, scorer.metric.name))

        def learning() -> go.Figure:
            curve = analysis().curve
            assert curve is not None
            return titled(model_charts.learning_chart(scorer, curve), model=candidate.describe())

        def bias_and_variance() -> go.Figure:
            if (parts := analysis().decomposition) is None:
                raise InputError("This analysis was cancelled before it split the error. Run the result again.")
            return titled(model_charts.decomposition_bars(scorer.problem, parts), model=candidate.describe())

        charts = super()._charts(model)
        charts["importance"] = whole(lambda: importance_bars(self._importance(model), scorer.metric))
        charts["learning-curve"] = whole(learning)
        if order_of(scorer.problem).is_exchangeable:
            charts["bias-variance"] = whole(bias_and_variance)
        return charts


class SealedResult(FittedResult):
    """This is a public result that may have kept a test set out of its choice of a model."""

    def _contestants(self) -> dict[str, Candidate]:
        """Return the models that a look at the test set scores, by name."""
        return self._candidates()

    @property
    def _view(self) -> View:
        return View(self.subject().metric.name, self._level)

    @property
    @abstractmethod
    def _level(self) -> float:
        """Return the confidence level."""

    def _final_test(self) -> FinalTest:
        return FinalTest.ask(self._record, list(self._contestants().values()))

    def open_test_set(self, *, threshold: Threshold | float | None = None) -> OpenedTestSet:
        """Refit on all the other rows, and score the sealed test set. Do it once, when every choice is made.

        It scores the winner of `tune`, or every model of `compare`. Each look at these rows with another model is
        counted, in any result of this Python process. The count is printed, and goes into `report` and `save`.

        Parameters
        ----------
        threshold : Threshold or float, default=None
            What `threshold()` returned, or a number, at which the model calls the test rows.

        Returns
        -------
        OpenedTestSet
            It prints the scores with their intervals, and has `to_frame()`, `plot()` and the count `looks`.

        Examples
        --------
        >>> from sklearn.datasets import load_wine
        >>> from foldwise import tune
        >>> X, y = load_wine(return_X_y=True, as_frame=True)
        >>> opened = tune(X, y, model="knn", trials=3).open_test_set()
        >>> opened.looks, bool(opened.to_frame().score[0] > 0.9)
        (1, True)
        """
        if self._record.experiment.sealed is None:
            raise InputError("With `test_share=0` no test set was sealed. Run it again with a share such as 0.2.")
        name, decision = self._with_threshold(None, threshold)
        look = self._log.look(self._final_test())
        if decision:
            look = look.cut_at([(self._candidate(name).recipe, decision.threshold)])
        return OpenedTestSet(look, self._view, list(self._contestants()), len(self._log.looks_at(self._dataset)))

    def _answer(self) -> list[str]:
        """Add what the test set said, once it has been opened, and a warning if it was opened again."""
        if self._record.experiment.sealed is None:
            return super()._answer()
        look = self._log.history.look_covering(self._final_test())
        looks = len(self._log.looks_at(self._dataset))
        count = repeated_looks_warning(looks) or ("The test set has been opened once." if looks else "")
        return [*super()._answer(), *filter(None, [look.summary(self._view) if look else "", count])]
