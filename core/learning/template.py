"""Keep a user's unfitted estimator, so that it can be cloned for each fit and sent to a worker."""

import secrets
from typing import Any

import cloudpickle
from sklearn import get_config

from .fresh import holds_data


class CannotTravel(Exception):
    """A worker could not be given the estimator, so the caller's own process has to fit it."""


class Template:
    """A template holds an unfitted estimator, to be cloned for each fit.

    The estimator is pickled on its own, so that a failure to pickle it is no crash.
    """

    def __init__(self, estimator: Any, source: tuple[str, ...] = ()) -> None:
        self.source = source  # where a script finds it: ("module", module, name) or ("file", file, key)
        self.config = get_config()  # the user's, such as `transform_output`, which a worker would not have
        self.key = secrets.token_hex(8)
        self.holds_data = holds_data(estimator)
        self._estimator = estimator
        self._packed = b""

    def __getstate__(self) -> dict[str, Any]:
        if not self._packed:
            try:
                self._packed = cloudpickle.dumps(self._estimator)
            except Exception:
                self._packed = cloudpickle.dumps(None)
        return vars(self) | {"_estimator": None}

    @property
    def estimator(self) -> Any:
        """Return the estimator, which must never be fitted or changed. Raise `CannotTravel` if it did not arrive."""
        if self._estimator is None:
            try:
                self._estimator = cloudpickle.loads(self._packed)
            except Exception as error:
                raise CannotTravel from error
        if self._estimator is None:
            raise CannotTravel
        return self._estimator
