"""Do the assignment of docs/teaching.md as 200 students, and print the figures of its marking notes."""

from urllib.parse import parse_qsl

import numpy as np
import pandas as pd

from core.experiments.evaluate.assessment import assess
from core.inference.methods import TRIO
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.homework.link import Homework, StartHomework
from core.workspace.student import Student
from core.workspace.value import first_workspace

QUERY = "homework=pima&holdout_interval=normal&target=diabetes"
NUMBERS = range(20260001, 20260201)


def figures_of(number: int) -> list[dict[str, object]]:
    start = StartHomework(Homework.in_link("compare", dict(parse_qsl(QUERY))), Student(str(number)))
    workspace = Choose(("methods",), TRIO).apply(start.apply(first_workspace()))
    assessment = assess(questions.evaluation(workspace).completed(), workspace.choices.view("classification"))
    return [{"student": number, "method": each.method} | each.figures() for each in assessment.estimates]


def main() -> None:
    table = pd.DataFrame([row for number in NUMBERS for row in figures_of(number)])
    table[["score", "low", "high"]] *= 100
    table["width"] = table["high"] - table["low"]
    by_method = table.groupby("method", sort=False)
    print(by_method["score"].agg(["mean", "std", "min", "max"]).join(by_method["width"].mean()).round(1))
    by_student = table.groupby("student")
    print("Highest:", table.loc[by_student["score"].idxmax(), "method"].value_counts().to_dict())
    print("Widest:", table.loc[by_student["width"].idxmax(), "method"].value_counts().to_dict())
    print("All three intervals overlap:", np.sum(by_student["low"].max() <= by_student["high"].min()))


if __name__ == "__main__":
    main()
