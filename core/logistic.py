"""Give `LogisticRegression` the same parameters on every version of scikit-learn.

Version 1.10 replaces `C` by `alpha = 1 / C`, and drops `penalty` and `n_jobs`. On every version Foldwise accepts `C`
or `alpha`, works with `C`, and hands the estimator the one that it knows. The two dropped parameters are refused.
"""

from collections.abc import Iterable
from math import inf
from numbers import Real
from typing import Any

from sklearn.linear_model import LogisticRegression

from .notices import InputError, quoted

Params = dict[str, Any]

SPELLINGS: Params = {"C": 1.0, "alpha": 1.0}
TAKES_ALPHA = "alpha" in LogisticRegression().get_params()
DROPPED = {
    "penalty": (
        "Write `l1_ratio=0` for `l2`, which is the default, `l1_ratio=1` for `l1`, an `l1_ratio` in between for "
        "`elasticnet`, or `alpha=0` for no penalty."
    ),
    "n_jobs": "Leave it out: the fits already run side by side, and `FOLDWISE_WORKERS` says how many.",
}


def refuse_dropped(names: Iterable[str]) -> None:
    """Refuse a parameter that scikit-learn 1.10 has dropped, and say what to write instead."""
    for name in names:
        if name in DROPPED:
            raise InputError(f"Logistic regression does not take {quoted(name)}. {DROPPED[name]}")


def _inverse(name: str, value: object) -> float:
    if not isinstance(value, Real) or not float(value) >= 0:
        raise InputError(f"{quoted(name)} must be a number that is not negative, not {quoted(value)}.")
    return 1 / float(value) if value else inf


def in_our_words(params: Params) -> Params:
    """Return the parameters of the same model, with `C` in place of `alpha`."""
    refuse_dropped(params)
    params = dict(params)
    if "alpha" in params:
        if "C" in params:
            raise InputError("`alpha` is 1 / `C`, so only one of them can be set. Leave the other out.")
        params["C"] = _inverse("alpha", params.pop("alpha"))
    return params


def arguments(params: Params) -> Params:
    """Return the parameters as the installed version takes them, which may be with `alpha` in place of `C`."""
    if not (TAKES_ALPHA and "C" in params):
        return params
    others = {name: value for name, value in params.items() if name != "C"}
    return {"alpha": _inverse("C", params["C"]), **others}


def describe_penalty(params: Params) -> str:
    """Name the penalty of these parameters. A reader who knows the textbook's model expects none."""
    if params.get("C") == inf:
        return "with no penalty"
    kind = {0: "L2", 1: "L1"}.get(params.get("l1_ratio") or 0, "elastic net")
    return f"penalised ({kind})"


def _with_both_spellings(parts: Params) -> dict[str, Any]:
    """Return, by prefix, the parts of a user's estimator that take `C` or `alpha` but refuse to be given both."""
    return {prefix: part for prefix, part in parts.items() if TAKES_ALPHA and isinstance(part, LogisticRegression)}


def _has_c(part: Any) -> bool:
    return isinstance(getattr(part, "C", None), Real)


def overruled_alphas(parts: Params) -> list[str]:
    """Name the `alpha` of each part that was given a `C`. It is the same hyperparameter, so it is not searched too."""
    return [f"{prefix}alpha" for prefix, part in _with_both_spellings(parts).items() if _has_c(part)]


def strengths(parts: Params) -> Params:
    """Return each part's `C` and `alpha` as numbers, whichever of the two it was given."""
    found: Params = {}
    for prefix, part in _with_both_spellings(parts).items():
        c = part.C if _has_c(part) else _inverse("alpha", part.alpha)
        found |= {f"{prefix}C": c, f"{prefix}alpha": _inverse("C", c)}
    return found


def with_one_strength(params: Params, parts: Params) -> Params:
    """Return `params` so that setting a part's `C` or `alpha` also puts the other one back to its default."""
    params = dict(params)
    for prefix, part in _with_both_spellings(parts).items():
        defaults = LogisticRegression().get_params()
        for chosen, other in (("C", "alpha"), ("alpha", "C")):
            if prefix + chosen in params and getattr(part, other, None) != defaults.get(other):
                params.setdefault(prefix + other, defaults[other])
    return params
