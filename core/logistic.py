"""One vocabulary for `LogisticRegression`, whose parameters differ between versions of scikit-learn.

Version 1.10 replaces `C` by `alpha = 1 / C`, and drops `penalty` and `n_jobs`. Foldwise accepts all of them on every
version, works with `C`, and hands the estimator the names that it knows.
"""

from math import inf
from numbers import Real
from typing import Any

from sklearn.linear_model import LogisticRegression

from .notices import InputError, quoted

Params = dict[str, Any]

SPELLINGS: Params = {"C": 1.0, "alpha": 1.0, "penalty": "l2", "n_jobs": None}
TAKES_ALPHA = "alpha" in LogisticRegression().get_params()
_PENALTIES: dict[str | None, Params] = {
    "l2": {"l1_ratio": 0},
    "l1": {"l1_ratio": 1},
    "elasticnet": {},
    None: {"C": inf},
}


def _inverse(name: str, value: object) -> float:
    if not isinstance(value, Real) or not float(value) >= 0:
        raise InputError(f"{quoted(name)} must be a number that is not negative, not {quoted(value)}.")
    return 1 / float(value) if value else inf


def in_our_words(params: Params) -> Params:
    """The same model, with no `alpha` and no `penalty`."""
    params = dict(params)
    if "alpha" in params:
        if "C" in params:
            raise InputError("`alpha` is 1 / `C`, so only one of them can be set. Leave the other out.")
        params["C"] = _inverse("alpha", params.pop("alpha"))
    if "penalty" in params:
        penalty = params.pop("penalty")
        if penalty not in list(_PENALTIES):
            raise InputError(f"`penalty` cannot be {quoted(penalty)}. Choose `l2`, `l1`, `elasticnet` or `None`.")
        params |= _PENALTIES[penalty]
    return params


def arguments(params: Params) -> Params:
    """`params`, which are in our words, as the installed version takes them."""
    if not (TAKES_ALPHA and "C" in params):
        return params
    others = {name: value for name, value in params.items() if name != "C"}
    return {"alpha": _inverse("C", params["C"]), **others}


def _with_both_spellings(parts: Params) -> dict[str, Any]:
    """Of the parts of a user's estimator, by prefix, those that take `C` and `alpha` but refuse to be given both."""
    return {prefix: part for prefix, part in parts.items() if TAKES_ALPHA and isinstance(part, LogisticRegression)}


def _has_c(part: Any) -> bool:
    return isinstance(getattr(part, "C", None), Real)


def overruled_alphas(parts: Params) -> list[str]:
    """The `alpha` of each part that was given a `C`. It is the same hyperparameter, and must not be searched too."""
    return [f"{prefix}alpha" for prefix, part in _with_both_spellings(parts).items() if _has_c(part)]


def strengths(parts: Params) -> Params:
    """Each part's `C` and `alpha` as numbers, whichever of the two it was given."""
    found: Params = {}
    for prefix, part in _with_both_spellings(parts).items():
        c = part.C if _has_c(part) else _inverse("alpha", part.alpha)
        found |= {f"{prefix}C": c, f"{prefix}alpha": _inverse("C", c)}
    return found


def with_one_strength(params: Params, parts: Params) -> Params:
    """`params`, where setting a part's `C` or `alpha` also puts the other one back to its default."""
    params = dict(params)
    for prefix, part in _with_both_spellings(parts).items():
        defaults = LogisticRegression().get_params()
        for chosen, other in (("C", "alpha"), ("alpha", "C")):
            if prefix + chosen in params and getattr(part, other, None) != defaults.get(other):
                params.setdefault(prefix + other, defaults[other])
    return params
