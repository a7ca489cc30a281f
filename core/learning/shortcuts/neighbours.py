"""One search for the most neighbours serves every smaller number of them."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

_MOST_COLUMNS_IN_A_TREE = 15  # with more, scikit-learn multiplies matrices, whose last bits depend on the rows asked


class _SearchesOnce:
    """This mixin leaves the voting to scikit-learn, and answers its search from a wider one."""

    n_neighbors: int

    def search(self, asked: np.ndarray, most: int) -> None:
        """Find the neighbours of the rows that all later predictions are about.

        One neighbour more than `most` is found, to show a tie for the last place.
        """
        self._distances, self._nearest = self._search_anew(asked, most + 1)

    def _search_anew(self, asked: np.ndarray, count: int) -> Any:
        return super().kneighbors(asked, count)  # type: ignore[misc]

    def kneighbors(self, X: np.ndarray, return_distance: bool = True) -> Any:
        """Return the nearest rows from the wider search.

        Which of two equally near rows comes first depends on the search, so rows with a tie are searched anew.
        """
        count = self.n_neighbors
        distances, nearest = self._distances[:, :count].copy(), self._nearest[:, :count].copy()
        ties = np.diff(self._distances[:, : count + 1]) == 0
        # Votes may come in any order, but a sum of amounts rounds by it.
        tied = ties[:, -1] if is_classifier(self) else ties.any(axis=1)
        if tied.any():
            rows = tied if X.shape[1] <= _MOST_COLUMNS_IN_A_TREE else slice(None)
            distances[rows], nearest[rows] = self._search_anew(X[rows], count)
        return (distances, nearest) if return_distance else nearest


class _Classifier(_SearchesOnce, KNeighborsClassifier):
    pass


class _Regressor(_SearchesOnce, KNeighborsRegressor):
    pass


def searched(estimator: Any, learned: np.ndarray, y: np.ndarray, asked: np.ndarray) -> Any:
    """Return a fitted copy that can predict the `asked` rows with any smaller `n_neighbors` too.

    Return None if that would change the kind of search.
    """
    if estimator.n_neighbors + 1 >= len(y) // 2:
        return None
    fitted = (_Classifier if is_classifier(estimator) else _Regressor)(**estimator.get_params()).fit(learned, y)
    fitted.search(asked, estimator.n_neighbors)
    return fitted
