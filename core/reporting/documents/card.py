"""Writes the model card of Mitchell et al. (2019). What only a person can know is asked for, never made up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ...data.dataset import Dataset
from ...experiments import headlines, scorecard_tables, site_by_site
from ...experiments.doubts import other_answers
from ...experiments.evaluate import summary
from ...experiments.evaluate.assessment import Assessment
from ...inference import diagnostics
from ...inference.estimate import Estimate
from ...inference.scorer import Scorer
from ...notices import Notice, counted, listed, quoted
from ...version import describe_versions, versions
from ..markup import escaped, escaped_lines
from ..subject import Subject
from ..wording.methods_text import preprocessing, sealing_sentence

UNFILLED = "Not filled in."
FEW_ROWS = 30


@dataclass(frozen=True)
class Question:
    """A question asks for a part of the card that only a person can fill in."""

    label: str
    prompt: str


QUESTIONS = {
    "owner": Question("Developer and contact", "Who made the model, when, under what licence, and whom to ask."),
    "uses": Question("Intended uses and users", "What is it for, and who will use it?"),
    "misuses": Question("Out-of-scope uses", "What should it not be used for?"),
    "factors": Question("Relevant factors", "For which groups, instruments or settings might it perform differently?"),
    "data": Question("Source of the data", "How, when and where were the rows collected, and why these?"),
    "ethics": Question("Risks and mitigations", "Is the data sensitive? Who is harmed by a wrong prediction?"),
    "advice": Question("Recommendations", "What should be tested or known before anyone relies on it?"),
}


def usual_factors(dataset: Dataset) -> list[str]:
    """Return the columns to form subgroups by: those of labels, and then those of 0 and 1, as sex often is.

    A measure with few values, or the group, is seldom wanted.
    """
    frame, kinds = dataset.table.frame, dataset.table.kinds
    names = [name for name in diagnostics.sliceable(frame, dataset.problem) if name != dataset.problem.spec.group]
    labels = [name for name in names if kinds[name] == "categorical"]
    flags = [name for name in names if kinds[name] == "numeric" and frame[name].dropna().isin([0, 1]).all()]
    return [*labels, *flags][:3]


def _answer(answers: Mapping[str, str], name: str) -> str:
    answer = escaped_lines(answers.get(name, "")) or f"*{UNFILLED}*"
    return f"**{QUESTIONS[name].label}:** {answer}"


_TEMPLATES = Environment(
    loader=PackageLoader(str(__package__)), trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True,
    undefined=StrictUndefined,
)  # fmt: skip
_TEMPLATES.filters.update(
    quoted=quoted, listed=listed, counted=counted, text=escaped, cell=lambda value: quoted(value).replace("|", "\\|")
)


def _markdown_table(frame: pd.DataFrame) -> str:
    """Return a table in Markdown, with every cell escaped, since any may hold a user's text."""
    lines = [list(frame.columns), *frame.to_numpy(dtype="object").tolist()]
    head, *body = ["| " + " | ".join(escaped(str(cell)) for cell in line) + " |" for line in lines]
    return "\n".join([head, "|" + "---|" * frame.shape[1], *body])


_TEMPLATES.filters["table"] = _markdown_table
_TEMPLATES.globals["tables"] = scorecard_tables
_TEMPLATES.globals["by_site"] = site_by_site


def render_card(
    template: str,
    dataset: Dataset,
    scorer: Scorer,
    estimate: Estimate,
    subgroups: Mapping[str, Sequence[diagnostics.Slice]],
    notices: Sequence[Notice],
    answers: Mapping[str, str],
    **more: Any,
) -> str:
    """Fill in the nine sections. `more` is what only this template needs."""
    distinct = {notice.message: notice for notice in notices}
    shared = {
        "table": dataset.table,
        "problem": dataset.problem,
        "spec": dataset.problem.spec,
        "scorer": scorer,
        "metric": scorer.metric,
        "estimate": estimate,
        "level": f"{scorer.view.level:.0%}",
        "answer": partial(_answer, answers),
        "headline": headlines.headline(estimate, scorer, scorer.view.level),
        "no_skill": headlines.against_no_skill(estimate, scorer),
        "versions": describe_versions(versions()),
        "subgroups": subgroups,
        "few_rows": FEW_ROWS,
        "notices": sorted(distinct.values(), key=lambda notice: not notice.serious),
    }
    return _TEMPLATES.get_template(template).render(shared | more)


def model_card(subject: Subject, answers: Mapping[str, str], factors: Sequence[str], in_report: bool = False) -> str:
    """Return the card in Markdown. `answers` are to QUESTIONS, and `factors` are the columns to score subgroups by.

    A card that stands `in_report` leaves out the tables that the report has already.
    """
    dataset = subject.dataset
    problem = dataset.problem
    recipe = subject.candidate.recipe
    assessment = subject.reading if isinstance(subject.reading, Assessment) else None
    return render_card(
        "card.md.jinja",
        dataset,
        subject.scorer,
        subject.estimate,
        {
            name: diagnostics.slices(subject.scorer, subject.run, dataset.table.frame[name], subject.plan)
            for name in ([] if subject.sites else factors)  # a subgroup's interval would pool the sites
        },
        [*dataset.notices, *subject.notices],
        answers,
        subject=subject,
        in_report=in_report,
        other_answers=other_answers(subject.scorer),
        scorecard=subject.scorecard,
        decisions=[subject.decision] if subject.decision else [],
        recipe=recipe,
        search=subject.result if subject.candidate.is_tuned else None,
        versions=subject.result.computed_with or describe_versions(versions()),
        estimator=recipe.describe_estimator(problem.task),
        preprocessing=preprocessing(problem, recipe),
        counts=list(zip(problem.classes, np.bincount(problem.y).tolist())) if problem.classes else [],
        sealing=sealing_sentence(subject),
        second=assessment and assessment.external and assessment.evaluation.experiment.design.second,
        external=assessment and summary.on_second_table(assessment),
    )
