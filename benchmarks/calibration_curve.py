"""Measure how often the smooth calibration curve's band holds the true curve, on predictions that are held fixed."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from core.data.problem import Problem
from core.inference.calibration_curve import smooth_calibration
from core.inference.scorer import Scorer
from core.predictions.metrics import METRICS
from core.predictions.run import Block, Run

SAMPLES = 200

Truth = Callable[[np.ndarray], np.ndarray]  # gives the true logit for each predicted one

# The patients, the mean and sd of their predicted logits, the truth, and the copies of each patient's row.
SITUATIONS: dict[str, tuple[int, float, float, Truth, int]] = {
    "100 rows": (100, 0, 1.5, lambda z: z, 1),
    "overfitted": (300, 0, 2.5, lambda z: 0.6 * z - 0.3, 1),
    "nearly separated": (300, 0, 6, lambda z: z, 1),
    "rare class": (1000, -4.3, 1.2, lambda z: z, 1),
    "bent": (1000, 0, 1.5, lambda z: z + 0.15 * z**2 - 0.3, 1),
    "groups of copies": (100, 0, 1.5, lambda z: z, 4),
}


def holds(random: np.random.Generator, patients: int, mean: float, sd: float, truth: Truth, copies: int) -> np.ndarray:
    """Draw one sample, and return whether its band holds the truth at each point."""
    logits = random.normal(mean, sd, patients)
    ill = random.random(patients) < expit(truth(logits))
    patient = np.repeat(np.arange(patients), copies)
    problem = Problem.from_arrays(logits[patient, None], ill[patient], 2, patient if copies > 1 else None)
    risks = expit(logits[patient])
    block = Block(np.array([len(risks)]), np.arange(len(risks)), (risks > 0.5).astype(int), np.c_[1 - risks, risks])
    spline = smooth_calibration(Scorer(problem, METRICS["accuracy"]), Run((block,)))
    assert spline is not None
    true = expit(truth(logit(spline.x)))
    return np.asarray((spline.low <= true) & (true <= spline.high))


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    for name, situation in SITUATIONS.items():
        shares = np.mean([holds(generator, *situation) for _ in range(SAMPLES)], axis=0)
        print(f"{name}: {shares.mean():.1%} of all points, and {shares[0]:.1%} and {shares[-1]:.1%} at the ends")
