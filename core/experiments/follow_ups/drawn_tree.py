"""Read the refitted tree, and how the trees of the folds differ from it."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from ...learning.tree_questions import TOP_LEVELS, WHOLE_UP_TO, Node, Question
from ...notices import InputError, listed, quoted
from ...resampling.order import order_of
from ...running.probing import Probed
from .effects import amount_text
from .shapes import Shapes

_LISTED_LABELS = 200


@dataclass(frozen=True, eq=False)
class DrawnTree:
    """This is the top of the tree that was fitted on all rows, beside the tops of the folds' trees."""

    shapes: Shapes
    fit: Probed
    root: Node

    @classmethod
    def of(cls, shapes: Shapes) -> "DrawnTree":
        """Return a finished result's tree. Refuse one whose questions are not about the table's own columns."""
        assert shapes.whole is not None
        if shapes.whole.tree is None:
            raise InputError(shapes.whole.why_no_tree)
        return cls(shapes, shapes.whole, shapes.whole.tree)

    @property
    def folds(self) -> dict[int, Node]:
        """Return the folds' trees by their numbers."""
        return {number: fit.tree for number, fit in self.shapes.folds.items() if fit.tree}

    def folds_asking(self, question: Question) -> int:
        """Count the folds whose trees ask about the same column near their top."""
        return sum(question.column in {each.column for each in tree.questions} for tree in self.folds.values())

    def class_at(self, node: Node) -> int | None:
        """Return the class that a node predicts, or None for an amount."""
        return self.fit.classes[node.value.argmax()] if self.fit.classes else None

    def prediction(self, node: Node) -> str:
        """Write a node's amount, or its class with that class's probability, as plain text."""
        if (label := self.class_at(node)) is None:
            return amount_text(node.value[0])
        return f"{self.shapes.experiment.problem.classes[label]} ({node.value.max():.0%})"

    def sentence(self) -> str:
        """Say in Markdown what the tree asks first, and how many of the folds' trees start with that column."""
        if not (first := self.root.question):
            return f"**The tree asks nothing,** and predicts {quoted(self.prediction(self.root))} for every row."
        starts = Counter(tree.question.column for tree in self.folds.values() if tree.question)
        same = starts.pop(first.column, 0)
        others = f"; the others start with {listed(starts)}" if starts else ""
        return (
            f"**The tree first asks whether {quoted(first.text, len(first.text))}.** That column also comes first in "
            f"{same} of the {len(self.folds)} folds' trees{others}."
        )

    def notes(self) -> list[str]:
        """Explain in Markdown how to read the drawing, and what it leaves out."""
        problem = self.shapes.experiment.problem
        leaf = "the predicted class and its probability" if problem.classes else "the predicted amount"
        notes = [
            f"Start at the left, and answer each question. A coloured box is a leaf, which gives {leaf}. "
            "“Folds” counts the folds' trees that also ask about that column in their top levels."
        ]
        if problem.weights is not None or self.shapes.candidate.recipe.params.get("class_weight"):
            notes.append("The predictions are weighted, and the counts of rows are not.")
        if hidden := [node for node in self.root.walk() if node.leaves > 1 and not node.question]:
            notes.append(
                f"Only the top {TOP_LEVELS} of {self.fit.depth} levels are drawn. From a grey box the questions go on, "
                f"to {sum(node.leaves for node in hidden):,} leaves in all, so its prediction is not final. A tree of "
                f"depth {WHOLE_UP_TO} or less is drawn whole."
            )
        return notes + self.lists()

    def lists(self) -> list[str]:
        """Spell out in Markdown each question that has more labels than its box can hold."""
        return [
            f"In full, {quoted(question.text, len(question.text))} means {listed(question.answers, _LISTED_LABELS)}."
            for question in self.root.questions
            if question.is_shortened
        ]

    def table(self) -> pd.DataFrame:
        """Tabulate the first questions of this tree and of each fold's."""
        fold = order_of(self.shapes.experiment.rows).fold_name
        trees = {"All rows": self.root} | {f"{fold} {number}": tree for number, tree in self.folds.items()}
        lines = []
        for name, tree in trees.items():
            asked = [node.question.text if node.question else "(a leaf)" for node in (tree, *tree.branches)]
            questions = dict(zip(("First question", "If yes", "If no"), [*asked, "", ""]))
            lines.append({"Tree of": name, **questions, "Leaves": f"{tree.leaves:,}"})
        return pd.DataFrame(lines)
