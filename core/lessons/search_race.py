"""This lesson races the search strategies against each other."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from ..learning.hyperparameters import Dimension
from ..search.strategies import STRATEGIES
from .lesson import SEED, Guess, Lesson, Result, Scene, percent, question, slider
from .picture import FAINT, GOOD, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel, band, pieces

RACERS = {"grid": TEST, "random": TRAIN, "coarse-to-fine": OTHER}
SPACE = (Dimension("important", "linear", 0, 1), Dimension("unimportant", "linear", 0, 1))
BUDGETS = (4, 9, 16, 25)
LANDSCAPES = 100
PEAK = 0.9
RATES = (0.001, 0.01, 0.1, 1)


def landscape(important: np.ndarray, unimportant: np.ndarray, summit: np.ndarray) -> np.ndarray:
    """Return the score on a landscape with a narrow ridge on a broad hill along one axis.

    Along the other axis it is almost flat.
    """
    away = important - summit[0]
    hill = 0.17 * np.exp(-((away / 0.05) ** 2)) + 0.13 * np.exp(-((away / 0.3) ** 2))
    return PEAK - 0.3 + hill - 0.01 * (unimportant - summit[1]) ** 2


def _summit(seed: int) -> np.ndarray:
    return np.random.default_rng([seed, 1]).uniform(0.05, 0.95, 2)


def _race(strategy: str, budget: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Run one strategy, and return the points that it tried, in order, with their scores."""
    proposals = STRATEGIES[strategy].propose(SPACE, budget, seed)
    summit = _summit(seed)
    points = []
    scores = []
    batch = next(proposals)
    with suppress(StopIteration):
        while True:
            points.append(np.array([list(candidate.values()) for candidate in batch.candidates], dtype=float))
            scores.append(landscape(points[-1][:, 0], points[-1][:, 1], summit))
            batch = proposals.send(scores[-1].tolist())
    return np.vstack(points), np.concatenate(scores)


def one_race(budget: int, seed: int) -> Result:
    """Show where grid, random and coarse-to-fine search put the same number of trials on one landscape."""
    across = np.linspace(-0.05, 1.05, 111)
    up = np.linspace(-0.05, 1.05, 6)
    heights = (landscape(across, up[:, None], _summit(seed)) - PEAK + 0.31) / 0.31
    panels = []
    distinct = {}
    best = {}
    for name, colour in RACERS.items():
        points, scores = _race(name, budget, seed)
        values = np.unique(points[:, 0])
        winner = points[scores.argmax()]
        distinct[name] = len(values)
        best[name] = float(scores.max())
        marks = [
            Mark("field", across, up, GOOD, opacity=0.6, z=heights),
            Mark(
                "line",
                *pieces(([value] * 2, [-0.17, -0.09]) for value in values),
                colour,
                f"{len(values)} values tried",
                size=0.6,
            ),
            Mark("dots", points[:, 0], points[:, 1], colour, size=1.15),
            Mark("dots", winner[:1], winner[1:], TRUTH, size=2.2, style="circle-open"),
        ]
        axes = Axis("Important setting", -0.05, 1.05, ticks={}), Axis("Unimportant setting", -0.19, 1.05, ticks={})
        panels.append(Panel(f"{STRATEGIES[name].label}: best {scores.max():.1%}", *axes, marks))
    top = f"{max(best.values()):.1%}"
    winners = [STRATEGIES[name].label for name, score in best.items() if f"{score:.1%}" == top]
    outcome = f"{winners[0]} wins this race" if len(winners) == 1 else "This race is a tie"
    return Result(
        panels,
        f"The green ridge peaks at {PEAK:.0%}. With {budget} trials each, "
        f"the grid tries only **{distinct['grid']} values** of the setting that "
        f"matters and random search **{distinct['random']}**. {outcome}, but one race is mostly luck.",
        [
            rf"\text{{grid: }} \sqrt{{{budget}}} = {distinct['grid']}\text{{ values}}",
            rf"P(\text{{random hits the best 5\% of the space}}) = 1 - 0.95^{{{budget}}} = "
            rf"{percent(1 - 0.95**budget, 0)}",
        ],
        facts={"distinct": distinct, "best": best},
    )


@lru_cache(64)
def _best_so_far(strategy: str, budget: int, seed: int) -> np.ndarray:
    races = (_race(strategy, budget, seed * LANDSCAPES + race)[1] for race in range(LANDSCAPES))
    scores = np.array(list(races))
    if strategy == "grid":  # row by row, it would spend its first trials along one edge
        scores = np.random.default_rng(seed).permuted(scores, axis=1)
    return np.maximum.accumulate(scores, axis=1)


