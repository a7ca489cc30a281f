"""The holdout lottery."""

from functools import lru_cache
from math import comb

import numpy as np

from ..data.problem import Problem
from ..notices import quoted
from ..resampling.holdouts import holdouts
from ..resampling.plan import Split
from ..running.unit import fit_and_predict
from .lesson import SEED, Guess, Lesson, Result, Scene, percent, points, question, slider, switch
from .picture import BAD, FAINT, GOOD, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel, Step, band, named_axis, piled
from .tables import Data, patients, sample
from .worlds import LOGISTIC, scores_of, two_clouds

SPLITS, ROWS, NEW_ROWS = 200, 100, 300
SHARES = np.arange(9) / 10
HELD_OUT = Axis("Share of the 100 rows held out", -0.03, 0.84, ".0%")
SAMPLES, RANKED_SAMPLES = 64, 24
RIVALS = {"A": (2, 2.1, TRAIN), "B": (2, 1.7, GOOD), "C": (2, 1.3, OTHER), "D": (20, 2.6, BAD)}  # features, signal
RANKED_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8)


def lottery(data: Data, share: float, deep: bool, seed: int) -> Result:
    learner, plan = data.learner(deep), holdouts(data.problem, share, SPLITS, seed, stratify=False)
    scores, tested, axis = data.scores(learner, plan), round(plan.test_share * len(data.problem)), data.axis
    # Accuracy on m rows comes in steps of 1/m already; finer scores are put in bins. Dots stand three abreast.
    step = (axis.high - axis.low) / 33
    stepped = data.problem.classes and data.problem.groups is None and step < 1 / tested
    bins = scores if stepped else np.round(scores / step) * step
    layers, seats = np.divmod(piled(bins) - 1, 3)
    places, heights = bins + np.array([0, -0.3, 0.3])[seats] * step, 3 * layers + 2

    def after(count: int) -> Step:
        so_far = f"; so far {data.show(scores[:count].min())} to {data.show(scores[:count].max())}" if count > 1 else ""
        marks = [
            Mark("dots", places[:count], heights[:count], TEST, size=0.75),
            Mark("dots", places[count - 1 : count], heights[count - 1 : count], TRUTH, size=1.5, style="circle-open"),
        ]
        return Step(str(count), f"Split {count} scores {data.show(scores[count - 1])}{so_far}", marks)

    steps = [after(count) for count in (1, 2, 3, 4, 5, 10, 20, 35, 50, 75, 100, 150, SPLITS)]
    tallest = 75 if data.world or not data.problem.classes else SPLITS * (1 if data.pilot.mean() > 0.9 else 0.5)
    spread = np.ptp(scores) / (1 if data.problem.classes else scores.mean() or 1)
    return Result(
        [Panel("One dot for each split", axis, Axis("Splits", 0, tallest), steps=steps)],
        f"Same rows, same model ({learner.model.label.lower()}), and scores from **{data.show(scores.min())} to "
        f"{data.show(scores.max())}**. The first split said {data.show(scores[0])}; "
        f"only the luck of which {tested} rows "
        "were tested sets it apart from the others.",
        [
            rf"\bar s = \tfrac{{1}}{{{SPLITS}}}\textstyle\sum s_i = {data.tex(scores.mean())}",
            rf"\text{{sd}} = \sqrt{{\tfrac{{1}}{{{SPLITS - 1}}}\textstyle\sum (s_i - \bar s)^2}} = "
            rf"\text{{{data.gap(scores.std(ddof=1))}}}",
        ],
        {"scores": scores},
        int(np.digitize(spread, [0.05, 0.15])),
    )


def _class_counts(problem: Problem, share: float, seed: int, stratify: bool) -> np.ndarray:
    plan = holdouts(problem, share, SPLITS, seed, stratify)
    return np.array([np.bincount(problem.y[test], minlength=len(problem.classes)) for _, test in plan])


