"""Load the models that are named when the program starts, by `--model module:name` or `--models FILE.py`.

This is the one place that runs a user's code by name. Nothing that a visitor types or uploads may reach it.
"""

import os
import runpy
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from ..notices import InputError, first_line, look_up, quoted
from .own import OwnRecipe, own_recipe

VARIABLE = "FOLDWISE_MODELS"


def _search_first(folder: Path) -> None:
    """Put a folder first on the import path, as `python FILE.py` does. Workers start with the same path."""
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _run_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no file {quoted(path)}. Check the path.")
    _search_first(path.resolve().parent)
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        raise InputError(f"Running {quoted(path)} failed: {quoted(first_line(error))} Correct the file.") from error


def _import(module: str) -> dict[str, Any]:
    _search_first(Path.cwd())
    try:
        return vars(import_module(module))
    except Exception as error:
        raise InputError(
            f"{quoted(module)} cannot be imported: {quoted(first_line(error))} "
            "It must lie in this folder or be installed, and run without an error."
        ) from error


def model_named(text: str) -> OwnRecipe:
    """Load the model at `module:name` or `file.py:name`.

    The name may be that of an estimator, or of a class or function that makes one.
    """
    place, _, name = text.rpartition(":")
    is_file = place.endswith(".py")
    names = _run_file(Path(place)) if is_file else _import(place)
    model = look_up({key: value for key, value in names.items() if not key.startswith("__")}, name, "object")
    makes_one = isinstance(model, type) or (callable(model) and not hasattr(model, "fit"))
    if makes_one:
        try:
            model = model()
        except Exception as error:
            message = f"Calling {quoted(text)} with no arguments failed: {quoted(first_line(error))}"
            raise InputError(f"{message} Name an estimator, or a function that returns one.") from error
    place = str(Path(place).resolve()) if is_file else place
    return own_recipe(model, text, ("file" if is_file else "module", place, name, "call" if makes_one else ""))


@cache
def _models_in(path: Path) -> dict[str, OwnRecipe]:
    models = _run_file(path).get("MODELS")
    if not (isinstance(models, Mapping) and models and all(isinstance(name, str) and name for name in models)):
        raise InputError(f"{quoted(path)} must define a dictionary such as `MODELS = {{'My model': my_pipeline}}`.")
    recipes = []
    for name, model in models.items():
        try:
            recipes.append(own_recipe(model, name, ("models", path.name, name, "")))
        except InputError as error:
            raise InputError(f"{quoted(name)} in {quoted(path)}: {error}") from None
    return {recipe.name: recipe for recipe in recipes}


def served_models() -> dict[str, OwnRecipe]:
    """Return the models that the dashboard was started with, by their recipes' names. Their file is run once."""
    path = os.environ.get(VARIABLE)
    return _models_in(Path(path)) if path else {}


def reattached(recipe: OwnRecipe, searched: Sequence[str], has_its_columns: bool) -> OwnRecipe:
    """Give a reopened recipe the served estimator of its name, if that is the same model. Otherwise note why not.

    A file only points to a model that the server has loaded already, and can set no more on it than a visitor could.
    """
    served = served_models().get(recipe.name)
    if served is None:
        return recipe
    name = quoted(recipe.description.name)
    if not served.description.matches(recipe.description):
        cause = f"{name} has changed since its earlier results were computed"
    elif not (has_its_columns and {*recipe.params, *searched} <= served.description.tunable.keys()):
        cause = f"A program ran {name} with columns or parameters that the dashboard cannot give it"
    else:
        return replace(recipe, template=served.template)
    remedy = "Run the present model anew to refit it, tune it or open a test set."
    return replace(recipe, obstacle=f"{cause}. Those results stand, but nothing more can be fitted for them. {remedy}")
