"""Read one handed-in workspace into rows for the marks: one for its comparison, and one for its search."""

import hashlib
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from ... import limits
from ...experiments.differences import role_facts
from ...experiments.evaluate.assessment import assess
from ...experiments.evaluate.evaluation import Evaluation
from ...experiments.evaluate.external import EXTERNAL
from ...experiments.experiment_result import ExperimentResult
from ...experiments.follow_ups.final_test import FinalTest
from ...experiments.result import Status
from ...experiments.tune.honest import honest_estimates
from ...experiments.tune.search import Search
from ...experiments.tune.tuned import TunedCandidate, searches_behind
from ...inference.estimate import Estimate
from ...inference.methods import ALL_METHODS, RECOMMENDED, TRIO
from ...inference.scorer import HOLDOUT_INTERVALS, KFOLD_INTERVALS, View
from ...notices import InputError, counted, in_words
from ..file.opening import DAMAGE, read_workspace
from ..value import Workspace
from .refitting import departures

Row = dict[str, Any]

YES, NO, NOT_CHECKED = "yes", "no", "not checked"

_WINNER, _TEST_SET = "winner's own score", "test set"
_SCORED = dict.fromkeys([RECOMMENDED, *TRIO, _WINNER, _TEST_SET, *ALL_METHODS, EXTERNAL])
COLUMNS = (
    *("file", "result", "reproduces", "note", "student", "seed", "own seed", "same seed as", "table", "table checksum"),
    *("rows", "target", "model", "metric", "level", "runs", "test set opened", "settings", "features", "winner"),
    *(f"{name}{end}" for name in _SCORED for end in ("", " low", " high")),
)
_MOST_NAMED = 3


def named_briefly(names: list[str]) -> str:
    """Join the first few names, and count the others."""
    if len(names) > _MOST_NAMED:
        names = [*names[:_MOST_NAMED], counted(len(names) - _MOST_NAMED, "other")]
    return in_words(names) if names else ""


def _opened(path: Path) -> tuple[Workspace, list[str]]:
    try:
        if not path.is_file():
            raise InputError("There is no such file.")
        size = path.stat().st_size
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:  # opening it says what else is wrong
            size = max(size, sum(member.file_size for member in archive.infolist()))
        if size > limits.UNPACKED_BYTES:
            raise InputError(
                f"It holds {size / limits.MB:,.0f} MB, and the limit for a hand-in is "
                f"{limits.UNPACKED_BYTES // limits.MB:,} MB. Have it saved again after Clear earlier work."
            )
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from None
    try:
        return read_workspace(content)
    except DAMAGE:
        raise InputError("It is damaged, or is no Foldwise workspace. Ask for the file from Save workspace.") from None


def _to_mark(workspace: Workspace, every_result: bool) -> list[Evaluation | Search]:
    """Return what Compare and Search showed at the save. One about another table is earlier work, unless all are."""
    if every_result:
        return [*workspace.history.showable(Evaluation), *workspace.history.showable(Search)]
    shown: list[Evaluation | Search] = [*filter(None, [workspace.shown(Evaluation), workspace.shown(Search)])]
    return [each for each in shown if each.experiment.dataset.source.key == workspace.table.key] or shown


def _look_at_winner(workspace: Workspace, search: Search) -> FinalTest | None:
    return workspace.history.look_covering(FinalTest.ask(search, [TunedCandidate.of(search)]))


def _estimates(workspace: Workspace, result: Evaluation | Search) -> dict[str, Estimate]:
    """Return a result's estimates as its page showed them: on the metric, level and intervals that were chosen."""
    view = workspace.choices.view(result.experiment.problem.task)
    if isinstance(result, Evaluation):
        assessment = assess(result, view)
        recommended = {RECOMMENDED: assessment.recommended} if assessment.recommended else {}
        return recommended | {estimate.method: estimate for estimate in assessment.with_external}
    estimates = {RECOMMENDED: honest_estimates(result, view.level)[0], _WINNER: Estimate(result.ranked[0].score)}
    if look := _look_at_winner(workspace, result):
        (estimates[_TEST_SET],) = look.estimates(View(result.experiment.metric, view.level))
    return estimates


