"""Read the flags that say which columns are one model's, and which model is the old one."""

from collections.abc import Container
from typing import Any

from ..notices import InputError, quoted


def take_gate(flags: dict[str, Any]) -> tuple[str, float] | None:
    """Take the old model and the margin out of `flags`. Return None if no gate was asked for."""
    old, margin = flags.pop("no_worse_than", None), flags.pop("margin", None)
    if (old is None) != (margin is None):
        raise InputError("A gate needs both the old model and a margin, as in `--no-worse-than old --margin 0.02`.")
    return None if old is None else (old, margin)


def _class_columns(model: str, texts: list[str], columns: Container[str]) -> list[str] | dict[str, str]:
    """Return one model's columns or, if each is written as COLUMN=CLASS, the column of each class."""
    if all(text in columns or "=" not in text for text in texts):
        return texts
    by_class = {}
    for text in texts:
        # A name or a class may itself hold the sign, as `<=50K` does.
        signs = [place for place, character in enumerate(text) if character == "="]
        place = max((place for place in signs if text[:place] in columns), default=min(signs, default=None))
        if place is None or text[place + 1 :] in by_class:
            raise InputError(f"Give each column of {quoted(model)} a class of its own, as COLUMN=CLASS, or give none.")
        by_class[text[place + 1 :]] = text[:place]
    return by_class


def take_predictions(flags: dict[str, Any], columns: Container[str]) -> list[str] | dict[str, Any]:
    """Take `--prediction` and `--probabilities` out of `flags`, and return them as `score` takes them."""
    singles: list[str] = flags.pop("predictions", [])
    if "probabilities" not in flags:
        if not singles:
            raise InputError("Name the predictions, by `--prediction COLUMN` or `--probabilities MODEL COLUMN...`.")
        return singles
    models: dict[str, Any] = {name: name for name in singles}
    for model, *texts in flags.pop("probabilities"):
        if model in columns or model in models or len(texts) < 2:
            raise InputError(
                "--probabilities takes a new name for the model, and then a column for each class, as in "
                f"`--probabilities forest p_cat p_dog`. Here the name is {quoted(model)}."
            )
        models[model] = _class_columns(model, texts, columns)
    return models
