"""Format 1 kept each control's value under a key of its own, defaults included. This turns them into choices."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from ...data.columns.roles import guess_target
from ...data.spec import TASKS, Spec
from ...learning.hyperparameters import Dimension
from ...learning.models import MODELS, models_for
from ...learning.recipe import Recipe
from ...notices import InputError
from ...predictions.metrics import METRICS
from ...search.space import parse_value, parse_values
from ...studies.designs import DESIGNS
from ..actions import changed
from ..choices import Choices, Pick
from ..roles import Roles
from . import schema

Setting = tuple[tuple[str, ...], Any]  # a path into `Choices`, and its value

_PLAIN = {
    **{name: (name,) for name in ("seed", "level", "holdout_interval", "kfold_interval", "picture_format")},
    **{
        name: ("splits", name)
        for name in ("test_share", "holdout_repeats", "kfold_repeats", "rounds", "stratify", "shuffle", "k")
    },
    **{name: ("search", name) for name in ("strategy", "trials", "scoring", "seconds")},
    **{f"truth.{name}": ("study", "generator", name) for name in ("task", "noise", "features", "group_rows")},
    **{f"truth.samples.{design}": ("study", "samples", design) for design in DESIGNS},
    **{f"metric.{task}": (task, "metric") for task in TASKS},
    **{f"rope.{metric}": ("ropes", metric) for metric in METRICS},
    "search.k": ("search", "k"),
    "report.subject": ("report_on",),
    "truth.design": ("study", "design"),
    "truth.share": ("study", "generator", "positive_share"),
}


def roles_from(spec: Spec | None, frame: pd.DataFrame) -> Roles:
    """Return roles that give the same features as `spec`, in the same order."""
    if spec is None:
        return Roles(guess_target(frame))
    chosen = {name: value for name, value in vars(spec).items() if value is not None and name != "features"}
    roles = Roles(spec.target).with_changes(spec.target, chosen)
    if spec.features is None:
        return roles
    unwanted = [name for name in roles.spec(frame).features or () if name not in spec.features]
    roles = roles.with_features(frame, spec.features, unwanted)
    return roles if roles.spec(frame).features == spec.features else replace(roles, taken_in=spec.features)


def _typed_params(settings: dict[str, Any], prefix: str, model: str, task: str) -> Iterator[tuple[str, Any]]:
    for name, entry in MODELS[model].tunable(task).items():
        typed = settings.get(f"{prefix}.{model}.{name}", "")
        if typed != "":
            value = typed if entry.usual.choices else parse_value(typed)
            if value != Recipe(model).value_of(name, task):
                yield name, value


def _range(settings: dict[str, Any], prefix: str, usual: Dimension) -> Dimension:
    if usual.choices:
        return replace(usual, choices=tuple(settings.get(f"{prefix}.choices", usual.choices)))
    scale = settings.get(f"{prefix}.scale", usual.scale)
    if scale == "choice":
        return Dimension(usual.name, scale, choices=parse_values(settings.get(f"{prefix}.values", "")))
    ends = {end: parse_value(settings[f"{prefix}.{end}"]) for end in ("low", "high") if f"{prefix}.{end}" in settings}
    return replace(usual, scale=scale, **ends)  # type: ignore[arg-type]


def _of_task(settings: dict[str, Any], task: str, picks: dict[str, Pick]) -> Iterator[Setting]:
    if settings.get("model") in picks:
        yield (task, "model"), picks[settings["model"]]
    if (rivals := settings.get(f"models.{task}")) is not None:
        yield (task, "rivals"), tuple(picks[key] for key in rivals if key in picks)
    yield (task, "searched_model"), settings.get("search.model")
    for design in DESIGNS:
        yield (task, "studied_models", design), settings.get(f"truth.model.{design}")
    for model in models_for(task):
        for name, value in _typed_params(settings, "model", model, task):
            yield (task, "params", model, name), value
        for name, value in _typed_params(settings, f"truth.model.{settings.get('truth.design')}", model, task):
            yield (task, "studied_params", model, name), value
        if (names := settings.get(f"space.{model}.{task}")) is not None:
            yield (task, "searched", model), tuple(names)
        for name, entry in MODELS[model].tunable(task).items():
            if (dimension := _range(settings, f"space.{model}.{task}.{name}", entry.usual)) != entry.usual:
                yield (task, "ranges", model, name), dimension


def _settings(settings: dict[str, Any], searches: list[schema.StoredSearch]) -> Iterator[Setting]:
    for key, path in _PLAIN.items():
        yield path, settings.get(key)
    yield ("study", "own_table"), settings.get("truth.source") == "My table"
    yield ("study", "generator", "tail_df"), 3 if settings.get("truth.tails") else None
    for key, value in settings.items():
        # The key listed the default methods, so a value that repeats it was no choice.
        if key.startswith("methods.") and key != f"methods.{'.'.join(value)}":
            yield ("methods",), tuple(value)
        if key.startswith("truth.size."):
            yield ("study", "size"), value
        if key == "truth.methods":
            yield ("study", "methods"), tuple(value)
    picks = {name: Pick(name) for name in MODELS}
    for search in searches:
        for trial in search.trials:
            pick = Pick(search.experiment.models[0].model, search.number, trial.number)
            picks[f"search {search.number}, trial {trial.number}"] = pick
    for task in TASKS:
        yield from _of_task(settings, task, picks)


def choices_from(settings: dict[str, Any], searches: list[schema.StoredSearch]) -> Choices:
    """Turn the controls' values into choices.

    A value that its control would not have offered is passed over, as it was then.
    """
    choices = Choices()
    for path, value in _settings(settings, searches):
        if value is not None:
            with suppress(InputError):
                choices = changed(choices, path, value)
    return choices
