"""Choose the few splits on which a follow-up, such as importance or a learning curve, is measured."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...resampling.folds import kfold
from ...resampling.plan import Plan
from ..experiment import Experiment

FOLDS = 5


def follow_up_folds(experiment: Experiment[Any]) -> Plan:
    """Return five folds or, if the user's own splits are no random draw and so ask another question, five of those."""
    own = experiment.own_plan
    if not (own and own.no_interval):
        return kfold(experiment.rows, min(FOLDS, experiment.rows.unit_count), experiment.seed)
    chosen = np.unique(np.linspace(0, own.count - 1, FOLDS).round().astype(int))
    return replace(own, key=f"{own.key}, a few", count=len(chosen), split=lambda index: own.split(chosen[index]))
