"""Writes results as CSV files. Rows count from 1, in the table as read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...data.problem import Problem
from ...experiments.evaluate.summary import with_recommended
from ...experiments.tune.insights import trial_table
from ...experiments.tune.tuned import TunedCandidate
from ...predictions.metrics import LABELS, PROBABILITIES
from ...resampling.plan import Plan
from ..results import Results
from ..subject import Subject

# A spreadsheet runs a cell that starts with one of these signs, unless it is just a negative number.
_SIGN = r"[=+\-@＝＋－＠]"
_NEGATIVE_NUMBER = re.compile(r"-(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_FORMULA = re.compile(rf"\s*{_SIGN}|[\t\r\n]")
# Where `;` or a tab separates, our quotation marks protect nothing: a cell also starts after either, or a line break.
_INNER_FORMULA = re.compile(rf'[;\t\r\n](?=("|[^\S\t\r\n])*{_SIGN})')


def _as_text(cell: Any) -> Any:
    """Put an apostrophe wherever a spreadsheet could see the start of a formula."""
    if not isinstance(cell, str) or _NEGATIVE_NUMBER.fullmatch(cell):
        return cell
    text = _INNER_FORMULA.sub(r"\g<0>'", cell)
    if _FORMULA.match(cell):
        return f"'{text}"
    return text


def safe_csv(frame: pd.DataFrame) -> bytes:
    """Return CSV that runs no formula. It has a byte-order mark, without which Excel garbles all but ASCII."""
    safe = frame.copy()
    for position, kind in enumerate(frame.dtypes):
        if kind.kind == "O":
            safe.isetitem(position, frame.iloc[:, position].map(_as_text))
    return str(safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n")).encode("utf_8_sig")


def _scored_splits(results: Results) -> Iterator[tuple[str, str, str, str, np.ndarray]]:
    """Yield the page, model, method and metric of each result, with the score of each split."""
    if assessment := results.assessment:
        model = assessment.evaluation.candidate.describe()
        estimates = [*filter(None, [assessment.recommended]), *assessment.with_external]
        for estimate in {estimate.method: estimate for estimate in estimates}.values():
            yield "Compare", model, estimate.method, assessment.metric.name, estimate.scores
    if search := results.search:
        metric = search.scorer.metric
        for trial in search.scored:
            assert trial.run is not None
            scores = trial.run.scores(search.rows, metric)
            yield "Search", TunedCandidate.of(search, trial).describe(), f"trial {trial.number}", metric.name, scores
    if board := results.leaderboard:
        for entry in board.entries:
            yield "Models", entry.candidate.describe(), "kfold", board.scorer.metric.name, entry.estimate.scores


def split_scores(results: Results) -> pd.DataFrame:
    """Return every split's score. A failed fit or an undefined score is an empty cell."""
    parts = []
    for page, model, method, metric, scores in _scored_splits(results):
        labels = {"page": page, "model": model, "method": method, "metric": metric}
        parts.append(pd.DataFrame({**labels, "split": np.arange(1, len(scores) + 1), "score": scores}))
    return pd.concat(parts, ignore_index=True)


def _assignments(name: str, problem: Problem, plan: Plan) -> Iterator[pd.Series]:
    """Yield a column for each repeat of folds, with the fold that tests each row, or else one for each split."""
    is_folds = plan.scheme.name in ("kfold", "own") and plan.scheme.size > 0
    width = plan.scheme.size if is_folds else 1
    for start in range(0, plan.count, width):
        cells = np.full(len(problem), "unused", dtype=object)
        for index in range(width):
            train, test = plan.split(start + index)
            if is_folds:
                cells[test] = str(index + 1)
            else:
                cells[train] = "train"
                cells[test] = "test"
        label = name if plan.count == width else f"{name} {start // width + 1}"
        yield pd.Series(cells, problem.rows, name=label)


def fold_assignments(results: Results) -> pd.DataFrame:
    """Return each row's part in every plan that cuts the rows into parts, as resamples and leave-one-out do not."""
    planned: dict[str, tuple[Problem, Plan]] = {}
    if assessment := results.assessment:
        for _, estimate in with_recommended(assessment):
            if estimate.plans[0].scheme.name in ("kfold", "holdouts", "forward", "latest", "own"):
                planned[estimate.method] = assessment.scorer.problem, estimate.plans[0]
    if results.search:
        planned["search"] = results.search.rows, results.search.plan
    if results.models:
        planned["models"] = results.models.experiment.rows, results.models.plan
    everything = results.dataset.problem
    rows = everything.rows
    columns = [pd.Series(rows + 1, rows, name="row")]
    if everything.groups is not None:
        columns.append(pd.Series(everything.units + 1, rows, name="group"))
    for name, (problem, plan) in planned.items():
        columns += [column.reindex(rows, fill_value="test set") for column in _assignments(name, problem, plan)]
    return pd.concat(columns, axis=1)


def out_of_fold(subject: Subject) -> pd.DataFrame:
    """Return a line for each held-out prediction, so that a row appears once for every split that tested it."""
    problem = subject.scorer.problem
    run = subject.run
    outcomes = run.outcomes(problem)
    labels = np.array(problem.classes, dtype=object)
    actual = outcomes.y
    predicted = outcomes.predicted
    if problem.classes:
        actual = labels[actual]
        predicted = labels[predicted]
    columns = {"row": problem.rows[run.rows] + 1, "split": run.segments + 1, "actual": actual, "predicted": predicted}
    gives = subject.candidate.recipe.gives(problem.task)
    if gives != LABELS:
        kind = "probability" if gives == PROBABILITIES else "margin"
        columns |= {f"{kind} of {label}": scores for label, scores in zip(problem.classes, outcomes.class_scores.T)}
    return pd.DataFrame(columns).sort_values(["row", "split"])


@dataclass(frozen=True)
class Export:
    """An export is a table on offer for download. It is computed only when someone asks for it."""

    label: str
    file_name: str
    explanation: str
    frame: Callable[[], pd.DataFrame]

    def csv(self) -> bytes:
        """Return the file's bytes, which are safe to open in a spreadsheet."""
        return safe_csv(self.frame())


def exports(results: Results, subject: Subject) -> list[Export]:
    """Return the tables that these results can give. The trials are among them only if there was a search."""
    found = [
        Export("Per-split scores", "split-scores.csv", "Every split's score, for each method, trial and model.",
               partial(split_scores, results)),
        Export("Fold assignments", "folds.csv", "The fold, or the side of each holdout, that each row fell in.",
               partial(fold_assignments, results)),
        Export("Out-of-fold predictions", "predictions.csv", f"{subject.mention}: {subject.plan.splitter}.",
               partial(out_of_fold, subject)),
    ]  # fmt: skip
    if results.search:
        found.append(
            Export("Trials", "trials.csv", "The search's candidates, best first.", partial(trial_table, results.search))
        )
    return found
