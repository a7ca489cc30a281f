"""These two scenes of the holdout lesson show what holding rows out does to a score, and to a ranking of models."""

from functools import lru_cache

import numpy as np

from ..resampling.plan import Split
from ..running.unit import fit_and_predict
from .lesson import SEED, Result, Scene, percent, points, slider, switch
from .picture import BAD, FAINT, GOOD, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel, band
from .worlds import LOGISTIC, scores_of, two_clouds

ROWS = 100
NEW_ROWS = 300
SHARES = np.arange(9) / 10
HELD_OUT = Axis("Share of the 100 rows held out", -0.03, 0.84, ".0%")
SAMPLES = 64
RANKED_SAMPLES = 24
RIVALS = {"A": (2, 2.1, TRAIN), "B": (2, 1.7, GOOD), "C": (2, 1.3, OTHER), "D": (20, 2.6, BAD)}  # features, signal
RANKED_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8)


@lru_cache(64)
def _every_share(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the holdout's scores and the same fits' scores on new rows, both as samples × shares.

    The holdout's scores start at the second share.
    """
    rng = np.random.default_rng(seed)
    rows = np.arange(ROWS + NEW_ROWS)
    cuts = np.round(ROWS * (1 - SHARES)).astype(int)
    estimates = []
    truths = []
    for _ in range(SAMPLES):
        world = two_clouds(rng, len(rows))
        block = fit_and_predict(world, LOGISTIC, [Split(rows[:cut], rows[cut:]) for cut in cuts])
        right = np.split(block.predicted == world.y[block.rows], np.cumsum(block.sizes)[:-1])
        estimates.append([part[:-NEW_ROWS].mean() for part in right[1:]])
        truths.append([part[-NEW_ROWS:].mean() for part in right])
    return np.array(estimates), np.array(truths)


def held_out_share(fraction: float, seed: int) -> Result:
    """Show the trade in a test share: more test rows steady the score, and fewer training rows lower it."""
    estimates, truths = _every_share(seed)
    shares = SHARES[1:]
    at = round(fraction * 10) - 1
    full = truths[:, 0].mean()
    partial = truths[:, 1:].mean(axis=0)
    pessimism = full - partial
    spread = estimates.std(axis=0, ddof=1)
    jitter = np.linspace(-0.02, 0.02, SAMPLES)
    scores = [
        Mark("area", *band(shares, partial - spread, partial + spread), TEST, "± 1 sd", opacity=0.2),
        Mark("dots", fraction + jitter, estimates[:, at], TEST, size=0.55, opacity=0.7),
        Mark("line", shares, partial, TRAIN, "Fit on the rest"),
        Mark("level", y=full, colour=TRUTH, name="Fit on all"),
    ]
    trade = [
        Mark("upright", fraction, colour=FAINT),
        Mark("line", shares, 100 * pessimism, TRAIN, "Pessimism"),
        Mark("line", shares, 100 * spread, TEST, "Spread (sd)"),
        Mark("dots", [fraction], [100 * pessimism[at]], TRAIN, size=1.3),
        Mark("dots", [fraction], [100 * spread[at]], TEST, size=1.3),
    ]
    return Result(
        [
            Panel(f"Holdout scores of {SAMPLES} fresh samples", HELD_OUT, Axis("Accuracy", 0.48, 1.02, ".0%"), scores),
            Panel("The trade", HELD_OUT, Axis("Points of accuracy", -0.5, 16), trade),
        ],
        f"Holding out {fraction:.0%} leaves {ROWS * (1 - fraction):.0f} rows to learn from, "
        f"which {'costs' if pessimism[at] >= 0 else 'by luck gains'} **{points(abs(pessimism[at]))}**, "
        f"and {ROWS * fraction:.0f} to test on, so scores scatter by **{points(spread[at])}**. "
        "A larger test set steadies "
        "the score, until the model starves.",
        [
            rf"\text{{pessimism}} = {percent(full)} - {percent(partial[at])} \approx {100 * pessimism[at]:.1f}",
            rf"\text{{typical miss}} \approx \sqrt{{\text{{pessimism}}^2 + \text{{sd}}^2}} = "
            rf"\sqrt{{{100 * abs(pessimism[at]):.1f}^2 + "
            rf"{100 * spread[at]:.1f}^2}} = {100 * np.hypot(pessimism[at], spread[at]):.1f}",
        ],
        facts={"pessimism": pessimism, "spread": spread},
    )


@lru_cache(256)
def _rival(name: str, seed: int) -> np.ndarray:
    rng = np.random.default_rng([seed, ord(name)])
    rows = np.arange(ROWS + NEW_ROWS)
    splits = [Split(rows[: round(ROWS * (1 - share))], rows[ROWS:]) for share in RANKED_SHARES]
    worlds = (two_clouds(rng, len(rows), *RIVALS[name][:2]) for _ in range(RANKED_SAMPLES))
    return np.mean([scores_of(world, LOGISTIC, splits) for world in worlds], axis=0)


def ranking(out: float, hungry: bool, seed: int) -> Result:
    """Show that pessimism which all models share keeps their order, but one that needs more rows can lose its place."""
    names = "ABCD" if hungry else "ABC"
    scores = {name: _rival(name, seed) for name in names}
    at = RANKED_SHARES.index(out)
    before, after = (sorted(scores, key=lambda name: -scores[name][place]) for place in (0, at))
    lost = {name: line[0] - line[at] for name, line in scores.items()}
    marks = [Mark("upright", out, colour=FAINT)]
    for name, line in scores.items():
        features, _, colour = RIVALS[name]
        marks += [
            Mark("line", RANKED_SHARES, line, colour, f"{name}: {features} features"),
            Mark("dots", [0, out], line[[0, at]], colour, size=1.3),
            Mark("labels", [-0.012], line[:1], colour, text=[name], style="middle left", size=1.2),
        ]
    verdict = "**stays**" if before == after else f"**changes** from {' > '.join(before)} to"
    leader, runner_up = before[:2]
    lead = 100 * (scores[leader] - scores[runner_up])
    axes = Axis(HELD_OUT.title, -0.05, 0.83, ".0%"), Axis("Accuracy on new rows", 0.66, 0.92, ".0%")
    return Result(
        [Panel(f"Logistic models, averaged over {RANKED_SAMPLES} samples", *axes, marks)],
        f"Holding out {out:.0%} costs {', '.join(f'{name} {100 * cost:z.1f}' for name, cost in lost.items())} points, "
        "and the "
        f"ranking {verdict} {' > '.join(after)}. Equal pessimism cancels in a comparison. Only a difference in it, "
        "larger than the lead, changes the order.",
        [
            r"(a - \delta) - (b - \delta) = a - b",
            rf"\text{{{leader}}} - \text{{{runner_up}}}: {lead[0]:.1f} \to {lead[at]:.1f}\text{{ points}}",
        ],
        facts={"before": before, "after": after, "lost": lost},
    )


TEST_SHARE = Scene(
    "Test share",
    "How many rows should be held out?",
    held_out_share,
    (slider("fraction", "Test share", SHARES[1:].tolist(), default=0.3, format=".0%"), SEED),
)
RANKING = Scene(
    "Ranking",
    "If every score is too low, can we still pick the best model?",
    ranking,
    (
        slider("out", "Test share", RANKED_SHARES[1:], default=0.8, format=".0%"),
        switch("hungry", "Add D, which needs many rows"),
        SEED,
    ),
)