def stratifying(data: Data, share: float, seed: int) -> Result:
    problem, at = data.problem, np.arange(len(data.problem.classes))
    plain, stratified = (_class_counts(problem, share, seed, stratify) for stratify in (False, True))
    totals, tested = np.bincount(problem.y, minlength=len(at)), plain.sum(axis=1).mean()
    steps = [
        Step(
            str(split + 1),
            f"Test rows of each class in split {split + 1}",
            [
                Mark(
                    "bars", at + shift, counts[split], colour, name, [str(count) for count in counts[split]], size=0.36
                )
                for counts, shift, colour, name in (
                    (plain, -0.2, TEST, "Plain random"),
                    (stratified, 0.2, GOOD, "Stratified"),
                )
            ],
        )
        for split in range(12)
    ]
    worst = int(np.ptp(plain, axis=0).argmax())
    low, high = stratified[:, worst].min(), stratified[:, worst].max()
    classes = named_axis([f"{name[:16]}\n({total} rows)" for name, total in zip(problem.classes, totals)])
    return Result(
        [Panel("", classes, Axis("Test rows", 0, 0.72 * totals.max()), steps=steps, opens_on_last=False)],
        f"Over {SPLITS} plain splits the test set held from **{plain[:, worst].min()} to "
        f"{plain[:, worst].max()}** rows of "
        f"{quoted(problem.classes[worst][:30])}. Stratified, it held "
        f"**{f'{low} every time' if low == high else f'{low} to {high}'}**. "
        "A class that the test set has too much of, the training set lacks.",
        [
            r"\text{fair share} = \text{test rows} \times \tfrac{\text{rows of the class}}{\text{all rows}}"
            rf" = {tested:.0f} \times \tfrac{{{totals[worst]}}}{{{len(problem)}}} = "
            rf"{tested * totals[worst] / len(problem):.1f}"
        ],
        {"plain": plain, "stratified": stratified},
    )


def rare_class(rare: int, held: float, seed: int) -> Result:
    problem, tested = Problem.from_arrays(np.zeros((ROWS, 1)), np.arange(ROWS) < rare, 2), round(held * ROWS)
    plain, stratified = (
        np.bincount(np.minimum(_class_counts(problem, held, seed, stratify)[:, 1], 5), minlength=6) / SPLITS
        for stratify in (False, True)
    )
    chance = comb(ROWS - rare, tested) / comb(ROWS, tested)
    marks = [
        Mark(
            "bars",
            np.arange(6) + shift,
            shares,
            colour,
            name,
            [f"{s:.0%}" if s else "" for s in shares],
            0.36,
            secret=secret,
        )
        for shares, shift, colour, name, secret in (
            (plain, -0.2, TEST, "Plain random", True),
            (stratified, 0.2, GOOD, "Stratified", False),
        )
    ]
    counts = named_axis(["none", "1", "2", "3", "4", "5 or more"], "Rare rows in the test set")
    cure = "Even stratifying cannot divide so few rows: hold out more" if stratified[0] else "Stratified, it never did"
    return Result(
        [
            Panel(
                f"{rare} rare rows in {ROWS}; {tested} rows are tested",
                counts,
                Axis(f"Share of {SPLITS} splits", 0, 1.12, ".0%"),
                marks,
            )
        ],
        f"The rare class vanished from the test set in **{plain[0] * SPLITS:.0f} of {SPLITS}** plain splits "
        f"({chance * SPLITS:.0f} on average). There its recall "
        f"is undefined, and a model that never predicts it can score 100%. {cure}.",
        [
            rf"P(\text{{none tested}}) = \tbinom{{{ROWS - rare}}}{{{tested}}} \big/ \tbinom{{{ROWS}}}{{{tested}}} = "
            rf"{percent(chance)}"
        ],
        {"plain": plain[0], "stratified": stratified[0], "chance": chance},
        int(np.digitize(plain[0], [0.05, 0.25])),
    )


