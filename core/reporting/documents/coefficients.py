"""Gives the appendix's section on a linear model: its table of effects, their chart and its equation."""

from collections.abc import Iterator

from ...charts.coefficients import coefficient_chart
from ...data.dataset import Dataset
from ...experiments.coefficients import wording
from ...experiments.coefficients.equation import equation_of
from ...experiments.coefficients.inquiry import QUICK_SECONDS, Inquiry
from ...experiments.coefficients.model import Coefficients, Percentiles
from ...experiments.compare.leaderboard import Leaderboard
from ...experiments.evaluate.assessment import Assessment
from ...notices import InputError
from ...resampling.sites import within_sites
from ...running.runner import Runner
from ..markup import escaped
from ..subject import Subject
from ..wording.citations import Bibliography
from .blocks import Block, Bullets, Figure, Heading, Paragraph, Table
from .findings import remarks

_MOST_LINES = 150  # of a table
_TOO_SLOW = (
    "The coefficients take a while to work out. Open **What it learned** on Compare or Models, or call the result's "
    "`coefficients()`, and then make this report again."
)


def _effects(fit: Coefficients, dataset: Dataset, level: float, papers: Bibliography) -> Iterator[Block]:
    source = ""
    if isinstance(fit.intervals, Percentiles):
        source = papers.cite("efron-bootstrap")
    elif fit.intervals and not within_sites(dataset.problem).has_plain_rows:
        source = papers.cite("zeileis")
    yield Paragraph(f"{fit.about.removesuffix('.')}{source}.")
    table = fit.table(level)
    some = f" (the first {_MOST_LINES} of {len(table):,} terms)" if len(table) > _MOST_LINES else ""
    yield Table(f"{fit.title} for {fit.outcome}{some}", table.head(_MOST_LINES))
    yield from remarks(fit.notices)


def _equation(fit: Coefficients, dataset: Dataset) -> Iterator[Block]:
    equation = equation_of(fit, dataset.problem)
    is_given = equation is not None and len(fit.terms) <= _MOST_LINES
    yield Heading("The equation", 2, answers=("12g", "22") if is_given else ())
    if equation is None:
        yield Paragraph(wording.NO_EQUATION)
    elif len(fit.terms) > _MOST_LINES:
        yield Paragraph(f"Its {len(fit.terms):,} terms are too many for a page. The result's `equation()` gives it.")
    else:
        total = "z" if fit.classes else "the prediction"
        yield Paragraph(
            f"Multiply each term's value by its coefficient, and add the products to the intercept to get {total}. "
            f"{equation.how_to_read()}"
        )
        yield Bullets([escaped(line) for line in equation.last_steps()])
        kind = "penalised model" if fit.is_penalised else "model"
        yield Table(f"The equation of the {kind} that was scored, with a worked example", equation.table())
        yield Paragraph(equation.worked())


def coefficients_section(subject: Subject, papers: Bibliography) -> Iterator[Block]:
    """Yield what the subject learned, if it is a linear model."""
    origin = subject.result
    if isinstance(subject.reading, Assessment):
        origin = subject.reading.evaluation
    elif isinstance(subject.reading, Leaderboard):
        origin = subject.reading.comparison
    inquiry, dataset, level = Inquiry(origin, subject.candidate), subject.dataset, subject.scorer.view.level
    if inquiry.why_not:
        return
    yield Heading("The model's coefficients")
    try:
        if not inquiry.answer and inquiry.cost().seconds > QUICK_SECONDS:
            raise InputError(_TOO_SLOW)
        (learned,) = inquiry.run(Runner())
    except InputError as refusal:
        yield Paragraph(str(refusal))
        return
    fit = learned.scored
    yield Paragraph(wording.UNITS)
    yield from _effects(fit, dataset, level, papers)
    if steadiness := fit.steadiness():
        yield Figure(f"{fit.title}, on all rows and in each fold", coefficient_chart(fit, dataset, level))
        yield Paragraph(f"{steadiness} {wording.FOLDS}")
    yield from _equation(fit, dataset)
    if (plain := learned.unpenalised) and plain is not fit and plain.steadiness():
        yield Heading("The same terms with no penalty", 2)
        yield from _effects(plain, dataset, level, papers)
