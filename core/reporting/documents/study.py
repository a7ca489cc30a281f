"""Gives the sections that open a report's appendix: the rows that were studied, and what the model takes and gives."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from ...data.columns.untouched import ROW_OF_X
from ...data.dataset import Dataset
from ...data.problem import Problem
from ...experiments.table_one import MOST_FEATURES, MOST_PARTS, TableOne, flow_of_rows, has_few_sites, table_one
from ...notices import Notice, listed
from ...predictions.metrics import PROBABILITIES, RANKING
from ..results import Results
from ..subject import Subject
from .blocks import Block, Heading, Paragraph, Table
from .findings import remarks

_PARTS_ACROSS = 5  # columns of figures that fit on paper
_OUTPUTS = {PROBABILITIES: "a probability for each class", RANKING: "a score that ranks the rows, and no probability"}


def _counts(parts: Mapping[str, Problem]) -> Table:
    """Return the rows of each part of the study, with their groups and classes."""
    lines = []
    for name, problem in parts.items():
        line = {"Part": name, "Rows": f"{len(problem):,}"}
        if problem.groups is not None:
            line["Groups"] = f"{problem.unit_count:,}"
        shown = range(len(problem.classes)) if len(problem.classes) <= MOST_PARTS else ()
        for code in shown:
            count = np.count_nonzero(problem.y == code)
            line[f"{problem.spec.target}: {problem.classes[code]}"] = f"{count:,} ({count / len(problem):.1%})"
        lines.append(line)
    unweighted = ", without their weights" if parts["All rows"].spec.weight else ""
    return Table(f"The rows in each part of the study{unweighted}", pd.DataFrame(lines).fillna(""))


def _described(table: TableOne, ending: str = "") -> Iterator[Block]:
    first, *parts = table.frame.columns
    for start in range(0, len(parts), _PARTS_ACROSS):
        caption = f"{table.caption}{ending}{', continued' if start else ''}"
        yield Table(caption, table.frame[[first, *parts[start : start + _PARTS_ACROSS]]])


def _checks(dataset: Dataset, notices: Sequence[Notice]) -> Iterator[Block]:
    yield Heading("Checks of the data", 2, answers=("7",))
    yield Paragraph(dataset.table.reading.summary())
    yield from remarks(notices) if notices else [Paragraph("The data checks raised no notice.")]


def rows_studied(results: Results, subject: Subject) -> Iterator[Block]:
    """Yield the rows that were excluded, those in each part of the study, and a paper's "Table 1"."""
    dataset, recipes = subject.dataset, [subject.candidate.recipe]
    parts = {"All rows": dataset.problem}
    for name, result in (("tuning", results.search), ("comparing models", results.models)):
        if result and (sealed := result.experiment.sealed):
            parts[f"For {name}"] = sealed.development
            parts[f"Test set for {name}"] = dataset.problem.subset(sealed.split.test)
    second = results.evaluation.experiment.design.second if results.evaluation else None
    if second:
        parts["Second table"] = second.problem
    by_outcome = table_one(dataset, recipes)
    is_described = dataset.problem.features != (ROW_OF_X,)
    answers = ("20a", "21", *(("11", "20b") if is_described else ()), *(("20c",) if second and is_described else ()))
    yield Heading("The rows", answers=answers)
    yield Paragraph(flow_of_rows(dataset))
    yield _counts(parts)
    if is_described:
        yield from _described(by_outcome)
        yield Paragraph(" ".join(by_outcome.notes), "note")
    if has_few_sites(dataset):
        yield from _described(table_one(dataset, recipes, "site"))
    if second:
        yield Paragraph(f"**The second table.** {flow_of_rows(second.dataset, 'that the first table holds too')}")
        yield from _described(table_one(second.dataset, recipes), " in the second table")
    yield from _checks(dataset, dataset.notices)


def rows_scored(dataset: Dataset, notices: Sequence[Notice]) -> Iterator[Block]:
    """Yield the rows on which predictions that were made elsewhere were scored."""
    yield Heading("The rows", answers=("20a", "21"))
    yield Paragraph(flow_of_rows(dataset, "with no prediction"))
    yield _counts({"All rows": dataset.problem})
    yield from _checks(dataset, notices)


def _about_class_weights(subject: Subject) -> str:
    recipe = subject.candidate.recipe
    if recipe.takes_raw_columns:  # an own estimator may do anything inside
        return ""
    if recipe.params.get("class_weight") is None:
        return "Classes were neither reweighted nor resampled."
    how = "so that each counts alike" if recipe.is_balanced else "as the estimator's `class_weight` says"
    return f"Classes were weighted {how}, and the predictions were not recalibrated afterwards."


def inputs_and_output(subject: Subject) -> Iterator[Block]:
    """Yield the columns that the model was given, what it returns, and how it treats unequal classes."""
    problem, recipe = subject.dataset.problem, subject.candidate.recipe
    features = problem.given_names if recipe.takes_raw_columns else problem.features
    used = {*features, *problem.spec.role_columns}
    sentences, answers = [], ["15"]
    if problem.features != (ROW_OF_X,):
        answers.append("9a")
        sentences.append(f"The model was given {listed(features, MOST_FEATURES)}.")
        if unused := [name for name in subject.dataset.table.frame if name not in used]:
            sentences.append(f"It was not given {listed(unused, MOST_FEATURES)}.")
    if not problem.classes:
        sentences.append("It returns an amount.")
    else:
        sentences.append(f"It returns {_OUTPUTS.get(recipe.gives(problem.task), 'only a class')}.")
        usual = f"Its decision rule: {recipe.describe_decision(problem.task)}."
        sentences.append(subject.decision.sentence() if subject.decision else usual)
        if weighting := _about_class_weights(subject):
            answers.append("13")
            sentences.append(weighting)
    yield Heading("Predictors and output", answers=tuple(answers))
    yield Paragraph(" ".join(sentences))
