"""A workspace as plain values: all that a user could see of it."""

from dataclasses import replace

import numpy as np

from core.experiments.experiment_result import ExperimentResult
from core.experiments.follow_ups.importance import Importance
from core.workspace.file.saving import shown_figures


def figures(workspace):
    shown = {
        result.title.lower(): shown_figures(result, workspace.choices.level) for result in workspace.history.results
    }
    return {title: found for title, found in shown.items() if found}


def _design(design):
    second = getattr(design, "second", None)
    return replace(design, second=(design.facts(), second.problem.fingerprint, second.notices)) if second else design


def _question(result):
    if not isinstance(result, ExperimentResult):
        return result.design, result.findings and result.findings.facts()
    experiment = result.experiment
    source = experiment.dataset.source
    return (
        (source.name, source.table.sha256, source.options, experiment.problem.fingerprint, experiment.rows.fingerprint),
        (experiment.problem.doubts, experiment.dataset.posed.fingerprint),
        [(each.name, each.recipe) for each in experiment.candidates],
        (_design(experiment.design), experiment.seed, experiment.metric, experiment.origin and experiment.origin.title),
    )


def described(workspace):
    return {
        "tables": [
            (
                each.key,
                each.source.name,
                each.source.options,
                each.source.file,
                each.roles,
                each.factors,
                each.report_rows,
                each.rules,
            )
            for each in workspace.tables
        ],
        "cells": [each.source.table.frame.to_csv() for each in workspace.tables],
        "readings": [each.source.table.reading for each in workspace.tables],
        "choices": (workspace.choices, workspace.card, workspace.card_file),
        "numbering": (workspace.history.started, workspace.history.picked),
        "results": {each.title: (each.status, each.error, _question(each)) for each in workspace.history.results},
        "figures": figures(workspace),
        "importances": [
            {name: np.nan_to_num(losses).tolist() for name, losses in each.losses.items()}
            for each in workspace.history.of(Importance)
        ],
    }