def _settings(workspace: Workspace, result: Evaluation | Search) -> str:
    """Put all other settings into one cell, so that a hand-in that departs from the class's stands out."""
    facts = result.experiment.design.facts() | role_facts(result.experiment.dataset)
    facts |= result.experiment.own_split_facts()
    facts.pop("the methods", None)  # the columns of scores show them
    if isinstance(result, Evaluation):
        second = result.experiment.design.second
        facts["the second table"] = second.dataset.source.name if second else "none"
        facts["the holdout interval"] = HOLDOUT_INTERVALS[workspace.choices.holdout_interval]
        facts["the k-fold interval"] = KFOLD_INTERVALS[workspace.choices.kfold_interval]
    return "; ".join(f"{name.removeprefix('the ')}: {value}" for name, value in facts.items() if value != "none")


def _checksum(frame: pd.DataFrame) -> str:
    """Sum up a table's cells. The file's own SHA-256 is only a note, which would not change with them."""
    cells = pd.util.hash_pandas_object(frame, index=False).to_numpy()
    return f"#{hashlib.sha256(cells.tobytes()).hexdigest()[:8]}"  # or a spreadsheet could read `12e45678` as a number


def _row(workspace: Workspace, result: Evaluation | Search) -> Row:
    experiment = result.experiment
    dataset = experiment.dataset
    metric = workspace.choices.metric(dataset.problem.task) if isinstance(result, Evaluation) else None
    row: Row = {
        "result": result.title + ("" if result.status is Status.COMPLETE else f" ({result.status})"),
        "seed": experiment.seed,
        "table": dataset.source.name,
        "table checksum": _checksum(dataset.table.frame) if dataset.has_table else None,
        "rows": len(experiment.rows),
        "target": dataset.problem.spec.target,
        "model": experiment.candidates[0].describe(),
        "metric": experiment.metric_or_own(metric).label,
        "level": workspace.choices.level,
        "runs": workspace.history.started[result.kind],
        "test set opened": len(workspace.history.looks_at(dataset)),
        "settings": _settings(workspace, result),
        "features": ", ".join(dataset.problem.features),
    }
    if student := workspace.choices.homework_of:
        row |= {"student": student.number, "own seed": YES if experiment.seed == student.seed else NO}
    if isinstance(result, Search):
        row["winner"] = result.recipe_for(result.ranked[0].params).describe()
    for name, estimate in _estimates(workspace, result).items():
        figures = estimate.figures()
        row |= {name: figures["score"], f"{name} low": figures["low"], f"{name} high": figures["high"]}
    return row


def _verdict(results: list[ExperimentResult[Any]]) -> tuple[str, str]:
    """Refit the results behind one row, and return whether they reproduce, with the reason if not."""
    experiment = results[0].experiment
    if not all(recipe.can_be_fitted for recipe in experiment.recipes):
        return NOT_CHECKED, "An own model cannot be run again, since a workspace keeps only its predictions."
    if not experiment.dataset.has_table:
        return NOT_CHECKED, "The file did not keep this result's table."
    try:
        parts = [part for result in results for part in departures(result)]
    except InputError as error:
        return NO, f"Its table and settings cannot be run: {error}"
    if not parts:
        return YES, ""
    versions = results[0].computed_with
    other_versions = f" It was computed with other versions, which may be why: {versions}." if versions else ""
    return NO, f"A refit differs in {named_briefly(parts)}.{other_versions}"


def rows_of(path: Path, every_result: bool = False) -> Iterator[list[Row]]:
    """Yield a file's rows before any refit, and again after each, so that a slow check costs only its own verdict."""
    workspace, remarks = _opened(path)
    for each in workspace.history.of(Evaluation):
        if each.status is Status.COMPLETE and not each.has_numbers:  # no page shows it, but the lecturer must know
            note = "Its predictions are not for the splits that its seed and settings give."
            yield [{"result": each.title, "reproduces": NO, "note": note, "seed": each.experiment.seed}]
            return
    if not (results := _to_mark(workspace, every_result)):
        raise InputError("It holds no result of Compare or Search.")
    rows = [_row(workspace, result) for result in results]
    yield rows
    for row, result in zip(rows, results):
        behind: list[ExperimentResult[Any]] = [result, *searches_behind(result.experiment.candidates)]
        if isinstance(result, Search) and (look := _look_at_winner(workspace, result)):
            behind.append(look)
        row["reproduces"], reason = _verdict(behind)
        row["note"] = " ".join(filter(None, [reason, *remarks]))
        yield rows
