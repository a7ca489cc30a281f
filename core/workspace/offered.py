"""List the models that a workspace can choose from, before any is tuned."""

from dataclasses import replace

from ..data.spec import CLASSIFICATION
from ..experiments.experiment_result import ExperimentResult
from ..learning.models import models_for
from ..learning.named import served_models
from ..learning.own import OwnRecipe
from ..learning.recipe import Recipe
from .value import Workspace


def _own_recipes(workspace: Workspace) -> list[OwnRecipe]:
    results = [result for result in workspace.history.results if isinstance(result, ExperimentResult)]
    return [recipe for result in results for recipe in result.experiment.recipes if isinstance(recipe, OwnRecipe)]


def changed_models(workspace: Workspace) -> list[str]:
    """Say of each own model of a reopened workspace why the served model of its name does not stand in for it."""
    return list(dict.fromkeys(recipe.obstacle for recipe in _own_recipes(workspace) if recipe.obstacle))


def _remembered(workspace: Workspace) -> dict[str, OwnRecipe]:
    """Return the own models of earlier results. They cannot run, but a reopened file's controls can show them."""
    return {recipe.name: replace(recipe, params={}) for recipe in _own_recipes(workspace)}


def offered_recipes(workspace: Workspace, task: str) -> dict[str, Recipe]:
    """Return the untuned models for this task, by name.

    The catalogue's come first, led by the task's usual one. Own models follow: those of earlier results, and those that
    the server was started with.
    """
    choices = workspace.choices
    offered = {name: Recipe(name, seed=choices.seed) for name in models_for(task)}
    if choices.balanced and task == CLASSIFICATION:
        offered = {name: recipe.balanced() for name, recipe in offered.items()}
    for name, recipe in (_remembered(workspace) | served_models()).items():
        if task in recipe.description.tasks:
            offered[name] = replace(recipe, seed=choices.seed, preprocess=name in choices.preprocessed)
    return offered
