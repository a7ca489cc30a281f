"""The results of `evaluate`, `tune` and `compare` can give their predictions, refit their models, and look closer."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts import models as model_charts
from ..charts.heading import titled
from ..charts.scorecard import importance_bars
from ..charts.sites import forest_plot
from ..data.callers_terms import callers_classes, callers_index
from ..data.dataset import Dataset
from ..data.problem import Problem
from ..experiments import site_by_site
from ..experiments.experiment import Candidate
from ..experiments.experiment_result import ExperimentResult
from ..experiments.follow_ups.curves import ErrorAnalysis
from ..experiments.follow_ups.importance import Importance
from ..experiments.table_one import flow_of_rows, table_one
from ..inference.sites import Sites
from ..notices import InputError, look_up
from ..predictions.metrics import PROBABILITIES, RANKING
from ..predictions.run import Run
from ..printing import tell
from ..reporting.markup import as_plain_text
from ..reporting.refitting import final_model
from ..reporting.refitting.callers_table import for_callers_table
from ..resampling.order import order_of
from ..running.runner import Runner
from .answers import Threshold
from .coefficients import chart_of, coefficient_frame, equation_text, inquiry_about
from .follow_up_log import require_estimators, require_table
from .plots import Charts, whole
from .public_result import PublicResult
from .shape_plots import of_the_model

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
    @abstractmethod
    def _level(self) -> float:
        """Return the confidence level."""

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

    def coefficients(
        self, model: str | None = None, *, penalty: bool = True, reference: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """Return a linear model's coefficients in the columns' own units, as `refit` fits it on all the rows.

        With no penalty the intervals are Wald's, with sandwich errors for groups or weights. With one they come from
        the bootstrap, and a note says so. A coefficient that the rows do not determine is NaN, with a warning.

        Parameters
        ----------
        model : str, default=None
            In `compare`, the model's name. None means the leader.
        penalty : bool, default=True
            False fits the same terms with no penalty. The result's score is still that of the model as it was given.
        reference : dict, default=None
            The label that a column's other labels are compared with, by column. The default is the first in order.

        Returns
        -------
        DataFrame
            It is indexed by term, and has `estimate`, `low` and `high`. For classes these are log-odds of the positive
            class, or of each class against the first, and `odds_ratio`, `odds_low` and `odds_high` follow. Then come
            `reference`, the spread between the folds `fold_sd`, any `note`, and `penalised`.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from foldwise import evaluate
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
        >>> found = evaluate(X[["age", "bmi"]], y, model="linear", methods="kfold").coefficients()
        >>> found.loc["bmi", ["estimate", "low", "high"]].astype(float).round(1).tolist()
        [10.0, 8.6, 11.3]
        """
        inquiry = inquiry_about(self._record, self._candidate(model), reference)
        return coefficient_frame(inquiry, penalty, self._level)

    def equation(
        self, model: str | None = None, *, penalty: bool = True, reference: Mapping[str, Any] | None = None
    ) -> str:
        """Write a linear model as an equation for a calculator, with what fills a gap and a worked example.

        Parameters
        ----------
        model, penalty, reference
            These are as in `coefficients`.

        Returns
        -------
        str
            It is text to print. Following it gives the predictions of `refit`, unless `penalty` is False.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from foldwise import evaluate
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
        >>> evaluate(X[["bmi"]], y, model="linear", methods="kfold").equation().splitlines()[:2]
        ['prediction = -117.77', '    + 10.233 × bmi']
        """
        return equation_text(inquiry_about(self._record, self._candidate(model), reference), penalty)

    def _sites(self, model: str | None) -> Sites | None:
        """Return a model's scores site by site, if its folds were the sites."""
        return None

    def sites(self, model: str | None = None) -> pd.DataFrame:
        """Return each site's scores by a fit on the other sites, with the intervals of its own rows.

        The sites are the groups: fewer than 8, or up to 30 large ones. `plot("sites")` draws them. Nothing is refitted.

        Parameters
        ----------
        model : str, default=None
            In `compare`, the model's name. None means the leader.

        Returns
        -------
        DataFrame
            It has a row for each site and metric: `site`, `rows`, `events`, `metric`, `score`, `low`, `high` and the
            `interval`'s name. `reason` says why there is no score, and `caveat` why an interval is a rough guide.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from foldwise import evaluate
        >>> patients = load_diabetes(as_frame=True).frame.assign(site=lambda frame: frame.index % 4)
        >>> found = evaluate(patients, "target", group="site", methods="kfold").sites()
        >>> found[found.metric == "rmse"].rows.tolist()
        [111, 111, 110, 110]
        """
        if (sites := self._sites(model)) is None:
            raise InputError(site_by_site.why_no_sites(self.subject().problem))
        return site_by_site.as_numbers(sites)

    def table_one(self, by: str = "outcome", *, model: str | None = None) -> pd.DataFrame:
        """Describe the rows as a paper's "Table 1" does, with each column's gaps and how they were filled.

        Parameters
        ----------
        by : {"outcome", "site"}, default="outcome"
            Beside all rows, give those of each class, or of each of a few groups.
        model : str, default=None
            In `compare`, the model whose treatment of gaps is named. None means the leader.

        Returns
        -------
        DataFrame
            Its cells are text: a median with its quartiles, or a count with its share. It covers a test set's rows
            too. `attrs["notes"]` lists the sentences for under it, the first of which says what rows were excluded.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from foldwise import evaluate
        >>> X, y = load_iris(return_X_y=True, as_frame=True)
        >>> evaluate(X, y, methods="kfold").table_one().loc["petal length (cm)", "target: 0"]
        '1.5 (1.4 to 1.575)'
        """
        require_table(self._dataset)
        table = table_one(self._dataset, [self._candidate(model).recipe], by)
        frame = table.frame.set_index("Column")
        frame.attrs["notes"] = [as_plain_text(note) for note in (flow_of_rows(self._dataset), *table.notes)]
        return frame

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
        if sites := self._sites(model):
            charts["sites"] = whole(lambda: forest_plot(sites))
        if not (inquiry := inquiry_about(self._record, candidate)).why_not:
            charts["coefficients"] = partial(chart_of, inquiry, self._level)
        charts |= of_the_model(self._record, candidate)
        charts["learning-curve"] = whole(learning)
        if order_of(scorer.problem).is_exchangeable:
            charts["bias-variance"] = whole(bias_and_variance)
        return charts