def many_races(budget: int, seed: int) -> Result:
    """Show each strategy's best score so far, averaged over many landscapes to take out the luck."""
    best = {name: _best_so_far(name, budget, seed) for name in RACERS}
    trials = np.arange(1, budget + 1)
    marks = [Mark("level", y=PEAK, colour=FAINT, name="Peak")]
    for name, colour in RACERS.items():
        marks += [
            Mark(
                "area",
                *band(trials, *np.quantile(best[name], [0.25, 0.75], axis=0)),
                colour,
                opacity=0.13,
                secret=name != "grid",
            ),
            Mark(
                "line", trials, best[name].mean(axis=0), colour, STRATEGIES[name].label, size=1.2, secret=name != "grid"
            ),
        ]
    means = {name: float(scores[:, -1].mean()) for name, scores in best.items()}
    wins = int((best["random"][:, -1] > best["grid"][:, -1]).sum())
    axes = Axis("Trials so far", 0.5, BUDGETS[-1] + 0.5), Axis("Best score so far", 0.59, 0.91, ".0%")
    return Result(
        [Panel(f"Mean and middle half, over {LANDSCAPES} different ridges", *axes, marks)],
        f"After {budget} trials the grid averages **{means['grid']:.1%}**, "
        f"random search **{means['random']:.1%}** and coarse to fine "
        f"**{means['coarse-to-fine']:.1%}**. Random beat the grid in {wins} of {LANDSCAPES} races. "
        "Zooming in pays when good settings lie near each other.",
        [
            r"\text{shortfall} = \text{peak} - \text{best found}",
            *(
                rf"\text{{{STRATEGIES[name].label.lower()}: }} {100 * (PEAK - mean):.1f}\text{{ points}}"
                for name, mean in means.items()
            ),
        ],
        facts=means,
        answer=int(np.argmax(list(means.values()))),
    )


def log_scale(draws: int, seed: int) -> Result:
    """Show that uniform draws of a learning rate crowd into its top order of magnitude, and log-uniform ones do not."""
    marks = [Mark("upright", rate, colour=FAINT) for rate in RATES[1:3]]
    counts = {}
    for at, scale, colour in ((1, "linear", TEST), (0, "log", TRAIN)):
        batch = next(STRATEGIES["random"].propose((Dimension("rate", scale, RATES[0], RATES[-1]),), draws, seed))
        rates = np.array([candidate["rate"] for candidate in batch.candidates], dtype=float)
        counts[scale] = np.histogram(rates, RATES)[0]
        labels = [f"{count} of {draws}" for count in counts[scale]]
        marks += [
            Mark("dots", rates, at + np.linspace(-0.26, 0.26, draws), colour, size=0.85, opacity=0.8, secret=bool(at)),
            Mark("labels", np.array(RATES[:3]) * 10**0.5, [at + 0.42] * 3, TRUTH, text=labels, secret=bool(at)),
        ]
    axis = Axis("Learning rate (log scale)", 0.0009, 1.1, ticks={rate: f"{rate:g}" for rate in RATES}, log=True)
    below = {scale: int(count[:2].sum()) for scale, count in counts.items()}
    return Result(
        [
            Panel(
                f"{draws} draws between 0.001 and 1",
                axis,
                Axis("", -0.4, 1.6, ticks={1: "Uniform", 0: "Log-\nuniform"}),
                marks,
            )
        ],
        f"Only **{below['linear']} of {draws}** uniform draws fall below 0.1, "
        "where two of the three orders of magnitude lie; "
        f"log-uniform puts **{below['log']}** there. A learning rate acts by ratios, so draw its exponent.",
        [
            rf"\text{{uniform: }} P(r < 0.1) = \tfrac{{0.1 - 0.001}}{{1 - 0.001}} = {percent(0.099 / 0.999)}",
            rf"\text{{log-uniform: }} r = 10^u,\ u \sim U(-3, 0),\ P(r < 0.1) = {percent(2 / 3)}",
        ],
        facts=counts,
        answer=int(np.digitize(below["linear"] / draws, [0.25, 0.55])),
    )


_BUDGET = slider("budget", "Trials for each", BUDGETS, default=25)

LESSON = Lesson(
    "search",
    "Search race",
    "sports_score",
    (
        Scene(
            "One race", "One setting matters and one does not. Where should the trials go?", one_race, (_BUDGET, SEED)
        ),
        Scene(
            "Many races",
            "Which strategy wins once luck is averaged out?",
            many_races,
            (_BUDGET, SEED),
            guess=Guess(
                "With equal budgets, which finds the best score on average?",
                tuple(STRATEGIES[name].label for name in RACERS),
            ),
        ),
        Scene(
            "Log scale",
            "How should we draw a learning rate between 0.001 and 1?",
            log_scale,
            (slider("draws", "Draws", (20, 50, 100, 200), default=100), SEED),
            guess=Guess(
                "Drawn uniformly instead, how many fall below 0.1?",
                ("About a tenth", "About a third", "About two thirds"),
            ),
        ),
    ),
    (
        question(
            "A grid of 81 trials covers four hyperparameters. How many values of each does it try?",
            0,
            ("3", "3⁴ = 81. If only one of the four matters, 78 trials repeat what three had shown."),
            ("9", "That would be so for two hyperparameters."),
            ("81", "That is what random search gets from the same budget."),
        ),
        question(
            "When can coarse to fine do worse than random search?",
            2,
            ("When there is one broad hill", "That is its best case: early scores point to the top."),
            ("When a setting has no effect", "Narrowing an idle setting costs nothing."),
            (
                "When the best peak stands alone",
                "It zooms in on the best early trial, and may never look elsewhere again.",
            ),
        ),
        question(
            "A penalty may lie anywhere from 0.0001 to 100. How do you draw it?",
            1,
            ("Uniformly", "99% of the draws would exceed 1, and four orders of magnitude would go almost untried."),
            ("Uniformly in its logarithm", "Each order of magnitude then gets an equal share of the trials."),
            ("Around the midpoint, 50", "On the scale that matters, the middle of that range is 0.1."),
        ),
    ),
)
