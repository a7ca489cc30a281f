"""Give the fewest rows on which to develop a risk model for two classes, by Riley et al. (BMJ 2020;368:m441)."""

from math import ceil, exp, log
from typing import NamedTuple

SHRINKAGE = 0.9  # the weights should need to shrink by at most a tenth
OPTIMISM = 0.05  # in Nagelkerke's R²
MARGIN = 0.05  # of the overall risk, at 95%
USUAL_SHARE = 0.15  # of the largest R²: what the paper anticipates when nothing is known


class Criteria(NamedTuple):
    """These are the rows that each criterion asks for. A sample should meet all three."""

    shrinkage: int
    optimism: int
    overall_risk: int


def cox_snell(log_loss: float, prevalence: float) -> float:
    """Return the Cox-Snell R² of predictions with this mean log loss. A loss of 0 gives the largest possible."""
    null_loss = -prevalence * log(prevalence) - (1 - prevalence) * log(1 - prevalence)
    return 1 - exp(2 * (log_loss - null_loss))


def criteria(parameters: int, prevalence: float, r2: float) -> Criteria:
    """Return the rows for a model of so many parameters besides the intercept, and an anticipated Cox-Snell R²."""

    def rows_for(shrinkage: float) -> int:
        return ceil(parameters / ((shrinkage - 1) * log(1 - r2 / shrinkage)))

    return Criteria(
        shrinkage=rows_for(SHRINKAGE),
        optimism=rows_for(r2 / (r2 + OPTIMISM * cox_snell(0, prevalence))),
        overall_risk=ceil((1.96 / MARGIN) ** 2 * prevalence * (1 - prevalence)),
    )
