"""This lesson teaches what a model card says, and why (Mitchell et al. 2019)."""

from functools import lru_cache

import numpy as np

from ..data.problem import Problem
from ..inference import intervals
from ..resampling.plan import Split
from ..running.unit import fit_and_predict
from .lesson import SEED, Control, Guess, Lesson, Result, Scene, percent, question, slider
from .picture import FAINT, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel, boxes, named_axis
from .worlds import LOGISTIC

ROWS = 1000  # to learn from, and as many to test on
APART = 3.0
CHILD_SHARE = 0.1  # on the example card

# Each section: what it says of the example, and what goes wrong without it.
SECTIONS = {
    "Model details": ("Logistic, on two markers", "nobody can tell which model and version was tested"),
    "Intended use": ("Screening adults; not children", "a score earned in one setting is trusted in another"),
    "Factors": ("Adults and children may differ", "nobody asks for whom it might fail"),
    "Metrics": ("Accuracy at 0.5, Wilson intervals", "nobody knows which errors a number counts, or how sure it is"),
    "Evaluation data": ("{rows:,} unseen patients", "the reader cannot judge whether the test resembles their case"),
    "Training data": ("{rows:,} patients, {share:.0%} children", "gaps in what it learned from stay hidden"),
    "Analyses": ("Adults {adults:.0%}, children {children:.0%}", "a good average hides a group that it fails"),
    "Ethics": ("A miss delays treatment", "those who bear its errors are never considered"),
    "Caveats": ("Simulated; one site only", "what was never tested passes for what works"),
}


@lru_cache(64)
def _right_by_group(share: float, seed: int) -> dict[str, np.ndarray]:
    """Return which test patients of each group the model gets right.

    Illness shows in one marker in adults, and in the other in children.
    """
    rng = np.random.default_rng(seed)
    is_child = np.tile(np.arange(ROWS) < round(share * ROWS), 2)
    ill = rng.integers(2, size=2 * ROWS)
    markers = rng.normal(size=(2 * ROWS, 2)) + APART * (ill[:, None] - 0.5) * np.c_[~is_child, is_child]
    problem = Problem.from_arrays(markers, ill, classes=2)
    right = fit_and_predict(problem, LOGISTIC, [Split(*np.split(problem.rows, 2))]).predicted == ill[ROWS:]
    return {"Everyone": right, "Adults": right[~is_child[ROWS:]], "Children": right[is_child[ROWS:]]}


def subgroups(children: float, seed: int) -> Result:
    """Show one overall accuracy, and the same predictions scored for each group."""
    groups = _right_by_group(children, seed)
    scores = {name: float(right.mean()) for name, right in groups.items()}
    marks = []
    for at, ((name, right), colour) in enumerate(zip(groups.items(), (TRAIN, OTHER, TEST))):
        ends = intervals.wilson(scores[name], len(right), intervals.z_value(0.95))
        label = f"{scores[name]:.0%} of {len(right):,}"
        marks += [
            Mark("line", [ends.low, ends.high], [2 - at] * 2, colour, size=3, secret=bool(at)),
            Mark("dots", [scores[name]], [2 - at], TRUTH, secret=bool(at)),
            Mark("labels", [scores[name]], [2.12 - at], TRUTH, text=[label], style="top center", secret=bool(at)),
        ]
    gap = scores["Everyone"] - scores["Children"]
    moral = "The average hides a group that it fails" if gap > 0.1 else "Here the groups fare much alike"
    axes = Axis("Accuracy, with its 95% interval", 0.28, 1.02, ".0%"), named_axis(list(groups)[::-1])
    return Result(
        [Panel(f"{children:.0%} of the patients are children", *axes, marks)],
        f"The model is right for **{scores['Everyone']:.0%}** of all patients, **{scores['Adults']:.0%}** of adults "
        f"and **{scores['Children']:.0%}** of children. {moral}. A model card reports each group, with its interval.",
        [
            rf"{percent(scores['Everyone'])} = {1 - children:g} \times {percent(scores['Adults'])} + "
            rf"{children:g} \times {percent(scores['Children'])}"
        ],
        facts=scores,
        answer=int(np.digitize(gap, [0.05, 0.15])),
    )


def the_card(section: str, seed: int) -> Result:
    """Show the nine sections of a card, filled in for the model of the scene before."""
    groups = _right_by_group(CHILD_SHARE, seed)
    facts = {
        "rows": ROWS,
        "share": CHILD_SHARE,
        "adults": groups["Adults"].mean(),
        "children": groups["Children"].mean(),
    }
    marks = []
    for at, (name, (entry, _)) in enumerate(SECTIONS.items()):
        top = len(SECTIONS) - at
        marks += [
            Mark("area", *boxes([(0, 1, top - 0.92, top)]), TRAIN if name == section else FAINT, opacity=0.25),
            Mark("labels", [0.01], [top - 0.46], TRUTH, text=[name], style="middle right"),
            Mark("labels", [0.99], [top - 0.46], TRUTH, text=[entry.format(**facts)], style="middle left", size=0.9),
        ]
    return Result(
        [Panel("A model card, in brief", Axis("", 0, 1, ticks={}), Axis("", 0, len(SECTIONS), ticks={}), marks)],
        f"A card travels with a model to people who did not build it. Without **{section}**, {SECTIONS[section][1]}.",
        [],
        facts=facts,
    )


LESSON = Lesson(
    "model-card",
    "The model card",
    "badge",
    (
        Scene(
            "Subgroups",
            "The model is accurate. For whom?",
            subgroups,
            (slider("children", "Share of children", (0.05, CHILD_SHARE, 0.2, 0.5), CHILD_SHARE, format=".0%"), SEED),
            guess=Guess(
                "How far below the overall accuracy will the children's be?",
                ("Under 5 points", "5 to 15 points", "Over 15 points"),
            ),
        ),
        Scene(
            "The card",
            "What must a stranger know before using this model?",
            the_card,
            (Control("section", "Section", "slider", {name: name for name in SECTIONS}, "Intended use"), SEED),
        ),
    ),
    (
        question(
            "Who is a model card mainly written for?",
            1,
            ("Its author", "The author knows its limits already."),
            ("Whoever may use it, or be affected", "They have only the card to judge whether it suits their case."),
            ("The training code", "No program reads it. It is for people."),
        ),
        question(
            "A group of 12 test rows scores 67%, and all rows 90%. The card should…",
            0,
            ("give it, with its wide interval", "The reader then sees both the warning and how little is known."),
            ("leave it out as noise", "Silence reads as if the model worked for that group."),
            ("say that the model fails them", "Eight of 12 is too few to be sure of that."),
        ),
        question(
            "Why list the uses that are out of scope?",
            2,
            ("The model is known to fail there", "Sometimes, but mostly nobody has tried."),
            ("To raise its score", "The score stays the same. The list says where it applies."),
            ("The test says nothing about them", "A score holds only for rows drawn like the test rows."),
        ),
    ),
)
