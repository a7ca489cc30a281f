"""Read an experiment site by site, and put that into words and tables."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from ..data.problem import FEWEST_GROUPS, Problem
from ..inference.scorecard import Line
from ..inference.scorer import Scorer
from ..inference.sites import Sites, run_by_site
from ..inference.soundness import why_doubt_remains
from ..notices import in_words, listed, quoted
from ..predictions.metrics import Metric
from ..predictions.run import Run
from ..resampling.plan import Plan
from ..resampling.sites import MOST_SITES, USUAL_SITE_ROWS, has_sites
from .experiment import Candidate, Experiment

_TUNED = "The model was tuned on these same sites, so their scores tend to be optimistic."


def sites_of(
    experiment: Experiment[Any], candidate: Candidate, scorer: Scorer, runs: Iterable[tuple[Plan, Run]]
) -> Sites | None:
    """Return a model's scores site by site, from the first of its runs that left each out, or None if none did."""
    if not (experiment.dataset.has_table and (found := run_by_site(scorer.problem, runs))):
        return None
    model = candidate.describe()
    return Sites(experiment.dataset, model, scorer, experiment.metrics, *found, experiment.seed, candidate.is_tuned)


def why_no_sites(problem: Problem) -> str:
    """Say in Markdown why a result on these rows has no scores site by site, and how to get them."""
    if not has_sites(problem):
        return (
            f"Scores site by site need a `group` column with under {FEWEST_GROUPS} sites, or with up to {MOST_SITES} "
            f"of which half have {USUAL_SITE_ROWS} rows or more, and no `time` column."
        )
    return why_doubt_remains(problem) or (
        "This result has no scores from leaving each site out in turn. Call `evaluate` with the methods "
        "`recommended` and `loocv`."
    )


def spoken(label: str) -> str:
    """Return a metric's label as it stands within a sentence. Acronyms and names keep their capitals."""
    is_a_word = label[1:2].islower() and not label.startswith(("Brier", "Cohen"))
    return label[0].lower() + label[1:] if is_a_word else label


def _span(sites: Sites, metric: Metric) -> str:
    scores = [estimate.score for _, estimate in sites.scored(metric)]
    some = f" ({len(scores)} of {len(sites.each)} sites)" if len(scores) < len(sites.each) else ""
    return f"from {metric.format(min(scores))} to {metric.format(max(scores))}{some}"


def has_range(sites: Sites) -> bool:
    """Say whether at least two sites have a score on the metric in view."""
    return len(sites.scored(sites.scorer.metric)) > 1


def headline(sites: Sites) -> str:
    """Write the range of the metric in view, in Markdown and with no full stop."""
    title = spoken(sites.scorer.title)
    if not has_range(sites):
        return f"Fewer than two sites have a score on {title}"
    return f"On a site that it had not seen, {title} ran {_span(sites, sites.scorer.metric)}"


def other_ranges(sites: Sites) -> str:
    """Write the ranges of the further metrics. The text is empty if there are none."""
    metrics = [metric for metric in sites.metrics[1:] if len(sites.scored(metric)) > 1]
    if not metrics:
        return ""
    others = [f"{spoken(metric.label)} {_span(sites, metric)}" for metric in metrics[1:]]
    return in_words([f"{metrics[0].label} ran {_span(sites, metrics[0])}", *others]) + "."


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def verdict(sites: Sites) -> str:
    """Say whether the sites differ by more than their own intervals explain."""
    if not sites.p_values:
        return "Too few sites have a sound interval to tell whether they differ."
    all_scored = all(len(sites.scored(each)) == len(sites.each) for each in sites.metrics)
    who = "The sites" if all_scored else "The sites that have scores"
    if differing := [spoken(metric.label) for metric in sites.metrics if sites.differ_in(metric)]:
        return f"{who} differ in {in_words(differing)} by more than their own intervals explain."
    return f"{who} differ by no more than their own intervals explain, which does not show that they are alike."


def design(sites: Sites) -> str:
    """Say in Markdown what was done, and what the intervals are not."""
    return (
        f"Each of the {len(sites.each)} sites in {quoted(sites.scorer.problem.spec.group)} was scored by a fit on the "
        f"others. An interval is that of a site's own rows; a new site may fall outside them all. "
        f"{_TUNED if sites.is_tuned else ''}"
    ).strip()


def sentences(sites: Sites) -> list[str]:
    """Return all that is said of the sites, in Markdown, the headline first."""
    return [f"**{headline(sites)}.**", f"{other_ranges(sites)} {verdict(sites)}".strip(), design(sites)]


def cell(line: Line) -> str:
    """Write a site's figure as "0.812 (0.741 to 0.883)". A dagger marks an interval that is only a rough guide."""
    estimate = line.estimate
    if not estimate.defined:
        return "no score"
    interval = f" ({estimate.interval_text(line.metric)})" if estimate.interval else ""
    return f"{line.metric.format(estimate.score)}{interval}{' †' if line.caveat else ''}"


def table(sites: Sites) -> pd.DataFrame:
    """Return a line of text for each site, and below them the p of no difference."""
    rows = [
        {"Site": site.name}
        | ({"Rows": f"{site.rows:,}"} if site.events is None else {"Events / rows": f"{site.events:,} / {site.rows:,}"})
        | {metric.label: cell(site.line(metric)) for metric in sites.metrics}
        for site in sites.each
    ]
    if tested := {each.label: _p(sites.p_values[each.name]) for each in sites.metrics if each.name in sites.p_values}:
        rows.append({"Site": "Holm p"} | tested)
    return pd.DataFrame(rows).fillna("")


def key(sites: Sites) -> list[str]:
    """Explain in Markdown the table's last line, and its figures of calibration."""
    about_p = ["**Holm p:** a small one says that the sites differ by more than chance."] if sites.p_values else []
    return about_p + [f"**{each.label}:** {each.explanation}" for each in sites.metrics if each.ideal is not None]


def notes(sites: Sites, metrics: Sequence[Metric]) -> list[str]:
    """Say in Markdown why a site has no score on some of these metrics, or only a rough interval."""
    found: dict[tuple[bool, str], dict[str, list[str]]] = {}
    for site in sites.each:
        for line in map(site.line, metrics):
            if why := line.reason or line.caveat:
                by_site = found.setdefault((bool(line.reason), why), {})
                by_site.setdefault(site.name, []).append(spoken(line.metric.label))
    said = []
    for (is_missing, why), by_site in found.items():
        for labels in dict.fromkeys(map(tuple, by_site.values())):
            names = listed((name for name, its in by_site.items() if tuple(its) == labels), len(by_site))
            on = f" on {in_words(labels)}" if len(labels) < len(metrics) else ""
            said.append(f"{'No score' if is_missing else '† A rough guide'} for {names}{on}: {why}.")
    return list(dict.fromkeys(said))


def as_numbers(sites: Sites) -> pd.DataFrame:
    """Return a row for each site and metric, as numbers."""
    rows = [
        {"site": site["site"], "rows": site["rows"], "events": site["events"], "metric": name, **figures}
        for site in sites.to_dict()["each"]
        for name, figures in site["scores"].items()
    ]
    return pd.DataFrame(rows).astype(dict.fromkeys(["score", "low", "high"], float))
