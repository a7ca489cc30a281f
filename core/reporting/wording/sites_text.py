"""Writes the methods and the result of leaving each site out in turn, in plain text."""

from ...experiments import site_by_site
from ...experiments.site_by_site import spoken
from ...inference.sites import Sites
from ...notices import in_words
from ..markup import in_prose
from .citations import Bibliography

_INTERVALS = {
    "DeLong": "DeLong's method",
    "Wilson": "Wilson's score method",
    "delta method": "the delta method with a sandwich variance",
    "resampled rows": "the bootstrap standard error",
}
_OF_RISKS = (
    "The calibration slope is the coefficient of a logistic regression of the outcome on the logit of the predicted "
    "risk, and the intercept is that regression's constant with the slope held at 1."
)
_OF_AMOUNTS = (
    "The calibration slope is that of the least-squares line of the actual on the predicted values, and the mean error "
    "is actual minus predicted."
)


def _intervals(sites: Sites, papers: Bibliography) -> str:
    by_method: dict[str, dict[str, None]] = {}
    for metric in sites.metrics:
        for interval in filter(None, (estimate.interval for _, estimate in sites.scored(metric))):
            by_method.setdefault(interval.method, {})[spoken(metric.label)] = None
    parts = [
        f"{_INTERVALS.get(method, method)}{papers.cite(method)} for {in_words(labels)}"
        for method, labels in by_method.items()
    ]
    if not parts:
        return ""
    level = sites.scorer.view.level
    return f"Each {level:.0%} interval treats the fit as fixed and the site's rows as independent: {'; '.join(parts)}."


def sites_methods(sites: Sites, papers: Bibliography) -> list[str]:
    """Return the sentences that say how the sites were scored and compared."""
    problem = sites.scorer.problem
    text = [
        f"We used internal-external cross-validation{papers.cite('steyerberg-harrell')}: each of the {len(sites.each)} "
        f"sites in “{problem.spec.group}” was left out in turn, the model and its preprocessing were fitted on the "
        f"others, and we measured {in_words(spoken(metric.label) for metric in sites.metrics)} on the site left out.",
        _intervals(sites, papers),
    ]
    if any(metric.ideal is not None for metric in sites.metrics):
        text.insert(1, _OF_RISKS if problem.classes else _OF_AMOUNTS)
    if sites.p_values:
        text.append(
            "We tested for differences between the sites by Cochran's Q, with standard errors read from these "
            f"intervals and Holm's adjustment over the metrics{papers.cite('holm')}."
        )
    if any(metric.ideal is not None and metric.name in sites.p_values for metric in sites.metrics):
        text.append(
            "For calibration, each site's deviation was multiplied by the other sites' share of the rows, since its "
            "rows also calibrate their fits."
        )
    return text


def sites_result(sites: Sites) -> str:
    """Return the ranges and the verdict, for an abstract or a results section."""
    parts = [f"{site_by_site.headline(sites)}.", site_by_site.other_ranges(sites), site_by_site.verdict(sites)]
    return in_prose(" ".join(filter(None, parts)))
