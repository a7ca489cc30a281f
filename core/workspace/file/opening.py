"""Open a file of any format version as a workspace: whole or not at all, and with no new fit."""

import io
import json
import logging
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from cattrs import BaseValidationError

from ...data.columns.positive import positive_class
from ...data.reading.refusals import Damaged
from ...experiments.compare.comparison import Comparison
from ...experiments.evaluate.assessment import assess
from ...experiments.evaluate.evaluation import Evaluation
from ...experiments.result import Result
from ...experiments.tune.search import Search
from ...notices import InputError, in_words, quoted
from ...predictions.run import Run
from ...predictions.scorers import CUSTOM
from ...resampling.plan import Plan
from ...running.jobs import OUT_OF_MEMORY, without_data
from ..offered import changed_models
from ..value import Workspace
from . import format_1, schema
from .archive import parsed_index, read_index, read_member, read_records
from .saving import shown_figures
from .unpacking import problem_of, unpack
from .values import Unsound, require

_UNCHANGED = "Your present workspace is unchanged."
_DAMAGED = (
    "This file is damaged, or is not a Foldwise workspace. Download it again from the Report page of the server that "
    "made it; a table goes on the Data page."
)
_UNEXPECTED = (
    "Something went wrong inside Foldwise while it opened this file. If the file was edited, use the original."
)
DAMAGE = (
    UnicodeDecodeError,
    Unsound,
    Damaged,
    BaseValidationError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    json.JSONDecodeError,
)


def _planned_runs(result: Result) -> Iterator[tuple[Plan, Run]]:
    """Yield each stored run, with the plan that this installation would say it came from."""
    if isinstance(result, Evaluation):
        assessment = assess(result)
        for method in filter(assessment.has_run, result.methods):
            plans = result.plans_of(method)
            yield from zip(plans, assessment.runs_of(plans))
    elif isinstance(result, Search):
        yield from ((result.plan, trial.run) for trial in result.trials if trial.run)
    elif isinstance(result, Comparison):
        yield from ((result.plan, run) for run in result.runs.values())


def _splits_differ(result: Result) -> bool:
    """Tell whether this installation draws other splits than those that were tested.

    Splits are not stored but drawn again from the seed, and a splitter that has changed has changed the first.
    """
    for plan, run in _planned_runs(result):
        require(run.fits == plan.count)
        tested = run.blocks[0].rows[: run.sizes[0]]
        if len(tested) and not np.array_equal(tested, plan.split(0).test):
            return True
    return False


def _figures_differ(result: Result, record: schema.StoredResult, level: float) -> bool:
    now = shown_figures(result, level) if record.shown else {}
    for name, then in record.shown.items():
        ours = np.array(now.get(name, (None,) * 3), dtype=float)
        if not np.allclose(ours, np.array(then, dtype=float), rtol=1e-7, atol=1e-12, equal_nan=True):
            return True
    return False


def _remarks(workspace: Workspace, records: dict[Result, schema.StoredResult]) -> list[str]:
    remarks = changed_models(workspace)
    if resplit := [result.title.lower() for result in records if _splits_differ(result)]:
        remarks.append(
            f"This installation draws other splits than those of {in_words(resplit)}. The scores come from the saved "
            "predictions and stand, but the script and the table of folds will not match them."
        )
    experiments = {result: record.experiment for result, record in records.items() if hasattr(record, "experiment")}
    if unscored := [result.title.lower() for result, each in experiments.items() if each.metric in CUSTOM]:
        remarks.append(
            f"A file holds no code, so the own scorer of {in_words(unscored)} is not at hand. Saved predictions are "
            "read on the built-in metrics. A search keeps its trials' scores and its winner, and has no estimate."
        )
    level = workspace.choices.level
    if changed := [
        result.title.lower() for result, record in records.items() if _figures_differ(result, record, level)
    ]:
        remarks.append(
            f"From the saved predictions of {in_words(changed)}, this version computes other figures than were shown "
            "when the file was saved. The earlier ones are under `shown` in the file's `workspace.json`."
        )
    return remarks


def _keep_positive_classes(stored: schema.StoredWorkspace) -> None:
    """Record the positive class as a choice where results rest on the default from before format 5.

    That default was not the rarer class.
    """
    for dataset in reversed(stored.datasets):
        problem = problem_of(dataset)
        if problem.spec.positive not in (None, positive_class(problem.classes, problem.y, None)):
            for table in stored.open_tables:
                if table.table == dataset.table:
                    table.roles.positives.setdefault(problem.spec.target, str(problem.spec.positive))


def _keep_scored_classes(workspace: Workspace) -> Workspace:
    """Record as a choice that predictions speak for the rarer class, as they did before format 6."""
    tables = []
    for table in workspace.tables:
        if table.predictions and not table.refusal and table.dataset.problem.assumes_positive:
            positive = {"positive": table.dataset.problem.spec.positive}
            table = replace(table, roles=table.roles.with_changes(table.spec.target, positive))
        tables.append(table)
    return replace(workspace, tables=tuple(tables))


def read_workspace(data: bytes) -> tuple[Workspace, list[str]]:
    """Open a file for a caller that words its own refusals. If it is damaged, one of `DAMAGE` is raised."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        index = read_index(archive)
        if index["version"] == 1:
            stored = format_1.migrate(archive, index)
        else:
            stored = read_records(index, partial(read_member, archive))
    return _taken_up(stored, index["version"])


def open_members(index: bytes, read: Callable[[str], bytes]) -> tuple[Workspace, list[str]]:
    """Open a workspace whose members are not in a zip. If it is damaged, one of `DAMAGE` is raised."""
    parsed = parsed_index(index)
    return _taken_up(read_records(parsed, read), parsed["version"])


def _taken_up(stored: schema.StoredWorkspace, version: int) -> tuple[Workspace, list[str]]:
    if version < 5:
        _keep_positive_classes(stored)
    workspace, records = unpack(stored)
    if version < 6:
        workspace = _keep_scored_classes(workspace)
    if version == 1 and any(map(_splits_differ, records)):
        # That format drew its test sets again from the seed, so the predictions would meet the wrong rows.
        raise InputError(
            "This installation splits the rows differently from the one that saved the workspace. Open it with "
            f"{quoted(next(iter(records.values())).computed_with)}, and save it again."
        )
    return workspace, _remarks(workspace, records)


def open_workspace(data: bytes) -> tuple[Workspace, list[str]]:
    """Open a file, and return its workspace with remarks on anything that this installation reads differently."""
    try:
        return read_workspace(data)
    except DAMAGE as error:
        raise InputError(f"{_DAMAGED} {_UNCHANGED}") from error
    except InputError as error:
        raise InputError(f"{error} {_UNCHANGED}") from None
    except MemoryError:
        raise InputError(f"{OUT_OF_MEMORY} {_UNCHANGED}") from None
    except Exception as error:  # nothing shows the file to be at fault
        logging.getLogger("foldwise").error("Opening a workspace failed: %s", without_data(error))
        raise InputError(f"{_UNEXPECTED} {_UNCHANGED}") from error
