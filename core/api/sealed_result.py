"""The results of `tune` and `compare` can open the test set that they kept sealed."""

from ..experiments.experiment import Candidate
from ..experiments.follow_ups.final_test import FinalTest, repeated_looks_warning
from ..inference.scorer import View
from ..notices import InputError
from .answers import OpenedTestSet, Threshold
from .fitted_result import FittedResult


class SealedResult(FittedResult):
    """This is a public result that may have kept a test set out of its choice of a model."""

    def _contestants(self) -> dict[str, Candidate]:
        """Return the models that a look at the test set scores, by name."""
        return self._candidates()

    @property
    def _view(self) -> View:
        return View(self.subject().metric.name, self._level)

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
