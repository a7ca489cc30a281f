"""Widgets that choose a model, its parameters, the metric, the confidence level and the seed."""

from typing import Any

import streamlit as st

from core.data.problem import Problem
from core.experiments import insights
from core.experiments.search import Search, Trial
from core.inference.intervals import LEVELS
from core.learning.models import MODELS, models_for
from core.learning.recipe import show
from core.predictions.metrics import METRICS, metrics_for
from core.search.space import parse_value

from .data import derived
from .results import number_of, searches
from .state import remembered, workspace


def current_seed() -> int:
    seed = workspace().settings.get("seed")
    return seed if isinstance(seed, int) else 0


def pick_seed() -> int:
    help_text = "The same seed gives the same splits and the same numbers, on every page."
    return int(remembered(st.number_input, "Seed", 0, 2**32 - 1, key="seed", default=0, help=help_text))


def pick_level() -> float:
    return float(
        remembered(
            st.segmented_control,
            "Confidence",
            LEVELS,
            key="level",
            default=0.95,
            format_func="{:.0%}".format,
            required=True,
        )
    )


def pick_metric(problem: Problem, learner: Learner) -> str:
    names, key = metrics_for(problem.task, learner.gives(problem.task)), f"metric.{problem.task}"
    meanings = "\n\n".join(f"**{METRICS[name].label}:** {METRICS[name].explanation}" for name in names)
    return str(
        remembered(
            st.selectbox,
            "Metric",
            names,
            key=key,
            default=names[0],
            format_func=lambda name: METRICS[name].label,
            help=meanings,
        )
    )


def simplest_of(search: Search) -> Trial | None:
    return derived(f"simplest.{number_of(search)}", search, lambda: insights.simplest(search))


def tuned_key(search: Search, trial: Trial) -> str:
    return f"search {number_of(search)}, trial {trial.number}"


def model_options(problem: Problem, seed: int, tuned: bool = True) -> dict[str, Learner]:
    """The catalogue's models, then what searches found. One with another seed has seen this seed's test set."""
    options = {name: Learner(name, seed=seed) for name in models_for(problem.task)}
    for search in searches() if tuned else ():
        if (search.problem.fingerprint, search.settings.seed) == (problem.fingerprint, seed):
            for trial in filter(None, (search.best, simplest_of(search))):
                options[tuned_key(search, trial)] = search.learner_for(trial.params)
    return options


def option_labels(options: dict[str, Learner]) -> dict[str, str]:
    labels = {key: learner.model.label for key, learner in options.items()}
    for search in searches():
        for role, trial in (("winner", search.best), ("simplest", simplest_of(search))):
            if trial and (key := tuned_key(search, trial)) in labels:
                labels[key] += f", tuned ({role} of search {number_of(search)})"
    return labels


def _pick_params(learner: Learner, task: str, key: str) -> dict[str, Any]:
    params = {}
    for name, entry in learner.model.tunable(task).items():
        default, setting = learner.value_of(name, task), f"{key}.{learner.name}.{name}"
        label = f"{entry.label} (`{name}`)"
        if choices := entry.usual.choices:
            value = remembered(st.selectbox, label, choices, key=setting, default=default, help=entry.explanation)
        else:
            text = remembered(
                st.text_input, label, key=setting, default="", placeholder=show(default), help=entry.explanation
            )
            value = parse_value(text) if text.strip() else default
        if value != default:
            params[name] = value
    return params


def pick_model(problem: Problem, key: str = "model", tuned: bool = True, seed: int | None = None) -> Learner:
    """A model with editable parameters or, if `tuned`, what a search found."""
    options = model_options(problem, current_seed() if seed is None else seed, tuned)
    chosen = remembered(
        st.selectbox,
        "Model",
        options,
        key=key,
        default=next(iter(options)),
        format_func=option_labels(options).get,
    )
    learner = options[chosen]
    st.caption(learner.describe() if learner.tuned else MODELS[learner.name].explanation)
    if learner.tuned or not learner.model.tunable(problem.task):
        return learner
    with st.expander("Hyperparameters"):
        return Learner(learner.name, _pick_params(learner, problem.task, key), learner.seed)
