"""Gives the appendix's sections on a tree, and on the columns that move the prediction most."""

from collections.abc import Iterator

from ...charts.shapes import effect_chart, tree_chart
from ...experiments.follow_ups.drawn_tree import DrawnTree
from ...experiments.follow_ups.effects import about_the_effects, about_the_fits, effects_of
from ...experiments.follow_ups.shapes import Shapes
from ...notices import InputError
from ..markup import as_plain_text
from ..subject import Subject
from ..wording.citations import Bibliography
from .blocks import Block, Figure, Heading, Paragraph, Table

_SHOWN_EFFECTS = 3
_NOT_ASKED = (
    "This is left out, because it needs more fits of a model that may be slow. To add it, ask for it under **What it "
    'learned** in the dashboard, or call `plot("effect")` on the result, and then make the report again.'
)


def _tree(shapes: Shapes, subject: Subject, papers: Bibliography) -> Iterator[Block]:
    yield Heading("The tree", 2)
    try:
        tree = DrawnTree.of(shapes)
    except InputError as refusal:
        yield Paragraph(str(refusal))
        return
    method = f"It is a classification or regression tree{papers.cite('breiman-cart')}, in the columns' own units."
    usual = "Its leaves' classes are at the usual threshold, not the chosen one." if subject.decision else ""
    yield Paragraph(f"{tree.sentence()} {method} {usual}")
    description = as_plain_text(tree.sentence())
    yield Figure("The tree that was fitted on all rows", tree_chart(tree), description, may_fill_a_page=True)
    yield Paragraph(" ".join(tree.notes()), "note")
    yield Table("The first questions of each fold's tree", tree.table())


def _effects(shapes: Shapes, papers: Bibliography) -> Iterator[Block]:
    yield Heading("The columns that move the prediction most", 2)
    yield Paragraph(
        f"Each figure shows partial dependence{papers.cite('friedman')}. {about_the_effects(shapes)} The columns are "
        "ranked by the standard deviation of that average over their values. The thin lines show how much it varies "
        "between the folds' fits, which share most of their rows, so they are no confidence band."
    )
    if not (moving := [effect for effect in effects_of(shapes) if effect.strength]):
        yield Paragraph("No column moves this model's mean prediction.")
    for effect in moving[:_SHOWN_EFFECTS]:
        yield Figure(f"Partial dependence on {effect.column}", effect_chart(effect), as_plain_text(effect.sentence()))
        yield Paragraph(f"{effect.sentence()} {effect.caution()}")


def shapes_section(subject: Subject, papers: Bibliography) -> Iterator[Block]:
    """Yield a tree's drawing and the strongest effects. A slow model's are there only if they have been asked for."""
    yield Heading("How the model predicts")
    try:
        shapes = Shapes.ask(subject.result, subject.candidate)
        if not shapes.has_numbers and shapes.is_quick:
            shapes = shapes.completed()
    except InputError as refusal:
        yield Paragraph(f"This is left out. {refusal}", "note")
        return
    if not shapes.has_numbers:
        yield Paragraph(_NOT_ASKED, "note")
        return
    yield Paragraph(about_the_fits(shapes))
    if shapes.is_a_tree:
        yield from _tree(shapes, subject, papers)
    yield from _effects(shapes, papers)