@lru_cache(64)
def _every_share(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Samples × shares of the holdout's score (from the second share on), and of the same fit's score on new rows."""
    rng, rows, cuts = np.random.default_rng(seed), np.arange(ROWS + NEW_ROWS), np.round(ROWS * (1 - SHARES)).astype(int)
    estimates, truths = [], []
    for _ in range(SAMPLES):
        world = two_clouds(rng, len(rows))
        block = fit_and_predict(world, LOGISTIC, [Split(rows[:cut], rows[cut:]) for cut in cuts])
        right = np.split(block.predicted == world.y[block.rows], np.cumsum(block.sizes)[:-1])
        estimates.append([part[:-NEW_ROWS].mean() for part in right[1:]])
        truths.append([part[-NEW_ROWS:].mean() for part in right])
    return np.array(estimates), np.array(truths)


def held_out_share(fraction: float, seed: int) -> Result:
    estimates, truths = _every_share(seed)
    shares, at, full, partial = SHARES[1:], round(fraction * 10) - 1, truths[:, 0].mean(), truths[:, 1:].mean(axis=0)
    pessimism, spread = full - partial, estimates.std(axis=0, ddof=1)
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
        f"which costs **{points(pessimism[at])}**, "
        f"and {ROWS * fraction:.0f} to test on, so scores scatter by **{points(spread[at])}**. "
        "A larger test set steadies "
        "the score, until the model starves.",
        [
            rf"\text{{pessimism}} = {percent(full)} - {percent(partial[at])} \approx {100 * pessimism[at]:.1f}",
            rf"\text{{typical miss}} \approx \sqrt{{\text{{pessimism}}^2 + \text{{sd}}^2}} = "
            rf"\sqrt{{{100 * abs(pessimism[at]):.1f}^2 + "
            rf"{100 * spread[at]:.1f}^2}} = {100 * np.hypot(pessimism[at], spread[at]):.1f}",
        ],
        {"pessimism": pessimism, "spread": spread},
    )


@lru_cache(256)
def _rival(name: str, seed: int) -> np.ndarray:
    rng, rows = np.random.default_rng([seed, ord(name)]), np.arange(ROWS + NEW_ROWS)
    splits = [Split(rows[: round(ROWS * (1 - share))], rows[ROWS:]) for share in RANKED_SHARES]
    worlds = (two_clouds(rng, len(rows), *RIVALS[name][:2]) for _ in range(RANKED_SAMPLES))
    return np.mean([scores_of(world, LOGISTIC, splits) for world in worlds], axis=0)


def ranking(out: float, hungry: bool, seed: int) -> Result:
    scores, at = {name: _rival(name, seed) for name in "ABCD"[: 3 + hungry]}, RANKED_SHARES.index(out)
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
    axes = Axis(HELD_OUT.title, -0.05, 0.83, ".0%"), Axis("Accuracy on new rows", 0.66, 0.92, ".0%")
    return Result(
        [Panel(f"Logistic models, averaged over {RANKED_SAMPLES} samples", *axes, marks)],
        f"Holding out {out:.0%} costs {', '.join(f'{name} {100 * cost:z.1f}' for name, cost in lost.items())} points, "
        "and the "
        f"ranking {verdict} {' > '.join(after)}. Equal pessimism cancels in a comparison. Only a difference in it, "
        "larger than the lead, changes the order.",
        [
            r"(a - \delta) - (b - \delta) = a - b",
            *(
                rf"\text{{{first}}} - \text{{{second}}}: {100 * (scores[first][0] - scores[second][0]):.1f} \to "
                rf"{100 * (scores[first][at] - scores[second][at]):.1f}\text{{ points}}"
                for first, second in [before[:2]]
            ),
        ],
        {"before": before, "after": after, "lost": lost},
    )


_SHARE = slider("share", "Test share", (0.1, 0.2, 0.3, 0.4, 0.5), 0.3, ".0%")

LESSON = Lesson(
    "holdout",
    "The holdout lottery",
    "casino",
    (
        Scene(
            "Lottery",
            "Split the same rows again. Do you get the same score?",
            lottery,
            (_SHARE, switch("deep", "Use a deep tree"), SEED),
            Guess("How far apart will the best and the worst of 200 splits be?", ("Under 5%", "5 to 15%", "Over 15%")),
            patients,
        ),
        Scene(
            "Stratifying",
            "Does a random split give each class its fair share?",
            stratifying,
            (_SHARE, SEED),
            table=lambda: sample("iris"),
            needs_classes=True,
        ),
        Scene(
            "Rare class",
            "Can a whole class go missing from the test set?",
            rare_class,
            (
                slider("rare", "Rare rows in 100", (2, 3, 4, 5, 7, 10), 4),
                slider("held", "Test share", (0.1, 0.2, 0.3), 0.2, ".0%"),
                SEED,
            ),
            Guess("How often does a plain random split test no rare row at all?", ("Under 5%", "5 to 25%", "Over 25%")),
        ),
        Scene(
            "Test share",
            "How many rows should be held out?",
            held_out_share,
            (slider("fraction", "Test share", SHARES[1:].tolist(), 0.3, ".0%"), SEED),
        ),
        Scene(
            "Ranking",
            "If every score is too low, can we still pick the best model?",
            ranking,
            (
                slider("out", "Test share", RANKED_SHARES[1:], 0.8, ".0%"),
                switch("hungry", "Add D, which needs many rows"),
                SEED,
            ),
        ),
    ),
    (
        question(
            "Two people run one model on one table, with different random splits, and get 78% and 87%. Why?",
            1,
            ("One of them has a bug", "Possible, but with a few dozen test rows such a gap needs no bug."),
            (
                "They tested different rows",
                "With 30 test rows, each row is worth 3.3 points. Three lucky rows explain it.",
            ),
            ("The 87% model is better", "Both come from one procedure. Keeping the luckier split only keeps its luck."),
        ),
        question(
            "What does stratifying guarantee?",
            0,
            ("Like class shares on both sides", "Each class is split separately, so that source of luck is removed."),
            (
                "The same score on every split",
                "Which rows of each class are tested is still random, so scores still vary.",
            ),
            ("Equally large classes", "It keeps the table's own shares. A rare class stays rare."),
        ),
        question(
            "You raise the test share from 10% to 50%. The estimate becomes…",
            2,
            ("steadier and more optimistic", "Fewer training rows make a weaker model, so the score tends to fall."),
            ("noisier and more pessimistic", "More test rows average out more luck, so it gets steadier."),
            ("steadier and more pessimistic", "More rows judge the model, and fewer are left to teach it."),
        ),
    ),
)
