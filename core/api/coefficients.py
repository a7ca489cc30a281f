"""Give a linear model's coefficients, its equation and their chart to a caller of the library."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..charts.coefficients import coefficient_chart
from ..experiments.coefficients.equation import equation_of
from ..experiments.coefficients.inquiry import QUICK_SECONDS, Inquiry
from ..experiments.coefficients.model import Coefficients
from ..experiments.coefficients.wording import NO_EQUATION
from ..experiments.experiment import Candidate
from ..notices import InputError, described, look_up
from ..printing import tell
from ..reporting.markup import as_plain_text
from ..running.runner import Runner


def inquiry_about(record: Any, candidate: Candidate, reference: Mapping[str, Any] | None = None) -> Inquiry:
    """Ask for a model's coefficients, and refuse reference levels that are no mapping."""
    if not isinstance(reference, Mapping | None):
        raise InputError(f"`reference` maps columns to labels, as in `{{'sex': 'male'}}`; not {described(reference)}.")
    return Inquiry(record, candidate, dict(reference or {}))


def _fit(inquiry: Inquiry, penalty: bool) -> Coefficients:
    if not isinstance(penalty, bool):
        raise InputError(f"`penalty` is True or False, not {described(penalty)}. Set its strength in `params`.")
    if not (inquiry.why_not or inquiry.answer) and inquiry.cost().seconds > QUICK_SECONDS:
        tell(f"Reading the coefficients: {inquiry.cost().describe()}.")
    (learned,) = inquiry.run(Runner())
    if (fit := learned.scored if penalty else learned.unpenalised) is None:
        raise InputError(learned.obstacle)
    return fit


def _notes(fit: Coefficients) -> list[str]:
    offer = " For the fit without it, pass `penalty=False`." if fit.is_penalised else ""
    notices = [f"{'Warning' if notice.serious else 'Note'}: {notice.message}" for notice in fit.notices]
    return [as_plain_text(line) for line in [fit.about + offer, *notices]]


def coefficient_frame(inquiry: Inquiry, penalty: bool, level: float) -> pd.DataFrame:
    """Return the coefficients, and print what must be known of them."""
    fit = _fit(inquiry, penalty)
    frame = fit.frame(level)
    frame.attrs = {"outcome": fit.outcome, "level": level, "notes": _notes(fit)}
    for line in _notes(fit)[fit.is_scored and not fit.is_penalised :]:
        tell(line)
    return frame


def equation_text(inquiry: Inquiry, penalty: bool) -> str:
    """Return the equation, how to read it and a worked row, as plain text."""
    fit = _fit(inquiry, penalty)
    if (equation := equation_of(fit, inquiry.problem)) is None:
        raise InputError(" ".join([NO_EQUATION, *(notice.message for notice in fit.notices if notice.serious)]))
    table = equation.table().to_string(index=False)
    parts = [equation.text(), equation.how_to_read(), table, as_plain_text(equation.worked()), "\n".join(_notes(fit))]
    return "\n\n".join(filter(None, parts))


def chart_of(inquiry: Inquiry, level: float, of: Any) -> go.Figure:
    """Draw the coefficients of the model that was scored or, if `of` is "unpenalised", those with no penalty."""
    penalty = of is None or look_up({"unpenalised": False}, of, "other fit")
    return coefficient_chart(_fit(inquiry, penalty), inquiry.origin.experiment.dataset, level)
